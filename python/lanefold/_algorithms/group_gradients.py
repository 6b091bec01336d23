"""The gradients of folds of groups. Once its items are sorted, a group is a segment or a run."""

import math
from typing import Any

import numpy as np

from lanefold._algorithms.by_key import reduce_by_key
from lanefold._algorithms.groups import group_by, scatter_reduce
from lanefold._algorithms.search import lower_bound
from lanefold._algorithms.segmented import segmented_reduce
from lanefold._algorithms.sort import radix_sort_by_key
from lanefold._arrays.shapes import Shape
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import array_of
from lanefold._gradients.inits import Init
from lanefold._gradients.iterators import pull_input
from lanefold._gradients.lines import Lines
from lanefold._gradients.segments import pull_kept
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items, PermutationIterator, as_input
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import Residuals, gradient, residuals, shapes
from lanefold._staging.trees import Tree, leaves


@gradient.of(scatter_reduce)
def _pull_scatter_reduce(
    backward: Backward, indices: Items, items: Items, size: int, *, count: int | None = None, **options: Any
) -> None:
    xp, shape = backward.xp, extent_of(indices, count, beside=items)
    groups = xp.as_indices(array_of(backward, indices, shape))
    size = int(size) if isinstance(size, np.integer) else size  # One more would wrap.
    if options.get("op", plus) is plus:
        _pull_sums(backward, groups, items, size, options.get("init"))
        return
    in_order, order = _sorted(backward, groups, shape[0])
    offsets = lower_bound(in_order, xp.arange(size + 1), backend=backward.backend)
    gradient[segmented_reduce](backward, PermutationIterator(items, order), offsets, **options)


def _pull_sums(backward: Backward, groups: Array, items: Items, size: int, init: object) -> None:
    """Each item gets the cotangent of its group, which takes no sort."""
    cotangents = leaves(backward.cotangents)
    pull_input(backward, as_input(items), [None if each is None else each[groups] for each in cotangents])
    lines = Lines(backward, tuple(groups.shape), None)
    lines.cut_at(backward.xp.arange(size + 1))  # An init needs to know only how many folds there are.
    Init(init, lines).pull(cotangents)


@residuals.of(scatter_reduce)
def _read_by_scatter_reduce(indices: Items, items: Items, size: int, **options: Any) -> Residuals:
    is_sum = options.get("op", plus) is plus
    return Residuals(
        (indices, None if is_sum and is_array(items) else items, options), has_results=not is_sum
    )


@gradient.of(group_by)
def _pull_group_by(
    backward: Backward, keys: Items, items: Items, *, count: int | None = None, **options: Any
) -> None:
    xp, (length,) = backward.xp, extent_of(keys, count, beside=items)
    in_order, order = _sorted(backward, keys, length)
    # Unlike the keys themselves, the places where their runs begin are equal also for NaN.
    firsts = xp.asarray(lower_bound(in_order, in_order, backend=backward.backend))
    pull_kept(backward, PermutationIterator(keys, order), firsts == xp.arange(length), backward.cotangents[0])
    gradient[reduce_by_key](backward, firsts, PermutationIterator(items, order), **options)


def _sorted(backward: Backward, keys: Items, length: int) -> tuple[Tree, Array]:
    """The keys in order, and where each came from."""
    count = length if backward.is_flat else None
    in_order, order = radix_sort_by_key(
        keys, backward.xp.arange(length), count=count, backend=backward.backend
    )
    return in_order, backward.xp.asarray(order)


@shapes.of(scatter_reduce)
def _of_scatter_reduce(indices: Items, items: Items, size: int, **_: Any) -> list[Shape]:
    return [(size,)]


@shapes.of(group_by)
def _of_group_by(keys: Items, items: Items, **_: Any) -> list[Shape]:
    whole = (math.prod(extent_of(keys, beside=items)),)
    return [whole, whole, ()]
