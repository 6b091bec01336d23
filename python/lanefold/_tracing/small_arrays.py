"""Arrays of a fixed shape inside an op: how they are made and indexed, and their element-wise arithmetic.

Such an array is a nest of its numbers. For a loop in C++ they are packed into one value, and the numbers
of the result are its elements.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np

from . import arithmetic, trail
from .errors import Untraceable
from .items import leaves_in, shape_of
from .iteration import items_of
from .limits import check_size
from .number_types import DType, NumberType, cpp_name, promote
from .scalars import are_constants, cast, fold, operand
from .tables import Table
from .values import Expression, Matrix, Value, Vector, describe, expression, is_number, type_of

Shape = tuple[int, ...]


def as_array(value: Value) -> Value:
    """A number or a small array. As in NumPy, Python's numbers in a sequence count with all of their bits."""
    array = as_nest(value)
    if array is value:
        return array
    numbers = list(leaves_in(array))
    common = reduce(promote, (NumberType(type_of(number).dtype) for number in numbers))
    return from_numbers([cast(number, common) for number in numbers], shape_of(array))


def as_nest(value: Value) -> Value:
    """Likewise, but the numbers of a sequence keep their types, for a caller that converts each."""
    if is_number(value) or isinstance(value, Vector):
        return value
    if not isinstance(value, tuple | Table):
        raise Untraceable(f"an array is needed here, not {describe(value)}")
    rows = list(map(as_nest, items_of(value)))
    if len(set(map(shape_of, rows))) != 1:
        raise Untraceable("an array in an op must have some rows, all of one shape")
    check_size(tuple(rows))
    return Matrix(rows)


def from_numbers(numbers: Sequence[Value], shape: Shape, kind: type[Vector] = Matrix) -> Value:
    """It shares no row with another array."""
    unused = iter(numbers)

    def nest(lengths: Shape) -> Value:
        return kind(nest(lengths[1:]) for _ in range(lengths[0])) if lengths else next(unused)

    return nest(shape)


def common_type(*arrays: Value) -> NumberType:
    return reduce(promote, {type_of(number): None for array in arrays for number in leaves_in(array)})


def takes_loops(number_type: NumberType) -> bool:
    """Integers must wrap, 16-bit floats go by way of float, and a gradient needs each step."""
    return (
        number_type.kind in "fc" and number_type.dtype.itemsize > 2 and not trail.current().is_for_gradients
    )


def packed(numbers: Sequence[Value], dtype: DType) -> Expression:
    elements = [operand(number, NumberType(dtype)) for number in numbers]
    whole_type, first = whole_type_of(dtype, len(elements)), elements[0]
    if first.operands and first.operands[0].type == whole_type and elements == unpacked(first.operands[0]):
        return first.operands[0]
    arguments = f"{cpp_name(dtype)}, {len(elements)}"
    if all(element is first for element in elements):
        return expression(whole_type, f"py_filled<{arguments}>({{0}})", first)
    slots = ", ".join(f"{{{place}}}" for place in range(len(elements)))
    return expression(whole_type, f"py_array<{arguments}>{{{{{{{{{slots}}}}}}}}}", *elements)


def whole_type_of(dtype: DType, size: int) -> NumberType:
    return NumberType(np.dtype((dtype, (size,))))


def unpacked(whole: Expression) -> list[Expression]:
    dtype = whole.type.dtype
    return [
        expression(NumberType(dtype.base), f"{{0}}.at[{place}]", whole) for place in range(dtype.shape[0])
    ]


def each_element(symbol: str, a: Value, b: Value) -> Value:
    a, b = as_array(a), as_array(b)
    try:
        shape = np.broadcast_shapes(shape_of(a), shape_of(b))
    except ValueError:
        raise Untraceable(f"arrays of the shapes {shape_of(a)} and {shape_of(b)} do not match") from None
    left, right = (list(broadcast(array, shape)) for array in (a, b))
    kind = Matrix if isinstance(a, Matrix) or isinstance(b, Matrix) else Vector
    common = common_type(a, b)
    if (
        kind is Matrix
        and symbol in ("+", "-", "*", "/")
        and takes_loops(common)
        and not are_constants(*left, *right)
    ):
        template = f"py_each({{0}}, {{1}}, [](auto x, auto y) {{{{ return x {symbol} y; }}}})"
        operands = packed(left, common.dtype), packed(right, common.dtype)
        return from_numbers(unpacked(expression(operands[0].type, template, *operands)), shape)
    symbol = "|" if symbol == "+" and common.kind == "b" else symbol  # Only NumPy has arrays.
    return from_numbers(
        [arithmetic.binary(symbol, *pair) for pair in zip(left, right, strict=True)], shape, kind
    )


def on_each_number(rule: Callable[..., Value], *values: Value) -> Value:
    """A function of numbers, which may be given small arrays instead."""
    arrays = [value for value in values if isinstance(value, Vector)]
    if not arrays:
        return rule(*values)
    shape = fold(np.broadcast_shapes, *map(shape_of, arrays))
    columns = [broadcast(value, shape) for value in values]
    return from_numbers(list(map(rule, *columns)), shape, type(arrays[0]))


def broadcast(array: Value, shape: Shape) -> Iterator[Value]:
    """Its numbers, as if it had that shape."""
    numbers = list(leaves_in(array))
    places = np.arange(len(numbers)).reshape(shape_of(array))
    return (numbers[place] for place in np.broadcast_to(places, shape).flat)


def filled(shape: Shape, number: Value) -> Value:
    if min(shape, default=1) < 1:
        raise Untraceable(f"an array in an op cannot have the shape {shape}")
    check_size((number,), copies=math.prod(shape))
    return from_numbers([number] * math.prod(shape), shape)
