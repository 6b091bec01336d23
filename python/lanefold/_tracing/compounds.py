"""Python's operations on any traced value: tuples, structs and captured arrays as well as numbers."""

from __future__ import annotations

import operator
from dataclasses import replace
from functools import reduce

from . import arithmetic
from .arithmetic import both, either, fold, logical_not
from .errors import Untraceable
from .items import assemble, parts_of
from .number_types import PYTHON_BOOL, PYTHON_INT, DType, NumberType
from .tables import Table
from .values import (
    Cursor,
    Expression,
    List,
    Record,
    Unusable,
    Value,
    Vector,
    describe,
    fixed,
    is_number,
    type_of,
)

MOST_STEPS = 2048  # Loops are unrolled and calls inlined, and the compiler's time grows with them.
TOO_LONG = f"it takes more than {MOST_STEPS} loop steps and calls, or a loop's length depends on the data"


def length_of(value: Value) -> Value:
    if isinstance(value, Table):
        return value.shape[0]
    if isinstance(value, Record):
        return len(value.fields)
    if isinstance(value, tuple | range | str):
        return len(value)
    raise Untraceable(f"{describe(value)} has no length")


def items_of(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Cursor):
        return value.items[value.position :]
    if isinstance(value, Record):
        return tuple(value.fields.values())
    if isinstance(value, tuple):
        return tuple(value)
    if not isinstance(value, Table | range | str):
        raise Untraceable(f"{describe(value)} cannot be unpacked or iterated over")
    length = fixed(length_of(value), "the length of a loop")
    if length > MOST_STEPS:
        raise Untraceable(TOO_LONG)
    return tuple(map(value.at, range(length))) if isinstance(value, Table) else tuple(value)


def truth(value: Value) -> Value:
    if is_number(value):
        return arithmetic.cast(value, PYTHON_BOOL)
    if value is None or type(value) in (tuple, List, range, str):
        return bool(value)
    raise Untraceable(f"{describe(value)} is neither true nor false")


def subscript(container: Value, index: Value) -> Value:
    if isinstance(container, Table | Vector) and type(index) is tuple:
        return reduce(subscript, index, container)
    if isinstance(container, Table):
        return container.at(index)
    if isinstance(container, Record) and isinstance(index, str):
        return fold(operator.getitem, container.fields, index)
    if not isinstance(container, Record | tuple | range):
        raise Untraceable(f"{describe(container)} cannot be indexed")

    items = items_of(container)
    if isinstance(index, slice):
        kind = type(container) if isinstance(container, tuple) else tuple
        return kind(fold(operator.getitem, items, index))
    if not isinstance(index, Expression):
        return fold(operator.getitem, items, index)
    if index.type.kind not in "biu" or not items:
        raise Untraceable("an index must be an integer within the sequence")
    if index.captures and not all(map(is_number, items)):
        return subscript(container, fixed(index, "an index"))
    position = arithmetic.binary("%", arithmetic.cast(index, PYTHON_INT), len(items))
    chosen = items[-1]
    for candidate, item in enumerate(items[:-1]):
        chosen = choose(arithmetic.compare("==", position, candidate), item, chosen)
    return chosen


def choose(condition: Value, a: Value, b: Value) -> Value:
    """`a if condition else b`."""
    if a is b:
        return a
    if arithmetic.are_constants(condition):
        return a if condition else b
    if is_number(a) and is_number(b):
        return arithmetic.select(condition, a, b)
    if isinstance(a, Unusable) or isinstance(b, Unusable):
        return a if isinstance(a, Unusable) else b
    if isinstance(a, Cursor) and isinstance(b, Cursor):
        # Routes that have left a loop on different turns still hold its iterator, but only to drop it.
        is_in_step = a.items is b.items and a.position == b.position
        return a if is_in_step else Unusable("the iterator depends on the data")
    if isinstance(a, str | range) and type(a) is type(b) and a == b:
        return a
    if _can_mix(a, b):
        parts = [choose(condition, *pair) for pair in zip(items_of(a), items_of(b), strict=True)]
        return _like_both(a, b, parts)
    raise Untraceable(f"the value is {describe(a)} on one branch and {describe(b)} on another")


