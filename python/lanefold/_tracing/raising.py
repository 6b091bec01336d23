"""Exceptions that a traced function raises. The op reports each as bad data, with its line."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

from . import faults, trail
from .errors import Untraceable
from .values import Decisions, Value


@dataclass(frozen=True, eq=False)
class Opaque:
    """An exception, or text for one. It serves nothing but `raise`."""

    description: str


EXCEPTION = Opaque("an exception")
TEXT = Opaque("formatted text")


class NeverReturns(Untraceable):
    """A function raises on every route. The route that has called it ends there too."""

    def __init__(self, decisions: Decisions) -> None:
        super().__init__("it raises an exception for every item")
        self.decisions = decisions


def is_exception_class(candidate: object) -> bool:
    return isinstance(candidate, type) and issubclass(candidate, BaseException)


def raise_here() -> NoReturn:
    """For what Python would raise on this route, whatever the data."""
    raise_if(True)
    raise NeverReturns(trail.decisions())


def raise_if(condition: Value) -> None:
    trail.current().stops_at_a_fault = True
    trail.report_if(condition, faults.raised_at(trail.line()))
