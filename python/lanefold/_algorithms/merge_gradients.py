"""The gradients of merged and repeated items. A merge is made again with each item's position."""

import math
from typing import Any

from lanefold._algorithms.merge import merge, merge_by_key
from lanefold._algorithms.repeat import repeat_items
from lanefold._algorithms.segmented import segmented_reduce
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import array_of
from lanefold._gradients.iterators import pull_input
from lanefold._operands.iterators import Items, as_input
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import Residuals, gradient, residuals
from lanefold._staging.trees import Tree, leaves
from lanefold._types.dtypes import is_value


@gradient.of(merge)
def _pull_merge(backward: Backward, a: Items, b: Items, **options: Any) -> None:
    _pull_merged(backward, [(a, b, backward.cotangents)], options)


@gradient.of(merge_by_key)
def _pull_merge_by_key(
    backward: Backward, a_keys: Items, a: Items, b_keys: Items, b: Items, **options: Any
) -> None:
    of_keys, of_items = backward.cotangents
    _pull_merged(backward, [(a_keys, b_keys, of_keys), (a, b, of_items)], options)


def _pull_merged(
    backward: Backward, inputs: list[tuple[Items, Items, Tree]], options: dict[str, Any]
) -> None:
    """`inputs` are both sides' keys and perhaps their values, each with the cotangents of its result."""
    xp, (a_keys, b_keys, _) = backward.xp, inputs[0]
    a_count = math.prod(extent_of(a_keys, beside=inputs[-1][0]))
    count = leaves(backward.results)[0].shape[0]
    positions = xp.arange(count)
    order = xp.asarray(merge_by_key(a_keys, positions[:a_count], b_keys, positions[a_count:], **options)[1])
    for a, b, cotangents in inputs:
        moved = [None if each is None else xp.scattered(each, order, 0, count) for each in leaves(cotangents)]
        for items, part in ((a, slice(a_count)), (b, slice(a_count, None))):
            pull_input(backward, as_input(items), [None if each is None else each[part] for each in moved])


@gradient.of(repeat_items)
def _pull_repeat(backward: Backward, items: Items, counts: Any, **_: Any) -> None:
    """Each item gets the sum over its copies."""
    xp = backward.xp
    length = math.prod(extent_of(items, beside=None if is_value(counts) else counts))
    if is_value(counts):
        offsets = xp.arange(length + 1) * counts
    else:
        ends = xp.as_indices(array_of(backward, counts, (length,))).cumsum(0)
        offsets = xp.concatenate([xp.arange(1), ends], 0)

    def summed(cotangent: Array) -> Array:
        return segmented_reduce(cotangent, offsets, backend=backward.backend)

    sums = [None if each is None else summed(each) for each in leaves(backward.cotangents)]
    pull_input(backward, as_input(items), sums)


@residuals.of(repeat_items)
def _read_by_repeat(items: Items, counts: Any, **options: Any) -> Residuals:
    return Residuals((None if is_array(items) else items, counts, options), has_results=False)
