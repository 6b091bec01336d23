"""`exp` and its relatives for complex numbers. They are written in real terms, which have derivatives."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from .number_types import NumberType
from .scalars import cast, operand
from .terms import Term
from .values import Value

Parts: TypeAlias = tuple[Term, Term]

_TANH_IS_ONE = 20  # From here on, in a double.


def _scaled(factor: Term, wave: Term) -> Term:
    """A factor that has overflowed leaves a zero as it is."""
    return wave.where(wave.test("==", 0) & factor.call("::fabs").test("==", math.inf), factor * wave)


def _exp(x: Term, y: Term) -> Parts:
    # In two factors, since the result may fit where the length does not.
    root = (x / 2).call("::exp")
    return _scaled(root, _scaled(root, y.call("::cos"))), _scaled(root, _scaled(root, y.call("::sin")))


def _log(x: Term, y: Term) -> Parts:
    return x.call("::hypot", y).call("::log"), y.call("::atan2", x)


def _log_to(base: float) -> Callable[[Term, Term], Parts]:
    def log(x: Term, y: Term) -> Parts:
        real, imaginary = _log(x, y)
        return real / math.log(base), imaginary / math.log(base)

    return log


def _sqrt(x: Term, y: Term) -> Parts:
    is_right = x.test(">=", 0)
    larger = (x.where(is_right, -x) / 2 + x.call("::hypot", y) / 2).call("::sqrt")
    smaller = y.where(larger.test("==", 0), y / (larger * 2))
    return larger.where(is_right, smaller.call("::fabs")), smaller.where(
        is_right, larger.call("::copysign", y)
    )


def _sinh(x: Term, y: Term) -> Parts:
    return _scaled(x.call("::sinh"), y.call("::cos")), _scaled(x.call("::cosh"), y.call("::sin"))


def _cosh(x: Term, y: Term) -> Parts:
    return _scaled(x.call("::cosh"), y.call("::cos")), _scaled(x.call("::sinh"), y.call("::sin"))


def _tanh(x: Term, y: Term) -> Parts:
    sinh, cos = x.call("::sinh"), y.call("::cos")
    divisor, wave = sinh * sinh + cos * cos, y.call("::sin") * cos
    distance = x.call("::fabs")
    is_far = distance.test(">", _TANH_IS_ONE)
    real = x.like(1).call("::copysign", x).where(is_far, sinh * x.call("::cosh") / divisor)
    return real, (wave * 4 * (distance * -2).call("::exp")).where(is_far, wave / divisor)


def _turned(hyperbolic: Callable[[Term, Term], Parts]) -> Callable[[Term, Term], Parts]:
    """As sin(z) is sinh(iz) / i."""

    def circular(x: Term, y: Term) -> Parts:
        real, imaginary = hyperbolic(-y, x)
        return imaginary, -real

    return circular


COMPLEX_FUNCTIONS: dict[str, Callable[[Term, Term], Parts]] = {
    "exp": _exp,
    "log": _log,
    "log2": _log_to(2),
    "log10": _log_to(10),
    "sqrt": _sqrt,
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": _tanh,
    "sin": _turned(_sinh),
    "cos": lambda x, y: _cosh(-y, x),
    "tan": _turned(_tanh),
}


def _apply(name: str, z: Term) -> Term:
    return z.from_parts(*COMPLEX_FUNCTIONS[name](z.real, z.imag))


def complex_function(name: str, value: Value, result: NumberType) -> Value:
    return cast(_apply(name, Term(operand(value, result))).node, result)


def complex_power(base: Value, exponent: Value, result: NumberType) -> Value:
    z, w = (Term(operand(value, result)) for value in (base, exponent))
    of_zero = z.like(1).where(
        w.test("==", 0), z.like(0).where(w.real.test(">", 0), complex(math.nan, math.nan))
    )
    return cast(of_zero.where(z.test("==", 0), _apply("exp", w * _apply("log", z))).node, result)
