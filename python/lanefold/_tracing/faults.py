"""The C++ by which an op reports what Python would raise an exception for. Each runs only on a fault."""

from __future__ import annotations

from .number_types import DType, cpp_name


def _report(kind: str, *numbers: str) -> str:
    members = ", ".join([f"lanefold::detail::fault_kind::{kind}", *numbers])
    return f"lanefold::detail::report({{{{{members}}}}});"


INDEX_OUT_OF_RANGE = _report("subscript_out_of_range", "0", "{0}", "{1}")
OVERFLOW = _report("python_integer_overflows")
DIVISION_BY_ZERO = _report("division_by_zero")
NEGATIVE_SHIFT = _report("negative_shift")
NEGATIVE_POWER = _report("negative_power")


def raised_at(line: int) -> str:
    return _report("op_raises", str(line))


def integer_does_not_fit(target: DType) -> str:
    return f"lanefold::detail::exact_cast<{cpp_name(target)}>({{0}});"


def float_does_not_fit(target: DType) -> str:
    return f"lanefold::detail::convert_number<{cpp_name(target)}>({{0}});"
