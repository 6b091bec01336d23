"""The ways in which tracing stops."""

from __future__ import annotations

import linecache
from typing import TypeAlias

Place: TypeAlias = tuple[str, int, str]  # A file, a line and a function's name.

WAY_OUT = "Rewrite that line, or give the op as C++ with lanefold.Op."


class Untraceable(Exception):
    """Raised where the trouble is found. Each call that it passes through adds its line."""

    verb = "trace"

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.places: list[Place] = []

    def describe(self) -> str:
        lines = [f"cannot {self.verb} this op: {self.reason}"]
        for file, line, function in reversed(self.places):
            lines.append(f'  File "{file}", line {line}, in {function}')
            if text := linecache.getline(file, line).strip():
                lines.append(f"    {text}")
        return "\n".join(lines)


class NoDerivative(Untraceable):
    """A gradient has reached something that cannot pass it on."""

    verb = "differentiate"

    def __init__(self, reason: str, places: list[Place]) -> None:
        super().__init__(reason)
        self.places = places


class NeedsConstants(Exception):
    """Captured numbers turned out to be structure, so tracing must start again with their values fixed."""

    def __init__(self, paths: frozenset[str]) -> None:
        super().__init__(paths)
        self.paths = paths
