"""The shapes of results in terms of those of the inputs, so that one compiled graph serves every size."""

import math
from functools import partial
from typing import Any

from lanefold._algorithms import sort
from lanefold._algorithms.axes import checked_axes
from lanefold._algorithms.by_key import (
    exclusive_scan_by_key,
    inclusive_scan_by_key,
    reduce_by_key,
    run_length_encode,
)
from lanefold._algorithms.extrema import arg_max, arg_min, min_max, segmented_arg_max, segmented_arg_min
from lanefold._algorithms.find import all_of, any_of, count_if, find_if, is_sorted, none_of
from lanefold._algorithms.gather import gather
from lanefold._algorithms.histogram import histogram
from lanefold._algorithms.last_member import scan_last_member
from lanefold._algorithms.merge import SET_OPERATIONS, merge, merge_by_key
from lanefold._algorithms.moments import moments
from lanefold._algorithms.recurrence import linear_recurrence
from lanefold._algorithms.repeat import repeat_items, repeat_positions
from lanefold._algorithms.scan import exclusive_scan, inclusive_scan, reduce
from lanefold._algorithms.scatter import scatter
from lanefold._algorithms.search import lower_bound, upper_bound
from lanefold._algorithms.segmented import (
    segmented_exclusive_scan,
    segmented_inclusive_scan,
    segmented_reduce,
)
from lanefold._algorithms.selection import partition, select, three_way_partition, unique, unique_by_key
from lanefold._algorithms.teams import team_transform
from lanefold._algorithms.top_k import segmented_top_k, top_k
from lanefold._algorithms.transform import adjacent_difference, transform
from lanefold._arrays.shapes import Shape
from lanefold._operands.iterators import Items
from lanefold._staging.extents import extent_of, length_of
from lanefold._staging.rules import shapes
from lanefold._types.dtypes import is_value


@shapes.of(transform, team_transform)
def _of_transform(*inputs: Items, **_: Any) -> list[Shape]:
    return [extent_of(inputs)]


@shapes.of(inclusive_scan, exclusive_scan, segmented_inclusive_scan, segmented_exclusive_scan)
@shapes.of(adjacent_difference)
def _of_scan(
    items: Items, offsets: Items | None = None, *, axis: int | None = None, **options: Any
) -> list[Shape]:
    totals = _of_reduce(items, offsets, axis=axis, **options) if options.get("total") else []
    return [_along(extent_of(items), axis), *totals]


@shapes.of(scan_last_member)
def _of_last_member(*inputs: Items, **options: Any) -> list[Shape]:
    return _of_scan(inputs, **options)


@shapes.of(linear_recurrence)
def _of_recurrence(a: Items, b: Items, *, axis: int = -1, **options: Any) -> list[Shape]:
    return _of_scan((a, b), axis=axis, **options)


@shapes.of(inclusive_scan_by_key, exclusive_scan_by_key)
def _of_scan_by_key(keys: Items, items: Items, *, axis: int | None = None, **_: Any) -> list[Shape]:
    return [_along(extent_of(items, beside=keys), axis)]


@shapes.of(reduce, segmented_reduce, moments, arg_min, arg_max, segmented_arg_min, segmented_arg_max)
@shapes.of(min_max, find_if, count_if, any_of, all_of, none_of, is_sorted)
def _of_reduce(
    items: Items, offsets: Items | None = None, *, axis: Any = None, **options: Any
) -> list[Shape]:
    shape = extent_of(items)
    axes = checked_axes(axis, len(shape))
    segments = _segment_count(math.prod(shape[each] for each in axes), offsets, options)
    if segments is not None and axis is None:
        return [(segments,)]
    if segments is None and not options.get("keepdims"):
        return [tuple(length for each, length in enumerate(shape) if each not in axes)]
    kept = 1 if segments is None else segments
    return [tuple(kept if each in axes else length for each, length in enumerate(shape))]


@shapes.of(sort.sort, sort.merge_sort, sort.radix_sort, sort.arg_sort)
def _of_sort(items: Items, *, axis: int | None = -1, **_: Any) -> list[Shape]:
    return [_along(extent_of(items), axis)]


