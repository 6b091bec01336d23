"""The order in which work along axes visits an array, and the shapes of its results."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from lanefold._arrays.rearranging import squeezed_array
from lanefold._arrays.shapes import Shape, common_shape
from lanefold._arrays.views import Axes, View, strides_of
from lanefold._errors import AxisError, InvalidError, UnsupportedError
from lanefold._operands.broadcasting import broadcast_to, shape_of, shaped_arrays, transposed, with_arrays
from lanefold._operands.iterators import (
    Items,
    Iterator,
    PermutationIterator,
    ReverseIterator,
    StridedIterator,
    TakeIterator,
    length_of,
)
from lanefold._runtime.call import Call

# Where the axis comes in the order of the work: as in memory, outermost or innermost.
Place: TypeAlias = Literal["memory", "first", "last"]


@dataclass(frozen=True)
class Arrangement:
    """An operand's shape, and the order in which the work visits its dimensions."""

    shape: Shape
    order: Sequence[int]
    dropped: Sequence[int] = ()  # The input's axes that it lacks. An operand may keep them, with one item.
    of_inits: "Arrangement | None" = None  # Set if theirs is another.

    @property
    def new_shape(self) -> Shape:
        """Of a new result, in the order of its memory."""
        return tuple(self.shape[each] for each in self.order)

    @property
    def new_axes(self) -> Axes:
        """Turns `new_shape` into the result's."""
        order = list(self.order)
        return None if order == sorted(order) else tuple(order.index(each) for each in range(len(order)))

    def output(self, out: Items, call: Call, name: str = "an output") -> Items:
        """A given output, in the order in which the work writes it."""
        shape = shape_of(out, call)
        is_flat = isinstance(out, Iterator) and len(shape or ()) <= 1 and self.new_axes is None
        is_single = not self.shape and math.prod(shape or ()) == 1
        if shape not in (None, self.shape) and not (is_flat or is_single):
            raise InvalidError(f"{name} has the shape {shape}, not {self.shape}")
        return transposed(out, self.order, call)

    def total(self, total: Items, call: Call) -> Items:
        return self.output(self._without_dropped(total, call), call, "the total")

    def init(self, init: Items, call: Call) -> Items:
        """Inits are broadcast, and come in the order in which the work reads them."""
        if self.of_inits is not None:
            return self.of_inits.init(init, call)
        init = self._without_dropped(init, call)
        shape = shape_of(init, call)
        if shape is not None and common_shape([shape, self.shape]) != self.shape:
            raise InvalidError(f"the init does not fit: the shape {shape} does not broadcast to {self.shape}")
        return transposed(broadcast_to(init, self.shape, call), self.order, call)

    def _without_dropped(self, operand: Items, call: Call) -> Items:
        shape = shape_of(operand, call) or ()
        has_all_axes = self.dropped and len(shape) == len(self.shape) + len(self.dropped)
        if not has_all_axes or any(shape[axis] != 1 for axis in self.dropped):
            return operand
        whole = broadcast_to(operand, shape, call)
        return with_arrays(whole, lambda array: squeezed_array(array, self.dropped, call))


class AxisLayout:
    """The items as matrices of `length` rows, whose `width` columns are the lines along the axes."""

    def __init__(
        self,
        call: Call,
        items: Items,
        axis: int | Sequence[int] | None,
        *,
        outputs: Sequence[Items | None] = (),
        folds: Sequence[Items | None] = (),
        place: Place = "memory",
        is_commutative: bool = False,
    ) -> None:
        """`outputs` have an item for each of the input's, and `folds` one for each line."""
        _check_keeps_axes(items, call)
        self.shape = shape = shape_of(items, call) or _flat_shape(items, call)
        self.axes = axes = checked_axes(axis, len(shape))

        # An iterator that has no axes can only be visited in C order.
        order = _memory_order(items, call)
        others = [each for each in order if each not in axes]
        moved = [*outputs, *(folds if others != sorted(others) else ())]
        if len(order) != len(shape) or not all(_can_transpose(operand, call) for operand in moved):
            order = list(range(len(shape)))
            others = [each for each in order if each not in axes]

        # Several axes come together at the innermost, and in C order unless the op does not mind.
        inner = others if place == "first" else []
        if place == "memory" and axes:
            inner = order[max(map(order.index, axes)) + 1 :]
        along = sorted(axes, key=order.index if is_commutative else int)
        self._order = [*others[: len(others) - len(inner)], *along, *inner]
        self.items = transposed(items, self._order, call)
        self.count = math.prod(shape)
        self.length = math.prod(shape[each] for each in axes)
        self.width = math.prod(shape[each] for each in inner)
        self.line_count = math.prod(shape[each] for each in others)

    def each_item(self) -> Arrangement:
        return Arrangement(self.shape, self._order)

    def each_segment(self, count: int) -> Arrangement:
        """Each line has `count` segments."""
        shape = tuple(count if each in self.axes else length for each, length in enumerate(self.shape))
        return Arrangement(shape, self._order)

    def each_line(self, keepdims: bool = False) -> Arrangement:
        if keepdims:
            return replace(self.each_segment(1), of_inits=self.each_line())
        kept = [each for each in range(len(self.shape)) if each not in self.axes]
        order = [kept.index(each) for each in self._order if each in kept]
        return Arrangement(tuple(self.shape[each] for each in kept), order, self.axes)


