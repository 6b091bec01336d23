"""The gradients of sorted items. A sort is made again with each item's position, and a top-k has them."""

import math
from functools import partial
from typing import Any

from lanefold._algorithms.sort import (
    merge_sort,
    merge_sort_by_key,
    radix_sort,
    radix_sort_by_key,
    segmented_sort,
    segmented_sort_by_key,
    sort,
    sort_by_key,
)
from lanefold._algorithms.top_k import segmented_top_k, top_k
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import array_of
from lanefold._gradients.iterators import pull_input
from lanefold._operands.iterators import Items, as_input
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import Algorithm, Residuals, gradient, residuals
from lanefold._staging.trees import Tree, leaves


def _pull_sort(by_key: Algorithm, backward: Backward, items: Items, *segments: Items, **options: Any) -> None:
    _pull_sorted(by_key, backward, [(items, backward.cotangents)], segments, options)


def _pull_sort_by_key(
    by_key: Algorithm, backward: Backward, keys: Items, items: Items, *segments: Items, **options: Any
) -> None:
    inputs = list(zip((keys, items), backward.cotangents, strict=True))
    _pull_sorted(by_key, backward, inputs, segments, options)


def _pull_sorted(
    by_key: Algorithm,
    backward: Backward,
    inputs: list[tuple[Items, Tree]],
    segments: tuple[Items, ...],
    options: dict[str, Any],
) -> None:
    """`inputs` are the keys and perhaps their values, each with the cotangents of its result."""
    xp, keys = backward.xp, inputs[0][0]
    shape = tuple(leaves(backward.results)[0].shape)
    if len(shape) == 1:
        axis, given_shape = 0, extent_of(keys, options.get("count"), beside=inputs[-1][0])
        positions = xp.arange(math.prod(shape)).reshape(given_shape)
    else:
        axis = options.get("axis", -1) % len(shape)
        along_axis = xp.arange(shape[axis]).reshape((shape[axis], *[1] * (len(shape) - axis - 1)))
        positions = xp.broadcast_to(along_axis, shape)
    order = xp.asarray(by_key(keys, positions, *segments, **options)[1])
    for items, cotangents in inputs:
        if backward.wanted_in(items):
            _pull_to_places(backward, items, cotangents, order, axis, shape[axis])


def _pull_to_places(
    backward: Backward, items: Items, cotangents: Tree, places: Array, axis: int, length: int
) -> None:
    """Each result came from its place along the axis, where the input has `length` items."""
    moved = [
        None if each is None else backward.xp.scattered(each.reshape(places.shape), places, axis, length)
        for each in leaves(cotangents)
    ]
    pull_input(backward, as_input(items), moved)


@gradient.of(top_k)
def _pull_top_k(backward: Backward, items: Items, k: int, *, axis: int | None = -1, **options: Any) -> None:
    indices = backward.xp.asarray(backward.results[1])
    shape = extent_of(items, options.get("count"))
    if axis is None or indices.ndim == 1:
        axis, shape = 0, (math.prod(shape),)
    _pull_to_places(backward, items, backward.cotangents[0], indices, axis % len(shape), shape[axis])


@gradient.of(segmented_top_k)
def _pull_segmented_top_k(
    backward: Backward, items: Items, k: int, offsets: Items | None = None, **options: Any
) -> None:
    xp = backward.xp
    indices = xp.asarray(backward.results[1])
    segment_count = indices.shape[0]
    if offsets is None:
        begins = xp.arange(segment_count) * options["length"]
    else:
        begins = xp.as_indices(array_of(backward, offsets, (segment_count,)))
    places = (begins[:, None] + indices).reshape(-1)
    count = math.prod(extent_of(items, options.get("count")))
    _pull_to_places(backward, items, backward.cotangents[0], places, 0, count)


@residuals.of(top_k, segmented_top_k)
def _read_by_top_k(items: Items, k: int, offsets: Items | None = None, **options: Any) -> Residuals:
    """The indices say all, so a large input need not be kept."""
    return Residuals((None if is_array(items) else items, offsets, options), has_results=True)


for _alone, _by_key in (
    (sort, sort_by_key),
    (merge_sort, merge_sort_by_key),
    (radix_sort, radix_sort_by_key),
    (segmented_sort, segmented_sort_by_key),
):
    gradient.of(_alone)(partial(_pull_sort, _by_key))
    gradient.of(_by_key)(partial(_pull_sort_by_key, _by_key))
