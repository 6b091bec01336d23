"""The values that a rolled loop carries from one turn to the next.

The head of a loop holds what stands for them in any turn: a variable for each number that changes, in a type
that suits all turns, as where branches meet.
"""

from __future__ import annotations

from collections.abc import Iterator

from . import trail
from .bounds import bounds_of
from .changes import is_mutable, may_be
from .compounds import can_mix, choose, like_both
from .enums import Member, of_one_enum
from .iteration import members_of
from .mixed import mixed_variable, python_condition, select_mixed
from .number_types import PYTHON_BOOL
from .scalars import cast, operand
from .values import (
    NOTHING_YET,
    Expression,
    Record,
    Unusable,
    Value,
    Walk,
    is_mixed,
    is_number,
    type_of,
    variable,
)


class Carried:
    def __init__(self) -> None:
        self._variables: set[Expression] = set()
        self._objects: dict[int, Value] = {}  # Its own lists, structs and small arrays.

    def walking(self, walk: Walk) -> Walk:
        """The loop's own iterator, in any turn."""
        position = variable(type_of(walk.position), bounds=(0, bounds_of(walk.sequence.count)[1]))
        self._variables.add(position)
        return Walk(walk.sequence, position)

    def widened(self, head: Value, following: Value) -> Value:
        """What stands for `following` too. It is `head` itself if that already does."""
        if head is following or isinstance(head, Unusable) or following is NOTHING_YET:
            return head
        if head is NOTHING_YET:
            return self._like(following)
        if isinstance(head, Walk) and isinstance(following, Walk) and head.sequence is following.sequence:
            return head
        if is_number(head) and is_number(following):
            return self._widened_number(head, following)
        if members := of_one_enum(head, following):
            place = self.widened(members[0].place, members[1].place)
            return head if place is members[0].place else Member(members[0].cls, place)
        if not can_mix(head, following):
            return choose(variable(PYTHON_BOOL), head, following)

        before = members_of(head)
        parts = list(map(self.widened, before, members_of(following)))
        joined = like_both(head, following, parts)
        is_same = all(part is old for part, old in zip(parts, before, strict=True))
        # An object from before the loop may have other names, which the next turn's need not have.
        if (
            is_same
            and _form_of(joined) == _form_of(head)
            and (id(head) in self._objects or not is_mutable(head))
        ):
            return may_be(head, following)
        return self._objects.setdefault(id(joined), joined)

    def _widened_number(self, head: Value, following: Value) -> Value:
        with trail.unchecked():
            either = select_mixed(variable(PYTHON_BOOL), head, following)
        is_alike = type_of(either) == type_of(head) and is_mixed(either) == is_mixed(head)
        return head if either is head or (is_alike and self._is_own(head)) else self._like(either)

    def _is_own(self, value: Value) -> bool:
        return isinstance(value, Expression) and value in self._variables

    def _like(self, value: Value) -> Value:
        if is_number(value):
            made = mixed_variable(value.type) if is_mixed(value) else variable(type_of(value))
            self._variables.add(made)
            return made
        if isinstance(value, Record | tuple):
            return like_both(value, value, list(map(self._like, members_of(value))))
        return Unusable("it changes in a loop whose length depends on the data")

    def assignments(self, head: Value, value: Value) -> Iterator[tuple[Expression, Expression]]:
        """What makes the variables in `head` hold the value."""
        if value is head or value is NOTHING_YET:
            return
        if isinstance(head, Walk):
            yield from self.assignments(head.position, value.position)
        elif isinstance(head, Member) and (members := of_one_enum(head, value)):
            yield from self.assignments(head.place, members[1].place)
        elif isinstance(head, Record | tuple):
            for pair in zip(members_of(head), members_of(value), strict=True):
                yield from self.assignments(*pair)
        elif self._is_own(head):
            yield cast(head, head.type), operand(value, head.type)
            if is_mixed(head):
                yield head.python.holds, operand(python_condition(value, head.type), PYTHON_BOOL)


def _form_of(value: Value) -> tuple[object, ...]:
    if isinstance(value, Record):
        return value.dtype is None, value.dtype, value.cls is None
    return (type(value),)
