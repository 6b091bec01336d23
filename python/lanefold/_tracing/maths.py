"""The functions of `math`, `cmath` and NumPy, on single numbers."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from functools import partial, reduce, wraps

import numpy as np

from .arithmetic import binary, invert, negative, positive
from .bounds import bounds_of
from .complex_maths import COMPLEX_FUNCTIONS, complex_function
from .derived import can_derive, derive
from .errors import Untraceable
from .mixed import select_mixed
from .number_types import (
    BOOL,
    COMPLEX64,
    FLOAT16,
    FLOAT32,
    PYTHON_BOOL,
    PYTHON_COMPLEX,
    PYTHON_FLOAT,
    PYTHON_INT,
    UINT64,
    NumberType,
    promote,
)
from .scalars import (
    COMPARISONS,
    both,
    cast,
    compare,
    compute,
    either,
    imaginary_part,
    logical_not,
    make_complex,
    operand,
    real_part,
    select,
)
from .values import Value, expression, fixed, type_of

Rule = Callable[..., Value]


def _common_type(*values: Value) -> NumberType:
    return reduce(promote, map(type_of, values))


def _real(number_type: NumberType) -> NumberType:
    if number_type.kind == "c":
        raise Untraceable("this function is not available for complex numbers")
    return number_type


def _numpy_float_type(*values: Value) -> NumberType:
    common = NumberType(_real(_common_type(*values)).dtype)
    return common if common.kind == "f" else promote(common, NumberType(FLOAT16))


def _math_float_type(*values: Value) -> NumberType:
    # Python would widen float32 as well, but a GPU pays dearly for that.
    common = _real(_common_type(*values))
    return NumberType(FLOAT32) if common.kind == "f" and common.dtype.itemsize <= 4 else PYTHON_FLOAT


def _c_function(name: str, arity: int, float_type: Callable[..., NumberType]) -> Rule:
    template = f"{name}({', '.join(f'{{{index}}}' for index in range(arity))})"

    def call(*values: Value) -> Value:
        if len(values) != arity:
            raise Untraceable(f"this function takes {arity} argument(s) here, not {len(values)}")
        return compute(float_type(*values), template, *values)

    return call


def absolute(value: Value) -> Value:
    source = type_of(value)
    if source.kind == "c":
        real = real_part(value)
        return compute(type_of(real), "::hypot({0}, {1})", real, imaginary_part(value))
    if source.kind == "f":
        return compute(source, "::fabs({0})", value)
    if source == PYTHON_BOOL:
        return cast(value, PYTHON_INT)
    return select_mixed(compare("<", value, 0), negative(value), value) if source.kind == "i" else value


def conjugate(value: Value) -> Value:
    if type_of(value).kind != "c":
        return value
    return make_complex(real_part(value), negative(imaginary_part(value)), type_of(value))


def bit_count(value: Value) -> Value:
    if type_of(value).kind not in "biu":
        raise Untraceable("only integers have bits to count")
    if can_derive(PYTHON_INT, value):
        return derive(PYTHON_INT, int.bit_count, cast(value, PYTHON_INT))
    magnitude = operand(_magnitude(value), NumberType(UINT64))
    return expression(PYTHON_INT, "int64_t(py_bit_count({0}))", magnitude, bounds=(0, 64))


def _magnitude(integer: Value) -> Value:
    if type_of(integer).kind == "i":
        integer = absolute(cast(integer, NumberType(PYTHON_INT.dtype)))
    return cast(integer, NumberType(UINT64))


def _gcd(a: Value, b: Value) -> Value:
    if any(type_of(value).kind not in "biu" for value in (a, b)):
        raise Untraceable("gcd takes integers")
    largest = max(abs(end) for value in (a, b) for end in bounds_of(value))
    return compute(NumberType(UINT64), "py_gcd({0}, {1})", _magnitude(a), _magnitude(b), bounds=(0, largest))


def _rounded(name: str, value: Value) -> Value:
    source = _real(type_of(value))
    return compute(source, f"::{name}({{0}})", value) if source.kind == "f" else value


def round_to_int(name: str, value: Value) -> Value:
    return cast(_rounded(name, value), PYTHON_INT)


def _numpy_round(value: Value, decimals: Value = 0) -> Value:
    decimals = fixed(decimals, "the number of decimals")
    if decimals < 0 and type_of(value).kind != "f":
        raise Untraceable("NumPy's integers cannot be rounded to tens or more: convert with int()")
    if decimals < 0:
        return binary("*", _rounded("rint", binary("/", value, 10.0**-decimals)), 10.0**-decimals)
    if decimals == 0 or type_of(value).kind != "f":
        return _rounded("rint", value)
    return binary("/", _rounded("rint", binary("*", value, 10.0**decimals)), 10.0**decimals)


def _is_nan(value: Value) -> Value:
    return compare("!=", value, value)


def _is_infinite(value: Value) -> Value:
    parts = real_part(value), imaginary_part(value)
    return reduce(either, (compare("==", absolute(part), math.inf) for part in parts))


def _is_finite(value: Value) -> Value:
    return logical_not(either(_is_nan(value), _is_infinite(value)))


def _sign(value: Value) -> Value:
    one = cast(1, _real(type_of(value)))
    at_most_zero = select(compare("<", value, 0), negative(one), absolute(value))
    return select(compare(">", value, 0), one, at_most_zero)


def _sign_bit(value: Value) -> Value:
    return compare("<", compute(_math_float_type(value), "::copysign({0}, {1})", 1, value), 0)


def _extreme(symbol: str, a: Value, b: Value, *, keeps_nan: bool = True) -> Value:
    common = _common_type(a, b)
    a, b = cast(a, common), cast(b, common)
    takes_a = compare(symbol, a, b)
    if common.kind == "f":
        takes_a = either(takes_a, _is_nan(a if keeps_nan else b))
    return select(takes_a, a, b)


def _clip(value: Value, low: Value, high: Value) -> Value:
    if low is not None:
        value = _extreme(">", value, low)
    return value if high is None else _extreme("<", value, high)


def _numpy_fmod(a: Value, b: Value) -> Value:
    common = _real(_common_type(a, b))
    name = "::fmod" if common.kind == "f" else "py_fmod_integers"
    return compute(common, f"{name}({{0}}, {{1}})", a, b)


def _numpy_add(a: Value, b: Value) -> Value:
    return binary("|" if _common_type(a, b).kind == "b" else "+", a, b)


def _math_log(value: Value, base: Value = None) -> Value:
    if base is None:
        return compute(_math_float_type(value), "::log({0})", value)
    return compute(_math_float_type(value, base), "(::log({0}) / ::log({1}))", value, base)


def _math_hypot(first: Value, *others: Value) -> Value:
    float_type = _math_float_type(first, *others)
    length = absolute(cast(first, float_type))
    for other in others:
        length = compute(float_type, "::hypot({0}, {1})", length, other)
    return length


def _scaled(factor: float, float_type: Callable[..., NumberType]) -> Rule:
    return lambda value: binary("*", cast(value, float_type(value)), factor)


def _ldexp(float_type: Callable[..., NumberType], value: Value, exponent: Value) -> Value:
    # Past these bounds every float has overflowed or vanished, and within them the exponent is exact.
    exponent = _clip(cast(exponent, PYTHON_FLOAT), -4096, 4096)
    scaled = compute(PYTHON_FLOAT, "::ldexp({0}, int({1}))", value, exponent)
    return cast(scaled, float_type(value))


def _numpy_function(name: str) -> Rule:
    for_reals = _c_function(f"::{name}", 1, _numpy_float_type)

    def call(*values: Value) -> Value:
        if name in COMPLEX_FUNCTIONS and len(values) == 1 and type_of(*values).kind == "c":
            return complex_function(name, values[0], type_of(*values))
        return for_reals(*values)

    return call


def _cmath_type(*values: Value) -> NumberType:
    """As with `math`, float32 parts keep their precision."""
    is_single = promote(_common_type(*values), PYTHON_COMPLEX).dtype == COMPLEX64
    return NumberType(COMPLEX64) if is_single else PYTHON_COMPLEX


def _cmath_function(name: str, z: Value) -> Value:
    return complex_function(name, z, _cmath_type(z))


def _angle(float_type: Callable[..., NumberType], z: Value) -> Value:
    return compute(float_type(real_part(z)), "::atan2({0}, {1})", imaginary_part(z), real_part(z))


def _rect(length: Value, angle: Value) -> Value:
    part = _math_float_type(length, angle)
    real, imaginary = (compute(part, wave, angle) for wave in ("::cos({0})", "::sin({0})"))
    return make_complex(binary("*", length, real), binary("*", length, imaginary), _cmath_type(length, angle))


def _as_numpy_number(rule: Rule) -> Rule:
    """NumPy's functions give NumPy's numbers, even for Python's."""

    @wraps(rule)  # Its signature decides which arguments a call may have.
    def call(*values: Value, **keywords: Value) -> Value:
        result = rule(*values, **keywords)
        return cast(result, NumberType(type_of(result).dtype))

    return call


