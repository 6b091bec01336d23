"""Python's operators on numbers, with NumPy's promotion.

Python itself folds constants, and computes what depends on captures alone. NumPy's integers wrap. Python's
have 64 bits in an op, which reports a result that needs more.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import faults, trail
from .bounds import bounds_after, bounds_of, if_held_by, is_unbounded, lie_within
from .complex_maths import complex_power
from .derived import can_derive, derive
from .errors import NeedsConstants, Untraceable
from .mixed import checked_as_python
from .number_types import (
    FLOAT64,
    INT64,
    PYTHON_BOOL,
    PYTHON_INT,
    NumberType,
    cpp_name,
    promote,
)
from .scalars import NOT, are_constants, cast, compare, compute, fold, operand
from .values import Bounds, Expression, Value, expression, type_of

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_INTEGER_FUNCTIONS = {
    "//": "py_floor_divide_integers",
    "%": "py_modulo_integers",
    "**": "py_power",
    "<<": "py_shift_left",
    ">>": "py_shift_right",
}
_FLOAT_FUNCTIONS = {"//": "py_floor_divide_floats", "%": "py_modulo_floats", "**": "::pow"}
_OVERFLOW_TESTS = {
    "+": "py_sum_overflows",
    "-": "py_difference_overflows",
    "*": "py_product_overflows",
    "//": "py_quotient_overflows",
    "**": "py_power_overflows",
    "<<": "py_shift_overflows",
}


def binary(symbol: str, a: Value, b: Value) -> Value:
    return checked_as_python(_binary(symbol, a, b), partial(_binary, symbol), a, b)


def _binary(symbol: str, a: Value, b: Value) -> Value:
    common = promote(type_of(a), type_of(b))
    if symbol not in OPERATORS:
        raise Untraceable(f"numbers have no operator {symbol}")
    if common.kind == "b" and symbol not in ("&", "|", "^", "/"):
        common = _type_for_arithmetic_on_bools(symbol, common)
    if symbol == "**" and common == PYTHON_INT and isinstance(b, Expression) and b.captures:
        raise NeedsConstants(b.captures)  # The exponent's sign decides between an int and a float.
    if symbol == "+" and type_of(a).kind == type_of(b).kind == "b":
        a, b = cast(a, PYTHON_INT), cast(b, PYTHON_INT)  # NumPy's sum would be True.
    if are_constants(a, b):
        if symbol not in ("/", "//", "%") or b != 0 or not trail.decisions():
            return fold(OPERATORS[symbol], a, b)
        a = operand(a, type_of(a))  # The data may never lead here, as in the first turn of a loop.

    has_negative_exponent = symbol == "**" and common.kind in "iu" and are_constants(b) and b < 0
    if common.kind in "biu" and (symbol == "/" or has_negative_exponent):
        common = NumberType(FLOAT64, common.weak)
    if can_derive(common, a, b) and not _is_only_for_ops(symbol, a, b):
        return derive(common, OPERATORS[symbol], a, b, bounds=_bounds_in_python(symbol, common, a, b))
    if symbol == "**" and type(b) is int and b == 2:
        return binary("*", cast(a, common), cast(a, common))
    if common.kind in "biu":
        return _on_integers(symbol, common, a, b)
    if symbol in ("+", "-", "*", "/"):
        return compute(common, f"({{0}} {symbol} {{1}})", a, b)
    if common.kind == "f" and symbol in _FLOAT_FUNCTIONS:
        return compute(common, f"{_FLOAT_FUNCTIONS[symbol]}({{0}}, {{1}})", a, b)
    if common.kind == "c" and symbol == "**":
        return _complex_power(cast(a, common), b, common)
    raise Untraceable(f"the operator {symbol} is not available for {common.dtype}")


def _complex_power(base: Value, exponent: Value, common: NumberType) -> Value:
    """Like Python and NumPy, it multiplies for a small whole exponent."""
    if type(exponent) is not int or abs(exponent) >= 100:
        return complex_power(base, exponent, common)
    if exponent < 0:
        return binary("/", 1, _complex_power(base, -exponent, common))
    if exponent < 2:
        return base if exponent else cast(1, common)
    square = binary("**", _complex_power(base, exponent // 2, common), 2)
    return binary("*", square, base) if exponent % 2 else square


def _is_only_for_ops(symbol: str, a: Value, b: Value) -> bool:
    """NumPy refuses a few things to which an op gives Python's meaning."""
    common = promote(type_of(a), type_of(b))
    if common.weak or common.kind not in "biu":
        return False
    return symbol == "-" if common.kind == "b" else symbol == "**" and are_constants(b) and bool(b < 0)


