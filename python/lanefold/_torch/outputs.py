"""Given outputs of a call that PyTorch must see. They get copies of new results, which it can follow."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch

from lanefold._errors import InvalidError, UnsupportedError
from lanefold._operands.iterators import ZipIterator, as_items
from lanefold._runtime.results import OPTIONAL_OUTPUTS, output_names
from lanefold._staging.namespaces import is_array
from lanefold._staging.templates import split
from lanefold._staging.trees import Tree, leaves

_WHEN = "where a tensor requires gradients or is being traced"


def _check_copies_serve(
    algorithm: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any], effects: Sequence[str]
) -> None:
    if "stream" in effects:
        raise UnsupportedError(f"{_WHEN}, `stream` cannot be given: use `with torch.cuda.stream(...)`")
    names = output_names(algorithm)
    given = dict(zip(inspect.signature(algorithm).parameters, arguments, strict=False)) | options
    # A scatter, a scan of listed segments and a selection may leave some of an output as it was.
    has_gaps = "total" in names and any(given.get(name) is not None for name in ("offsets", "begins"))
    is_partial = algorithm.__name__ == "scatter" or has_gaps or "out_count" in names or "out_counts" in names
    for name in effects:
        if name == "out_value" or (is_partial and name in names and name not in OPTIONAL_OUTPUTS):
            raise UnsupportedError(f"{_WHEN}, {algorithm.__name__} takes no `{name}`: use what it returns")


def stage_with_outputs(
    algorithm: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any], effects: Sequence[str]
) -> Tree:
    _check_copies_serve(algorithm, arguments, options, effects)
    outputs = {name: _tensors_of(name, options[name]) for name in effects if name != "scratch"}
    pure = {name: given for name, given in options.items() if name not in effects}
    pure.update({name: True for name in OPTIONAL_OUTPUTS if name in outputs})

    # The backward pass needs an input as it was, though an output overwrites it.
    template, tensors = split((tuple(arguments), pure), is_array)
    written = [_root_of(tensor) for tensors in outputs.values() for tensor in tensors]
    kept = [each.clone() if any(_root_of(each) is root for root in written) else each for each in tensors]
    arguments, pure = template.fill(kept)
    found = algorithm(*arguments, **pure)

    names = [name for name in output_names(algorithm) if name not in OPTIONAL_OUTPUTS or pure.get(name)]
    if not outputs:
        return found
    if len(names) == 1:
        found = (found,)
    results = dict(zip(names, found, strict=False))
    for name, targets in outputs.items():
        _copy(name, leaves(results[name]), targets, _computes(algorithm))
        results[name] = options[name]
    returned = [results[name] for name in names if not (name in outputs and name in OPTIONAL_OUTPUTS)]
    return returned[0] if len(returned) == 1 else tuple(returned)


def _root_of(tensor: torch.Tensor) -> torch.Tensor:
    return tensor if tensor._base is None else tensor._base


def _tensors_of(name: str, output: Any) -> list[torch.Tensor]:
    output = as_items(output)
    if isinstance(output, ZipIterator):
        return [tensor for part in output._bases for tensor in _tensors_of(name, part)]
    if not isinstance(output, torch.Tensor):
        raise UnsupportedError(f"{_WHEN}, `{name}` must be a tensor or a tuple of tensors")
    return [output]


def _computes(algorithm: Callable[..., Any]) -> bool:
    """The others move items, or give indices and counts."""
    return not {"op", "accumulator"}.isdisjoint(inspect.signature(algorithm).parameters)


def _is_rounding(source: torch.dtype, target: torch.dtype) -> bool:
    """Any other output would have changed the accumulator, or had its items checked."""
    are_alike = (source.is_floating_point and target.is_floating_point) or (
        source.is_complex and target.is_complex
    )
    return bool(are_alike and target.itemsize < source.itemsize)


def _copy(name: str, results: list[torch.Tensor], targets: list[torch.Tensor], may_round: bool) -> None:
    if len(results) != len(targets):
        raise InvalidError(f"`{name}` has {len(targets)} parts, but the results have {len(results)} fields")
    for result, target in zip(results, targets, strict=True):
        lengths = [[length for length in each.shape if length != 1] for each in (result, target)]
        is_flat = min(result.ndim, target.ndim) == 1 and result.numel() == target.numel()
        if lengths[0] != lengths[1] and not is_flat:
            raise InvalidError(f"{_WHEN}, `{name}` must have the result's shape, {tuple(result.shape)}")
        if target.dtype != result.dtype and not (may_round and _is_rounding(result.dtype, target.dtype)):
            raise InvalidError(f"{_WHEN}, `{name}` must have the result's type, {result.dtype}")
        target.copy_(result.reshape(target.shape))
