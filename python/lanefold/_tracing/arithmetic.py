"""Python's operators on numbers, with NumPy's promotion. Constants are folded by Python itself."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .errors import NeedsConstants, Untraceable
from .number_types import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT64,
    PYTHON_BOOL,
    PYTHON_FLOAT,
    PYTHON_INT,
    UINT64,
    NumberType,
    cpp_name,
    fits,
    is_bfloat16,
    is_narrow_float,
    part_of,
    promote,
)
from .values import Expression, Value, expression, state_field, type_of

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
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}

_INTEGER_FUNCTIONS = {
    "//": "py_floor_divide_integers",
    "%": "py_modulo_integers",
    "**": "py_power",
    "<<": "py_shift_left",
    ">>": "py_shift_right",
}
_FLOAT_FUNCTIONS = {"//": "py_floor_divide_floats", "%": "py_modulo_floats", "**": "::pow"}


def are_constants(*values: Value) -> bool:
    return not any(isinstance(value, Expression) for value in values)


def fold(function: Callable[..., Any], *constants: Value) -> Value:
    try:
        with np.errstate(all="ignore"):
            return function(*constants)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Untraceable(f"it raises {type(error).__name__}: {error}") from None


def cast(value: Value, target: NumberType) -> Value:
    """The number as another type. A constant stays one."""
    source = type_of(value)
    if source == target:
        return value
    if source.kind == "c" and target.kind == "b":
        return cast(compare("!=", value, 0), target)
    if source.kind == "c" and target.kind != "c":
        raise Untraceable(f"a complex number does not convert to {target.dtype}")
    name = cpp_name(target.dtype)
    if not isinstance(value, Expression):
        return _cast_constant(value, target)
    if source == PYTHON_INT and value.path is not None and target.kind in "iu":
        # A field of the narrower type, so that a captured value that does not fit is refused at the call.
        return state_field(target, value.path)
    if source.dtype == target.dtype:
        return expression(target, "{0}", value)
    if target.kind == "c":
        return make_complex(real_part(value), imaginary_part(value), target)
    if is_narrow_float(source.dtype):
        return expression(target, f"{name}(float({{0}}))", value)
    return expression(target, f"{name}({{0}})", value)


def _cast_constant(value: Value, target: NumberType) -> Value:
    if is_bfloat16(target.dtype):
        return cast(operand(value, PYTHON_FLOAT), target)
    if type(value) is int and target.kind in "iu" and not fits(value, target.dtype):
        raise Untraceable(f"{value} does not fit in {target.dtype}")
    converted = fold(target.dtype.type, value)
    return converted.item() if target.weak else converted


def operand(value: Value, target: NumberType) -> Expression:
    """The number as an expression of that type."""
    value = cast(value, target)
    if isinstance(value, Expression):
        return value
    if target.kind == "c":
        return make_complex(value.real, value.imag, target)
    return expression(target, _literal(value, target))


def _literal(value: Value, number_type: NumberType) -> str:
    name = cpp_name(number_type.dtype)
    if number_type.kind == "b":
        return "true" if value else "false"
    if number_type.kind == "f":
        text = repr(float(value)).replace("inf", "INFINITY").replace("nan", "NAN")
        return f"{name}({text})"
    if not fits(int(value), number_type.dtype):
        raise Untraceable(f"{value} does not fit in {number_type.dtype}")
    if int(value) == -(2**63):
        return "int64_t(INT64_MIN)"
    return f"{name}({int(value)}{'ULL' if number_type.dtype == UINT64 else ''})"


def compute(number_type: NumberType, template: str, *values: Value) -> Expression:
    """C++ over operands of one type, with a result of that type. 16-bit floats go by way of float."""
    operands = [operand(value, number_type) for value in values]
    if not is_narrow_float(number_type.dtype):
        return expression(number_type, template, *operands)
    return operand(compute(NumberType(FLOAT32), template, *operands), number_type)


def make_complex(real: Value, imaginary: Value, target: NumberType) -> Expression:
    part = NumberType(part_of(target.dtype))
    template = f"{cpp_name(target.dtype)}({{0}}, {{1}})"
    return expression(target, template, operand(real, part), operand(imaginary, part))


def real_part(value: Value) -> Value:
    source = type_of(value)
    if are_constants(value):
        return value.real
    if source.kind != "c":
        return value
    return expression(NumberType(part_of(source.dtype), source.weak), "{0}.real()", value)


def imaginary_part(value: Value) -> Value:
    source = type_of(value)
    if are_constants(value):
        return value.imag
    if source.kind != "c":
        return cast(0, source)
    return expression(NumberType(part_of(source.dtype), source.weak), "{0}.imag()", value)


def binary(symbol: str, a: Value, b: Value) -> Value:
    common = promote(type_of(a), type_of(b))
    if symbol not in OPERATORS:
        raise Untraceable(f"numbers have no operator {symbol}")
    if common.kind == "b" and symbol not in ("&", "|", "^", "/"):
        common = _type_for_arithmetic_on_bools(symbol, common)
    if symbol == "**" and common == PYTHON_INT and isinstance(b, Expression) and b.captures:
        raise NeedsConstants(b.captures)  # The exponent's sign decides between an int and a float.
    if are_constants(a, b):
        return fold(OPERATORS[symbol], a, b)

    has_negative_exponent = symbol == "**" and common.kind in "iu" and are_constants(b) and b < 0
    if common.kind in "biu" and (symbol == "/" or has_negative_exponent):
        common = NumberType(FLOAT64, common.weak)
    if symbol == "**" and type(b) is int and b == 2:
        return binary("*", cast(a, common), cast(a, common))
    if common.kind in "biu":
        return compute(common, _integer_template(symbol, common), a, b)
    if symbol in ("+", "-", "*", "/"):
        return compute(common, f"({{0}} {symbol} {{1}})", a, b)
    if common.kind == "f" and symbol in _FLOAT_FUNCTIONS:
        return compute(common, f"{_FLOAT_FUNCTIONS[symbol]}({{0}}, {{1}})", a, b)
    raise Untraceable(f"the operator {symbol} is not available for {common.dtype}")


def _type_for_arithmetic_on_bools(symbol: str, common: NumberType) -> NumberType:
    if common.weak or symbol == "-":
        return PYTHON_INT
    if symbol == "+":
        raise Untraceable("True + True is 2 in Python but True in NumPy: write int(a) + int(b), or a | b")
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
    return binary("-", 0, value) if source.kind in "biu" else compute(source, "(-{0})", value)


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
    return compute(source, "(!{0})" if source.kind == "b" else f"{cpp_name(source.dtype)}(~{{0}})", value)


def compare(symbol: str, a: Value, b: Value) -> Value:
    left, right = type_of(a), type_of(b)
    if are_constants(a, b):
        return fold(COMPARISONS[symbol], a, b)
    result = NumberType(BOOL, left.weak and right.weak)
    common = promote(left, right)
    if left.kind in "biu" and right.kind in "biu" and not (_holds(common, a) and _holds(common, b)):
        return cast(_compare_unlike_integers(symbol, a, b), result)
    if common.kind == "c" and symbol not in ("==", "!="):
        raise Untraceable("complex numbers have no order")
    operands = [operand(value, common) for value in (a, b)]
    if is_narrow_float(common.dtype):
        operands = [operand(value, NumberType(FLOAT32)) for value in operands]
    return expression(result, f"({{0}} {symbol} {{1}})", *operands)


def _holds(number_type: NumberType, integer: Value) -> bool:
    """Whether the type is integral, and has room for every value that `integer` can take."""
    if number_type.kind not in "biu":
        return False
    if type(integer) is int:
        return fits(integer, number_type.dtype)
    return bool(np.can_cast(type_of(integer).dtype, number_type.dtype))


def _compare_unlike_integers(symbol: str, a: Value, b: Value) -> Value:
    signed, unsigned = NumberType(INT64), NumberType(UINT64)
    if _holds(signed, a) and _holds(signed, b):
        return compare(symbol, cast(a, signed), cast(b, signed))
    if any(type(value) is int and not -(2**63) <= value < 2**64 for value in (a, b)):
        return COMPARISONS[symbol](*(value if type(value) is int else 0 for value in (a, b)))

    # No type holds both. A negative one is the smaller; otherwise both are unsigned.
    a_is_signed = _holds(signed, a)
    a, b = (operand(value, signed if _holds(signed, value) else unsigned) for value in (a, b))
    if_negative = COMPARISONS[symbol](-1, 0) if a_is_signed else COMPARISONS[symbol](0, -1)
    otherwise = compare(symbol, cast(a, unsigned), cast(b, unsigned))
    return select(compare("<", a if a_is_signed else b, 0), if_negative, otherwise)


def logical_not(value: Value) -> Value:
    condition = cast(value, PYTHON_BOOL)
    return not condition if are_constants(condition) else expression(PYTHON_BOOL, "(!{0})", condition)


def both(a: Value, b: Value) -> Value:
    a, b = cast(a, PYTHON_BOOL), cast(b, PYTHON_BOOL)
    if are_constants(a):
        return b if a else False
    return both(b, a) if are_constants(b) else expression(PYTHON_BOOL, "({0} && {1})", a, b)


def either(a: Value, b: Value) -> Value:
    a, b = cast(a, PYTHON_BOOL), cast(b, PYTHON_BOOL)
    if are_constants(a):
        return True if a else b
    return either(b, a) if are_constants(b) else expression(PYTHON_BOOL, "({0} || {1})", a, b)


def select(condition: Value, a: Value, b: Value) -> Value:
    """`a if condition else b`, in a type that suits both."""
    if are_constants(condition):
        return a if condition else b
    if a is b or (are_constants(a, b) and type(a) is type(b) and _same_constant(a, b)):
        return a
    common = _type_for_either(a, b)
    operands = operand(condition, PYTHON_BOOL), operand(a, common), operand(b, common)
    return expression(common, "({0} ? {1} : {2})", *operands)


def _same_constant(a: Value, b: Value) -> bool:
    return bool(a == b) and math.copysign(1, a.real) == math.copysign(1, b.real)


def _type_for_either(a: Value, b: Value) -> NumberType:
    common = promote(type_of(a), type_of(b))
    if type_of(a).kind not in "iu" or type_of(b).kind not in "iu":
        return common
    for value in (a, b):
        is_checked_at_the_call = isinstance(value, Expression) and value.path and value.type.weak
        if not _holds(common, value) and not is_checked_at_the_call:
            needed = np.min_scalar_type(value) if type(value) is int else type_of(value).dtype
            common = NumberType(np.promote_types(common.dtype, needed))
    if common.kind not in "iu":
        raise Untraceable("no integer type holds both of these values: convert one of them")
    return common
