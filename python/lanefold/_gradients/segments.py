"""Segments of every kind as offsets, and the gradient of keeping some items."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lanefold._algorithms.by_key import inclusive_scan_by_key
from lanefold._algorithms.search import lower_bound
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import array_of
from lanefold._gradients.iterators import pull_input
from lanefold._gradients.lines import Lines
from lanefold._operands.iterators import Items, as_input
from lanefold._operands.ops import Operator
from lanefold._staging.extents import length_of
from lanefold._staging.namespaces import Array
from lanefold._staging.trees import Tree, leaves


def cut(lines: Lines, offsets: Items | None, options: Mapping[str, Any], may_overlap: bool = False) -> None:
    """By the `offsets`, or by whichever other way of giving segments is among a call's options."""
    length, begins, count = (options.get(name) for name in ("length", "begins", "segment_count"))

    def listed(positions: Items, extra: int) -> Array:
        size = length_of(positions) if count is None else count + extra
        return array_of(lines.backward, positions, (size or 0,))

    if length is not None:
        borders = lines.xp.arange((lines.length + length - 1) // max(length, 1) + 1)
        lines.cut_at((borders * length).clip(0, lines.length))
    elif begins is not None:
        lines.cut_into(listed(begins, 0), listed(options["ends"], 0), may_overlap)
    elif offsets is not None:
        lines.cut_at(listed(offsets, 1))


def run_starts(backward: Backward, keys: Items, equal: Operator | None, length: int) -> Array:
    """Flags for the keys that differ from the one before."""
    xp = backward.xp
    # The sum is one only where it starts again.
    ones = xp.zeros((length,), np.dtype(np.float32)) + 1
    count = length if backward.is_flat else None
    sums = inclusive_scan_by_key(keys, ones, equal=equal, count=count, backend=backward.backend)
    return xp.asarray(sums) == 1


def cut_at_runs(lines: Lines, starts: Array) -> None:
    """There can be as many runs as items, so the segments after the last are empty."""
    runs = lines.xp.arange(lines.length + 1)
    lines.cut_at(lower_bound(starts.cumsum(0) - 1, runs, backend=lines.backward.backend))


def pull_kept(backward: Backward, items: Items, is_kept: Array, cotangents: Tree, axis: int = 0) -> None:
    """For a result that holds the items, or the rows along the axis, whose flags are set."""
    xp, items = backward.xp, as_input(items)
    if not backward.wanted_in(items):
        return
    ranks = is_kept.cumsum(0) - 1

    def in_place(cotangent: Array) -> Array:
        spare = cotangent.shape[axis]
        return xp.take(xp.resized(cotangent, spare + 1, axis), xp.where(is_kept, ranks, spare), axis)

    pull_input(backward, items, [None if each is None else in_place(each) for each in leaves(cotangents)])
