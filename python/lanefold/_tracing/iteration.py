"""Sequences and iterators. An iterator is as lazy as in Python, since its items may read variables that
change between them, or fail after the last one that is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from . import trail
from .classes import has_own
from .errors import Untraceable
from .limits import MOST_STEPS, TOO_LONG
from .tables import Table
from .values import Cursor, Decisions, LongSequence, Record, Step, Unusable, Value, describe, fixed


def length_of(value: Value) -> Value:
    if has_own(value, "__len__"):
        return trail.call_method(value, "__len__")
    if isinstance(value, Table):
        return value.shape[0]
    if isinstance(value, LongSequence):
        return value.length
    if isinstance(value, Record):
        return len(value.fields)
    if isinstance(value, range):  # `len` stops at 63 bits.
        return value.index(value[-1]) + 1 if value else 0
    if isinstance(value, tuple | str):
        return len(value)
    raise Untraceable(f"{describe(value)} has no length")


def members_of(value: Value) -> tuple[Value, ...]:
    """What a value holds, which for a struct is its fields however it iterates."""
    return tuple(value.fields.values()) if isinstance(value, Record) else items_of(value)


def items_of(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Cursor | Unusable) or has_own(value, "__iter__"):
        return tuple(each(value))
    if isinstance(value, Record):
        return members_of(value)
    if isinstance(value, tuple):
        return tuple(value)
    if isinstance(value, LongSequence):
        raise Untraceable(f"{describe(value)} is too long: put its numbers in an array")
    if not isinstance(value, Table | range | str):
        raise Untraceable(f"{describe(value)} cannot be unpacked or iterated over")
    length = fixed(length_of(value), "the length of a loop")
    if length > MOST_STEPS:
        raise Untraceable(TOO_LONG)
    return tuple(map(value.at, range(length))) if isinstance(value, Table) else tuple(value)


def iterate(value: Value) -> Cursor:
    if isinstance(value, Unusable):
        raise Untraceable(value.reason)
    if has_own(value, "__iter__"):
        return iterate(trail.call_method(value, "__iter__"))
    return value if isinstance(value, Cursor) else _over(items_of(value), 0)


def _over(items: tuple[Value, ...], position: int) -> Cursor:
    return Cursor(lambda: (items[position], _over(items, position + 1)) if position < len(items) else None)


def advance(cursor: Cursor) -> Step:
    """The next item and the iterator after it, or None at the end."""
    now = trail.decisions()
    if not all(_exclude_each_other(now, earlier) for earlier in cursor.uses):
        raise Untraceable("an iterator cannot be kept for a second use: make a tuple of it")
    cursor.uses.append(now)
    return cursor.step()


def _exclude_each_other(a: Decisions, b: Decisions) -> bool:
    return any((test, not outcome) in b for test, outcome in a)


def each(value: Value) -> Iterator[Value]:
    cursor = iterate(value)
    while step := advance(cursor):
        item, cursor = step
        yield item


def zipped(cursors: list[Cursor], *, is_strict: bool = False) -> Cursor:
    def step() -> Step:
        row, rests = [], []
        for position, cursor in enumerate(cursors):
            found = advance(cursor)
            if found is None:
                if is_strict and (position > 0 or any(map(advance, cursors[1:]))):
                    raise Untraceable("it raises ValueError: the arguments of zip() differ in length")
                return None
            row.append(found[0])
            rests.append(found[1])
        return (tuple(row), zipped(rests, is_strict=is_strict)) if row else None

    return Cursor(step)


def mapped(function: Callable[[int, Value], Value], cursor: Cursor, position: int = 0) -> Cursor:
    """The function is given each item's position, and the item."""

    def step() -> Step:
        found = advance(cursor)
        if found is None:
            return None
        return function(position, found[0]), mapped(function, found[1], position + 1)

    return Cursor(step)
