"""What a call returns: new arrays, whose shapes and types are known before they are allocated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from lanefold._arrays.frameworks import Framework
from lanefold._arrays.views import Axes
from lanefold._operands.iterators import Iterator
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand
from lanefold._types.dtypes import DType

# Given the outputs and the bytes of their counts, it gives the outputs at their true lengths.
Cut: TypeAlias = Callable[[Sequence[Any], bytes], list[Any]]


class NewArray(Iterator):
    """An output that the call will allocate. `axes` transpose its `shape`, which is that of its memory."""

    array: Any = None
    _slot: int

    def __init__(
        self, item: DType, shape: tuple[int, ...], axes: Axes = None, is_cleared: bool = False
    ) -> None:
        """It must be cleared if the work may leave some of it unwritten."""
        self.item = item
        self.shape = shape
        self.axes = axes
        self._is_cleared = is_cleared

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        self._slot = call.add((0, 0))
        size = math.prod(self.shape)
        return Operand(Node("buffer", self.item, slot=self._slot), size, (size,))

    def allocate(self, call: Call) -> None:
        if self.array is None:
            self.array = call.allocate(self.shape, self.item, self._is_cleared)
            call.slots[self._slot] = call.memory_of(self.array)


@dataclass(frozen=True, slots=True)
class Finish:
    """Makes a call's result of its outputs. It holds none of them, so replays can share it."""

    framework: Framework
    new_axes: dict[int, Axes]  # By the places of the new arrays among the outputs.
    cut: Cut | None

    def __call__(self, outputs: list[Any], counts: bytes | None, like: Any = None) -> Any:
        """Gives None, the only output, or a tuple of them."""
        if self.cut is not None and counts is not None:
            outputs = self.cut(outputs, counts)
        for place, axes in self.new_axes.items():
            outputs[place] = self.framework.finish(like, outputs[place], axes)
        return outputs[0] if len(outputs) == 1 else tuple(outputs) or None
