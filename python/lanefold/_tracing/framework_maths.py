"""What PyTorch and JAX have beyond NumPy, made of the tracer's own functions so that derivatives follow.

Each gets its numbers in one type. Parameters are named as the frameworks' keywords are.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from .arithmetic import binary, negative
from .errors import Untraceable
from .library import call_library
from .maths import NUMBER_RULES, Rule
from .scalars import both, cast, compare, compute, logical_not, select
from .values import Value, fixed, type_of

_SELU_ALPHA = 1.6732632423543772
_SELU_SCALE = 1.0507009873554805

_plus = partial(binary, "+")
_minus = partial(binary, "-")
_times = partial(binary, "*")
_over = partial(binary, "/")


def _numpy(name: str, *values: Value) -> Value:
    """Literals and captured numbers thus go to NumPy, and never to the framework."""
    return call_library(getattr(np, name), list(values), {})


def numpy_unary(name: str) -> Rule:
    return lambda x, /: _numpy(name, x)


def numpy_binary(name: str) -> Rule:
    return lambda x, /, other: _numpy(name, x, other)


def _choose(condition: Value, a: Value, b: Value, like: Value) -> Value:
    return select(condition, cast(a, type_of(like)), cast(b, type_of(like)))


def _from_math(name: str) -> Rule:
    return lambda x, /: cast(NUMBER_RULES[getattr(math, name)](x), type_of(x))


erf, erfc, lgamma = map(_from_math, ("erf", "erfc", "lgamma"))


def detach(x: Value, /) -> Value:
    """The same numbers, with no derivative."""
    if type(x) is tuple:
        return tuple(map(detach, x))
    return compute(type_of(x), "py_constant({0})", x) if type_of(x).kind in "fc" else x


def add(x: Value, /, other: Value, *, alpha: Value = None) -> Value:
    return _numpy("add", x, other if alpha is None else _times(alpha, other))


def subtract(x: Value, /, other: Value, *, alpha: Value = None) -> Value:
    return _minus(x, other if alpha is None else _times(alpha, other))


def add_product(x: Value, /, tensor1: Value, tensor2: Value, *, value: Value = 1) -> Value:
    return _plus(x, _times(_times(value, tensor1), tensor2))


def add_quotient(x: Value, /, tensor1: Value, tensor2: Value, *, value: Value = 1) -> Value:
    return _plus(x, _over(_times(value, tensor1), tensor2))


def truncated_quotient(x: Value, /, other: Value) -> Value:
    if type_of(x).kind == "f":
        return _numpy("trunc", _over(x, other))
    return binary("//", _minus(x, _numpy("fmod", x, other)), other)


def quotient_in_kind(x: Value, other: Value, /) -> Value:
    return _over(x, other) if type_of(x).kind in "fc" else truncated_quotient(x, other)


def power(x: Value, /, exponent: Value) -> Value:
    is_square = isinstance(exponent, np.generic) and exponent == 2
    return _times(x, x) if is_square else binary("**", x, exponent)


def reciprocal(x: Value, /) -> Value:
    return _over(1, x)


def rsqrt(x: Value, /) -> Value:
    return reciprocal(_numpy("sqrt", x))


def fraction(x: Value, /) -> Value:
    return _minus(x, _numpy("trunc", x))


def rounded(x: Value, /, decimals: Value = 0) -> Value:
    return cast(_numpy("round", x, fixed(decimals, "the number of decimals")), type_of(x))


def sign_or_zero(x: Value, /) -> Value:
    return _choose(_numpy("isnan", x), 0, _numpy("sign", x), like=x)


def _extreme(name: str, x: Value, /, other: Value) -> Value:
    """Equal numbers share the derivative evenly, as they do in both frameworks."""
    extreme = _numpy(name, x, other)
    if type_of(x).kind != "f":
        return extreme
    gap = _minus(other, x)
    return select(compare("==", gap, 0), _plus(x, _times(0.5, gap)), extreme)


maximum = partial(_extreme, "maximum")
minimum = partial(_extreme, "minimum")


def clip(x: Value, /, min: Value = None, max: Value = None) -> Value:
    """JAX's, whose derivative at a bound is a half."""
    x = x if min is None else maximum(x, min)
    return x if max is None else minimum(x, max)


def clamp(x: Value, /, min: Value = None, max: Value = None) -> Value:
    """PyTorch's, whose derivative at a bound is one."""
    for symbol, bound in (("<", min), (">", max)):
        if bound is not None:
            x = select(compare(symbol, x, bound), bound, x)
            x = select(_numpy("isnan", bound), bound, x) if type_of(x).kind == "f" else x
    return x


def nan_to_num(x: Value, /, nan: Value = 0, posinf: Value = None, neginf: Value = None) -> Value:
    if type_of(x).kind != "f":
        return x
    largest = _largest_of(x)
    x = _choose(compare("==", x, math.inf), largest if posinf is None else posinf, x, like=x)
    x = _choose(compare("==", x, -math.inf), -largest if neginf is None else neginf, x, like=x)
    return _choose(_numpy("isnan", x), nan, x, like=x)


