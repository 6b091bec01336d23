"""The gradients of sorted items. The sort is made again, with each item's position as its value."""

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
)
from lanefold._gradients.backward import Backward
from lanefold._gradients.iterators import pull_input
from lanefold._operands.iterators import Items, as_input
from lanefold._staging.extents import extent_of
from lanefold._staging.rules import Algorithm, gradient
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
            moved = [None if each is None else xp.scattered(each, order, axis) for each in leaves(cotangents)]
            pull_input(backward, as_input(items), moved)


for _alone, _by_key in (
    (merge_sort, merge_sort_by_key),
    (radix_sort, radix_sort_by_key),
    (segmented_sort, segmented_sort_by_key),
):
    gradient.of(_alone)(partial(_pull_sort, _by_key))
    gradient.of(_by_key)(partial(_pull_sort_by_key, _by_key))
