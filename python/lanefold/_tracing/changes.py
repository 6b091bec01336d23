"""Lists, structs and small arrays that change.

A traced value never changes. An assignment notes a new value in place of the old, and whatever holds the old
one catches up. What may or may not be the same object in Python, as after a branch, can no longer be read.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from . import trail
from .errors import Untraceable
from .trail import Change, Lineage
from .values import List, Record, Unusable, Value, Vector

_MAY_HAVE_CHANGED = Unusable("it may have been changed through another name, or in a call")


def is_mutable(value: Value) -> bool:
    return isinstance(value, Record | List | Vector)


def now() -> int:
    return len(trail.current().changes)


def origins_of(value: Value) -> frozenset[int]:
    """Two values may be one object in Python only if they share an origin."""
    lineage = trail.current().lineages.get(id(value))
    return frozenset([id(value)]) if lineage is None else lineage.origins


def may_be(value: Value, *sources: Value, made_at: int | None = None) -> Value:
    """Notes that in Python the value may be one of those objects, or a view of it."""
    sources = tuple(filter(is_mutable, sources))
    if is_mutable(value) and sources:
        lineages = trail.current().lineages
        earlier = lineages.get(id(value))
        origins = frozenset[int]().union(*map(origins_of, sources), earlier.origins if earlier else ())
        lineages[id(value)] = Lineage(
            origins, now() if made_at is None else made_at, (value, sources, earlier)
        )
    return value


def mutables_in(value: Value) -> Iterator[Value]:
    if is_mutable(value):
        yield value
    for member in _members(value):
        yield from mutables_in(member)


def _members(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Record):
        return tuple(value.fields.values())
    return value if isinstance(value, tuple) else ()


def with_members(value: Value, members: list[Value]) -> Value:
    if isinstance(value, Record):
        return replace(value, fields=dict(zip(value.fields, members, strict=True)))
    return type(value)(members)


def change(old: Value, new: Value) -> Value:
    noted = trail.current()
    if not origins_of(old).isdisjoint(noted.captured_objects):
        raise Untraceable("an op cannot change a list or a struct that it captures: change a copy")
    noted.changes.append(Change(old, new, origins_of(old), trail.decisions(), noted.loop_serial_number))
    return may_be(new, old)


def caught_up(values: list[Value], since: int) -> list[Value]:
    """The values after the changes from then on. Those that were one object stay one."""
    noted = trail.current()
    for time, made in enumerate(noted.changes[since:], since):
        is_certain = (made.decisions, made.loop_serial_number) == (
            trail.decisions(),
            noted.loop_serial_number,
        )
        found = {id(made.old): made.new} if is_certain else {}
        values = [_after(value, made, time, found) for value in values]
    return values


def _after(value: Value, made: Change, time: int, found: dict[int, Value]) -> Value:
    if not isinstance(value, Record | tuple):
        return value
    if id(value) in found:
        return found[id(value)]
    lineage = trail.current().lineages.get(id(value))
    if lineage is not None and lineage.made_at > time:
        return value
    before = _members(value)
    members = [_after(member, made, time, found) for member in before]
    if not made.origins.isdisjoint(origins_of(value)) or any(each is _MAY_HAVE_CHANGED for each in members):
        return _MAY_HAVE_CHANGED
    is_same = all(member is old for member, old in zip(members, before, strict=True))
    found[id(value)] = value if is_same else may_be(with_members(value, members), value, made_at=time + 1)
    return found[id(value)]


def still_usable(values: list[Value], since: int) -> list[Value]:
    """Likewise, for values that are sure to be read."""
    values = caught_up(values, since)
    if any(value is _MAY_HAVE_CHANGED for value in values):
        raise Untraceable(f"a list or a struct cannot be read here: {_MAY_HAVE_CHANGED.reason}")
    return values
