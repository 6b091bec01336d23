"""`datetime64` and `timedelta64`. To the library each unit of each is a struct that counts ticks."""

from typing import Any

import numpy as np

from lanefold._errors import InvalidError
from lanefold._types.dtypes import DType, field_types

NOT_A_TIME = -(2**63)  # The ticks of NaT.


def is_time(dtype: DType) -> bool:
    return dtype.kind in "Mm"


def holds_time(dtype: DType) -> bool:
    return is_time(dtype.base) or any(map(holds_time, field_types(dtype.base)))


def ticks_per_tick(source: DType, target: DType) -> int | None:
    """How many ticks of `target` make one of `source`. None if that is no fixed whole number."""
    (unit, _), (target_unit, _) = np.datetime_data(source), np.datetime_data(target)
    if unit == "generic":
        return 1
    tick, target_tick = (np.dtype(each.str.replace("M8", "m8")) for each in (source, target))
    if target_unit == "generic" or not np.can_cast(tick, target_tick, "safe"):
        return None
    return int(np.ones((), np.int64).view(tick).astype(target_tick).view(np.int64))


def as_time(value: Any, dtype: DType) -> Any:
    """The value in that unit, which must hold it exactly. Zero is a duration in any unit."""
    if dtype.kind == "m" and value.dtype.kind in "biu" and not value:
        return np.int64(0).view(dtype)
    if value.dtype.kind != dtype.kind or not (value.astype(dtype) == value or np.isnat(value)):
        raise InvalidError(f"{value!r} is no value of the type {dtype}")
    return value.astype(dtype)
