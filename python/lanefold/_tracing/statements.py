"""What an op does in a fixed order. Each statement runs only where all of its decisions hold."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from .values import Decisions, Expression


class Check(NamedTuple):
    decisions: Decisions
    fails: Expression | bool
    report: str  # A C++ statement, in which {0}, {1}, ... stand for the operands.
    operands: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Effect:
    """A store, an atomic, or a load that must keep its place among those."""

    decisions: Decisions
    action: Expression
    result: Expression | None = None  # The variable that gets the action's value.


Assignments: TypeAlias = list[tuple[Expression, Expression]]  # Variables, each with its new value.


@dataclass(frozen=True, eq=False)
class Loop:
    """Its variables keep the values with which the last turn began, so that turn's expressions stay valid."""

    decisions: Decisions
    initial: Assignments
    body: list[Statement]
    goes_on: Decisions | None  # None if no turn leads to another.
    following: Assignments


Statement: TypeAlias = Check | Effect | Loop
