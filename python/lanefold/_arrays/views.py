"""An array's memory, whichever framework it belongs to."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from lanefold._types.dtypes import DType

# An order of an array's dimensions. None leaves them as they are.
Axes: TypeAlias = tuple[int, ...] | None


@dataclass(slots=True)
class View:
    owner: Any  # Keeps the memory alive.
    address: int
    dtype: DType
    shape: tuple[int, ...]
    size: int
    strides: tuple[int, ...] | None  # In bytes. It may be None for contiguous items in C order.
    device: int | None  # None is the host.
    is_read_only: bool = False
    is_copy: bool = False  # The producer gave a copy of its items, so writing would not reach them.
    is_new: bool = False  # The call made the array.


def span_of(view: View) -> tuple[int, int]:
    """The address of the lowest of its bytes, and how many there are from there to the highest."""
    dimensions = dimensions_of(view)
    if not dimensions:
        return view.address, view.size * view.dtype.itemsize
    reaches = [(length - 1) * stride for length, stride in dimensions]
    lowest = view.address + sum(reach for reach in reaches if reach < 0)
    return lowest, sum(map(abs, reaches)) + view.dtype.itemsize


def strides_of(view: View) -> tuple[int, ...]:
    if view.strides is not None:
        return view.strides
    return tuple(view.dtype.itemsize * math.prod(view.shape[each + 1 :]) for each in range(len(view.shape)))


def dimensions_of(view: View) -> list[tuple[int, int]]:
    """The fewest (length, stride) pairs that visit the items in C order. Empty if they are contiguous."""
    if view.strides is None or view.size <= 1:
        return []
    merged: list[tuple[int, int]] = []
    for length, stride in zip(view.shape, view.strides, strict=True):
        if merged and merged[-1][1] == length * stride:
            merged[-1] = (merged[-1][0] * length, stride)
        elif length > 1:
            merged.append((length, stride))
    return [] if merged == [(view.size, view.dtype.itemsize)] else merged
