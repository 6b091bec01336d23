"""Python's operations on any traced value: tuples, structs and captured arrays as well as numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace

from . import arithmetic, scalars, times, trail
from .changes import may_be, mutables_in
from .classes import class_of_record, compared_fields, has_own, is_named_tuple_class
from .enums import Member, as_member, check_equality_is_identity, of_one_enum
from .errors import Untraceable
from .items import assemble, parts_of
from .iteration import advance, iterate, members_of
from .limits import check_size
from .linear_algebra import matmul
from .mixed import convert_number, select_mixed
from .number_types import PYTHON_BOOL, DType, NumberType
from .scalars import both, either, fold, logical_not
from .small_arrays import each_element
from .tables import Table, locate
from .values import (
    NOTHING_YET,
    Cursor,
    Expression,
    List,
    Record,
    Unusable,
    Value,
    Vector,
    Walk,
    describe,
    fixed,
    is_number,
    type_of,
)

_COMPARISON_METHODS = {symbol: f"__{test.__name__}__" for symbol, test in scalars.COMPARISONS.items()}


def truth(value: Value) -> Value:
    if is_number(value):
        return scalars.cast(value, PYTHON_BOOL)
    if value is None or type(value) in (tuple, List, range, str):
        return bool(value)
    raise Untraceable(f"{describe(value)} is neither true nor false")


def subscript(container: Value, index: Value) -> Value:
    if isinstance(container, Table):
        return container.at(*index) if type(index) is tuple else container.at(index)
    if isinstance(container, Vector) and type(index) is tuple:
        return _subscript_by_axes(container, index)
    if isinstance(container, Record) and isinstance(index, str):
        return fold(operator.getitem, container.fields, index)
    if not isinstance(container, Record | tuple | range):
        raise Untraceable(f"{describe(container)} cannot be indexed")

    items = members_of(container)
    if isinstance(index, slice):
        kind = type(container) if isinstance(container, tuple) else tuple
        part = kind(fold(operator.getitem, items, _fixed_slice(index)))
        return may_be(part, container) if isinstance(part, Vector) else part
    if not is_number(index) or type_of(index).kind not in "biu" or not items:
        raise Untraceable("an index must be an integer within the sequence")
    if not isinstance(index, Expression):
        if -len(items) <= index < len(items) or not trail.decisions():
            return fold(operator.getitem, items, index)
        locate(index, len(items))  # The op reports it, if the data leads here.
        return items[0]
    if index.captures and not all(map(is_number, items)):
        return subscript(container, fixed(index, "an index"))
    position, _ = locate(index, len(items))
    chosen = items[-1]
    for candidate, item in enumerate(items[:-1]):
        chosen = choose(scalars.compare("==", position, candidate), item, chosen)
    return chosen


def _subscript_by_axes(array: Value, indices: tuple[Value, ...]) -> Value:
    if not indices:
        return array
    if not isinstance(array, Vector):
        raise Untraceable("an array has fewer dimensions than there are indices")
    part = subscript(array, indices[0])
    if not isinstance(indices[0], slice):
        return _subscript_by_axes(part, indices[1:])
    return may_be(type(array)(_subscript_by_axes(row, indices[1:]) for row in part), *mutables_in(part))


def _fixed_slice(chosen: slice) -> slice:
    return slice(*(fixed(bound, "a slice") for bound in (chosen.start, chosen.stop, chosen.step)))


def choose(condition: Value, a: Value, b: Value) -> Value:
    """`a if condition else b`."""
    if a is b:
        return a
    if scalars.are_constants(condition):
        return a if condition else b
    if a is NOTHING_YET or b is NOTHING_YET:
        return b if a is NOTHING_YET else a
    if is_number(a) and is_number(b):
        return select_mixed(condition, a, b)
    if isinstance(a, Unusable) or isinstance(b, Unusable):
        return a if isinstance(a, Unusable) else b
    if isinstance(a, Cursor | Walk) and isinstance(b, Cursor | Walk):
        # Routes that have left a loop on different turns still hold its iterator, but only to drop it.
        return Unusable("the iterator depends on the data")
    if isinstance(a, str | range) and type(a) is type(b) and a == b:
        return a
    if members := of_one_enum(a, b):
        return Member(members[0].cls, choose(condition, members[0].place, members[1].place))
    if can_mix(a, b):
        parts = [choose(condition, *pair) for pair in zip(members_of(a), members_of(b), strict=True)]
        return like_both(a, b, parts)
    raise Untraceable(f"the value is {describe(a)} on one branch and {describe(b)} on another")


def can_mix(a: Value, b: Value) -> bool:
    if not isinstance(a, Record | tuple) or not isinstance(b, Record | tuple):
        return False
    if isinstance(a, Record) and isinstance(b, Record) and list(a.fields) != list(b.fields):
        return False
    if len({class_of_record(a), class_of_record(b)} - {None}) > 1:
        return False
    are_arrays = isinstance(a, Vector) and isinstance(b, Vector)
    if isinstance(a, tuple) and isinstance(b, tuple) and type(a) is not type(b) and not are_arrays:
        return False
    return len(members_of(a)) == len(members_of(b))


def like_both(a: Value, b: Value, parts: list[Value]) -> Value:
    records = [value for value in (a, b) if isinstance(value, Record)]
    if not records:
        return may_be(type(a)(parts), a, b)
    record = next((record for record in records if record.cls is not None), records[0])
    # The dtype stands only if no field has been widened.
    dtype = record.dtype if len(records) == 2 and a.dtype == b.dtype else None
    return may_be(replace(record, fields=dict(zip(record.fields, parts, strict=True)), dtype=dtype), a, b)


def convert(value: Value, dtype: DType, convert_leaf: Callable[[Value, DType], Value] | None = None) -> Value:
    """The value as an item of that type. Tuples and structs convert by position."""
    if dtype.kind in "Mm" or times.is_time(value):
        return times.convert(value, dtype)
    parts = parts_of(dtype)
    if not parts:
        return convert_leaf(value, dtype) if convert_leaf else convert_number(value, NumberType(dtype))
    if not isinstance(value, Record | tuple | Table) or len(members_of(value)) != len(parts):
        raise Untraceable(f"{describe(value)} does not convert to {dtype}")
    if isinstance(value, Record) and value.dtype == dtype:
        return value
    pairs = zip(members_of(value), parts, strict=True)
    return may_be(assemble(dtype, [convert(held, part, convert_leaf) for held, (_, part) in pairs]), value)


def binary(symbol: str, a: Value, b: Value) -> Value:
    if symbol == "@":
        return matmul(a, b)
    if isinstance(a, Vector | Table) or isinstance(b, Vector | Table):
        return each_element(symbol, a, b)
    if symbol == "+" and isinstance(a, tuple) and type(a) is type(b):
        check_size((*a, *b))
        return type(a)((*a, *b))
    if symbol == "*" and isinstance(a, tuple) and is_number(b):
        copies = fold(operator.index, fixed(b, "the length of a sequence"))
        check_size(a, copies)
        return type(a)(fold(operator.mul, a, copies))
    if times.is_time(a) or times.is_time(b):
        return times.binary(symbol, a, b)
    return arithmetic.binary(symbol, a, b)


def compare(symbol: str, a: Value, b: Value) -> Value:
    if is_number(a) and is_number(b):
        return scalars.compare(symbol, a, b)
    if times.is_time(a) or times.is_time(b):
        return times.compare(symbol, a, b)
    if all(value is None or isinstance(value, str) for value in (a, b)):
        return fold(scalars.COMPARISONS[symbol], a, b)
    if (member := as_member(a) or as_member(b)) and symbol in ("==", "!="):
        check_equality_is_identity(member)
        return are_one_member(a, b) if symbol == "==" else logical_not(are_one_member(a, b))
    outcome = _compare_by_method(symbol, a, b)
    if outcome is not None:
        return outcome
    if not all(isinstance(value, Record) or type(value) is tuple for value in (a, b)):
        raise Untraceable(f"{describe(a)} cannot be compared with {describe(b)}")
    if _are_unlike(a, b) or _are_unlike(b, a):
        return fold(scalars.COMPARISONS[symbol], object(), object())
    return _compare_in_turn(symbol, *(compared_fields(v) if isinstance(v, Record) else v for v in (a, b)))


def are_one_member(a: Value, b: Value) -> Value:
    members = of_one_enum(a, b)
    return members is not None and scalars.compare("==", members[0].place, members[1].place)


def _compare_by_method(symbol: str, a: Value, b: Value) -> Value:
    """What a struct's own method says, or None if neither has one."""
    is_declined = False
    for owner, sign, other in ((a, symbol, b), (b, scalars.swapped(symbol), a)):
        name = _COMPARISON_METHODS[sign]
        # A tuple has a `!=` of its own. For any other class it is the opposite of `==`.
        negates = (
            sign == "!=" and not has_own(owner, name) and not is_named_tuple_class(class_of_record(owner))
        )
        if not has_own(owner, "__eq__" if negates else name):
            continue
        outcome = trail.call_method(owner, "__eq__" if negates else name, other)
        if getattr(outcome, "held", None) is NotImplemented:
            is_declined = True
        elif outcome is None:
            raise Untraceable(f"{name} returns None")
        else:
            return logical_not(truth(outcome)) if negates else outcome
    return fold(scalars.COMPARISONS[symbol], object(), object()) if is_declined else None