def _can_mix(a: Value, b: Value) -> bool:
    if not isinstance(a, Record | tuple) or not isinstance(b, Record | tuple):
        return False
    if isinstance(a, Record) and isinstance(b, Record) and list(a.fields) != list(b.fields):
        return False
    if isinstance(a, tuple) and isinstance(b, tuple) and type(a) is not type(b):
        return False
    return bool(length_of(a) == length_of(b))


def _like_both(a: Value, b: Value, parts: list[Value]) -> Value:
    records = [value for value in (a, b) if isinstance(value, Record)]
    if not records:
        return type(a)(parts)
    record = next((record for record in records if record.cls is not None), records[0])
    # The dtype stands only if no field has been widened.
    dtype = record.dtype if len(records) == 2 and a.dtype == b.dtype else None
    return replace(record, fields=dict(zip(record.fields, parts, strict=True)), dtype=dtype)


def convert(value: Value, dtype: DType, cls: Value = None) -> Value:
    """The value as an item of that type. Tuples and structs convert by position."""
    parts = parts_of(dtype)
    if not parts:
        return arithmetic.cast(value, NumberType(dtype))
    if not isinstance(value, Record | tuple | Table) or len(items_of(value)) != len(parts):
        raise Untraceable(f"{describe(value)} does not convert to {dtype}")
    if cls is None and isinstance(value, Record) and value.dtype == dtype:
        return value
    converted = [convert(held, part) for held, (_, part) in zip(items_of(value), parts, strict=True)]
    return assemble(dtype, converted, cls)


def binary(symbol: str, a: Value, b: Value) -> Value:
    if isinstance(a, Vector) or isinstance(b, Vector):
        return _each_element(symbol, a, b)
    if symbol == "+" and isinstance(a, tuple) and type(a) is type(b):
        return type(a)((*a, *b))
    if symbol == "*" and isinstance(a, tuple) and is_number(b):
        return type(a)(fold(operator.mul, a, fixed(b, "the length of a sequence")))
    return arithmetic.binary(symbol, a, b)


def _each_element(symbol: str, a: Value, b: Value) -> Vector:
    # As NumPy broadcasts, the one with fewer dimensions meets each row of the other.
    if _dimensions(a) > _dimensions(b):
        return Vector(binary(symbol, row, b) for row in a)
    if _dimensions(a) < _dimensions(b):
        return Vector(binary(symbol, a, row) for row in b)
    if len(a) != len(b):
        raise Untraceable(f"arrays of {len(a)} and {len(b)} elements do not match")
    return Vector(binary(symbol, *pair) for pair in zip(a, b, strict=True))


def _dimensions(value: Value) -> int:
    if isinstance(value, Vector) and value:
        return 1 + _dimensions(value[0])
    type_of(value)
    return 0


def compare(symbol: str, a: Value, b: Value) -> Value:
    if is_number(a) and is_number(b):
        return arithmetic.compare(symbol, a, b)
    if all(value is None or isinstance(value, str) for value in (a, b)):
        return fold(arithmetic.COMPARISONS[symbol], a, b)
    if not (_compares_as_tuple(a) and _compares_as_tuple(b)):
        raise Untraceable(f"{describe(a)} cannot be compared with {describe(b)}")
    if symbol == "!=":
        return logical_not(compare("==", a, b))

    # The first pair that differs decides; failing that, the lengths do.
    outcome = arithmetic.COMPARISONS[symbol](length_of(a), length_of(b))
    for left, right in reversed(list(zip(items_of(a), items_of(b), strict=False))):
        equal = compare("==", left, right)
        if symbol == "==":
            outcome = both(equal, outcome)
        else:
            outcome = choose(equal, outcome, truth(compare(symbol, left, right)))
    return outcome


def _compares_as_tuple(value: Value) -> bool:
    if isinstance(value, Record):
        return value.cls is None or not value.cls.defines_comparisons()
    return type(value) is tuple


def contains(container: Value, item: Value) -> Value:
    if isinstance(container, range) and container.step == 1 and type_of(item).kind in "biu":
        return both(compare(">=", item, container.start), compare("<", item, container.stop))
    if isinstance(container, str):
        return fold(operator.contains, container, item)
    return reduce(either, (compare("==", item, held) for held in items_of(container)), False)
