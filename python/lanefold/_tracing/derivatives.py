"""The derivative of each piece of C++ that gives a float or a complex number.

A rule is called with `g`, the gradient of the result, then with the result `y` and the operands. It gives the
gradient of one operand. For a complex number that is dL/dx + i dL/dy, as in PyTorch.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from .number_types import COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64, cpp_name
from .terms import Term
from .values import Expression

Rule: TypeAlias = Callable[..., Term]
Rules: TypeAlias = tuple[Rule | None, ...]  # One for each operand. None is a derivative of zero.

_ERF_SLOPE = 2 / math.sqrt(math.pi)


def _passed_on(g: Term, *_: Term) -> Term:
    return g


def _converted(g: Term, y: Term, x: Term) -> Term:
    return Term.as_gradient(g.node, x.dtype)


def _with_sign_of(g: Term, x: Term) -> Term:
    return g.where(x.test(">", 0), (-g).where(x.test("<", 0)))


def _is_finite(x: Term) -> Term:
    return x.call("::fabs").test("<", math.inf)


def _of_base(g: Term, y: Term, base: Term, exponent: Term) -> Term:
    # An exponent of zero is masked only where it must be, so that the mixed second derivative stays right.
    lower_power = base.call("::pow", exponent - 1)
    return (g * exponent * lower_power).unless(exponent.test("==", 0) & ~_is_finite(lower_power))


def _of_exponent(g: Term, y: Term, base: Term, exponent: Term) -> Term:
    return (g * y * base.call("::log")).unless(base.test("==", 0) & exponent.test(">=", 0))


def _of_divisor(g: Term, rest: Term, dividend: Term, divisor: Term) -> Term:
    return -g * ((dividend - rest) / divisor).call("::rint")


def _of_leg(g: Term, length: Term, leg: Term) -> Term:
    return (g * (leg / length)).unless(length.test("==", 0))


def _of_coordinate(g: Term, own: Term, other: Term) -> Term:
    radius = own.call("::hypot", other)
    return (g * (other / radius) / radius).unless(radius.test("==", 0))


def _of_logarithm(g: Term, own: Term, other: Term) -> Term:
    # Equal infinities have no difference. Equal finite numbers keep theirs, for the second derivative.
    lead = (own - other).unless(own.test("==", other) & ~_is_finite(own))
    return g * lead.call("py_sigmoid")


def _bell(x: Term) -> Term:
    return (-x * x).call("::exp") * _ERF_SLOPE


def _root_of_one_less_square(x: Term) -> Term:
    return ((1 - x) * (x + 1)).call("::sqrt")


_OF_ONE_ARGUMENT: dict[str, Rule | None] = {
    "::exp": lambda g, y, x: g * y,
    "::exp2": lambda g, y, x: g * y * math.log(2),
    "::expm1": lambda g, y, x: g * x.call("::exp"),
    "::log": lambda g, y, x: g / x,
    "::log2": lambda g, y, x: g / (x * math.log(2)),
    "::log10": lambda g, y, x: g / (x * math.log(10)),
    "::log1p": lambda g, y, x: g / (x + 1),
    "::sqrt": lambda g, y, x: g / (y * 2),
    "::cbrt": lambda g, y, x: g / (y * y * 3),
    "::fabs": lambda g, y, x: _with_sign_of(g, x),
    "::sin": lambda g, y, x: g * x.call("::cos"),
    "::cos": lambda g, y, x: -g * x.call("::sin"),
    "::tan": lambda g, y, x: g * (y * y + 1),
    "::sinh": lambda g, y, x: g * x.call("::cosh"),
    "::cosh": lambda g, y, x: g * x.call("::sinh"),
    "::tanh": lambda g, y, x: g * (1 - y * y),
    "::asin": lambda g, y, x: g / _root_of_one_less_square(x),
    "::acos": lambda g, y, x: -g / _root_of_one_less_square(x),
    "::atan": lambda g, y, x: g / (x * x + 1),
    "::asinh": lambda g, y, x: g / x.call("::hypot", 1),
    "::acosh": lambda g, y, x: g / ((x - 1).call("::sqrt") * (x + 1).call("::sqrt")),
    "::atanh": lambda g, y, x: g / ((1 - x) * (x + 1)),
    "::erf": lambda g, y, x: g * _bell(x),
    "::erfc": lambda g, y, x: -g * _bell(x),
    "::lgamma": lambda g, y, x: g * x.call("py_digamma"),
    "::tgamma": lambda g, y, x: g * y * x.call("py_digamma"),
    "py_sigmoid": lambda g, y, x: g * y * (1 - y),
    **dict.fromkeys(("::floor", "::ceil", "::trunc", "::rint", "py_constant")),
}

_OF_TWO_ARGUMENTS: dict[str, Rules] = {
    "::pow": (_of_base, _of_exponent),
    "::fmod": (_passed_on, _of_divisor),
    "::remainder": (_passed_on, _of_divisor),
    "py_modulo_floats": (_passed_on, lambda g, y, a, b: -g * a.call("py_floor_divide_floats", b)),
    **dict.fromkeys(("py_floor_divide_floats", "py_round_to_digits", "py_round_to_tens"), (None, None)),
    "::hypot": (lambda g, y, a, b: _of_leg(g, y, a), lambda g, y, a, b: _of_leg(g, y, b)),
    "::atan2": (lambda g, y, a, b: _of_coordinate(g, a, b), lambda g, y, a, b: _of_coordinate(-g, b, a)),
    "::copysign": (lambda g, y, a, b: _with_sign_of(g, a) * g.like(1).call("::copysign", b), None),
    "py_logaddexp": (lambda g, y, a, b: _of_logarithm(g, a, b), lambda g, y, a, b: _of_logarithm(g, b, a)),
}

_CONVERSIONS = (*map(cpp_name, (FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128)), "lanefold::bfloat16")
_OF_PARTS: Rules = (lambda g, y, a, b: g.real, lambda g, y, a, b: g.imag)

_RULES: dict[str, Rules] = {
    "{0}": (_passed_on,),
    "(-{0})": (lambda g, y, x: -g,),
    "({0} + {1})": (_passed_on, _passed_on),
    "({0} - {1})": (_passed_on, lambda g, y, a, b: -g),
    "({0} * {1})": (lambda g, y, a, b: g * b.conjugate(), lambda g, y, a, b: g * a.conjugate()),
    "({0} / {1})": (lambda g, y, a, b: g / b.conjugate(), lambda g, y, a, b: -g * (y / b).conjugate()),
    "{0}.real()": (lambda g, y, z: z.from_parts(g, g.like(0)),),
    "{0}.imag()": (lambda g, y, z: z.from_parts(g.like(0), g),),
    "::fma({0}, {1}, {2})": (lambda g, y, a, b, c: g * b, lambda g, y, a, b, c: g * a, _passed_on),
    "::ldexp({0}, int({1}))": (lambda g, y, x, power: g.compute(y.node.template, power), None),
    "(::log({0}) / ::log({1}))": (
        lambda g, y, x, base: g / (x * base.call("::log")),
        lambda g, y, x, base: -g * y / (base * base.call("::log")),
    ),
    **{f"{name}({{0}})": (_converted,) for name in _CONVERSIONS},
    **{f"{cpp_name(dtype)}({{0}}, {{1}})": _OF_PARTS for dtype in (COMPLEX64, COMPLEX128)},
    **{f"{name}({{0}})": (rule,) for name, rule in _OF_ONE_ARGUMENT.items()},
    **{f"{name}({{0}}, {{1}})": rules for name, rules in _OF_TWO_ARGUMENTS.items()},
}


def rules_for(node: Expression) -> Rules | None:
    """None if it has no derivative."""
    return _RULES.get(node.template)


def why_no_derivative(node: Expression) -> str:
    name = node.template.partition("(")[0].lstrip(":")
    if name == "py_digamma":
        return "gamma and lgamma have no second derivative in an op"
    return f"{name} has no derivative in an op"