def _are_unlike(a: Value, b: Value) -> bool:
    """An instance of a struct class equals only another of that class. An item without a class may be one."""
    cls = class_of_record(a)
    if cls is None or is_named_tuple_class(cls):
        return False
    return not isinstance(b, Record) or class_of_record(b) not in (cls, None)


def _compare_in_turn(symbol: str, a: tuple[Value, ...], b: tuple[Value, ...]) -> Value:
    if symbol == "!=":
        return logical_not(_compare_in_turn("==", a, b))
    # The first pair that differs decides; failing that, the lengths do.
    outcome = scalars.COMPARISONS[symbol](len(a), len(b))
    for left, right in reversed(list(zip(a, b, strict=False))):
        equal = truth(compare("==", left, right))
        if symbol == "==":
            outcome = both(equal, outcome)
        else:
            outcome = choose(equal, outcome, truth(compare(symbol, left, right)))
    return outcome


def contains(container: Value, item: Value) -> Value:
    if has_own(container, "__contains__"):
        return truth(trail.call_method(container, "__contains__", item))
    if isinstance(container, range) and container.step == 1 and type_of(item).kind in "biu":
        return both(compare(">=", item, container.start), compare("<", item, container.stop))
    if isinstance(container, str):
        return fold(operator.contains, container, item)
    if is_named_tuple_class(class_of_record(container)):
        container = members_of(container)
    return holds_for_any(lambda held: truth(compare("==", held, item)), container)


def holds_for_any(test: Callable[[Value], Value], values: Value) -> Value:
    """As in Python, nothing after the first that passes is computed, so nothing there can fail."""
    cursor = iterate(values)
    found: Value = False
    while found is not True:
        with trail.Assuming(() if found is False else ((found, False),)):
            step = advance(cursor)
            if step is None:
                break
            item, cursor = step
            found = either(found, test(item))
    return found
