"""Loops that stay loops in C++, since their lengths are not known while they are traced.

One turn is traced again and again, until the values with which it begins stand for those with which it ends.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeAlias

from . import changes, trail
from .carried import Carried
from .errors import Untraceable
from .flow import Route, merge
from .number_types import PYTHON_BOOL
from .scalars import all_hold, operand
from .statements import Assignments, Loop
from .values import UNASSIGNED, Cursor, Unusable, Value, Walk

# A route that leaves a loop, after the offset to which it goes. None is for one that returns.
Exit: TypeAlias = tuple[int | None, Route]

_MOST_PASSES = 64


@dataclass
class Turn:
    """Where the routes through one turn of a loop have ended. Their decisions count from its start."""

    start: int
    end: int
    again: list[Route] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)


def roll(entry: Route, trace_turn: Callable[[Route], Turn], *, walks: bool) -> list[Exit]:
    """Notes the loop, and gives the routes that follow it. If it `walks`, its iterator tops the stack."""
    carried = Carried()
    head = Route(dict(entry.variables), list(entry.stack))
    if walks:
        head.stack[-1] = carried.walking(head.stack[-1])

    with trail.Assuming(entry.decisions):
        aliases = None
        for _ in range(_MOST_PASSES):
            changes_before = changes.now()
            with trail.inside_loop() as body:
                turn = trace_turn(Route(dict(head.variables), list(head.stack)))
                again = merge(turn.again) if turn.again else None
                if again is not None and _widen(head, again, carried):
                    continue
                # What a turn changes may have another name only in the next.
                if again is not None and changes.now() > changes_before and aliases != _aliases_in(head):
                    aliases = _aliases_in(head)
                    continue
                following = [] if again is None else _assignments(head, again, carried)
            break
        else:
            raise Untraceable("the types of a loop's variables keep changing")
        if not turn.exits:
            raise Untraceable("a loop never ends")

        initial = _assignments(head, Route(entry.variables, entry.stack), carried)
        goes_on = None if again is None else (*trail.decisions(), *again.decisions)
        trail.note(Loop(trail.decisions(), initial, list(body), goes_on, following))
    return _one_of(turn.exits, entry)


def _widen(head: Route, again: Route, carried: Carried) -> bool:
    """Makes the head stand for the next turn too, and tells whether it has changed."""
    before = [*head.stack, *head.variables.values()]
    head.stack = [_widened_operand(*pair, carried) for pair in zip(head.stack, again.stack, strict=True)]
    for key, value in head.variables.items():
        try:
            head.variables[key] = carried.widened(value, again.variables.get(key, UNASSIGNED))
        except Untraceable as error:
            head.variables[key] = Unusable(error.reason)
    after = [*head.stack, *head.variables.values()]
    return any(new is not old for new, old in zip(after, before, strict=True))


def _aliases_in(head: Route) -> list[bool]:
    """For each pair of its lists, structs and small arrays, whether they may be one."""
    origins = map(changes.origins_of, changes.mutables_in(tuple(head.variables.values())))
    return [not a.isdisjoint(b) for a, b in combinations(origins, 2)]


def _widened_operand(head: Value, following: Value, carried: Carried) -> Value:
    # Only a comprehension changes what lies on the stack beneath its loop.
    if head is not following and not isinstance(head, Cursor | Walk | Unusable):
        raise Untraceable("the length of a list depends on the data")
    return carried.widened(head, following)


def _assignments(head: Route, route: Route, carried: Carried) -> Assignments:
    pairs = list(zip(head.stack, route.stack, strict=True))
    pairs += [(held, route.variables.get(key, UNASSIGNED)) for key, held in head.variables.items()]
    with trail.Assuming(route.decisions):
        return [assignment for pair in pairs for assignment in carried.assignments(*pair)]


def _one_of(exits: list[Exit], entry: Route) -> list[Exit]:
    """The last turn has taken exactly one exit. Decisions that say so cancel when the routes meet again."""
    decisions = entry.decisions
    for _, route in exits[:-1]:
        is_taken = operand(all_hold(route.decisions), PYTHON_BOOL)
        route.decisions, decisions = (*decisions, (is_taken, True)), (*decisions, (is_taken, False))
    exits[-1][1].decisions = decisions
    return exits