_TRIGONOMETRY = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_ONE_ARGUMENT = ("exp", "exp2", "expm1", "log2", "log10", "log1p", "sqrt", "cbrt", "fabs", *_TRIGONOMETRY)
_ROUNDINGS = ("floor", "ceil", "trunc")


def _math_rules() -> dict[str, Rule]:
    one_argument = (*_ONE_ARGUMENT, *(f"a{name}" for name in _TRIGONOMETRY), "erf", "erfc", "lgamma")
    two_arguments = ("copysign", "atan2", "fmod", "pow", "remainder")
    return {
        **{name: _c_function(f"::{name}", 1, _math_float_type) for name in one_argument},
        **{name: _c_function(f"::{name}", 2, _math_float_type) for name in two_arguments},
        **{name: partial(round_to_int, name) for name in _ROUNDINGS},
        "gamma": _c_function("::tgamma", 1, _math_float_type),
        "fma": _c_function("::fma", 3, _math_float_type),
        "log": _math_log,
        "hypot": _math_hypot,
        "ldexp": partial(_ldexp, _math_float_type),
        "degrees": _scaled(180 / math.pi, _math_float_type),
        "radians": _scaled(math.pi / 180, _math_float_type),
        "gcd": lambda a, b: cast(_gcd(a, b), PYTHON_INT),
        "isnan": lambda value: both(_is_nan(value), True),
        "isinf": _is_infinite,
        "isfinite": _is_finite,
    }