@shapes.of(sort.sort_by_key, sort.merge_sort_by_key, sort.radix_sort_by_key)
def _of_sort_by_key(keys: Items, items: Items, *, axis: int | None = -1, **_: Any) -> list[Shape]:
    return [_along(extent_of(keys, beside=items), axis)]


@shapes.of(sort.segmented_sort, sort.segmented_sort_by_key)
def _of_segmented_sort(*inputs: Items, **_: Any) -> list[Shape]:
    return [_along(extent_of(inputs[0]), None)]


def _of_selection(
    count_shape: Shape, part_count: int, *inputs: Items, axis: int | None = None, **_: Any
) -> list[Shape]:
    """Whole results, and then their count."""
    return [*[_along(extent_of(inputs[0], beside=inputs[-1]), axis)] * part_count, count_shape]


shapes.of(select, unique)(partial(_of_selection, (), 1))
shapes.of(partition, run_length_encode)(partial(_of_selection, (), 2))
shapes.of(three_way_partition)(partial(_of_selection, (2,), 3))


@shapes.of(reduce_by_key, unique_by_key)
def _of_reduce_by_key(keys: Items, items: Items, *, axis: int | None = None, **_: Any) -> list[Shape]:
    shape = _along(extent_of(items, beside=keys), axis)
    return [(shape[axis or 0],), shape, ()]


@shapes.of(histogram)
def _of_histogram(items: Items, bins: Any, *, channels: int | None = None, **_: Any) -> list[Shape]:
    rows = () if channels is None else (channels,)
    if is_value(bins) and not isinstance(bins, tuple):
        return [(*rows, bins)]
    edge_count = len(bins) if isinstance(bins, list | tuple | range) else length_of(bins) or 0
    return [(*rows, edge_count - 1)]


@shapes.of(top_k)
def _of_top_k(items: Items, k: int, *, axis: int | None = -1, **_: Any) -> list[Shape]:
    if axis is None:
        return [(k,)]
    shape = list(extent_of(items))
    shape[axis] = k
    return [tuple(shape)]


@shapes.of(segmented_top_k)
def _of_segmented_top_k(items: Items, k: int, offsets: Items | None = None, **options: Any) -> list[Shape]:
    return [(_segment_count(length_of(items) or 0, offsets, options) or 0, k)]


@shapes.of(lower_bound, upper_bound)
def _of_search(sorted_items: Items, items: Items, **_: Any) -> list[Shape]:
    return [() if is_value(items) else extent_of(items)]


@shapes.of(gather)
def _of_gather(values: Items, indices: Items, *, axis: int | None = None, **_: Any) -> list[Shape]:
    if axis is None:
        return [extent_of(indices)]
    shape = extent_of(values)
    axis %= len(shape)
    return [(*shape[:axis], *extent_of(indices), *shape[axis + 1 :])]


@shapes.of(merge)
def _of_merge(a: Items, b: Items, **_: Any) -> list[Shape]:
    return [(math.prod(extent_of(a)) + math.prod(extent_of(b)),)]


@shapes.of(merge_by_key)
def _of_merge_by_key(a_keys: Items, a: Items, b_keys: Items, b: Items, **_: Any) -> list[Shape]:
    return _of_merge(a_keys, b_keys)


@shapes.of(*SET_OPERATIONS)
def _of_set_operation(a: Items, b: Items, **_: Any) -> list[Shape]:
    return [*_of_merge(a, b), ()]


@shapes.of(repeat_items, repeat_positions)
def _of_repeat(
    items: Items, counts: Any, *, size: int | None, axis: int | None = None, **_: Any
) -> list[Shape]:
    if size is not None:
        return [(size,)]
    return [(counts * _along(extent_of(items), axis)[axis or 0],)]


@shapes.of(scatter)
def _of_scatter(indices: Items, items: Items, size: int, **_: Any) -> list[Shape]:
    return [(size,)]


def _along(shape: Shape, axis: int | None) -> Shape:
    return (math.prod(shape),) if axis is None else shape


def _segment_count(length: int, offsets: Items | None, options: dict[str, Any]) -> int | None:
    if options.get("segment_count") is not None:
        return int(options["segment_count"])
    if options.get("length") is not None:
        each = max(int(options["length"]), 1)
        return (length + each - 1) // each
    if options.get("begins") is not None:
        return length_of(options["begins"])
    return None if offsets is None else (length_of(offsets) or 0) - 1
