"""The members of enums. One that the data chooses is held as its place among them. Those of an `IntEnum` are
integers."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from .errors import Untraceable
from .values import Value


@dataclass(frozen=True, eq=False)
class Member:
    cls: type[enum.Enum]
    place: Value

    @property
    def description(self) -> str:
        return f"a member of {self.cls.__name__}"


def is_enum_class(candidate: object) -> bool:
    """Flags are left out, since they combine into members that their class does not list."""
    return isinstance(candidate, enum.EnumMeta) and not issubclass(candidate, enum.Flag)


def as_member(value: Value) -> Member | None:
    if isinstance(value, Member):
        return value
    held = getattr(value, "held", None)
    cls: Value = type(held)
    return Member(cls, list(cls).index(held)) if is_enum_class(cls) else None


def of_one_enum(a: Value, b: Value) -> tuple[Member, Member] | None:
    left, right = as_member(a), as_member(b)
    return (left, right) if left and right and left.cls is right.cls else None


def check_equality_is_identity(member: Member) -> None:
    if member.cls.__eq__ is not object.__eq__ or member.cls.__ne__ is not object.__ne__:
        raise Untraceable(f"{member.cls.__name__} has its own equality, which an op cannot run")
