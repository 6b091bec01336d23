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

from . import trail
from .bytecode import Bytecode
from .captures import Captured, Captures
from .errors import Place, Untraceable
from .flow import Agenda, Route, merge
from .limits import TOO_LONG
from .values import UNASSIGNED, Cursor, Expression, Step, Unusable, Value

Handler = Callable[["Frame", Instruction], None]

_MOST_OPEN_DECISIONS = 256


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

    def decode(self, code: CodeType) -> Bytecode: ...
    def count_step(self) -> None: ...
    def note_branch(self, condition: Expression) -> None: ...
    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value: ...
    def attribute(self, owner: Value, name: str) -> Value: ...
    def subscript(self, container: Value, index: Value) -> Value: ...


class Frame:
    def __init__(
        self, tracer: Tracing, execute: Handler, function: Function, arguments: dict[str, Value]
    ) -> None:
        self.tracer = tracer
        self.function = function
        self.keyword_names: tuple[str, ...] = ()
        self._execute = execute
        self._bytecode = tracer.decode(function.code)
        self._agenda = Agenda(self._bytecode.loop_ends)
        self._offset = 0
        self._continues = False
        self._returned: list[Route] = []
        self._yielded: list[Value] = []

        names = self._bytecode.slot_names
        self.route = Route({names.index(name): value for name, value in arguments.items()})
        self.route.variables.update(enumerate(function.closure, self._bytecode.first_free_slot))
        if sys.version_info < (3, 11):  # Later ones have an instruction for this.
            for slot in range(function.code.co_nlocals, self._bytecode.first_free_slot):
                self.route.variables[slot] = arguments.get(names[slot], UNASSIGNED)
                self.make_cell(slot)

    def run(self) -> Value:
        if self.function.code.co_flags & inspect.CO_GENERATOR:
            return self._suspended(0)
        self._run_from(0, self.route)
        return self.route.stack[0]

    def _suspended(self, offset: int) -> Cursor:
        """The generator that goes on from there."""
        route = self.route

        def step() -> Step:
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
            self._agenda.add(offset, route)
            while self._agenda:
                self._step()
            if self._returned:
                self.route = merge(self._returned)
            elif not self._yielded:
                raise Untraceable("it never returns")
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
        if not self._agenda and not self._returned:
            self.route.decisions = ()
        self._continues = True
        with trail.Assuming(self.route.decisions):
            self._execute(self, self._bytecode.instructions[self._offset])
        if self._continues:
            self._agenda.add(self._bytecode.successors[self._offset], self.route)

    def jump(self, target: int) -> None:
        self._send(self.route, target)
        self._continues = False

    def branch(self, condition: Value, jumps_if: bool, target: int, *, pops_if_staying: bool = False) -> None:
        if isinstance(condition, Expression):
            self.tracer.note_branch(condition)
            self._send(self.route.after(condition, jumps_if), target)
            self.route = self.route.after(condition, not jumps_if)
        elif condition == jumps_if:
            self.jump(target)
            return
        if pops_if_staying:
            self.pop()

    def _send(self, route: Route, target: int) -> None:
        if target > self._offset:
            self._agenda.add(target, route)
            return
        if len(route.decisions) > _MOST_OPEN_DECISIONS:
            raise Untraceable(TOO_LONG)
        self.tracer.count_step()
        self._agenda.add_next_turn(target, route)

    def return_(self, value: Value) -> None:
        self.route.stack = [value]
        self._returned.append(self.route)
        self._continues = False

    def yield_(self, value: Value) -> None:
        if self.route.decisions:
            raise Untraceable("the number of items that this generator gives depends on the data")
        self._yielded.append(value)
        self.push(None)  # What the generator is sent.
        self._continues = False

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
        return self._usable(cell.owner.route.variables[cell], slot)

    def store_in_cell(self, slot: int, value: Value) -> None:
        cell = self.load(slot)
        if not isinstance(cell, Cell) or cell.owner is not self:
            name = self._bytecode.slot_names[slot]
            raise Untraceable(f"an op cannot assign to the nonlocal variable {name}")
        self.route.variables[cell] = value
