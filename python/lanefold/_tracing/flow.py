"""Control flow: every way through a function is followed, and ways that meet again are merged."""

from __future__ import annotations

import dis
from dataclasses import dataclass, field
from functools import reduce

from .arithmetic import both, either, logical_not
from .compounds import choose
from .errors import Untraceable
from .values import UNASSIGNED, Expression, Unusable, Value

Decision = tuple[Expression, bool]


@dataclass
class Route:
    """One way through a function: the decisions that lead along it, and what it has computed."""

    variables: dict[str, Value]
    stack: list[Value] = field(default_factory=list)
    decisions: tuple[Decision, ...] = ()

    def after(self, condition: Expression, outcome: bool) -> Route:
        return Route(dict(self.variables), list(self.stack), (*self.decisions, (condition, outcome)))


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
    takes_a = _all_hold(only_a)

    decisions = a.decisions[:shared]
    are_opposites = len(only_a) == len(only_b) == 1 and only_a[0][0] is only_b[0][0]
    if only_a and only_b and not are_opposites:
        decisions += ((either(takes_a, _all_hold(only_b)), True),)

    stack = [choose(takes_a, *pair) for pair in zip(a.stack, b.stack, strict=True)]
    variables = {}
    for name in a.variables | b.variables:
        try:
            variables[name] = choose(takes_a, *(route.variables.get(name, UNASSIGNED) for route in (a, b)))
        except Untraceable as error:
            variables[name] = Unusable(error.reason)
    return Route(variables, stack, decisions)


def _all_hold(decisions: tuple[Decision, ...]) -> Value:
    return reduce(both, (test if outcome else logical_not(test) for test, outcome in decisions), True)


class Agenda:
    """Routes that wait at some instruction. The earliest runs first, so that none is left behind to miss a
    merge; one that goes round a loop waits until the others have finished that turn."""

    def __init__(self, instructions: list[dis.Instruction]) -> None:
        self._loop_ends = _loop_ends(instructions)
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
                for loop_start, route in self._next_turns.pop(loop_end):
                    self.add(loop_start, route)
        offset = min(self._waiting)
        return offset, self._waiting.pop(offset)


def _loop_ends(instructions: list[dis.Instruction]) -> dict[int, int]:
    """For each target of a backward jump, the last offset of its loop."""
    jumps = [step for step in instructions if step.opcode in dis.hasjrel or step.opcode in dis.hasjabs]
    ends = {jump.argval: jump.offset for jump in jumps if jump.argval <= jump.offset}
    # A `while` has two starts: its test, for `continue`, and its body.
    for start in sorted(ends, reverse=True):
        ends[start] = max(end for inner, end in ends.items() if start <= inner <= ends[start])
    return ends
