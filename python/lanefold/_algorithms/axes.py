"""Expresses work along one axis of an array as work over segments."""

import math
import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.segments import EvenSegments, ListedSegments, describe_segmented, name_of_segmented
from lanefold._arrays.streams import Stream
from lanefold._arrays.views import Axes, View
from lanefold._errors import AxisError, InvalidError, UnsupportedError
from lanefold._operands.built_ins import Builtin, maximum, minimum
from lanefold._operands.iterators import (
    CacheModifiedIterator,
    ConstantIterator,
    Items,
    Iterator,
    PermutationIterator,
    ReverseIterator,
    StridedIterator,
    TakeIterator,
    TransformIterator,
    ZipIterator,
    length_of,
)
from lanefold._runtime.call import Call
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work


class AxisLayout:
    """An array's dimensions in the order in which the work visits them, which is that of its memory."""

    def __init__(self, call: Call, items: Items, axis: int, outputs: Sequence[Items], reduces: bool) -> None:
        self._call = call
        _check_keeps_axes(items, call)
        shape = _shape_of(items, call) or _flat_shape(items, call)
        axis = _checked_axis(axis, len(shape))

        # An iterator can only be visited in C order.
        are_arrays = not any(isinstance(operand, Iterator) for operand in (items, *outputs))
        order = _memory_order(call.view(items)) if are_arrays else list(range(len(shape)))
        self.items = _transposed(items, order, call)
        self.count = math.prod(shape)
        self.length = shape[axis]
        self.width = math.prod(shape[later] for later in order[order.index(axis) + 1 :])

        kept = [each for each in range(len(shape)) if each != axis or not reduces]
        self._result_shape = tuple(shape[each] for each in kept)
        self._result_order = [kept.index(each) for each in order if each in kept]

    @property
    def segments(self) -> EvenSegments:
        return EvenSegments(self.length, None if self.width == 1 else self.width)

    @property
    def new_shape(self) -> tuple[int, ...]:
        """Of a new result, in the order of its memory."""
        return tuple(self._result_shape[each] for each in self._result_order)

    @property
    def new_axes(self) -> Axes:
        """Turns `new_shape` into the result's."""
        return _inverse(self._result_order)

    def output(self, out: Items | None) -> Items | None:
        """A given output, in the order in which the work writes it."""
        if out is None:
            return None
        if isinstance(out, Iterator):
            shape = _shape_of(out, self._call) if _rank_of(out, self._call) > 1 else None
            if shape not in (None, self._result_shape):
                raise InvalidError(f"an output has the shape {shape}, not {self._result_shape}")
            return out
        view = self._call.view(out)
        is_single = view.size == 1 and not self._result_shape
        if tuple(view.shape) != self._result_shape and not is_single:
            raise InvalidError(f"an output has the shape {tuple(view.shape)}, not {self._result_shape}")
        return _transposed(out, self._result_order, self._call)


class RowLayout:
    """Arrays of one shape, visited so that each line along the axis is consecutive, as a sort needs."""

    def __init__(self, call: Call, keys: Items, axis: int, operands: Sequence[Items | None]) -> None:
        self._call = call
        self._shape = shape = _shape_of(keys, call) or ()
        axis = _checked_axis(axis, len(shape))
        if not any(isinstance(operand, Iterator) for operand in operands):
            self._order = [each for each in _memory_order(call.view(keys)) if each != axis] + [axis]
        elif axis == len(shape) - 1:
            self._order = list(range(len(shape)))
        else:
            raise UnsupportedError("an iterator is visited in C order, so its sort is along the last axis")
        self.count = math.prod(shape)
        self.segments = EvenSegments(max(shape[axis], 1))
        self.new_shape = tuple(shape[each] for each in self._order)
        self.new_axes = _inverse(self._order)

    def arrange(self, operand: Items | None) -> Items | None:
        """An input or a given output, in the order in which the work visits it."""
        if operand is None:
            return None
        shape = _shape_of(operand, self._call)
        if shape not in (None, self._shape):
            raise InvalidError(f"an operand has the shape {shape}, not {self._shape}")
        return _transposed(operand, self._order, self._call)


