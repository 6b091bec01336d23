"""Arrays that an op captures. Their addresses, shapes and strides are state."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lanefold._types.dtypes import scalar_named

from . import arithmetic, faults, scalars, trail
from .bounds import bounds_of, is_unbounded
from .errors import Untraceable
from .items import read_item
from .number_types import INT64, PYTHON_BOOL, PYTHON_INT, DType, NumberType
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
    if getattr(array, "strides", None) is None:
        return int(np.prod(array.shape[axis + 1 :]))
    stride, rest = divmod(array.strides[axis], array.dtype.itemsize)
    if rest != 0 and array.shape[axis] > 1:
        raise ValueError("an op captures an array whose strides are not whole items: capture a copy")
    return int(stride)


def locate(index: Value, length: Value) -> tuple[Value, Value]:
    """An index as a position from the start, and whether there is one. If not, the op reports the index."""
    if type_of(index).kind == "b":
        index = scalars.cast(index, PYTHON_INT)
    may_be_negative = is_unbounded(index) or bounds_of(index)[0] < 0
    is_outside: Value = False
    if is_unbounded(index) or bounds_of(index)[1] >= bounds_of(length)[0]:
        is_outside = scalars.compare(">=", index, length)
    if is_unbounded(index) or bounds_of(index)[0] < -bounds_of(length)[0]:
        is_before = scalars.compare("<", index, arithmetic.negative(length))
        is_outside = scalars.either(is_outside, is_before)
    position = scalars.operand(index, _OFFSET)
    count = scalars.operand(length, PYTHON_INT)
    trail.report_if(is_outside, faults.INDEX_OUT_OF_RANGE, position, count)
    if may_be_negative:
        position = expression(_OFFSET, "py_from_start({0}, {1})", position, count)
    return position, scalars.logical_not(is_outside)


@dataclass(frozen=True)
class Table:
    """An array, or the part of one that the indices so far have chosen."""

    pointer: Expression
    dtype: DType
    shape: tuple[Value, ...]
    strides: tuple[Value, ...]
    offset: Value = 0
    in_range: Value = True
    subscripts: tuple[trail.Subscript, ...] = ()
    description = "a captured array"

    def at(self, index: Value) -> Value:
        if not is_number(index) or type_of(index).kind not in "iu":
            raise Untraceable(f"an index into a captured array must be an integer, not {describe(index)}")
        position, is_inside = locate(index, self.shape[0])
        step = arithmetic.binary("*", position, self.strides[0])
        part = replace(
            self,
            shape=self.shape[1:],
            strides=self.strides[1:],
            offset=arithmetic.binary("+", self.offset, step),
            in_range=scalars.both(self.in_range, is_inside),
            subscripts=(*self.subscripts, trail.Subscript(position, self.shape[0])),
        )
        return part if part.shape else part.load()

    def load(self) -> Value:
        offset = scalars.operand(self.offset, _OFFSET)
        in_range = scalars.operand(self.in_range, PYTHON_BOOL)
        item = expression(NumberType(self.dtype), "py_load({0}, {1}, {2})", self.pointer, offset, in_range)
        trail.current().loads[item] = self.subscripts
        return read_item(item, self.dtype)
