"""The algorithms that take a whole batch in one call. An axis that counts from the end stays as it is."""

import math
from typing import Any

from lanefold._algorithms.axes import checked_axes
from lanefold._algorithms.extrema import arg_max, arg_min, min_max
from lanefold._algorithms.find import count_if
from lanefold._algorithms.last_member import scan_last_member
from lanefold._algorithms.moments import moments
from lanefold._algorithms.recurrence import linear_recurrence
from lanefold._algorithms.scan import exclusive_scan, inclusive_scan, reduce
from lanefold._algorithms.segmented import (
    segmented_exclusive_scan,
    segmented_inclusive_scan,
    segmented_reduce,
)
from lanefold._algorithms.sort import (
    arg_sort,
    merge_sort,
    merge_sort_by_key,
    radix_sort,
    radix_sort_by_key,
    sort,
    sort_by_key,
)
from lanefold._algorithms.top_k import top_k
from lanefold._algorithms.transform import transform
from lanefold._operands.iterators import Items, as_input
from lanefold._staging.batches import Batch, NeedsLoopError
from lanefold._staging.extents import axes_of
from lanefold._staging.namespaces import is_array
from lanefold._staging.rules import Algorithm, batching
from lanefold._types.dtypes import is_value

_SEGMENTED = (segmented_inclusive_scan, segmented_exclusive_scan, segmented_reduce)


@batching.of(transform)
def _batch_transform(batch: Batch, algorithm: Algorithm, *inputs: Items, **options: Any) -> Any:
    rank = _rank_of(batch, inputs, options)
    return algorithm(*(batch.operand(items, rank) for items in inputs), **options)


@batching.of(linear_recurrence, scan_last_member)
def _batch_recurrence(
    batch: Batch, algorithm: Algorithm, *inputs: Items, axis: int = -1, **options: Any
) -> Any:
    return _along_axes(batch, algorithm, inputs, (), axis, options)


@batching.of(
    inclusive_scan, exclusive_scan, reduce, moments, min_max, count_if, arg_min, arg_max, *_SEGMENTED
)
def _batch_fold(batch: Batch, algorithm: Algorithm, *inputs: Items, axis: Any = None, **options: Any) -> Any:
    items, offsets = inputs[:1], inputs[1:]
    if axis is None:
        rank = _rank_of(batch, items, {})
        if algorithm in (reduce, moments, min_max, count_if):
            axis = tuple(range(rank))
        elif rank == 1:
            axis = -1
        else:
            raise NeedsLoopError
    return _along_axes(batch, algorithm, items, offsets, axis, options)


@batching.of(sort, sort_by_key, merge_sort, merge_sort_by_key, radix_sort, radix_sort_by_key, arg_sort)
def _batch_sort(
    batch: Batch, algorithm: Algorithm, *inputs: Items, axis: int | None = -1, **options: Any
) -> Any:
    rank = _rank_of(batch, inputs, options)
    if axis is None or options.get("bit_range") is not None or not all(map(is_array, inputs)):
        raise NeedsLoopError
    if any(items.ndim != rank for items in inputs):
        raise NeedsLoopError
    (axis,) = checked_axes(axis, rank)
    return algorithm(*(batch.shaped(items, items.shape) for items in inputs), axis=axis - rank, **options)


@batching.of(top_k)
def _batch_top_k(batch: Batch, algorithm: Algorithm, items: Items, k: int, **options: Any) -> Any:
    return _batch_sort(batch, algorithm, items, k=k, **options)


def _rank_of(batch: Batch, inputs: tuple[Items, ...], shared: dict[str, Any]) -> int:
    """Only the inputs may differ between the members."""
    batch.check_shared(shared)
    if shared.get("count") is not None or not batch.varies(inputs):
        raise NeedsLoopError
    return len(axes_of(as_input(inputs)) or ())


def _along_axes(
    batch: Batch,
    algorithm: Algorithm,
    inputs: tuple[Items, ...],
    offsets: tuple[Items, ...],
    axis: Any,
    options: dict[str, Any],
) -> Any:
    init = options.pop("init", None)
    batch.check_shared(offsets)
    rank = _rank_of(batch, inputs, options)
    axes = tuple(each - rank for each in checked_axes(axis, rank))
    if init is not None:
        has_segments = algorithm in _SEGMENTED or options.get("offsets") is not None
        options["init"] = _batch_init(batch, init, rank, rank if has_segments else rank - len(axes))
    operands = (batch.operand(items, rank) for items in inputs)
    return algorithm(*operands, *offsets, axis=axes[0] if len(axes) == 1 else axes, **options)


def _batch_init(batch: Batch, init: Any, rank: int, fold_rank: int) -> Any:
    """An array gets every axis, since one with a batch could be taken for one with `keepdims`."""
    if isinstance(init, tuple):
        return tuple(_batch_init(batch, member, rank, fold_rank) for member in init)
    if is_value(init):
        return init
    if not is_array(init):
        raise NeedsLoopError
    shape = () if math.prod(init.shape) == 1 else tuple(init.shape)
    added = (rank if len(shape) == rank else fold_rank) - len(shape)
    return batch.shaped(init, (*[1] * added, *shape))
