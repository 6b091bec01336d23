"""The gradients of the items that a selection keeps. Flags and predicates have none."""

import math
from typing import Any

from lanefold._algorithms.by_key import run_length_encode
from lanefold._algorithms.selection import partition, select, three_way_partition, unique, unique_by_key
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import array_of, fields_of
from lanefold._gradients.segments import pull_kept, run_starts
from lanefold._operands.iterators import Items, TransformIterator, as_input
from lanefold._operands.ops import Operator
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import gradient
from lanefold._staging.trees import Tree


@gradient.of(select)
def _pull_select(backward: Backward, items: Items, flags: Items | None = None, **options: Any) -> None:
    is_kept = _flags_of(backward, items, flags, options.get("predicate"), options)
    pull_kept(backward, items, is_kept, _only_cotangent(backward, options), options.get("axis") or 0)


@gradient.of(partition)
def _pull_partition(backward: Backward, items: Items, flags: Items | None = None, **options: Any) -> None:
    is_kept = _flags_of(backward, items, flags, options.get("predicate"), options)
    for is_in_part, cotangents in zip((is_kept, ~is_kept), backward.cotangents, strict=False):
        pull_kept(backward, items, is_in_part, cotangents, options.get("axis") or 0)


@gradient.of(three_way_partition)
def _pull_three_parts(backward: Backward, items: Items, **options: Any) -> None:
    first, second = (
        _flags_of(backward, items, None, options[name], options) for name in ("is_first", "is_second")
    )
    parts = (first, second & ~first, ~(first | second))
    for is_in_part, cotangents in zip(parts, backward.cotangents, strict=False):
        pull_kept(backward, items, is_in_part, cotangents)


@gradient.of(unique)
def _pull_unique(backward: Backward, items: Items, *, axis: int | None = None, **options: Any) -> None:
    starts = _starts_of(backward, items, None, options) if axis is None else _new_rows(backward, items, axis)
    pull_kept(backward, items, starts, _only_cotangent(backward, options), axis or 0)


@gradient.of(unique_by_key)
def _pull_unique_by_key(backward: Backward, keys: Items, items: Items, **options: Any) -> None:
    starts = _starts_of(backward, keys, items, options)
    pull_kept(backward, keys, starts, backward.cotangents[0])
    pull_kept(backward, items, starts, backward.cotangents[1], options.get("axis") or 0)


@gradient.of(run_length_encode)
def _pull_runs(backward: Backward, items: Items, **options: Any) -> None:
    pull_kept(backward, items, _starts_of(backward, items, None, options), backward.cotangents[0])


def _only_cotangent(backward: Backward, options: dict[str, Any]) -> Tree:
    return backward.cotangents[0] if options.get("out_count") else backward.cotangents


def _flags_of(
    backward: Backward, items: Items, flags: Items | None, predicate: Operator | None, options: dict[str, Any]
) -> Array:
    numbers = flags if predicate is None else TransformIterator(items, predicate)
    shape = extent_of(numbers, options.get("count"), beside=items)
    return array_of(backward, numbers, shape).reshape(-1) != 0


def _starts_of(backward: Backward, keys: Items, items: Items | None, options: dict[str, Any]) -> Array:
    length = math.prod(extent_of(keys, options.get("count"), beside=items))
    return run_starts(backward, keys, options.get("equal"), length)


def _new_rows(backward: Backward, items: Items, axis: int) -> Array:
    """Flags for the rows that differ from the one before."""
    xp, shape = backward.xp, extent_of(items)
    starts = xp.arange(shape[axis]) == 0
    for field in filter(is_array, fields_of(backward, as_input(items), shape)):
        rows = xp.moveaxis(xp.broadcast_to(field, shape), axis, 0)
        rows = rows.reshape((shape[axis], math.prod(rows.shape[1:])))
        starts = starts | (rows != xp.roll(rows, 1, 0)).any(1)
    return starts
