"""Sequences and iterators. An iterator is as lazy as in Python, since its items may read variables that
change between them, or fail after the last one that is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce

from . import arithmetic, changes, trail
from .classes import has_own
from .errors import Untraceable
from .limits import MOST_STEPS, MOST_VALUES, TOO_LONG
from .number_types import INT64, fits
from .scalars import are_constants, compare, select
from .spans import Span
from .tables import Table
from .values import (
    Cursor,
    Decisions,
    Indexed,
    LongSequence,
    Record,
    Step,
    Unusable,
    Value,
    Walk,
    describe,
    fixed,
)


def length_of(value: Value) -> Value:
    if has_own(value, "__len__"):
        return trail.call_method(value, "__len__")
    if isinstance(value, Table):
        return value.shape[0]
    if isinstance(value, Span):
        return value.count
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
        since = changes.now()
        return tuple(changes.still_usable(list(each(value)), since))
    if isinstance(value, Record):
        return members_of(value)
    if isinstance(value, tuple):
        return tuple(value)
    if isinstance(value, LongSequence):
        raise Untraceable(f"{describe(value)} is too long: put its numbers in an array")
    if isinstance(value, str):
        return tuple(value)
    if not isinstance(value, Table | Span | range):
        raise Untraceable(f"{describe(value)} cannot be unpacked or iterated over")
    return tuple(each(value))


def indexed(value: Value) -> Indexed | None:
    """The value as a sequence that a rolled loop can go through."""
    if isinstance(value, Cursor):
        return value.indexed
    if isinstance(value, Table):
        return Indexed(value.shape[0], partial(_row_of, value))
    if isinstance(value, range) and _fits_64_bits(value):
        value = Span(value.start, value.step, length_of(value))
    return Indexed(value.count, value.at) if isinstance(value, Span) else None


def _fits_64_bits(numbers: range) -> bool:
    return all(fits(each, INT64) for each in (numbers.start, numbers.stop, numbers.step, length_of(numbers)))


def _row_of(table: Table, position: Value) -> Value:
    with trail.without_checks():
        return table.at(position)


def needs_loop(value: Value) -> bool:
    """Whether it is a sequence that cannot be unrolled as it is."""
    sequence = indexed(value)
    return sequence is not None and (not are_constants(sequence.count) or sequence.count > MOST_STEPS)


def iterate(value: Value) -> Cursor:
    if isinstance(value, Unusable):
        raise Untraceable(value.reason)
    if has_own(value, "__iter__"):
        return iterate(trail.call_method(value, "__iter__"))
    if isinstance(value, Cursor):
        return value
    if (sequence := indexed(value)) is not None:
        return through(sequence)
    if isinstance(value, range):
        return _over(Indexed(length_of(value), value.__getitem__), 0)
    return _over_items(value, items_of(value), changes.now(), 0)


def _over_items(container: Value, items: tuple[Value, ...], since: int, position: int) -> Cursor:
    """As in Python, it sees what has changed since it began."""

    def step() -> Step:
        held = items if changes.now() == since else items_of(*changes.still_usable([container], since))
        if position >= len(held):
            return None
        return held[position], _over_items(container, items, since, position + 1)

    return Cursor(step)


def through(sequence: Indexed) -> Cursor:
    return Cursor(_over(sequence, 0).step, sequence)


def _over(sequence: Indexed, position: int) -> Cursor:
    def step() -> Step:
        count = fixed(sequence.count, "the length of a loop")
        if count > MOST_VALUES:
            raise Untraceable(TOO_LONG)
        return (sequence.at(position), _over(sequence, position + 1)) if position < count else None

    return Cursor(step)


def advance(cursor: Cursor) -> Step:
    """The next item and the iterator after it, or None at the end."""
    use_up(cursor)
    return cursor.step()


def use_up(cursor: Cursor) -> None:
    now = trail.decisions()
    is_from_before_loop = cursor.serial_number < trail.current().loop_serial_number
    if is_from_before_loop or not all(_exclude_each_other(now, earlier) for earlier in cursor.uses):
        raise Untraceable("an iterator cannot be kept for a second use: make a tuple of it")
    cursor.uses.append(now)


def take_sequence(cursor: Cursor) -> Indexed:
    """All of its items at once, which uses up the iterators beneath it too."""
    use_up(cursor)
    for source in cursor.sources:
        take_sequence(source)
    assert cursor.indexed is not None
    return cursor.indexed


def walk_on(walk: Walk) -> tuple[Walk, Value]:
    """The iterator after the next item, and that item. There must be one."""
    with trail.without_checks():
        following = Walk(walk.sequence, arithmetic.binary("+", walk.position, 1))
    return following, walk.sequence.at(walk.position)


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

    sequences = [cursor.indexed for cursor in cursors if cursor.indexed is not None]
    if not cursors or len(sequences) < len(cursors):
        return Cursor(step)
    counts = [sequence.count for sequence in sequences]
    # Where a later one ends, Python has taken one more item from each before it.
    needs_equal_counts = is_strict or any(cursor.calls_a_function for cursor in cursors[:-1])
    if needs_equal_counts and any(count is not counts[0] for count in counts):
        return Cursor(step)
    shortest = reduce(lambda a, b: a if a is b else select(compare("<", a, b), a, b), counts)
    rows = Indexed(shortest, lambda position: tuple(sequence.at(position) for sequence in sequences))
    calls_a_function = any(cursor.calls_a_function for cursor in cursors)
    return Cursor(step, rows, sources=tuple(cursors), calls_a_function=calls_a_function)


def mapped(function: Callable[[Value, Value], Value], cursor: Cursor, position: int = 0) -> Cursor:
    """The function is given each item's position, and the item."""

    def step() -> Step:
        found = advance(cursor)
        if found is None:
            return None
        return function(position, found[0]), mapped(function, found[1], position + 1)

    sequence = cursor.indexed
    if sequence is None:
        return Cursor(step)
    results = Indexed(sequence.count, lambda place: function(place, sequence.at(place)))
    return Cursor(step, results, sources=(cursor,), calls_a_function=cursor.calls_a_function)
