"""Control flow: every way through a function is followed, and ways that meet again are merged."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import reduce

from . import changes, trail
from .bytecode import Bytecode
from .compounds import choose
from .errors import Untraceable
from .scalars import all_hold, either
from .values import UNASSIGNED, Decisions, Expression, Unusable, Value


@dataclass
class Route:
    """One way through a function: the decisions that lead along it, and what it has computed."""

    variables: dict[object, Value]  # By their slots' numbers, and the contents of cells by the cells.
    stack: list[Value] = field(default_factory=list)
    decisions: Decisions = ()

    def after(self, condition: Expression, outcome: bool) -> Route:
        return Route(dict(self.variables), list(self.stack), (*self.decisions, (condition, outcome)))

    def catch_up(self, since: int) -> None:
        """Takes in the changes from then on."""
        changes.still_usable(self.stack, since)
        values = changes.caught_up([*self.stack, *self.variables.values()], since)
        self.variables = dict(zip(self.variables, values[len(self.stack) :], strict=True))
        self.stack = values[: len(self.stack)]


def merge(routes: list[Route]) -> Route:
    # The latest to arrive parted last, so their decisions are the likeliest to cancel.
    return reduce(lambda merged, route: _merge_two(route, merged), reversed(routes))


def _merge_two(a: Route, b: Route) -> Route:
    shared = 0
    for mine, theirs in zip(a.decisions, b.decisions, strict=False):
        if mine != theirs:
            break
        shared += 1
    only_a, only_b = a.decisions[shared:], b.decisions[shared:]
    takes_a = all_hold(only_a)

    decisions = a.decisions[:shared]
    are_opposites = len(only_a) == len(only_b) == 1 and only_a[0][0] is only_b[0][0]
    if only_a and only_b and not are_opposites:
        decisions += ((either(takes_a, all_hold(only_b)), True),)

    with trail.Assuming(decisions):
        stack = [choose(takes_a, *pair) for pair in zip(a.stack, b.stack, strict=True)]
        variables = {key: _merge_variable(takes_a, a, b, key) for key in a.variables | b.variables}
    return Route(variables, stack, decisions)


def _merge_variable(takes_a: Value, a: Route, b: Route, key: object) -> Value:
    try:
        return choose(takes_a, a.variables.get(key, UNASSIGNED), b.variables.get(key, UNASSIGNED))
    except Untraceable as error:
        return Unusable(error.reason)


class Agenda:
    """Routes that wait at some instruction. The earliest runs first, so that none is left behind to miss a
    merge; one that goes round a loop waits until the others have finished that turn."""

    def __init__(self, bytecode: Bytecode) -> None:
        self._loop_ends = bytecode.loop_ends
        self._for_loops = bytecode.for_loops
        self._waiting: dict[int, list[Route]] = {}
        self._next_turns: dict[int, list[tuple[int, Route]]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting or self._next_turns)

    def add(self, offset: int, route: Route) -> None:
        self._waiting.setdefault(offset, []).append(route)

    def add_next_turn(self, loop_start: int, route: Route) -> None:
        self._next_turns.setdefault(self._loop_ends[loop_start], []).append((loop_start, route))

    def take(self) -> tuple[int, list[Route]]:
        if self._next_turns:
            loop_end = min(self._next_turns)
            if all(offset > loop_end for offset in self._waiting):
                self._begin_turn(loop_end)
        offset = min(self._waiting)
        return offset, self._waiting.pop(offset)

    def _begin_turn(self, loop_end: int) -> None:
        """A `for` can end where a loop inside it does, and then waits for that one."""
        turns = self._next_turns.pop(loop_end)
        innermost = max(start for start, _ in turns)
        outer = max(
            (start for start, _ in turns if start < innermost and start in self._for_loops), default=-1
        )
        for start, route in turns:
            (self.add if start > outer else self.add_next_turn)(start, route)
