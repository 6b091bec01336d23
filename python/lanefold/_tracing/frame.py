"""One call of a Python function, run on traced values.

Bytecode is read rather than source, which a function typed at a prompt does not have.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from dis import Instruction
from types import CodeType
from typing import Protocol

from . import changes, trail
from .bytecode import Bytecode
from .captures import Captured, Captures
from .choices import NeedsRolling
from .errors import Place, Untraceable
from .flow import Agenda, Route, merge
from .iteration import needs_loop
from .loops import Turn, roll
from .raising import NeverReturns
from .unrolling import Unrolled, Unrolling
from .values import UNASSIGNED, Cursor, Expression, FoldStep, Step, Unusable, Value, Walk

Handler = Callable[["Frame", Instruction], None]

_FOLD = object()  # The key among a generator's variables of what it has folded.


@dataclass(frozen=True, eq=False)
class Cell:
    """A variable that inner functions share. The routes of the frame that made it hold its value."""

    owner: Frame
    description = "a variable of a closure"


@dataclass(frozen=True, eq=False)
class Function:
    code: CodeType
    origin: Captured  # The Python function whose globals it has: itself, or one that it is defined in.
    closure: tuple[Cell | str, ...] = ()  # A cell made outside the op is given by the path of its contents.
    defaults: tuple[Value, ...] = ()
    keyword_defaults: dict[str, Value] = field(default_factory=dict)
    annotations: dict[str, Value] = field(default_factory=dict)
    description = "a function"


class Tracing(Protocol):
    """What a frame and its instructions leave to the tracer, since it spans functions."""

    captures: Captures
    unrolling: Unrolling

    def decode(self, code: CodeType) -> Bytecode: ...
    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value: ...
    def attribute(self, owner: Value, name: str) -> Value: ...
    def subscript(self, container: Value, index: Value) -> Value: ...
    def store(self, container: Value, index: Value, value: Value) -> None: ...


class Frame:
    def __init__(
        self, tracer: Tracing, execute: Handler, function: Function, arguments: dict[str, Value]
    ) -> None:
        self.tracer = tracer
        self.function = function
        self.keyword_names: tuple[str, ...] = ()
        self._execute = execute
        self._bytecode = tracer.decode(function.code)
        self._agenda = Agenda(self._bytecode)
        self._offset = 0
        self._continues = False
        self._returned: list[Route] = []
        self._yielded: list[Value] = []
        self._fold_step: FoldStep | None = None
        self._loops = Unrolled(tracer.unrolling, function.code, self._bytecode)
        self._turn: Turn | None = None  # Of the innermost rolled loop.
        self.changes_seen = changes.now()
        self._assumed = 0  # How many of the route's decisions the trail has.

        names = self._bytecode.slot_names
        self.route = Route({names.index(name): value for name, value in arguments.items()})
        self.route.variables.update(enumerate(function.closure, self._bytecode.first_free_slot))
        if sys.version_info < (3, 11):  # Later ones have an instruction for this.
            for slot in range(function.code.co_nlocals, self._bytecode.first_free_slot):
                self.route.variables[slot] = arguments.get(names[slot], UNASSIGNED)
                self.make_cell(slot)
        self._first_variables = dict(self.route.variables)

    def run(self) -> Value:
        if self.function.code.co_flags & inspect.CO_GENERATOR:
            first = self._suspended(0)
            is_folded = self.tracer.unrolling.is_rolled((self.function.code, None))
            is_folded |= any(map(needs_loop, self._first_variables.values()))
            return Cursor(first.step, fold=self._fold) if is_folded else first
        self._run_from(0, self.route)
        return self.route.stack[0]

    def _fold(self, start: Value, step: FoldStep) -> Value:
        """Runs the generator to its end, with a step of the fold in place of each `yield`."""
        self._fold_step = step
        self._run_from(0, Route({**self._first_variables, _FOLD: start}))
        return self._folded()

    def _folded(self) -> Value:
        folded = self.route.variables[_FOLD]
        if isinstance(folded, Unusable):
            raise Untraceable(folded.reason)
        return folded

    def _suspended(self, offset: int) -> Cursor:
        """The generator that goes on from there."""
        route, since = self.route, self.changes_seen

        def step() -> Step:
            self.changes_seen = since
            self._run_from(offset, Route(dict(route.variables), list(route.stack)))
            if not self._yielded:
                return None
            return self._yielded.pop(), self._suspended(self._bytecode.successors[self._offset])

        return Cursor(step)

    def _run_from(self, offset: int, route: Route) -> None:
        """Runs until the function yields, or has returned on every route."""
        calls = trail.current().calls
        calls.append(self.place)
        try:
            if self._bytecode.exception_handlers:
                self._offset = self._bytecode.exception_handlers[0]
                raise Untraceable("an op cannot use `try` or `with`")
            self._returned = []
            self._catch_up(route)
            self._agenda.add(offset, route)
            while self._agenda:
                self._step()
            if self._returned:
                self.route = merge(self._returned)
            elif not self._yielded:
                raise NeverReturns(trail.decisions())
        except Untraceable as error:
            error.places.append(self.place())
            raise
        finally:
            calls.pop()

    def place(self) -> Place:
        code = self.function.code
        lines = [line for start, _, line in code.co_lines() if start <= self._offset and line]
        return code.co_filename, lines[-1] if lines else code.co_firstlineno, code.co_name

    def _step(self) -> None:
        self._offset, routes = self._agenda.take()
        self.route = merge(routes)
        turn = self._turn
        if not self._agenda and not (turn.again or turn.exits if turn else self._returned):
            self.route.decisions = ()
        if self._offset in self._bytecode.loop_starts and self._loops.must_roll(self._offset, self.route):
            self._roll()
        else:
            self._execute_next()

    def _execute_next(self) -> None:
        self._continues = True
        self._assumed = len(self.route.decisions)
        with trail.Assuming(self.route.decisions):
            try:
                self._execute(self, self._bytecode.instructions[self._offset])
            except NeverReturns as raised:
                if raised.decisions != trail.decisions():
                    raise Untraceable("a function that always raises is called for only some items") from None
                self.end_route()
            self._catch_up(self.route)
        if self._continues:
            self._send(self.route, self._bytecode.successors[self._offset])

    def _catch_up(self, route: Route) -> None:
        if self.changes_seen < changes.now():
            route.catch_up(self.changes_seen)
            self.changes_seen = changes.now()

    def _roll(self) -> None:
        start, entry = self._offset, self.route
        outer = self._agenda, self._turn
        unrolling = self.tracer.unrolling
        steps = unrolling.steps

        def trace_turn(head: Route) -> Turn:
            unrolling.steps = steps
            self._agenda = Agenda(self._bytecode)
            self._turn = turn = Turn(start, self._bytecode.loop_ends.get(start, start))
            self._offset, self.route = start, head
            self._execute_next()
            while self._agenda:
                self._step()
            self._offset = start
            return turn

        walk = entry.stack[-1] if start in self._bytecode.for_loops else None
        try:
            exits = roll(entry, trace_turn, walks=walk is not None)
        finally:
            if isinstance(walk, Walk):
                unrolling.suspect(walk.sequence.count)
        self._agenda, self._turn = outer
        for target, route in exits:
            self._send(route, target)

    def further_on(self) -> trail.Assuming:
        """A context for what an instruction does after it has branched."""
        return trail.Assuming(self.route.decisions[self._assumed :])

    def jump(self, target: int) -> None:
        self._send(self.route, target)
        self._continues = False

    def end_route(self) -> None:
        self._continues = False

    def branch(self, condition: Value, jumps_if: bool, target: int) -> bool:
        """Tells whether a route goes on to the next instruction."""
        if isinstance(condition, Expression):
            self.tracer.unrolling.suspect(condition)
            self._send(self.route.after(condition, jumps_if), target)
            self.route = self.route.after(condition, not jumps_if)
            return True
        self._loops.note_fixed_branch(self._offset)
        if condition == jumps_if:
            self.jump(target)
        return self._continues

    def _send(self, route: Route, target: int | None) -> None:
        """With None the route returns."""
        turn = self._turn
        if turn and target == turn.start:
            turn.again.append(route)
        elif turn and (target is None or not turn.start < target <= turn.end):
            turn.exits.append((target, route))
        elif target is None:
            self._returned.append(route)
        elif target > self._offset:
            self._agenda.add(target, route)
        else:
            self._loops.note_turn(target, route)
            self._agenda.add_next_turn(target, route)

    def return_(self, value: Value) -> None:
        self.route.stack = [value]
        self._send(self.route, None)
        self._continues = False

    def yield_(self, value: Value) -> None:
        self.push(None)  # What the generator is sent.
        if self._fold_step is not None:
            self._fold_in(self._fold_step, value)
        elif not self.route.decisions and self._turn is None:
            self._loops.note_yield()
            self._yielded.append(value)
            self._continues = False
        elif self.tracer.unrolling.is_rolled((self.function.code, None)):
            raise Untraceable("the number of items that this generator gives depends on the data")
        else:
            raise NeedsRolling((self.function.code, None))

    def _fold_in(self, step: FoldStep, item: Value) -> None:
        self.route.variables[_FOLD], is_complete = step(self._folded(), item)
        if isinstance(is_complete, Expression):
            complete = self.route.after(is_complete, True)
            self._send(Route(complete.variables, [None], complete.decisions), None)
            self.route = self.route.after(is_complete, False)
        elif is_complete:
            self.return_(None)

    def push(self, *values: Value) -> None:
        self.route.stack.extend(values)

    def pop(self) -> Value:
        return self.route.stack.pop()

    def pop_many(self, count: int) -> list[Value]:
        return [self.pop() for _ in range(count)][::-1]

    def load(self, slot: int) -> Value:
        return self._usable(self.route.variables.get(slot, UNASSIGNED), slot)

    def _usable(self, value: Value, slot: int) -> Value:
        if isinstance(value, Unusable):
            raise Untraceable(f"{self._bytecode.slot_names[slot]} cannot be read: {value.reason}")
        return value

    def make_cell(self, slot: int) -> None:
        cell = Cell(self)
        self.route.variables[cell] = self.route.variables.get(slot, UNASSIGNED)
        self.route.variables[slot] = cell

    def load_from_cell(self, slot: int) -> Value:
        cell = self.load(slot)
        if not isinstance(cell, Cell):
            return self.tracer.captures.read(cell)
        (value,) = changes.caught_up([cell.owner.route.variables[cell]], cell.owner.changes_seen)
        return self._usable(value, slot)

    def store_in_cell(self, slot: int, value: Value) -> None:
        cell = self.load(slot)
        if not isinstance(cell, Cell) or cell.owner is not self:
            name = self._bytecode.slot_names[slot]
            raise Untraceable(f"an op cannot assign to the nonlocal variable {name}")
        self.route.variables[cell] = value
