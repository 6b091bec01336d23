"""The bytes of a struct that belong to no field. Items are stored whole, which would overwrite them."""

from functools import lru_cache
from typing import Any

import numpy.typing as npt

from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.views import View
from lanefold._types.dtypes import DType, alignment_of, has_gaps


def may_hold_other_data(view: View) -> bool:
    """Whether its gaps may be more than padding, as those of `rows[["a", "c"]]` are the other fields."""
    if view.is_new or view.size == 0 or not has_gaps(view.dtype):
        return False
    return not (_is_padded_as_in_c(view.dtype) and framework_of(view.owner).was_made_of(view.owner))


@lru_cache(maxsize=1024)
def field_runs(dtype: DType) -> tuple[tuple[int, int], ...]:
    """The begin and end of each run of an item's bytes that its fields hold."""
    if not has_gaps(dtype):
        return ((0, dtype.itemsize),)
    item = dtype.base
    runs: list[tuple[int, int]] = []
    for start in range(0, dtype.itemsize, item.itemsize):
        for offset, field in _fields_by_offset(item):
            for begin, end in field_runs(field):
                continues = bool(runs) and runs[-1][1] == start + offset + begin
                runs.append((runs.pop()[0] if continues else start + offset + begin, start + offset + end))
    return tuple(runs)


def copy_fields(source: npt.NDArray[Any], target: npt.NDArray[Any]) -> None:
    """Leaves the gaps alone."""
    if target.dtype.names is None:
        target[...] = source
    for name in target.dtype.names or ():
        copy_fields(source[name], target[name])


@lru_cache(maxsize=1024)
def _is_padded_as_in_c(dtype: DType) -> bool:
    """Whether alignment explains every gap."""
    end = 0
    for offset, field in _fields_by_offset(dtype):
        if offset - end >= alignment_of(field) or not _is_padded_as_in_c(field.base):
            return False
        end = offset + field.itemsize
    return dtype.names is None or dtype.itemsize - end < alignment_of(dtype)


def _fields_by_offset(dtype: DType) -> list[tuple[int, DType]]:
    if dtype.fields is None:
        return []
    placed = [(dtype.fields[name][1], dtype[name]) for name in dtype.names or ()]
    return sorted(placed, key=lambda each: each[0])