class RowLayout:
    """Arrays of one shape, visited so that each line along the axis is consecutive, as a sort needs."""

    def __init__(self, call: Call, keys: Items, axis: int, operands: Sequence[Items | None]) -> None:
        self._call = call
        self._shape = shape = shape_of(keys, call) or ()
        axis = checked_axis(axis, len(shape))
        if all(_can_transpose(operand, call) for operand in operands):
            self._order = [each for each in _memory_order(keys, call) if each != axis] + [axis]
        elif axis == len(shape) - 1:
            self._order = list(range(len(shape)))
        else:
            raise UnsupportedError("an iterator is visited in C order, so its sort is along the last axis")
        self.count = math.prod(shape)
        self.length = max(shape[axis], 1)
        self.new = Arrangement(shape, self._order)

    def arrange(self, operand: Items | None) -> Items | None:
        """An input or a given output, in the order in which the work visits it."""
        if operand is None:
            return None
        shape = shape_of(operand, self._call)
        if shape not in (None, self._shape):
            raise InvalidError(f"an operand has the shape {shape}, not {self._shape}")
        return transposed(operand, self._order, self._call)


def row_layout(call: Call, keys: Items, axis: int, operands: Sequence[Items | None]) -> RowLayout | None:
    """None for keys of one dimension, which need no segments."""
    # A selection returns the start of an output as a TakeIterator, which a sort then takes as flat.
    if not isinstance(keys, TakeIterator):
        _check_keeps_axes(keys, call)
    shape = shape_of(keys, call)
    if shape is not None and len(shape) != 1:
        return RowLayout(call, keys, axis, operands)
    checked_axis(axis, 1)
    return None


def checked_axis(axis: int, rank: int) -> int:
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise AxisError(axis, rank)
    return axis % rank


def checked_axes(axis: int | Sequence[int] | None, rank: int) -> list[int]:
    """From the first to the last. None stands for all."""
    if axis is None:
        return list(range(rank))
    given = axis if isinstance(axis, Sequence) else [axis]
    axes = sorted({checked_axis(each, rank) for each in given})
    if len(axes) < len(given):
        raise InvalidError(f"an axis is repeated in {tuple(given)}")
    return axes


def _check_keeps_axes(items: Items, call: Call, flattener: Iterator | None = None) -> None:
    if not isinstance(items, Iterator):
        if flattener is not None and len(shape := tuple(call.view(items).shape)) > 1:
            raise InvalidError(
                f"a {type(flattener).__name__} goes through an array of the shape {shape} in C order, "
                "so it has no axes: slice or flip the array instead, or give `axis=None`"
            )
        return
    flattens = isinstance(items, ReverseIterator | StridedIterator | TakeIterator)
    for base in items._bases[-1:] if isinstance(items, PermutationIterator) else items._bases:
        _check_keeps_axes(base, call, items if flattens else flattener)


def _flat_shape(items: Items, call: Call) -> Shape:
    if not isinstance(items, Iterator):
        return ()
    length = length_of(items, call.stream)
    if length is None:
        raise InvalidError("the input is unbounded, so it has no axis")
    return (length,)


def _can_transpose(operand: Items | None, call: Call) -> bool:
    """An iterator over flat arrays may stand for any shape."""
    if not isinstance(operand, Iterator):
        return True
    arrays = shaped_arrays(operand)
    return arrays is not None and (not arrays or len(shape_of(operand, call) or ()) > 1)


def _memory_order(items: Items, call: Call) -> list[int]:
    """The dimensions of its largest array, from the widest stride to the narrowest."""
    shape = shape_of(items, call) or ()
    arrays = shaped_arrays(items)
    if not arrays or len(shape) < 2:
        return list(range(len(shape)))
    largest = max(arrays, key=lambda array: _stored_items(call.view(array)))
    strides = strides_of(call.view(broadcast_to(largest, shape, call)))
    # A broadcast dimension counts as the widest.
    return sorted(range(len(shape)), key=lambda each: -abs(strides[each]) or -math.inf)


def _stored_items(view: View) -> int:
    return math.prod(length for length, stride in zip(view.shape, strides_of(view), strict=True) if stride)
