"""Stores into captured arrays, plain and atomic."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from . import atomics, trail
from .choices import NeedsOrder
from .compounds import convert
from .errors import Untraceable
from .items import leaves_of
from .number_types import PYTHON_INT, DType, NumberType, cpp_name
from .scalars import cast, operand
from .tables import Table
from .values import Expression, Value, describe, expression, is_number, type_of

_INTEGERS = tuple(map(np.dtype, ("int32", "uint32", "int64", "uint64")))
_NUMBERS = (*_INTEGERS, np.dtype("float32"), np.dtype("float64"))


def part_to_write(array: Table, index: Value) -> Table:
    noted = trail.current()
    if noted.is_for_gradients:
        raise Untraceable("an op that stores into an array has no gradient")
    if not noted.has_stores:
        raise NeedsOrder
    noted.stored[array.pointer] = None
    return array.part(index if type(index) is tuple else (index,))


def dimensions_of(source: Value, item: DType) -> int:
    """Those of what is assigned to a slice or a row."""
    if isinstance(source, Table):
        # NumPy would read all of it first.
        trail.current().kept_apart[source.pointer] = "from which it copies a slice"
        return len(source.shape)
    is_sequence = isinstance(source, tuple) and bool(source) and not (item.names and type(source) is tuple)
    return 1 + dimensions_of(source[0], item) if is_sequence else 0


def store(item: Table, value: Value) -> None:
    """It needs no guard, since an index out of range has ended the op."""
    converted = convert(value, item.dtype, convert_leaf=as_numpy_stores)
    for access, dtype, leaf in leaves_of(converted, item.dtype):
        leaf_type = NumberType(dtype)
        template = f"{{0}}[{{1}}]{access} = {{2}}"
        trail.act(expression(leaf_type, template, *item.address(), operand(leaf, leaf_type)))


def as_numpy_stores(number: Value, dtype: DType) -> Value:
    """One of NumPy's integers must fit a signed array, but wraps into an unsigned one."""
    source = type_of(number)
    if source.kind in "iu" and dtype.kind == "i" and not np.can_cast(source.dtype, dtype):
        number = cast(number, PYTHON_INT)
    return convert(number, dtype)


def _atomic(name: str, dtypes: tuple[DType, ...], array: Value, index: Value, *values: Value) -> Expression:
    if not isinstance(array, Table):
        reason = "one of no dimensions is a number" if is_number(array) else f"not {describe(array)}"
        raise Untraceable(f"{name} needs a captured array: {reason}")
    if array.dtype not in dtypes:
        raise Untraceable(f"{name} takes arrays of {', '.join(map(str, dtypes))}, not of {array.dtype}")
    item = part_to_write(array, index)
    if item.shape:
        raise Untraceable(f"{name} needs an integer for each dimension")
    item_type = NumberType(item.dtype)
    operands = [operand(as_numpy_stores(value, item.dtype), item_type) for value in values]
    slots = ", ".join(f"{{{place + 2}}}" for place in range(len(values)))
    template = f"py_{name}<{cpp_name(item.dtype)}>({{0}} + {{1}}, {slots})"
    return trail.computed_now(expression(item_type, template, *item.address(), *operands))


def _with_value(name: str, dtypes: tuple[DType, ...], array: Value, index: Value, value: Value) -> Value:
    return _atomic(name, dtypes, array, index, value)


def _compare_exchange(array: Value, index: Value, expected: Value, value: Value) -> Value:
    return _atomic("atomic_compare_exchange", _INTEGERS, array, index, expected, value)


ATOMIC_RULES: dict[object, Callable[..., Value]] = {
    **{
        function: partial(_with_value, function.__name__, _NUMBERS)
        for function in (atomics.atomic_add, atomics.atomic_min, atomics.atomic_max, atomics.atomic_exchange)
    },
    **{
        function: partial(_with_value, function.__name__, _INTEGERS)
        for function in (atomics.atomic_and, atomics.atomic_or, atomics.atomic_xor)
    },
    atomics.atomic_compare_exchange: _compare_exchange,
}
