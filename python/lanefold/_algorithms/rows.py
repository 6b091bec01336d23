"""An array as a sequence of rows: its parts at each position along one axis."""

import math
from typing import NamedTuple

from lanefold._algorithms.axes import checked_axis
from lanefold._arrays.shapes import Shape
from lanefold._arrays.views import Axes
from lanefold._errors import InvalidError
from lanefold._operands.broadcasting import broadcast_to, shape_of, transposed
from lanefold._operands.iterators import Items, Iterator, bind
from lanefold._runtime.call import Call
from lanefold._runtime.description import Operand
from lanefold._types.dtypes import DType


def shape_with_axes(items: Items, call: Call, name: str) -> Shape:
    shape = shape_of(items, call)
    if shape is None:
        raise InvalidError(f"with `axis`, {name} must be an array, or a tuple, zip or transform of arrays")
    return shape


def spread_over(items: Items, shape: Shape, axes: range, call: Call) -> Items:
    """Broadcasts items whose dimensions are those `axes` of the shape."""
    order = [each for each in range(len(shape)) if each not in axes] + list(axes)
    spread = broadcast_to(items, tuple(shape[each] for each in order), call)
    return transposed(spread, [order.index(each) for each in range(len(shape))], call)


class _Transposed(Iterator):
    """Its base with the axes in another order, for whichever call reads it."""

    def __init__(self, base: Items, order: tuple[int, ...]) -> None:
        super().__init__(base)
        self._order = order

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = self._bases[0]
        has_axes = shape_of(base, call) is not None
        return bind(transposed(base, self._order, call) if has_axes else base, call, stored)


class Rows(NamedTuple):
    """The rows of an array that a selection visits in the `order` of its axes."""

    shape: Shape
    axis: int
    order: tuple[int, ...]

    @classmethod
    def of(cls, items: Items, axis: int, call: Call, has_room_to_spare: bool) -> "Rows":
        """If an output may have rows to spare, the axis goes first, so that those come after the results."""
        shape = shape_with_axes(items, call, "the input")
        axis = checked_axis(axis, len(shape))
        others = [each for each in range(len(shape)) if each != axis]
        rows = cls(shape, axis, (axis, *others) if has_room_to_spare else tuple(range(len(shape))))
        if rows.width == 0 and call.runs:
            raise InvalidError(
                f"along the axis {axis}, the rows of the shape {shape} have no items to select"
            )
        return rows

    @property
    def length(self) -> int:
        """How many there are."""
        return self.shape[self.axis]

    @property
    def width(self) -> int:
        return math.prod(length for each, length in enumerate(self.shape) if each != self.axis)

    @property
    def new_axes(self) -> Axes:
        """Turns a `visited_shape` into the result's."""
        places = tuple(self.order.index(each) for each in range(len(self.order)))
        return None if self.order == tuple(sorted(self.order)) else places

    def visited_shape(self, length: int) -> Shape:
        return tuple(length if each == self.axis else self.shape[each] for each in self.order)

    def in_order(self, items: Items) -> Items:
        """An iterator that has no axes stays as it is, and so holds one row after another."""
        return items if self.new_axes is None else _Transposed(items, self.order)

    def flags(self, flags: Items, call: Call) -> Items:
        """Each row's flag, for every item of that row."""
        shape = shape_with_axes(flags, call, "the flags")
        if shape != (self.length,) and call.runs:
            raise InvalidError(f"the axis has {self.length} rows, but the flags have the shape {shape}")
        place = self.order.index(self.axis)
        return spread_over(flags, self.visited_shape(shape[0]), range(place, place + 1), call)

    def output(self, out: Items, name: str, call: Call) -> Items:
        shape = shape_of(out, call)
        if shape is None:
            return out
        others, wanted = (each[: self.axis] + each[self.axis + 1 :] for each in (shape, self.shape))
        if len(shape) != len(self.shape) or (others != wanted and call.runs):
            raise InvalidError(f"`{name}` has the shape {shape}, which is not {self.shape} but for the axis")
        return self.in_order(out)
