"""NumPy's functions of small arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from . import arithmetic, trail
from .changes import may_be, mutables_in
from .errors import Untraceable
from .items import leaves_in, shape_of
from .mixed import convert_number
from .number_types import FLOAT64, PYTHON_BOOL, DType, NumberType, cpp_name
from .raising import raise_if
from .scalars import fold
from .small_arrays import (
    as_array,
    as_nest,
    common_type,
    each_element,
    filled,
    from_numbers,
    packed,
    takes_loops,
    unpacked,
    whole_type_of,
)
from .tables import Table
from .values import Value, Vector, describe, expression, fixed, is_number


def _sum_of(numbers: list[Value]) -> Value:
    return reduce(partial(arithmetic.binary, "+"), numbers)


def matmul(a: Value, b: Value) -> Value:
    a, b = as_array(a), as_array(b)
    left, right = shape_of(a), shape_of(b)
    if not (0 < len(left) <= 2 and 0 < len(right) <= 2) or left[-1] != right[0]:
        raise Untraceable(f"@ needs vectors or matrices that match, not the shapes {left} and {right}")
    common = NumberType(common_type(a, b).dtype)
    if common.kind == "b":
        raise Untraceable("@ needs numbers, not truth values")
    x, y, shape = list(leaves_in(a)), list(leaves_in(b)), (*left[:-1], *right[1:])
    inner = right[0]
    rows, columns = len(x) // inner, len(y) // inner
    if takes_loops(common):
        template = f"py_matmul<{rows}, {inner}, {columns}>({{0}}, {{1}})"
        whole_type = whole_type_of(common.dtype, rows * columns)
        product = expression(whole_type, template, packed(x, common.dtype), packed(y, common.dtype))
        return from_numbers(unpacked(product), shape)

    def element(row: int, column: int) -> Value:
        pairs = zip(x[row * inner : (row + 1) * inner], y[column::columns], strict=True)
        return _sum_of(
            [arithmetic.binary("*", convert_number(first, common), second) for first, second in pairs]
        )

    return from_numbers([element(row, column) for row in range(rows) for column in range(columns)], shape)


def solve(a: Value, b: Value) -> Value:
    """By elimination with partial pivoting. As in NumPy, a pivot of zero is an error."""
    a, b = as_array(a), as_array(b)
    shape = shape_of(b)
    if not 0 < len(shape) <= 2 or shape_of(a) != (shape[0], shape[0]):
        raise Untraceable(f"solve needs a square matrix and as many rows, not {shape_of(a)} and {shape}")
    if trail.current().is_for_gradients:
        raise Untraceable("solve and inv have no gradient in an op")
    has_integers = any(common_type(array).kind in "biu" for array in (a, b))
    common = common_type(a, b, *[np.float64(0)] * has_integers)
    if common.kind != "f" or not takes_loops(common):
        raise Untraceable(f"solve and inv are not available for {common.dtype}")
    matrix, sides = (packed(list(leaves_in(array)), common.dtype) for array in (a, b))
    columns = sides.type.dtype.shape[0] // shape[0]
    template = f"py_solve<{cpp_name(common.dtype)}, {shape[0]}, {columns}>({{0}}, {{1}})"
    solved = expression(sides.type, template, matrix, sides)
    raise_if(expression(PYTHON_BOOL, "{0}.is_singular", solved))
    return from_numbers(unpacked(expression(sides.type, "{0}.solution", solved)), shape)


def _inverse(a: Value) -> Value:
    a = as_array(a)
    return solve(a, _eye(len(a) if shape_of(a) else 1, dtype=common_type(a).dtype))


def transpose(a: Value) -> Value:
    if isinstance(a, Table):
        return replace(a, shape=a.shape[::-1], strides=a.strides[::-1], subscripts=None)
    a = as_array(a)
    numbers = list(leaves_in(a))
    places = np.arange(len(numbers)).reshape(shape_of(a)).T
    view = from_numbers([numbers[place] for place in places.flat], places.shape, type(a))
    for part in mutables_in(view):
        may_be(part, *mutables_in(a))
    return view


def _outer(a: Value, b: Value) -> Value:
    column, row = (list(leaves_in(as_array(array))) for array in (a, b))
    return each_element("*", from_numbers(column, (len(column), 1)), from_numbers(row, (len(row),)))


def _as_dtype(dtype: Value) -> DType:
    like = getattr(dtype, "held", dtype)
    if not isinstance(like, type | str | np.dtype):
        raise Untraceable(f"a NumPy dtype is needed here, not {describe(dtype)}")
    found: DType = fold(np.dtype, like)
    cpp_name(found)
    return found


def copy(values: Value, dtype: Value = None) -> Value:
    array = as_array(values) if dtype is None else as_nest(values)
    target = NumberType(common_type(array).dtype if dtype is None else _as_dtype(dtype))
    kind = {"kind": type(values)} if isinstance(values, Vector) else {}
    return from_numbers(
        [convert_number(number, target) for number in leaves_in(array)], shape_of(array), **kind
    )


def _length(length: Value) -> int:
    found: int = fold(range, fixed(length, "the shape of an array")).stop
    return found


def _full(number: int, shape: Value, dtype: Value = FLOAT64) -> Value:
    lengths = (shape,) if is_number(shape) else shape
    if not isinstance(lengths, tuple):
        raise Untraceable(f"a shape is needed here, not {describe(shape)}")
    return filled(tuple(map(_length, lengths)), copy(number, dtype))


def _eye(length: Value, *, dtype: Value = FLOAT64) -> Value:
    size = len(_full(0, (length, length)))
    return copy(tuple(tuple(int(row == column) for column in range(size)) for row in range(size)), dtype)


def _trace(a: Value) -> Value:
    a = as_array(a)
    if len(shape_of(a)) != 2 or common_type(a).kind not in "fc":
        raise Untraceable("trace needs a matrix of floats")
    return _sum_of([a[place][place] for place in range(min(shape_of(a)))])


ARRAY_RULES: dict[object, Callable[..., Value]] = {
    np.array: copy,
    np.zeros: partial(_full, 0),
    np.ones: partial(_full, 1),
    np.eye: _eye,
    np.dot: matmul,
    np.matmul: matmul,
    np.outer: _outer,
    np.transpose: transpose,
    np.trace: _trace,
    np.linalg.solve: solve,
    np.linalg.inv: _inverse,
}
