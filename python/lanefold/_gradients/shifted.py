"""Reads each item's neighbour along an axis, without a copy."""

import copy
import math
import struct
from typing import Any

from lanefold._operands.broadcasting import Change, Transposition
from lanefold._operands.iterators import ConstantIterator, Iterator, bind
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand
from lanefold._types.dtypes import DType


class Shifted(Iterator):
    """An array's items, `step` places further along `axis`, which is negative. Zeros fill the gap."""

    _first_shaped = 0

    def __init__(self, array: Any, axis: int, step: int) -> None:
        super().__init__(array)
        self.axis = axis
        self.step = step

    @property
    def array(self) -> Any:
        return self._bases[0]

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        view, base = call.view(self.array), self._bind_base(call)
        row = math.prod(view.shape[len(view.shape) + self.axis + 1 :])
        slot = call.add(struct.pack("qq", self.step * row, max(view.shape[self.axis] * row, row, 1)))
        return Operand(Node("shifted", base.item, (base,), slot), view.size, view.shape)

    def _bind_base(self, call: Call) -> Node:
        return bind(self.array, call).node

    def _with_arrays(self, change: Change) -> "Shifted":
        changed = copy.copy(self)
        changed._bases = (change(self.array),)
        if isinstance(change, Transposition):
            rank = len(change.order)
            changed.axis = change.order.index(rank + self.axis) - rank
        return changed


class HasNeighbour(Shifted):
    """Whether an item lies outside that gap. Of the array only the shape counts."""

    def _bind_base(self, call: Call) -> Node:
        return bind(ConstantIterator(True), call).node