def row_layout(call: Call, keys: Items, axis: int, operands: Sequence[Items | None]) -> RowLayout | None:
    """None for keys of one dimension, which need no segments."""
    # A selection returns the start of an output as a TakeIterator, which a sort then takes as flat.
    if not isinstance(keys, TakeIterator):
        _check_keeps_axes(keys, call)
    if _rank_of(keys, call) != 1:
        return RowLayout(call, keys, axis, operands)
    _checked_axis(axis, 1)
    return None


def fold_along_axis(
    fold: Fold,
    items: Items,
    axis: int,
    out: Items | None,
    stream: Stream | None,
    scratch: object,
    backend: Backend | None,
) -> Work:
    work = Work(name_of_segmented(fold), (items, out, fold.future_init()), None, stream, backend)
    reduces = fold.kind == "reduce"
    layout = AxisLayout(work.call, items, axis, [out], reduces)
    work.assume_count(layout.count)

    is_empty = reduces and layout.length == 0 and work.call.runs
    shape = layout.new_shape
    segments = ListedSegments(ConstantIterator(0), count=math.prod(shape)) if is_empty else layout.segments
    describe_segmented(work, fold, layout.items, segments, layout.output(out), shape, layout.new_axes)
    # As in NumPy, an extremum of nothing is an error.
    is_extremum = isinstance(fold.op, Builtin) and fold.op in (minimum, maximum)
    if is_empty and fold.init is None and (is_extremum or not fold.has_empty_result):
        raise InvalidError("the axis has no items, so this op needs an init")

    if out is not None:
        work.results["out"] = out  # The work may write a transposed view of it.
    return work.complete(scratch)


def _checked_axis(axis: int, rank: int) -> int:
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise AxisError(axis, rank)
    return axis % rank


def _inverse(order: list[int]) -> Axes:
    return None if order == sorted(order) else tuple(order.index(each) for each in range(len(order)))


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


def _rank_of(items: Items, call: Call) -> int:
    # A zip's parts of one dimension may differ in length.
    if isinstance(items, ZipIterator):
        return max(_rank_of(part, call) for part in items._bases)
    if isinstance(items, TransformIterator | CacheModifiedIterator | PermutationIterator):
        return _rank_of(items._bases[-1], call)
    return 1 if isinstance(items, Iterator) else len(call.view(items).shape)


def _shape_of(items: Items, call: Call) -> tuple[int, ...] | None:
    """None for an iterator that has no array's shape."""
    if isinstance(items, ZipIterator):
        shapes = {shape for part in items._bases if (shape := _shape_of(part, call)) is not None}
        if len(shapes) > 1:
            raise InvalidError(f"the parts of a zip have no common axes: their shapes are {sorted(shapes)}")
        return shapes.pop() if shapes else None
    if isinstance(items, TransformIterator | CacheModifiedIterator | PermutationIterator):
        return _shape_of(items._bases[-1], call)
    return None if isinstance(items, Iterator) else tuple(call.view(items).shape)


def _flat_shape(items: Items, call: Call) -> tuple[int, ...]:
    if not isinstance(items, Iterator):
        return ()
    length = length_of(items, call.stream)
    if length is None:
        raise InvalidError("the input is unbounded, so it has no axis")
    return (length,)


def _memory_order(view: View) -> list[int]:
    """The dimensions from the widest stride to the narrowest. A broadcast one counts as the widest."""
    strides = view.strides
    if strides is None:
        return list(range(len(view.shape)))
    return sorted(range(len(strides)), key=lambda each: -abs(strides[each]) or -math.inf)


def _transposed(items: Items, order: list[int], call: Call) -> Items:
    if order == sorted(order):
        return items
    view = call.view(items)
    if isinstance(view.owner, np.ndarray):
        return view.owner.transpose(order)
    strides = view.strides or _strides_in_c_order(view)
    shape = tuple(view.shape[each] for each in order)
    return call.stand_in(replace(view, shape=shape, strides=tuple(strides[each] for each in order)))


def _strides_in_c_order(view: View) -> tuple[int, ...]:
    return tuple(view.dtype.itemsize * math.prod(view.shape[each + 1 :]) for each in range(len(view.shape)))
