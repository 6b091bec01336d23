"""Items taken apart into a column for each number that they hold, so that a rule reads only what it needs."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lanefold._algorithms.transform import transform
from lanefold._arrays.shapes import Shape, common_shape
from lanefold._gradients.backward import Backward
from lanefold._operands.built_ins import identity
from lanefold._operands.iterators import (
    ConstantIterator,
    Items,
    Iterator,
    TakeIterator,
    ZipIterator,
    first_array,
)
from lanefold._operands.limits import MOST_ZIP_PARTS
from lanefold._staging.extents import axes_of, length_of
from lanefold._staging.namespaces import Array, dtype_of, is_array
from lanefold._staging.trees import Tree, leaves
from lanefold._types.dtypes import DType, field_types, scalar_name, tuple_dtype


class Column(NamedTuple):
    dtype: DType
    read: Callable[[], Items]  # It may take a pass over memory, so it is called only if need be.


def column_of(operand: Items) -> Column:
    """For an array or a constant."""
    return Column(item_type(operand), lambda: operand)


def item_type(items: Items) -> DType:
    if isinstance(items, ConstantIterator):
        return np.asarray(items._value).dtype
    return dtype_of(items) if is_array(items) else items.dtype


def leaf_types(item: DType) -> list[DType]:
    if item.subdtype is not None:
        return leaf_types(item.base) * math.prod(item.shape)
    return [leaf for field in field_types(item) for leaf in leaf_types(field)] or [item]


def field_count(items: Items) -> int:
    return 1 if is_array(items) else len(leaf_types(item_type(items)))


def with_leaf_types(item: DType, types: Iterable[DType]) -> DType:
    """A type of the same structure and names."""
    remaining = iter(types)
    if item.subdtype is not None:
        elements = [with_leaf_types(item.base, remaining) for _ in range(math.prod(item.shape))]
        return np.dtype((elements[0], item.shape))
    if item.names is None:
        return next(remaining)
    return np.dtype([(name, with_leaf_types(item[name], remaining)) for name in item.names], align=True)


def type_of_tree(types: Tree) -> DType:
    return tuple_dtype(tuple(map(type_of_tree, types))) if type(types) is tuple else types


def is_inexact(dtype: DType) -> bool:
    return dtype.kind in "fc" or scalar_name(dtype) == "bfloat16"


def in_zips(members: Sequence[Any]) -> tuple[Any, ...]:
    """The members as tuples within tuples, none of which is too long for a zip."""
    if len(members) <= MOST_ZIP_PARTS:
        return tuple(members)
    starts = range(0, len(members), MOST_ZIP_PARTS)
    return in_zips([tuple(members[start : start + MOST_ZIP_PARTS]) for start in starts])


def fields_of(backward: Backward, items: Items, shape: Shape) -> list[Items]:
    """For each number of the items, a constant, or an array that broadcasts to their `shape`."""
    if isinstance(items, ConstantIterator) and item_type(items).names is None:
        return [items]
    if isinstance(items, ZipIterator) and not backward.is_flat and axes_of(items) in (None, shape):
        return [field for part in items._bases for field in fields_of(backward, part, shape)]
    if not isinstance(items, Iterator) and item_type(items).names is None:
        array = backward.xp.asarray(items)
        broadcasts = not backward.is_flat and common_shape([tuple(array.shape), shape]) == shape
        return [array if broadcasts else backward.xp.fitted(array, shape)]
    return _computed(backward, items, shape)


def array_of(backward: Backward, numbers: Items, shape: Shape) -> Array:
    """Items that are single numbers, such as offsets or flags, as an array of that shape."""
    read = _computed if isinstance(numbers, Iterator) else fields_of
    (array,) = read(backward, numbers, shape)
    return backward.xp.broadcast_to(array, shape)


def _computed(backward: Backward, items: Items, shape: Shape) -> list[Array]:
    """An iterator's items, in new arrays that broadcast to the shape."""
    xp, own_shape, count = backward.xp, axes_of(items), math.prod(shape)
    broadcasts = own_shape is not None and common_shape([own_shape, shape]) == shape
    if broadcasts and not backward.is_flat and length_of(items) == math.prod(own_shape or ()):
        if is_array(first_array(items)):
            return leaves(transform(items, op=identity, backend=backward.backend))
    elif length_of(items) == count and not backward.is_flat and is_array(first_array(items)):
        return [
            xp.fitted(field, shape)
            for field in leaves(transform(items, op=identity, backend=backward.backend))
        ]
    elif length_of(items) is not None:
        items = TakeIterator(items, count)
    # An array must come first, to say where the results go and what shape they have.
    blank = xp.broadcast_to(xp.zeros((), np.dtype(np.bool_)), shape)
    if not backward.is_flat:
        return leaves(transform(blank, items, op=_second, backend=backward.backend))
    flat = transform(blank, items, op=_second, count=count, backend=backward.backend)
    return [field.reshape(shape) for field in leaves(flat)]


def _second(_: Any, item: Any) -> Any:
    return item
