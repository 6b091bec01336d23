"""The body of an op in C++: its statements, and before each the expressions that it is the first to need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .number_types import PYTHON_BOOL, cpp_name
from .scalars import all_hold, both, operand
from .state import State
from .statements import Assignments, Check, Effect, Loop, Statement
from .values import Decisions, Expression, Value, in_order_of_need

_LONGEST_INLINE = 400  # Characters. Compilers limit how deeply an expression may nest.


class _Line(NamedTuple):
    template: str
    operands: tuple[Expression, ...] = ()
    nesting: int = 0  # Whether it opens a block, or closes one.


class Body:
    def __init__(self, statements: Sequence[Statement], outputs: list[Expression], ending: str) -> None:
        """`ending` is what follows a report."""
        self._ending = ending
        self._outputs = outputs
        self._lines: list[_Line] = []
        for statement in statements:
            self._add(statement, statement.decisions)
        self._needed = [*(node for line in self._lines for node in line.operands), *outputs]
        self.expressions = in_order_of_need(self._needed, lambda node: node.operands)

    def _add(self, statement: Statement, decisions: Decisions) -> None:
        """`decisions` are those of the statement that its place in the body does not imply."""
        holds = all_hold(decisions)
        if isinstance(statement, Check):
            report = f"{{{{ {statement.report} {self._ending} }}}}" if self._ending else statement.report
            self._add_if(both(holds, statement.fails), report, statement.operands)
        elif isinstance(statement, Loop):
            self._add_loop(statement, holds)
        else:
            self._add_effect(statement, holds)

    def _add_if(
        self, condition: Value, template: str, operands: tuple[Expression, ...], nesting: int = 0
    ) -> None:
        if condition is not True:
            template = f"if ({{{len(operands)}}}) {template}"
            operands = (*operands, operand(condition, PYTHON_BOOL))
        self._lines.append(_Line(template, operands, nesting))

    def _add_effect(self, effect: Effect, holds: Value) -> None:
        template, operands = effect.action.template, effect.action.operands
        if effect.result is not None:
            template, operands = f"{{{len(operands)}}} = {template}", (*operands, effect.result)
        self._add_if(holds, f"{template};", operands)

    def _add_loop(self, loop: Loop, is_entered: Value) -> None:
        self._lines += [_Line("{0} = {1};", pair) for pair in loop.initial]
        self._add_if(is_entered, "for (;;) {{", (), nesting=1)
        known = len(loop.decisions)
        for statement, needed in zip(loop.body, _needed_from_each_on(loop), strict=True):
            self._leave_unless(statement.decisions[known:needed])
            known = max(known, needed)
            self._add(statement, statement.decisions[known:])
        if loop.goes_on is None:
            self._lines.append(_Line("break;"))
        else:
            self._leave_unless(loop.goes_on[known:])
            self._assign_at_once(loop.following)
        self._lines.append(_Line("}}", nesting=-1))

    def _leave_unless(self, decisions: Decisions) -> None:
        for test, outcome in decisions:
            self._lines.append(_Line("if (!{0}) break;" if outcome else "if ({0}) break;", (test,)))

    def _assign_at_once(self, assignments: Assignments) -> None:
        self._lines += [_Line("const auto next_{0} = {1};", pair) for pair in assignments]
        self._lines += [_Line("{0} = next_{0};", (assigned,)) for assigned, _ in assignments]

    def write(self, state: State) -> tuple[list[str], list[str]]:
        """Its lines, and then the text of each output."""
        writer = _Writer(Counter(self._needed), self.expressions, state)
        for line in self._lines:
            writer.add(line)
        return writer.lines, writer.texts_of(self._outputs)


def _needed_from_each_on(loop: Loop) -> list[int]:
    """For each statement, how many of its decisions all the rest of the turn has too."""
    counts: list[int] = []
    shared = loop.goes_on
    for statement in reversed(loop.body):
        shared = statement.decisions if shared is None else _common_start(shared, statement.decisions)
        counts.append(len(shared))
    return counts[::-1]


def _common_start(a: Decisions, b: Decisions) -> Decisions:
    differing = (place for place, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1])
    return a[: next(differing, len(b))]


class _Writer:
    def __init__(self, uses: Counter[Expression], expressions: list[Expression], state: State) -> None:
        self._uses = uses + Counter(needed for node in expressions for needed in node.operands)
        self._texts = {node: f"state.{name}" for node, name in state.names.items()}
        self._outer_texts: list[dict[Expression, str]] = []
        self.lines: list[str] = []
        # What follows a loop may read any of its variables, and relies on their bounds even if it never ran.
        for node in expressions:
            if node.is_variable:
                self._texts[node] = name = f"v{len(self.lines)}"
                self.lines.append(f"{cpp_name(node.type.dtype)} {name}{{}};")

    def add(self, line: _Line) -> None:
        text = line.template.format(*self.texts_of(line.operands))
        if line.nesting < 0:
            self._texts = self._outer_texts.pop()
        self._append(text)
        if line.nesting > 0:
            self._outer_texts.append(dict(self._texts))

    def _append(self, text: str) -> None:
        self.lines.append("  " * len(self._outer_texts) + text)

    def texts_of(self, nodes: Sequence[Expression]) -> list[str]:
        texts = self._texts
        for node in in_order_of_need(list(nodes), lambda node: () if node in texts else node.operands):
            if node not in texts:
                texts[node] = self._text_of(node)
        return [texts[node] for node in nodes]

    def _text_of(self, node: Expression) -> str:
        text = node.template.format(*(self._texts[needed] for needed in node.operands))
        # What has one use is written in place, so that a branch that is not taken is not computed.
        if not node.operands or (self._uses[node] == 1 and len(text) <= _LONGEST_INLINE):
            return text
        name = f"v{len(self.lines)}"
        self._append(f"const auto {name} = {text};")
        return name
