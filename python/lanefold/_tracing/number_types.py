"""The types of numbers: their names in C++, and NumPy's rules for mixing them."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .errors import Untraceable

DType: TypeAlias = np.dtype[Any]

BOOL: DType = np.dtype(np.bool_)
INT64: DType = np.dtype(np.int64)
UINT64: DType = np.dtype(np.uint64)
FLOAT16: DType = np.dtype(np.float16)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
COMPLEX64: DType = np.dtype(np.complex64)
COMPLEX128: DType = np.dtype(np.complex128)


class NumberType(NamedTuple):
    """A weak type is that of a plain Python number, which takes on the precision of whatever it meets."""

    dtype: DType
    weak: bool = False

    @property
    def kind(self) -> str:
        return kind_of(self.dtype)


PYTHON_BOOL = NumberType(BOOL, weak=True)
PYTHON_INT = NumberType(INT64, weak=True)
PYTHON_FLOAT = NumberType(FLOAT64, weak=True)
PYTHON_COMPLEX = NumberType(COMPLEX128, weak=True)
PYTHON_TYPES: dict[type, NumberType] = {
    bool: PYTHON_BOOL,
    int: PYTHON_INT,
    float: PYTHON_FLOAT,
    complex: PYTHON_COMPLEX,
}

_NUMPY_CLASSES = frozenset(np.dtype(code).type for code in "?bhilqBHILQefdFD")
_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
_CPP_NAMES = {
    "bool": "bool",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float16": "lanefold::float16",
    "float32": "float",
    "float64": "double",
    "complex64": "lanefold::complex<float>",
    "complex128": "lanefold::complex<double>",
}


def is_bfloat16(dtype: DType) -> bool:
    # Where ml_dtypes is missing, two opaque bytes stand for it.
    return dtype.kind == "V" and dtype.name in ("bfloat16", "void16") and not dtype.names and not dtype.shape


def is_number_class(candidate: object) -> bool:
    """Whether it is the class of one of NumPy's numbers, and not an abstract one such as `np.floating`."""
    if not isinstance(candidate, type) or not issubclass(candidate, np.generic):
        return False
    return candidate.__name__ == "bfloat16" or candidate in _NUMPY_CLASSES


def field_names(dtype: DType) -> tuple[str, ...]:
    """Empty for anything but a struct or a time."""
    return (str(dtype),) if dtype.kind in "Mm" else dtype.names or ()


def kind_of(dtype: DType) -> str:
    return "f" if is_bfloat16(dtype) else dtype.kind


def is_narrow_float(dtype: DType) -> bool:
    return dtype.itemsize == 2 and kind_of(dtype) == "f"


@cache
def cpp_name(dtype: DType) -> str:
    if is_bfloat16(dtype):
        return "lanefold::bfloat16"
    if dtype.name not in _CPP_NAMES:
        raise Untraceable(f"ops cannot compute with {dtype}")
    return _CPP_NAMES[dtype.name]


def part_of(dtype: DType) -> DType:
    return FLOAT32 if dtype == COMPLEX64 else FLOAT64


@cache
def limits_of(dtype: DType) -> tuple[int, int]:
    if dtype == BOOL:
        return 0, 1
    limits = np.iinfo(dtype)
    return limits.min, limits.max


def fits(value: int, dtype: DType) -> bool:
    lowest, highest = limits_of(dtype)
    return lowest <= value <= highest


def promote(a: NumberType, b: NumberType) -> NumberType:
    if a.weak == b.weak:
        return NumberType(_promote_dtypes(a.dtype, b.dtype), a.weak)
    strong, weak = (b, a) if a.weak else (a, b)
    if _RANKS[weak.kind] <= _RANKS[strong.kind]:
        return strong
    if weak.kind == "c" and strong.kind == "f":
        return NumberType(_promote_dtypes(strong.dtype, COMPLEX64))
    return NumberType(weak.dtype)


def _promote_dtypes(a: DType, b: DType) -> DType:
    if a == b:
        return a
    if is_bfloat16(b):
        a, b = b, a
    if is_bfloat16(a):
        return a if b.itemsize == 1 else np.promote_types(FLOAT32, b)
    return np.promote_types(a, b)
