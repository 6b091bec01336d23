"""What the tracer does with a loop of its own. It traces these functions like any others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def each(values: Any) -> Iterator[Any]:
    for value in values:  # noqa: UP028
        yield value


def fill(target: Any, value: Any) -> None:
    for position in range(len(target)):
        target[position] = value


def copy(target: Any, source: Any) -> None:
    if len(target) != len(source):
        raise ValueError
    for position, value in enumerate(source):
        target[position] = value