def _numpy_rules() -> dict[str, Rule]:
    operators = {
        "subtract": "-",
        "multiply": "*",
        "divide": "/",
        "floor_divide": "//",
        "remainder": "%",
        "power": "**",
        "left_shift": "<<",
        "right_shift": ">>",
        "bitwise_and": "&",
        "bitwise_or": "|",
        "bitwise_xor": "^",
    }
    comparisons = ("less", "less_equal", "equal", "not_equal", "greater", "greater_equal")
    return {
        **{name: _numpy_function(name) for name in (*_ONE_ARGUMENT, "log", "rint")},
        **{f"arc{name}": _c_function(f"::a{name}", 1, _numpy_float_type) for name in _TRIGONOMETRY},
        **{name: _c_function(f"::{name}", 2, _numpy_float_type) for name in ("copysign", "hypot")},
        **{name: partial(_rounded, name) for name in _ROUNDINGS},
        **{name: partial(binary, symbol) for name, symbol in operators.items()},
        **{name: partial(compare, symbol) for name, symbol in zip(comparisons, COMPARISONS, strict=True)},
        **dict.fromkeys(("degrees", "rad2deg"), _scaled(180 / math.pi, _numpy_float_type)),
        **dict.fromkeys(("radians", "deg2rad"), _scaled(math.pi / 180, _numpy_float_type)),
        **dict.fromkeys(("round", "around"), _numpy_round),
        "arctan2": _c_function("::atan2", 2, _numpy_float_type),
        "logaddexp": _c_function("py_logaddexp", 2, _numpy_float_type),
        "ldexp": partial(_ldexp, _numpy_float_type),
        "add": _numpy_add,
        "fmod": _numpy_fmod,
        "negative": negative,
        "positive": positive,
        "invert": lambda value: invert(cast(value, NumberType(type_of(value).dtype))),
        "absolute": absolute,
        "conjugate": conjugate,
        "angle": partial(_angle, _numpy_float_type),
        "real": real_part,
        "imag": imaginary_part,
        "sign": _sign,
        "signbit": _sign_bit,
        "square": lambda value: binary("*", value, value),
        "gcd": lambda a, b: cast(_gcd(a, b), _common_type(a, b)),
        "bitwise_count": lambda value: cast(bit_count(value), NumberType(np.dtype(np.uint8))),
        "minimum": partial(_extreme, "<"),
        "maximum": partial(_extreme, ">"),
        "fmin": partial(_extreme, "<", keeps_nan=False),
        "fmax": partial(_extreme, ">", keeps_nan=False),
        "clip": _clip,
        "where": lambda condition, a, b: select(cast(condition, NumberType(BOOL)), a, b),
        "isnan": _is_nan,
        "isinf": _is_infinite,
        "isfinite": _is_finite,
        "logical_and": both,
        "logical_or": either,
        "logical_not": logical_not,
        "logical_xor": lambda a, b: compare("!=", logical_not(a), logical_not(b)),
    }


def _cmath_rules() -> dict[str, Rule]:
    return {
        **{name: partial(_cmath_function, name) for name in COMPLEX_FUNCTIONS},
        "phase": partial(_angle, _math_float_type),
        "polar": lambda z: (cast(absolute(z), _math_float_type(real_part(z))), _angle(_math_float_type, z)),
        "rect": _rect,
    }


# Older releases of Python and NumPy lack a few of the names.
NUMBER_RULES: dict[object, Rule] = {
    **{getattr(math, name): rule for name, rule in _math_rules().items() if hasattr(math, name)},
    **{getattr(cmath, name): rule for name, rule in _cmath_rules().items() if hasattr(cmath, name)},
    **{
        getattr(np, name): _as_numpy_number(rule)
        for name, rule in _numpy_rules().items()
        if hasattr(np, name)
    },
}
