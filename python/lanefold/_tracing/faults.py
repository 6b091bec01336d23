"""The C++ by which an op reports what Python would raise an exception for. Each runs only on a fault."""

from __future__ import annotations

from .number_types import DType, cpp_name

INDEX_OUT_OF_RANGE = "lanefold::detail::check_index({0}, {1});"
OVERFLOW = "OVERFLOW"
DIVISION_BY_ZERO = "DIV"
NEGATIVE_SHIFT = "SHIFT"
NEGATIVE_POWER = "POW"


def integer_does_not_fit(target: DType) -> str:
    return f"lanefold::detail::exact_cast<{cpp_name(target)}>({{0}});"


def float_does_not_fit(target: DType) -> str:
    return f"lanefold::detail::convert_number<{cpp_name(target)}>({{0}});"
