"""What tracing learns about a function only by trying. Each discovery makes it start again."""

from __future__ import annotations

from types import CodeType
from typing import NamedTuple, TypeAlias

# A loop, by the offset of its start. With None it is all of a generator.
LoopName: TypeAlias = tuple[CodeType, int | None]


class Choices(NamedTuple):
    constants: frozenset[str] = frozenset()  # The paths of the captured numbers that count as structure.
    rolled: frozenset[LoopName] = frozenset()  # These cannot be unrolled, though their lengths seemed fixed.
    has_stores: bool = False


class NeedsRolling(Exception):
    def __init__(self, loop: LoopName) -> None:
        super().__init__(loop)
        self.loop = loop


class NeedsOrder(Exception):
    """The function stores, so each of its loads must keep its place."""
