"""Chooses how PyTorch gets to see a call."""

from functools import lru_cache
from typing import Any, NoReturn

import torch

from lanefold._errors import UnsupportedError
from lanefold._staging.calls import PureCall
from lanefold._torch.operators import call_operator
from lanefold._torch.staged import StagedCall, Tensors
from lanefold._torch.watchers import are_transforms_active, has_tangent, is_functionalizing, is_watched

_NO_FORWARD_MODE = "Lanefold has no forward mode: use reverse mode, as by torch.func.vjp or jacrev"


def stage(call: PureCall, tensors: Tensors) -> Any:
    if are_transforms_active() and not is_functionalizing():
        function: Any = TransformableLanefold
    elif not any(map(is_watched, tensors)):
        function = Lanefold
    elif any(map(has_tangent, tensors)):
        raise UnsupportedError(_NO_FORWARD_MODE)
    else:
        return call_operator(call, tensors)
    staged = _staged(call, *[tensor.dtype for tensor in tensors])
    return staged.nested(function.apply(staged, *tensors))


@lru_cache(maxsize=256)
def _staged(call: PureCall, *types: torch.dtype) -> StagedCall:
    """Equal calls share what has been learnt of them. Types can change how the results nest."""
    return StagedCall(call)


class Lanefold(torch.autograd.Function):  # type: ignore[misc]
    """It costs far less than the operator. Users see its name."""

    @staticmethod
    def forward(context: Any, staged: StagedCall, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        results = staged.run(tensors)
        staged.save(context, tensors, results)
        return tuple(results)

    @staticmethod
    def backward(context: Any, *cotangents: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return None, *context.staged.pull_back(context, cotangents, context.needs_input_grad[1:])


class TransformableLanefold(Lanefold):
    """The transforms of `torch.func` need this slower form, and cannot use an operator's gradient."""

    @staticmethod
    def forward(staged: StagedCall, *tensors: torch.Tensor) -> Tensors:  # type: ignore[override]
        return tuple(staged.run(tensors))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Tensors) -> None:
        inputs[0].save(context, inputs[1:], output)

    @staticmethod
    def vmap(info: Any, axes: tuple[int | None, ...], staged: StagedCall, *tensors: torch.Tensor) -> Any:
        results = staged.batched(tensors, axes[1:], info.batch_size, staged.run)
        return tuple(results), (0,) * len(results)

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor) -> NoReturn:
        raise UnsupportedError(_NO_FORWARD_MODE)
