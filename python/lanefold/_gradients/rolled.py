"""Reads each item's neighbour along an axis, without a copy."""

import math
import struct
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from lanefold._errors import InvalidError
from lanefold._operands.broadcasting import Change
from lanefold._operands.iterators import Iterator
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand, SourceOp, State
from lanefold._types.dtypes import DType

# No index needs a check, so a call never waits on its account.
_READ = """[](const auto& s, int64_t index) {
  return s.items[index < s.shift ? index - s.shift + s.size : index - s.shift];
}"""
_STATE = np.dtype([("items", np.uint64), ("shift", np.int64), ("size", np.int64)], align=True)


class Rolled(Iterator):
    """The items of a contiguous array, `step` places further along `axis`, which is negative.

    The whole array is rolled in C order, so the place that a line leaves open gets an item of another.
    """

    _first_shaped = 0

    def __init__(self, array: Any, axis: int, step: int) -> None:
        super().__init__(array)
        self.axis = axis
        self.step = step

    @property
    def array(self) -> Any:
        return self._bases[0]

    def shift_in(self, shape: tuple[int, ...]) -> int:
        return self.step * math.prod(shape[len(shape) + self.axis + 1 :])

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        view = call.view(self.array)
        shift, size = self.shift_in(view.shape) % max(view.size, 1), view.size

        def pack(rolled: Rolled, address_of: Callable[[Any], int]) -> bytes:
            return struct.pack("Qqq", address_of(rolled.array), shift, size)

        slot = call.add(pack(self, call.pointer_to))
        call.packers[slot] = (self, pack)
        op = SourceOp(_READ, "", view.dtype, State(_STATE, (("items", view.dtype),), slot))
        return Operand(Node("generate", view.dtype, op=op), size, view.shape)

    def _with_arrays(self, change: Change) -> NoReturn:
        raise InvalidError("a rolled array can be visited only in C order")
