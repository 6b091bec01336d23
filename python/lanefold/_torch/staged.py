"""A call on tensors as PyTorch needs it: flat lists of tensors in and out, and a rule for each transform."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import torch

from lanefold._staging.calls import PureCall
from lanefold._staging.inference import Outline, infer
from lanefold._staging.shortcuts import Shortcut, shortcut_for
from lanefold._staging.trees import Tree, leaves, mapped, nested_like
from lanefold._torch.watchers import is_lazy, may_be_watched, sizes_of
from lanefold._types.dtypes import as_dtype, scalar_name

Tensors = Sequence[torch.Tensor]

_MOST_SHORTCUTS = 256


class StagedCall:
    nesting: Tree  # Of its results. It is known once any rule has given them.

    def __init__(self, call: PureCall) -> None:
        self.call = call
        self._residuals: list[bool] | None = None
        self._shortcuts: dict[Hashable, Shortcut | None] = {}
        self._has_pulled_back = False

    def flat(self, results: Tree) -> list[torch.Tensor]:
        self.nesting = mapped(lambda _: None, results) if type(results) is tuple else None
        return leaves(results)

    def nested(self, results: Tensors) -> Tree:
        return results[0] if self.nesting is None else nested_like(self.nesting, results)

    def run(self, tensors: Tensors) -> list[torch.Tensor]:
        return list(map(_as_new_tensor, self.flat(self.call.run(resolved(tensors)))))

    def fake(self, tensors: Tensors) -> list[torch.Tensor]:
        is_symbolic = any(isinstance(size, torch.SymInt) for tensor in tensors for size in tensor.shape)
        shapes = self.call.shapes(tensors) if is_symbolic else None
        # Converting a symbol ties the graph to its present value.
        outlines = [_outline_of(tensor, sizes_of if shapes else _fixed) for tensor in tensors]
        results = infer(self.call, outlines)
        if shapes is None:
            fakes = mapped(lambda result: _fake(result, result.shape, tensors[0]), results)
        elif len(shapes) == 1:
            fakes = mapped(lambda result: _fake(result, shapes[0], tensors[0]), results)
        else:
            fakes = tuple(
                nested_like(tree, [_fake(result, shape, tensors[0]) for result in leaves(tree)])
                for tree, shape in zip(results, shapes, strict=True)
            )
        return self.flat(fakes)

    def save(self, context: Any, tensors: Tensors, results: Tensors) -> None:
        context.staged, context.input_count = self, len(tensors)
        context.set_materialize_grads(False)
        if self._residuals is None:
            self._residuals = self.call.residuals(tensors, results)
        marked = list(zip((*tensors, *results), self._residuals, strict=True))
        context.save_for_backward(*[each if is_read else None for each, is_read in marked])
        context.unread = [(each.shape, each.dtype, each.device) for each, is_read in marked if not is_read]

    def pull_back(
        self, context: Any, cotangents: Tensors, wanted: Sequence[bool]
    ) -> list[torch.Tensor | None]:
        given: Tensors = (*context.saved_tensors, *cotangents)
        key = _key_of_backward(given, context.unread, wanted)
        if (shortcut := self._shortcuts.get(key)) is not None:
            return shortcut.gradients(given)

        given = resolved(given)
        blanks, count = (_blank(*facts) for facts in context.unread), context.input_count
        saved = [next(blanks) if tensor is None else tensor for tensor in given[: -len(cotangents)]]
        results = self.nested(saved[count:])
        gradients, call = self.call.run_rule(saved[:count], results, given[len(saved) :], wanted)
        # Looking for a shortcut takes time, and a call with a number that keeps changing never comes again.
        if key is not None and key not in self._shortcuts and self._has_pulled_back:
            if len(self._shortcuts) >= _MOST_SHORTCUTS:
                self._shortcuts.clear()
            self._shortcuts[key] = shortcut_for(call, given, gradients)
        self._has_pulled_back = True
        return gradients

    def batched(
        self, tensors: Tensors, axes: Sequence[int | None], size: int, run: Callable[[Tensors], Tensors]
    ) -> list[torch.Tensor]:
        """The batch is the first axis of each result. `run` takes one member."""
        results = self.call.batched(tensors, axes)
        if results is not None:
            return self.flat(results)
        pairs = list(zip(tensors, axes, strict=True))
        if size == 0:
            members = [
                tensor if axis is None else tensor.sum(axis, dtype=tensor.dtype) for tensor, axis in pairs
            ]
            return [result.new_empty((0, *result.shape)) for result in run(members)]
        of_members = [
            run([tensor if axis is None else tensor.select(axis, member) for tensor, axis in pairs])
            for member in range(size)
        ]
        return [torch.stack(same_result) for same_result in zip(*of_members, strict=True)]


def resolved(tensors: Tensors) -> list[Any]:
    return [
        tensor.resolve_conj().resolve_neg() if tensor is not None and is_lazy(tensor) else tensor
        for tensor in tensors
    ]


def _key_of_backward(given: Tensors, unread: Sequence[Hashable], wanted: Sequence[bool]) -> Hashable:
    """All that a rule goes by, beyond the call. None if a size may be a symbol."""
    if may_be_watched():
        return None
    facts = [None if tensor is None else (tensor.shape, tensor.dtype) for tensor in given]
    return (*facts, *unread, *wanted)


def _blank(shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """It stands for a tensor of which a rule needs only the shape."""
    return torch.empty_strided(shape, [0] * len(shape), dtype=dtype, device=device)


def _as_new_tensor(result: Any) -> torch.Tensor:
    """A result is NumPy's if the call's first array is. Autograd would forbid changing a view in place."""
    if not isinstance(result, torch.Tensor):
        return torch.as_tensor(result)
    return result if result._base is None else result.detach()


def _fixed(sizes: Sequence[Any]) -> tuple[int, ...]:
    return tuple(map(int, sizes))


def _outline_of(tensor: torch.Tensor, as_integers: Callable[[Any], tuple[int, ...]]) -> Outline:
    device = tensor.device.index or 0 if tensor.is_cuda else None
    return Outline(as_integers(tensor.shape), as_dtype(tensor.dtype), sizes_of(tensor.stride()), device)


def _fake(result: Outline, shape: Sequence[Any], like: torch.Tensor) -> torch.Tensor:
    """Its axes lie in memory in the order of the real result's."""
    order = sorted(range(len(shape)), key=(result.axes or range(len(shape))).__getitem__)
    dtype = getattr(torch, scalar_name(result.dtype))
    return torch.empty_permuted(shape, order, dtype=dtype, device=like.device)
