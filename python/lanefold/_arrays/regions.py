"""Whether the items of strided arrays share bytes. It works from addresses alone, so it serves any device."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from lanefold._arrays.views import View, dimensions_of

# NumPy's exact answer can take exponential time. Its annotations allow only 0 and -1.
_MOST_SOLVER_WORK: Any = 100_000
# Where that gives no answer, this many items are compared one by one. More are taken to overlap.
_MOST_LISTED_ITEMS = 1 << 22


class Region(NamedTuple):
    """Some items of a strided array, in the order in which they are visited. It has at least one."""

    address: int  # Of the array's first item.
    item_bytes: int
    dimensions: tuple[tuple[int, int], ...]  # Lengths, and strides in bytes.
    indices: range  # They rise, and count in C order.


def region_of(view: View, indices: range) -> Region:
    address, item_bytes = view.address, view.dtype.itemsize
    dimensions = dimensions_of(view) or [(view.size, item_bytes)]
    if len(dimensions) == 1 or len(indices) == 1:
        address += _offset_of(indices.start, dimensions)
        stride = dimensions[0][1] * indices.step
        return Region(address, item_bytes, ((len(indices), stride),), range(len(indices)))
    if indices.step < 0:
        last = view.size - 1
        address += _offset_of(last, dimensions)
        dimensions = [(length, -stride) for length, stride in dimensions]
        indices = range(last - indices.start, last - indices.stop, -indices.step)
    return Region(address, item_bytes, tuple(dimensions), indices)


def are_in_step(first: Region, second: Region) -> bool:
    """Whether they visit the same items in the same order, for as long as both go on."""
    count = min(len(first.indices), len(second.indices))
    if first.item_bytes != second.item_bytes:
        return False
    if _course_of(first) == _course_of(second):
        return True
    if count > _MOST_LISTED_ITEMS:
        return False
    return np.array_equal(_addresses_of(first, count), _addresses_of(second, count))


def may_meet(first: Region, second: Region) -> bool:
    """False only if no byte belongs to both."""
    first_rows, second_rows = _whole_rows_of(first), _whole_rows_of(second)
    try:
        if not np.shares_memory(first_rows, second_rows, _MOST_SOLVER_WORK):
            return False
        is_certain = (first_rows.size, second_rows.size) == (len(first.indices), len(second.indices))
    except np.exceptions.TooHardError:
        is_certain = False
    if is_certain or len(first.indices) + len(second.indices) > _MOST_LISTED_ITEMS:
        return True

    starts, others = np.sort(_addresses_of(first)), _addresses_of(second)
    ending_before = np.searchsorted(starts, others - first.item_bytes, side="right")
    starting_before_the_end = np.searchsorted(starts, others + second.item_bytes)
    return bool((ending_before < starting_before_the_end).any())


def may_meet_itself(item_bytes: int, dimensions: Sequence[tuple[int, int]]) -> bool:
    """False only if no two items of an array share a byte."""
    reach = item_bytes
    for stride, length in sorted([(abs(stride), length) for length, stride in dimensions]):
        if stride < reach:
            return _may_slices_meet(item_bytes, dimensions)
        reach += (length - 1) * stride
    return False


def _may_slices_meet(item_bytes: int, dimensions: Sequence[tuple[int, int]]) -> bool:
    """Two items that meet can be moved together until one is first along the axis where they first differ."""
    # Any address serves from which no item's is negative.
    address = 1 + sum(length * abs(stride) for length, stride in dimensions)
    for axis, (length, stride) in enumerate(dimensions):
        inner = dimensions[axis + 1 :]
        first = _whole(address, item_bytes, ((1, stride), *inner))
        later = _whole(address + stride, item_bytes, ((length - 1, stride), *inner))
        if may_meet(first, later):
            return True
    return False


def _whole(address: int, item_bytes: int, dimensions: tuple[tuple[int, int], ...]) -> Region:
    return Region(address, item_bytes, dimensions, range(math.prod(length for length, _ in dimensions)))


def _course_of(region: Region) -> tuple[object, ...]:
    """All that decides where its items are, but not how many."""
    (_, stride), *inner = region.dimensions
    return region.address, stride, inner, region.indices.start, region.indices.step


def _offset_of(index: Any, dimensions: Sequence[tuple[int, int]]) -> Any:
    """In bytes, for one index or an array of them."""
    offset = 0
    for length, stride in reversed(dimensions):
        index, place = divmod(index, length)
        offset = offset + place * stride
    return offset


def _addresses_of(region: Region, count: int | None = None) -> npt.NDArray[np.int64]:
    indices = region.indices[:count]
    listed = np.arange(indices.start, indices.stop, indices.step, dtype=np.int64)
    addresses: npt.NDArray[np.int64] = region.address + _offset_of(listed, region.dimensions)
    return addresses


def _whole_rows_of(region: Region) -> npt.NDArray[Any]:
    """An array over the rows that hold the region. Its memory may be a GPU's, so it must never be read."""
    lengths, strides = zip(*region.dimensions, strict=True)
    row_size = math.prod(lengths[1:])
    first_row, last_row = region.indices[0] // row_size, region.indices[-1] // row_size
    interface = {
        "version": 3,
        "data": (region.address + first_row * strides[0], True),
        "typestr": f"|V{region.item_bytes}",
        "shape": (last_row - first_row + 1, *lengths[1:]),
        "strides": strides,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))
