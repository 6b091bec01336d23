"""Arrays that an op captures. Their addresses, shapes and strides are state."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lanefold._types.dtypes import scalar_named

from . import arithmetic, faults, scalars, trail
from .bounds import bounds_of, is_unbounded
from .derived import is_known
from .errors import Untraceable
from .items import from_leaves, leaves_in, read_item
from .number_types import INT64, PYTHON_BOOL, PYTHON_INT, DType, NumberType
from .spans import span_in
from .values import Expression, Value, describe, expression, is_number, type_of

_OFFSET = NumberType(INT64)


def is_array(candidate: object) -> bool:
    return hasattr(type(candidate), "__dlpack__") or hasattr(type(candidate), "__cuda_array_interface__")


def item_dtype(array: Any) -> DType:
    if isinstance(array.dtype, np.dtype):
        return array.dtype
    return scalar_named(str(array.dtype).rpartition(".")[2])  # As in "torch.float32".


def item_stride(array: Any, axis: int) -> int:
    if hasattr(array, "stride"):
        return int(array.stride(axis))
    strides = getattr(array, "strides", None)
    if strides is None:
        return int(np.prod(array.shape[axis + 1 :]))
    stride, rest = divmod(strides[axis], array.dtype.itemsize)
    if rest != 0 and array.shape[axis] > 1:
        raise ValueError("an op captures an array whose strides are not whole items: capture a copy")
    return int(stride)


def locate(index: Value, length: Value) -> tuple[Value, Value]:
    """An index as a position from the start, and whether there is one. If not, the op reports the index."""
    if type_of(index).kind == "b":
        index = scalars.cast(index, PYTHON_INT)
    may_be_negative = is_unbounded(index) or bounds_of(index)[0] < 0
    position = scalars.operand(index, _OFFSET)
    count = scalars.operand(length, PYTHON_INT)
    if isinstance(length, Expression) and isinstance(index, Expression) and not is_known(index):
        # This leaves nothing for Python to compute at each call.
        test = "py_is_outside({0}, {1})" if may_be_negative else "(uint64_t({0}) >= uint64_t({1}))"
        is_outside: Value = expression(PYTHON_BOOL, test, position, count)
    else:
        is_outside = _is_outside(index, length)
    if may_be_negative or not _is_known_to_be_below(index, length):
        trail.report_if(is_outside, faults.INDEX_OUT_OF_RANGE, position, count)
    if may_be_negative:
        position = expression(_OFFSET, "py_from_start({0}, {1})", position, count)
    return position, scalars.logical_not(is_outside)


def _is_outside(index: Value, length: Value) -> Value:
    """Tests only the ends that the index can pass."""
    is_any, shortest = is_unbounded(index), bounds_of(length)[0]
    is_after = (is_any or bounds_of(index)[1] >= shortest) and scalars.compare(">=", index, length)
    if is_any or bounds_of(index)[0] < -shortest:
        return scalars.either(is_after, scalars.compare("<", index, arithmetic.negative(length)))
    return is_after


def _is_known_to_be_below(index: Value, length: Value) -> bool:
    """As in a loop over `range(len(array))`."""
    if not isinstance(index, Expression) or not index.is_variable or index.type != PYTHON_INT:
        return False
    return (scalars.compare("<", index, length), True) in trail.decisions()


@dataclass(frozen=True, eq=False)
class Table:
    """An array, or the part of one that the indices so far have chosen."""

    pointer: Expression
    dtype: DType
    shape: tuple[Value, ...]
    strides: tuple[Value, ...]
    offset: Value = 0
    in_range: Value = True
    subscripts: tuple[trail.Subscript, ...] | None = ()  # None after a slice.
    description = "a captured array"

    def at(self, *indices: Value) -> Value:
        part = self.part(indices)
        return part if part.shape else part.load()

    def part(self, indices: tuple[Value, ...]) -> Table:
        """With an integer for each axis, it is one item."""
        if len(indices) > len(self.shape):
            raise Untraceable(f"{len(indices)} indices are too many for {len(self.shape)} dimension(s)")
        part, axis = self, 0
        for index in indices:
            if isinstance(index, slice):
                part, axis = part._sliced(axis, index), axis + 1
            else:
                part = part._indexed(axis, index)
        return part

    def _indexed(self, axis: int, index: Value) -> Table:
        if not is_number(index) or type_of(index).kind not in "iu":
            raise Untraceable(f"an index into a captured array must be an integer, not {describe(index)}")
        position, is_inside = locate(index, self.shape[axis])
        subscript = trail.Subscript(position, self.shape[axis])
        return replace(
            self,
            shape=_with(self.shape, axis),
            strides=_with(self.strides, axis),
            offset=self._offset_of(axis, position),
            in_range=scalars.both(self.in_range, is_inside),
            subscripts=None if self.subscripts is None else (*self.subscripts, subscript),
        )

    def _sliced(self, axis: int, chosen: slice) -> Table:
        span = span_in(self.shape[axis], chosen)
        stride = self.strides[axis]
        if span.step != 1:
            stride = arithmetic.binary("*", scalars.operand(span.step, _OFFSET), stride)
        return replace(
            self,
            shape=_with(self.shape, axis, span.count),
            strides=_with(self.strides, axis, stride),
            offset=self._offset_of(axis, scalars.operand(span.start, _OFFSET)),
            subscripts=None,
        )

    def _offset_of(self, axis: int, position: Value) -> Value:
        return arithmetic.binary("+", self.offset, arithmetic.binary("*", position, self.strides[axis]))

    def address(self) -> tuple[Expression, Expression]:
        """Of its one item: the array's pointer, and an offset."""
        return self.pointer, scalars.operand(self.offset, _OFFSET)

    def load(self) -> Value:
        if not trail.current().has_stores:
            return self.load_at_any_time()
        if self.dtype.names:
            # NumPy's struct would be a view, which a later store changes.
            trail.current().kept_apart[self.pointer] = "whose structs it reads"
        leaves = []
        for leaf in leaves_in(self.load_at_any_time()):
            (item,) = leaf.operands
            # As an operand the load would be shared with later ones of the same item.
            template = leaf.template.replace("{0}", item.template)
            leaves.append(trail.computed_now(expression(leaf.type, template, *item.operands)))
        return from_leaves(self.dtype, iter(leaves))

    def load_at_any_time(self) -> Value:
        in_range = scalars.operand(self.in_range, PYTHON_BOOL)
        item = expression(NumberType(self.dtype), "py_load({0}, {1}, {2})", *self.address(), in_range)
        trail.current().loads[item] = self.subscripts
        return read_item(item, self.dtype)


def _with(values: tuple[Value, ...], axis: int, *replacement: Value) -> tuple[Value, ...]:
    return (*values[:axis], *replacement, *values[axis + 1 :])
