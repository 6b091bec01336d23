"""The shapes and lengths of operands. Sizes may be symbols, so nothing here hashes or converts one."""

import math
import operator
from collections.abc import Sequence

import numpy as np

from lanefold._arrays.shapes import Shape, common_shape
from lanefold._errors import UnsupportedError
from lanefold._operands.iterators import (
    Items,
    Iterator,
    PermutationIterator,
    StridedIterator,
    TakeIterator,
    as_input,
)
from lanefold._operands.positions import SlicedIterator
from lanefold._runtime.work import Count
from lanefold._staging.namespaces import is_array


def axes_of(items: Items) -> Shape | None:
    """The shape to which its arrays broadcast. None if it has no array's axes."""
    if not isinstance(items, Iterator):
        return tuple(items.shape)
    if items._first_shaped is None:
        return None
    shapes = shapes_among(items._bases[items._first_shaped :])
    common = common_shape(shapes)
    return min(shapes, default=None) if common is None or not shapes else common


def shapes_among(parts: Sequence[Items]) -> list[Shape]:
    return [shape for part in parts if (shape := axes_of(part)) is not None]


def length_of(items: Items) -> int | None:
    """None if they are unbounded."""
    if isinstance(items, TakeIterator):
        return items.length
    shape = axes_of(items)
    lengths = [] if shape is None else [math.prod(shape)]
    if isinstance(items, Iterator):
        bases = items._bases[1:] if isinstance(items, PermutationIterator) else items._bases
        rest = bases if shape is None else [base for base in bases if axes_of(base) is None]
        lengths += [length for base in rest if (length := length_of(base)) is not None]
    if isinstance(items, SlicedIterator) and lengths:
        return max(lengths[0] - items._offset, 0)
    if isinstance(items, StridedIterator) and lengths:
        return (lengths[0] + items._stride - 1) // items._stride
    return min(lengths, default=None)


def extent_of(items: Items, count: Count = None, beside: Items = None) -> Shape:
    """The shape of the items that a call reads. If they are unbounded, the input `beside` them decides."""
    if is_array(count) or isinstance(count, np.ndarray):
        raise UnsupportedError("a call with a future count has no gradient: give segments instead")
    if count is not None:
        return (operator.index(count),)
    items = as_input(items)
    shape, length = axes_of(items), length_of(items)
    if length is not None:
        return shape if shape is not None and math.prod(shape) == length else (length,)
    if beside is None:
        raise UnsupportedError("the gradient of an unbounded input needs its length: give `count`")
    return extent_of(beside)
