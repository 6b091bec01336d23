"""What tracing notes beside its values: the decisions that lead to the present step, and what can fail there.

Expressions have no effects, and both sides of a branch may be computed. So whatever can fail is noted here
with its decisions, and counts only where all of them hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import chain, dropwhile, zip_longest
from typing import NamedTuple

from .errors import Place
from .translation import Callee
from .values import Decisions, Expression, Record, Value


class Check(NamedTuple):
    decisions: Decisions
    fails: Expression | bool
    report: str  # A C++ statement, in which {0}, {1}, ... stand for the operands.
    operands: tuple[Expression, ...]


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


@dataclass
class Trail:
    call_method: Callable[..., Value]
    checks: dict[Check, None] = field(default_factory=dict)
    # For each expression that Python computes, the ways by which the function gets to it.
    evaluations: dict[Expression, set[Decisions]] = field(default_factory=dict)
    assumptions: list[Decisions] = field(default_factory=list)
    # For each load from a captured array, where it reads along each axis.
    loads: dict[Expression, tuple[Subscript, ...]] = field(default_factory=dict)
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
    kept, current().checks = current().checks, {}
    try:
        yield
    finally:
        current().checks = kept


def report_if(fails: Value, report: str, *operands: Expression) -> None:
    if isinstance(fails, Expression):
        current().checks[Check(decisions(), fails, report, operands)] = None
    elif fails:
        current().checks[Check(decisions(), True, report, operands)] = None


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
