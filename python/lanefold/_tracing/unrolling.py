"""Which loops are unrolled, and which stay loops.

Unrolling is preferred, since it lets each turn have its own types and constants. A loop is rolled if the data
or an array's length decides how long it is, or if it would take too many steps.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from types import CodeType
from typing import NoReturn

from . import trail
from .bytecode import Bytecode
from .captures import Captures
from .choices import Choices, LoopName, NeedsRolling
from .errors import NeedsConstants, Untraceable
from .flow import Route
from .iteration import iterate, needs_loop, take_sequence
from .limits import MOST_STEPS, TOO_LONG
from .values import Expression, Unusable, Value, Walk

_MOST_OPEN_DECISIONS = 256
_NO_GRADIENT = "a gradient needs each loop unrolled, but the length of one depends on the data"


class Unrolling:
    """For a whole op."""

    def __init__(self, captures: Captures, choices: Choices) -> None:
        self.steps = 0
        self.turns: Counter[LoopName] = Counter()  # Of the latest run of each loop that could be rolled.
        self.rolled = set(choices.rolled)
        self._captures = captures
        self._choices = choices
        self._suspect: frozenset[str] = frozenset()

    def is_rolled(self, loop: LoopName) -> bool:
        return loop in self.rolled

    def count_step(self) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS:
            self.give_up()

    def give_up(self) -> NoReturn:
        """Asks for the longest loop to be rolled."""
        unrolled = [loop for loop in self.turns if loop not in self.rolled]
        if not unrolled or trail.current().is_for_gradients:
            raise Untraceable(TOO_LONG)
        raise NeedsRolling(max(unrolled, key=self.turns.__getitem__))

    def suspect(self, decider: Value) -> None:
        """Notes a condition, or the length of a rolled loop."""
        if isinstance(decider, Expression) and decider.captures:
            self._suspect = decider.captures

    def suspected_structure(self) -> frozenset[str]:
        """The captured numbers behind the latest branch or loop that data had no say in. If tracing has
        failed, fixing them may unroll a loop, or keep the function away from the trouble."""
        return self._suspect

    def allow_length(self, decider: Value) -> None:
        """Lets a loop be rolled whose length it decides, or asks for the numbers in it to be fixed."""
        self.suspect(decider)
        captures = decider.captures if isinstance(decider, Expression) else None
        if trail.current().is_for_gradients:
            raise NeedsConstants(captures) if captures else Untraceable(_NO_GRADIENT)
        if captures and not self._choices.has_stores and (numbers := captures - self._captures.lengths):
            raise NeedsConstants(numbers)


@dataclass
class _TurnOfWhile:
    first_decision: int
    variables: dict[object, Value]
    has_fixed_test: bool = False  # Of those that can end the loop.

    def is_aimless(self, end: Route) -> bool:
        """Whether unrolling would never end, since nothing that is known can bring the end nearer."""
        changed = (value for key, value in end.variables.items() if value is not self.variables.get(key))
        return not self.has_fixed_test or all(isinstance(value, Expression | Unusable) for value in changed)


class Unrolled:
    """For the loops of one call."""

    def __init__(self, unrolling: Unrolling, code: CodeType, bytecode: Bytecode) -> None:
        self._unrolling = unrolling
        self._code = code
        self._bytecode = bytecode
        self._turns: dict[int, _TurnOfWhile] = {}  # By their starts.

    def must_roll(self, start: int, route: Route) -> bool:
        """If a `for` must, its iterator becomes a walk."""
        unrolling, loop = self._unrolling, (self._code, start)
        is_rolled = unrolling.is_rolled(loop) and not trail.current().is_for_gradients
        if start not in self._bytecode.for_loops:
            if not is_rolled:
                self._turns[start] = _TurnOfWhile(len(route.decisions), dict(route.variables))
                unrolling.turns[loop] += 0
            return is_rolled

        with trail.Assuming(route.decisions):
            route.stack[-1] = cursor = iterate(route.stack[-1])
            if cursor.indexed is None:
                return False
            if not is_rolled and not needs_loop(cursor):
                unrolling.turns[loop] = 0
                return False
            unrolling.allow_length(cursor.indexed.count)
            route.stack[-1] = Walk(take_sequence(cursor), 0)
        return True

    def note_fixed_branch(self, offset: int) -> None:
        if self._turns:
            for start in self._turns.keys() & self._bytecode.loops_left_at.get(offset, ()):
                self._turns[start].has_fixed_test = True

    def note_yield(self) -> None:
        """Whoever takes the items may stop at any."""
        self._turns.clear()

    def note_turn(self, start: int, route: Route) -> None:
        """The route goes round an unrolled loop once more."""
        unrolling, loop = self._unrolling, (self._code, start)
        turn = self._turns.get(start)
        if turn is not None and turn.is_aimless(route):
            for test, _ in route.decisions[turn.first_decision :]:
                if test.captures:
                    unrolling.allow_length(test)
            unrolling.allow_length(None)
            # Tracing goes on, so that one more attempt serves all such loops.
            unrolling.rolled.add(loop)
        elif len(route.decisions) > _MOST_OPEN_DECISIONS:
            unrolling.give_up()
        if loop in unrolling.turns:
            unrolling.turns[loop] += 1
        unrolling.count_step()
