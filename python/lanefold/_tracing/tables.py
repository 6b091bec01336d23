"""Arrays that an op captures. Their addresses, shapes and strides are state."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._dtypes import scalar_named
from . import arithmetic
from .errors import Untraceable
from .items import read_item
from .number_types import PYTHON_BOOL, PYTHON_INT, DType, NumberType
from .values import Expression, Value, describe, expression, is_number, type_of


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


@dataclass(frozen=True)
class Table:
    """An array, or the part of one that the indices so far have chosen."""

    pointer: Expression
    dtype: DType
    shape: tuple[Value, ...]
    strides: tuple[Value, ...]
    offset: Value = 0
    in_range: Value = True
    description = "a captured array"

    def at(self, index: Value) -> Value:
        if not is_number(index) or type_of(index).kind not in "iu":
            raise Untraceable(f"an index into a captured array must be an integer, not {describe(index)}")
        length = self.shape[0]
        position = arithmetic.cast(index, PYTHON_INT)
        if type_of(index).kind == "i":
            from_the_end = arithmetic.binary("+", position, length)
            position = arithmetic.select(arithmetic.compare("<", position, 0), from_the_end, position)
        inside = arithmetic.both(
            arithmetic.compare(">=", position, 0), arithmetic.compare("<", position, length)
        )
        part = replace(
            self,
            shape=self.shape[1:],
            strides=self.strides[1:],
            offset=arithmetic.binary("+", self.offset, arithmetic.binary("*", position, self.strides[0])),
            in_range=arithmetic.both(self.in_range, inside),
        )
        return part if part.shape else part.load()

    def load(self) -> Value:
        offset = arithmetic.operand(self.offset, PYTHON_INT)
        in_range = arithmetic.operand(self.in_range, PYTHON_BOOL)
        item = expression(NumberType(self.dtype), "py_load({0}, {1}, {2})", self.pointer, offset, in_range)
        return read_item(item, self.dtype)