def _bounds_in_python(symbol: str, common: NumberType, a: Value, b: Value) -> Bounds | None:
    if common != PYTHON_INT or is_unbounded(a) or is_unbounded(b):
        return None
    return if_held_by(INT64, bounds_after(symbol, bounds_of(a), bounds_of(b)))


def _on_integers(symbol: str, common: NumberType, a: Value, b: Value) -> Expression:
    left, right = operand(a, common), operand(b, common)
    may_be_negative = bounds_of(right)[0] < 0
    if symbol == "**" and may_be_negative:
        trail.report_if(compare("<", b, 0), faults.NEGATIVE_POWER)
    bounds = if_held_by(common.dtype, bounds_after(symbol, bounds_of(left), bounds_of(right)))
    if common == PYTHON_INT:
        if symbol in ("//", "%") and lie_within((0, 0), bounds_of(right)):
            trail.report_if(compare("==", b, 0), faults.DIVISION_BY_ZERO)
        if symbol in ("<<", ">>") and may_be_negative:
            trail.report_if(compare("<", b, 0), faults.NEGATIVE_SHIFT)
        if bounds is None:
            overflows = expression(PYTHON_BOOL, f"{_OVERFLOW_TESTS[symbol]}({{0}}, {{1}})", left, right)
            trail.report_if(overflows, faults.OVERFLOW)
    return expression(common, _integer_template(symbol, common), left, right, bounds=bounds)


def _type_for_arithmetic_on_bools(symbol: str, common: NumberType) -> NumberType:
    if common.weak or symbol in ("+", "-"):
        return PYTHON_INT
    return common if symbol == "*" else NumberType(np.dtype(np.int8))


def _integer_template(symbol: str, number_type: NumberType) -> str:
    if symbol in _INTEGER_FUNCTIONS:
        return f"{_INTEGER_FUNCTIONS[symbol]}({{0}}, {{1}})"
    # Only unsigned arithmetic is sure to wrap.
    unsigned = "uint64_t" if number_type.dtype.itemsize == 8 else "uint32_t"
    return f"{cpp_name(number_type.dtype)}({unsigned}({{0}}) {symbol} {unsigned}({{1}}))"


def negative(value: Value) -> Value:
    source = type_of(value)
    if are_constants(value):
        return fold(operator.neg, value)
    if source.kind in "biu":
        return binary("-", 0, value)
    return (
        derive(source, operator.neg, value) if can_derive(source, value) else compute(source, "(-{0})", value)
    )


def positive(value: Value) -> Value:
    return cast(value, PYTHON_INT) if type_of(value).kind == "b" else value


def invert(value: Value) -> Value:
    source = type_of(value)
    if source.kind not in "biu":
        raise Untraceable(f"the operator ~ is not available for {source.dtype}")
    if source == PYTHON_BOOL:
        return invert(cast(value, PYTHON_INT))
    if are_constants(value):
        return ~value
    if can_derive(source, value):
        return derive(source, operator.invert, value)
    if source.kind == "i":
        return binary("-", -1, value)
    template = NOT if source.kind == "b" else f"{cpp_name(source.dtype)}(~{{0}})"
    return checked_as_python(compute(source, template, value), invert, value)
