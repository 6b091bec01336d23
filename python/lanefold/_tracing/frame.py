"""One call of a Python function, run on traced values.

Bytecode is read rather than source, which a function typed at a prompt does not have.
"""

from __future__ import annotations

import dis
import inspect
from dataclasses import dataclass, field
from types import CodeType
from typing import TYPE_CHECKING

from .captures import Captured
from .compounds import TOO_LONG
from .errors import Untraceable
from .flow import Agenda, Route, merge
from .instructions import execute
from .values import UNASSIGNED, Cursor, Expression, Unusable, Value

if TYPE_CHECKING:
    from .tracer import Tracer

_MOST_OPEN_DECISIONS = 256
_HANDLES_EXCEPTIONS = ("SETUP_FINALLY", "PUSH_EXC_INFO")


@dataclass(frozen=True, eq=False)
class Function:
    code: CodeType
    origin: Captured  # The Python function whose globals it has: itself, or one that it is defined in.
    enclosing: Frame | None = None
    defaults: tuple[Value, ...] = ()
    keyword_defaults: dict[str, Value] = field(default_factory=dict)
    annotations: dict[str, Value] = field(default_factory=dict)
    description = "a function"


class Frame:
    def __init__(self, tracer: Tracer, function: Function, arguments: dict[str, Value]) -> None:
        self.tracer = tracer
        self.function = function
        self.route = Route(arguments)
        self.keyword_names: tuple[str, ...] = ()

        code = function.code
        instructions = list(dis.get_instructions(code))
        self._instructions = {step.offset: step for step in instructions}
        self._successors = dict(zip(self._instructions, list(self._instructions)[1:], strict=False))
        self._agenda = Agenda(instructions)
        self._offset = 0
        self._continues = False
        self._returned: list[Route] = []
        self._yielded: list[Value] = []

    def run(self) -> Value:
        try:
            self._refuse_exception_handlers()
            self._agenda.add(0, self.route)
            while self._agenda:
                self._step()
            if not self._returned:
                raise Untraceable("it never returns")
            self.route = merge(self._returned)
        except Untraceable as error:
            error.places.append(self.place())
            raise
        is_generator = self.function.code.co_flags & inspect.CO_GENERATOR
        return Cursor(tuple(self._yielded)) if is_generator else self.route.stack[0]

    def place(self) -> tuple[str, int, str]:
        code = self.function.code
        lines = [line for start, _, line in code.co_lines() if start <= self._offset and line]
        return code.co_filename, lines[-1] if lines else code.co_firstlineno, code.co_name

    def _refuse_exception_handlers(self) -> None:
        for step in self._instructions.values():
            if step.opname in _HANDLES_EXCEPTIONS:
                self._offset = step.offset
                raise Untraceable("an op cannot use `try` or `with`")

    def _step(self) -> None:
        self._offset, routes = self._agenda.take()
        self.route = merge(routes)
        if not self._agenda and not self._returned:
            self.route.decisions = ()
        self._continues = True
        execute(self, self._instructions[self._offset])
        if self._continues:
            self._agenda.add(self._successors[self._offset], self.route)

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

    def push(self, *values: Value) -> None:
        self.route.stack.extend(values)

    def pop(self) -> Value:
        return self.route.stack.pop()

    def pop_many(self, count: int) -> list[Value]:
        return [self.pop() for _ in range(count)][::-1]

    def load(self, name: str) -> Value:
        code = self.function.code
        if name not in code.co_freevars:
            value = self.route.variables.get(name, UNASSIGNED)
            if isinstance(value, Unusable):
                raise Untraceable(f"{name} cannot be read: {value.reason}")
            return value
        if self.function.enclosing is not None:
            return self.function.enclosing.load(name)
        cell = f"{self.function.origin.path}.__closure__[{code.co_freevars.index(name)}]"
        return self.tracer.captures.read(f"{cell}.cell_contents")

    def store(self, name: str, value: Value) -> None:
        if name in self.function.code.co_freevars:
            raise Untraceable(f"an op cannot assign to the nonlocal variable {name}")
        if isinstance(value, Cursor):
            raise Untraceable("an iterator cannot be kept in a variable: make a tuple of it")
        self.route.variables[name] = value

    def define(self, code: CodeType) -> Function:
        return Function(code, self.function.origin, enclosing=self)
