"""What tracing notes beside its values: the decisions that lead to the present step, and what happens there.

Expressions have no effects, and both sides of a branch may be computed. So whatever stores, loops or can fail
is noted here with its decisions, and counts only where all of them hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import chain, dropwhile, zip_longest
from typing import NamedTuple

from . import prelude
from .errors import Place
from .statements import Check, Effect, Statement
from .translation import Callee
from .values import Decisions, Expression, Record, Value, serial_numbers, variable


class Subscript(NamedTuple):
    position: Value
    length: Value


class OpCall(NamedTuple):
    """A call of an op in C++. Its inputs and outputs are leaves."""

    entry: str
    inputs: tuple[Expression, ...]
    outputs: tuple[Expression, ...]
    arrays: tuple[Expression, ...]  # Pointers to those in its state.
    pull: Callable[[Sequence[Value]], Sequence[Value]]  # From the outputs' gradients to the inputs'.


class Change(NamedTuple):
    """An assignment to a part of a list, a struct or a small array."""

    old: Value
    new: Value
    origins: frozenset[int]
    decisions: Decisions
    loop_serial_number: int


class Lineage(NamedTuple):
    origins: frozenset[int]  # The identities of values.
    made_at: int  # How many changes came before it.
    kept: object  # What must stay alive, for those identities to be its own.


@dataclass
class Trail:
    call_method: Callable[..., Value]
    has_stores: bool = False
    is_for_gradients: bool = False  # If so, nothing may store, and every loop is unrolled.
    has_checks: bool = True
    stops_at_a_fault: bool = False  # Whether it would be unsafe to go on after a report.
    # In their order, those of the innermost rolled loop, or else of the op.
    statements: dict[Statement, None] = field(default_factory=dict)
    loop_serial_number: int = -1  # An iterator with a lower one was made before that loop.
    stored: dict[Expression, None] = field(default_factory=dict)  # Pointers to the arrays that it writes.
    # Likewise for those that must share no memory with such an array, each with the reason.
    kept_apart: dict[Expression, str] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    lineages: dict[int, Lineage] = field(default_factory=dict)  # By their values' identities.
    captured_objects: set[int] = field(default_factory=set)  # Likewise, those that must not change.
    # For each expression that Python computes, the ways by which the function gets to it.
    evaluations: dict[Expression, set[Decisions]] = field(default_factory=dict)
    assumptions: list[Decisions] = field(default_factory=list)
    # For each load from a captured array, where it reads along each axis, or None for one through a slice.
    loads: dict[Expression, tuple[Subscript, ...] | None] = field(default_factory=dict)
    op_calls: dict[Expression, OpCall] = field(default_factory=dict)
    callees: dict[object, tuple[str, Callee]] = field(default_factory=dict)  # Each with its name in C++.
    # For each running call, from the outermost, what tells its present place.
    calls: list[Callable[[], Place]] = field(default_factory=list)
    # Likewise, where an expression was made. Only those at which a gradient may fail are here.
    places: dict[Expression, list[Place]] = field(default_factory=dict)


_trail: ContextVar[Trail] = ContextVar("trail")


@contextmanager
def following(trail: Trail) -> Iterator[None]:
    token = _trail.set(trail)
    try:
        yield
    finally:
        _trail.reset(token)


def current() -> Trail:
    return _trail.get()


def decisions() -> Decisions:
    return tuple(chain.from_iterable(current().assumptions))


class Assuming:
    """A context in which further decisions hold. Each instruction enters one, so it is no generator."""

    def __init__(self, further: Decisions) -> None:
        self._further = further

    def __enter__(self) -> None:
        current().assumptions.append(self._further)

    def __exit__(self, *error: object) -> None:
        current().assumptions.pop()


@contextmanager
def unchecked() -> Iterator[None]:
    """For tracing whose outcome is thrown away."""
    with following(Trail(current().call_method)):
        yield


@contextmanager
def without_checks() -> Iterator[None]:
    """For what has been checked before. An expression is safe to compute even where its check would fail."""
    kept, current().has_checks = current().has_checks, False
    try:
        yield
    finally:
        current().has_checks = kept


@contextmanager
def for_gradients() -> Iterator[None]:
    kept, current().is_for_gradients = current().is_for_gradients, True
    try:
        yield
    finally:
        current().is_for_gradients = kept


@contextmanager
def inside_loop() -> Iterator[dict[Statement, None]]:
    """Gathers the statements of a rolled loop."""
    trail = current()
    kept = trail.statements, trail.loop_serial_number
    trail.statements, trail.loop_serial_number = {}, next(serial_numbers)
    try:
        yield trail.statements
    finally:
        trail.statements, trail.loop_serial_number = kept


def note(statement: Statement) -> None:
    current().statements[statement] = None
    current().stops_at_a_fault |= not isinstance(statement, Check)


def report_if(fails: Value, report: str, *operands: Expression) -> None:
    if not current().has_checks:
        return
    if isinstance(fails, Expression):
        note(Check(decisions(), fails, report, operands))
    elif fails:
        note(Check(decisions(), True, report, operands))


def act(action: Expression) -> None:
    note(Effect(decisions(), action))


def computed_now(action: Expression) -> Expression:
    """A variable with the value that the action has at this point of the op."""
    result = variable(action.type)
    note(Effect(decisions(), action, result))
    return result


def line() -> int:
    """The line of the user's code that is running."""
    places = (place() for place in reversed(current().calls))
    return next((number for file, number, _ in places if file != prelude.each.__code__.co_filename), 0)


def note_evaluation(node: Expression) -> None:
    current().evaluations.setdefault(node, set()).add(decisions())


def note_places(node: Expression) -> None:
    current().places.setdefault(node, [place() for place in current().calls])


def places_of(node: Expression) -> list[Place]:
    """From the innermost. Those of the running calls are left for an error to gather on its way out."""
    pairs = zip_longest(current().places.get(node, ()), (place() for place in current().calls))
    return [noted for noted, _ in dropwhile(lambda pair: pair[0] == pair[1], pairs) if noted][::-1]


def call_method(record: Record, name: str, *arguments: Value) -> Value:
    return current().call_method(record, name, *arguments)
