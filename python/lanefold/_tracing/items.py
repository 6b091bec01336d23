"""Items of any dtype, taken apart into the numbers that they hold."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from lanefold._types.field_names import source_names
from lanefold._types.subarrays import FIELD, is_subarray, subarray_dtype

from .errors import Untraceable
from .limits import MOST_VALUES
from .number_types import BOOL, INT64, DType, NumberType, cpp_name, field_names
from .values import Expression, Matrix, Record, Value, Vector, describe, expression, is_number, type_of


def parts_of(dtype: DType) -> list[tuple[str, DType]]:
    """How C++ reaches each field or element, and its type. Empty for a number."""
    if is_subarray(dtype):
        return [(f".{FIELD}{access}", row) for access, row in parts_of(dtype[0])]
    if dtype.shape:
        if math.prod(dtype.shape) > MOST_VALUES:
            raise Untraceable(f"a struct has an array of more than {MOST_VALUES} values")
        element = np.dtype((dtype.base, dtype.shape[1:])) if dtype.ndim > 1 else dtype.base
        return [(f"[{index}]", element) for index in range(dtype.shape[0])]
    if dtype.kind in "Mm":
        return [(".ticks[0]", INT64)]
    return [(f".{name}", dtype[position]) for position, name in enumerate(source_names(dtype))]


def assemble(dtype: DType, parts: list[Value]) -> Value:
    if is_subarray(dtype):
        return _as_matrix(Vector(parts))
    if dtype.shape:
        return Vector(parts)
    return Record(dict(zip(field_names(dtype), parts, strict=True)), dtype)


def _as_matrix(value: Value) -> Value:
    return Matrix(map(_as_matrix, value)) if isinstance(value, Vector) else value


def shape_of(value: Value) -> tuple[int, ...]:
    """That of a small array or a number."""
    return (len(value), *(shape_of(value[0]) if value else ())) if isinstance(value, Vector) else ()


def read_item(item: Expression, dtype: DType, access: str = "") -> Value:
    if parts := parts_of(dtype):
        return assemble(dtype, [read_item(item, part, access + step) for step, part in parts])
    if dtype == BOOL:
        return expression(NumberType(dtype), f"py_truth({{0}}{access})", item)
    return expression(NumberType(dtype), f"{cpp_name(dtype)}({{0}}{access})", item)


def leaves_of(value: Value, dtype: DType, access: str = "") -> Iterator[tuple[str, DType, Value]]:
    """Each number in a value that already has this dtype, with the C++ that reaches it."""
    parts = parts_of(dtype)
    if not parts:
        yield access, dtype, value
        return
    held = value.fields.values() if isinstance(value, Record) else value
    for (step, part), inner in zip(parts, held, strict=True):
        yield from leaves_of(inner, part, access + step)


def leaves_in(value: Value) -> Iterator[Value]:
    """The numbers in any nesting of tuples and structs. None counts as one."""
    if value is None or is_number(value):
        yield value
    elif isinstance(value, Record | tuple):
        for member in value.fields.values() if isinstance(value, Record) else value:
            yield from leaves_in(member)
    else:
        raise Untraceable(f"{describe(value)} has no leaves")


def leaf_types(dtype: DType) -> list[DType]:
    parts = parts_of(dtype)
    return [leaf for _, part in parts for leaf in leaf_types(part)] if parts else [dtype]


def from_leaves(dtype: DType, leaves: Iterator[Value]) -> Value:
    """The item that the next of the leaves make up."""
    parts = parts_of(dtype)
    return assemble(dtype, [from_leaves(part, leaves) for _, part in parts]) if parts else next(leaves)


def dtype_of(value: Value) -> DType:
    """The type of item that holds a value. A tuple's is that of a zip's item."""
    if is_number(value):
        return type_of(value).dtype
    if isinstance(value, Record):
        if value.dtype is not None:
            return value.dtype
        return np.dtype([(name, dtype_of(held)) for name, held in value.fields.items()], align=True)
    if isinstance(value, Matrix) and value:
        return subarray_dtype(dtype_of(next(leaves_in(value))), shape_of(value))
    if isinstance(value, Vector) and value:
        element = dtype_of(value[0])
        return np.dtype((element.base, (len(value), *element.shape)))
    if isinstance(value, tuple) and value:
        return np.dtype([(f"value_{index}", dtype_of(held)) for index, held in enumerate(value)], align=True)
    raise Untraceable(f"an op must return a number, a tuple or a struct, not {describe(value)}")