def _largest_of(x: Value) -> float:
    dtype = type_of(x).dtype
    return float(np.finfo(dtype).max) if dtype.kind == "f" else float.fromhex("0x1.fep127")  # Of bfloat16.


def lerp(x: Value, /, end: Value, weight: Value) -> Value:
    """It starts from the nearer end, so that both are met exactly."""
    span = _minus(end, x)
    from_start = _plus(x, _times(weight, span))
    from_end = _minus(end, _times(_minus(1, weight), span))
    return select(compare("<", _numpy("absolute", weight), 0.5), from_start, from_end)


def _times_logarithm(name: str, x: Value, /, other: Value) -> Value:
    """Zero times any logarithm is zero. A finite one stays in the product, as the derivative in `x`."""
    logarithm = _numpy(name, other)
    is_singular = both(logical_not(_numpy("isfinite", logarithm)), logical_not(_numpy("isnan", other)))
    return _choose(both(compare("==", x, 0), is_singular), 0, _times(x, logarithm), like=x)


xlogy = partial(_times_logarithm, "log")
xlog1py = partial(_times_logarithm, "log1p")


def logit(x: Value, /, eps: Value = None) -> Value:
    if eps is not None:
        x = clamp(x, eps, _minus(1, eps))
    return _numpy("log", _over(x, _minus(1, x)))


def normal_cdf(x: Value, /) -> Value:
    return _times(0.5, erfc(_times(x, -math.sqrt(0.5))))


def sigmoid(x: Value, /) -> Value:
    if type_of(x).kind == "c":
        raise Untraceable("this function is not available for complex numbers")
    return compute(type_of(x), "py_sigmoid({0})", x)


def softplus(x: Value, /) -> Value:
    return _numpy("logaddexp", x, 0)


def softplus_to_threshold(x: Value, /, beta: Value = 1, threshold: Value = 20) -> Value:
    scaled = _times(x, beta)
    return select(compare(">", scaled, threshold), x, _over(softplus(scaled), beta))


def log_sigmoid(x: Value, /) -> Value:
    return negative(softplus(negative(x)))


def silu(x: Value, /) -> Value:
    return _times(x, sigmoid(x))


def mish(x: Value, /) -> Value:
    return _times(x, _numpy("tanh", softplus(x)))


def softsign(x: Value, /) -> Value:
    return _over(x, _plus(1, _numpy("absolute", x)))


def _gelu(x: Value, is_approximate: bool) -> Value:
    if not is_approximate:
        return _times(x, normal_cdf(x))
    # This is (1 + tanh(u)) / 2 as sigmoid(2u), in which nothing cancels.
    cubic = _plus(x, _times(0.044715, _times(x, _times(x, x))))
    return _times(x, sigmoid(_times(math.sqrt(8 / math.pi), cubic)))


def torch_gelu(x: Value, /, *, approximate: Value = "none") -> Value:
    if approximate not in ("none", "tanh"):
        raise Untraceable('`approximate` must be "none" or "tanh"')
    return _gelu(x, approximate == "tanh")


def jax_gelu(x: Value, /, approximate: Value = True) -> Value:
    return _gelu(x, bool(fixed(approximate, "`approximate`")))


def relu(x: Value, /) -> Value:
    return _choose(compare("<=", x, 0), 0, x, like=x)


def hardtanh(x: Value, /, min_val: Value = -1, max_val: Value = 1) -> Value:
    """At a bound the derivative is zero, as that of `relu` is."""
    from_below = _choose(compare("<=", x, min_val), min_val, x, like=x)
    return _choose(compare(">=", from_below, max_val), max_val, from_below, like=x)


def relu6(x: Value, /) -> Value:
    return hardtanh(x, 0, 6)


def hardsigmoid(x: Value, /) -> Value:
    return _over(relu6(_plus(x, 3)), 6)


def hardswish(x: Value, /) -> Value:
    return _times(x, hardsigmoid(x))


def _leaky_relu(is_positive: str, x: Value, /, negative_slope: Value = 0.01) -> Value:
    return select(compare(is_positive, x, 0), x, _times(negative_slope, x))


# Their derivatives differ at zero.
torch_leaky_relu = partial(_leaky_relu, ">")
jax_leaky_relu = partial(_leaky_relu, ">=")


def elu(x: Value, /, alpha: Value = 1) -> Value:
    return select(compare(">", x, 0), x, _times(alpha, _numpy("expm1", x)))


def celu(x: Value, /, alpha: Value = 1) -> Value:
    return select(compare(">", x, 0), x, _times(alpha, _numpy("expm1", _over(x, alpha))))


def selu(x: Value, /) -> Value:
    return _times(_SELU_SCALE, elu(x, _SELU_ALPHA))
