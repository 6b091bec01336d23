"""Which functions of PyTorch and JAX an op can call, and which methods of their arrays a number has.

Neither framework is imported or called. Their functions are looked up in the modules that are loaded.
"""

from __future__ import annotations

import inspect
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from . import framework_maths as formulas
from .errors import Untraceable
from .framework_maths import numpy_binary, numpy_unary
from .framework_types import JAX, TORCH, Promotion, as_type, full_like
from .maths import Rule
from .scalars import cast
from .values import Value, type_of

Rules = dict[str, Rule]

_PACKAGES = ("torch", "jax", "jaxlib")
_TRIGONOMETRY = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_OF_ONE_FLOAT = ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "deg2rad", "rad2deg")
_COMPARISONS = {
    "lt": "less",
    "le": "less_equal",
    "eq": "equal",
    "ne": "not_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_FLOAT_TYPES = ("float16", "bfloat16", "float32", "float64", "complex64", "complex128")
_INTEGER_TYPES = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
_CONVERTING_METHODS = {
    "half": "float16",
    "bfloat16": "bfloat16",
    "float": "float32",
    "double": "float64",
    "bool": "bool",
    "int": "int32",
    "long": "int64",
}


@dataclass(frozen=True)
class FrameworkFunction:
    description: str
    rule: Rule

    def call(self, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        try:
            inspect.signature(self.rule).bind(*arguments, **keywords)
        except TypeError as error:
            raise Untraceable(f"{self.description} cannot be traced with these arguments: {error}") from None
        return self.rule(*arguments, **keywords)


def is_of_framework(held: object) -> bool:
    """Whether it is a module, a class or a function of PyTorch or JAX, or an instance of such a class."""
    if isinstance(held, types.ModuleType):
        homes: list[object] = [held.__name__]
    elif isinstance(held, type | types.FunctionType | types.BuiltinFunctionType):
        homes = [held.__module__]
    else:
        homes = [cls.__module__ for cls in type(held).__mro__]
    return any(str(home).partition(".")[0] in _PACKAGES for home in homes)


def framework_function(held: object) -> FrameworkFunction | None:
    if not callable(held) or not is_of_framework(held):
        return None
    for module, rules in _rules_by_module().items():
        # Reading an attribute could import a submodule, or warn that a name is deprecated.
        members = getattr(sys.modules.get(module), "__dict__", {})
        for name, rule in rules.items():
            if members.get(name) is held:
                return FrameworkFunction(f"{module}.{name}", rule)
    return None


def number_method(name: str) -> FrameworkFunction | None:
    rule = _methods().get(name)
    return None if rule is None else FrameworkFunction(f"the method {name}", rule)


@cache
def _rules_by_module() -> dict[str, Rules]:
    return {
        "torch": _torch(),
        "torch.special": _special(TORCH),
        "torch.nn.functional": _torch_activations(),
        "jax.numpy": _jax_numpy(),
        "jax.scipy.special": _special(JAX),
        "jax.nn": _jax_activations(),
        "jax.lax": _jax_lax(),
    }


def _each(wrap: Callable[[Rule], Rule], rules: Rules) -> Rules:
    return {name: wrap(rule) for name, rule in rules.items()}


def _unary(*names: str) -> Rules:
    return {name: numpy_unary(name) for name in names}


def _binary(*names: str) -> Rules:
    return {name: numpy_binary(name) for name in names}


def _conversion(name: str) -> Rule:
    return lambda x, /: as_type(x, name)


def _like_numpy(promotion: Promotion) -> Rules:
    """What `torch`, `jax.numpy` and `jax.lax` mean alike, by each name that any of them has for it."""
    of_floats: Rules = {
        **_unary(*_OF_ONE_FLOAT, *_TRIGONOMETRY, "cbrt", "fabs", "rint", "degrees", "radians"),
        **{f"{arc}{name}": numpy_unary(f"arc{name}") for arc in ("a", "arc") for name in _TRIGONOMETRY},
        **_binary("hypot", "copysign", "logaddexp"),
        **dict.fromkeys(("atan2", "arctan2"), numpy_binary("arctan2")),
        **dict.fromkeys(("divide", "true_divide"), numpy_binary("divide")),
        "reciprocal": formulas.reciprocal,
        "rsqrt": formulas.rsqrt,
        "erf": formulas.erf,
        "erfc": formulas.erfc,
        "lgamma": formulas.lgamma,
    }
    of_any_numbers: Rules = {
        **_unary("floor", "ceil", "trunc", "sign", "square", "positive", "real", "imag"),
        **_binary("add", "fmax", "fmin", "floor_divide", "remainder", "fmod"),
        **_binary("bitwise_and", "bitwise_or", "bitwise_xor"),
        **dict.fromkeys(("abs", "absolute"), numpy_unary("absolute")),
        **dict.fromkeys(("neg", "negative"), numpy_unary("negative")),
        **dict.fromkeys(("conj", "conjugate"), numpy_unary("conjugate")),
        **dict.fromkeys(("bitwise_not", "invert"), numpy_unary("invert")),
        **dict.fromkeys(("sub", "subtract"), numpy_binary("subtract")),
        **dict.fromkeys(("mul", "multiply"), numpy_binary("multiply")),
        **dict.fromkeys(("bitwise_left_shift", "left_shift"), numpy_binary("left_shift")),
        **dict.fromkeys(("bitwise_right_shift", "right_shift"), numpy_binary("right_shift")),
        **dict.fromkeys(("pow", "power"), formulas.power),
        "maximum": formulas.maximum,
        "minimum": formulas.minimum,
        "clip": formulas.clip,
    }
    return {
        **_each(promotion.in_floats, of_floats),
        **_each(promotion.in_common_type, of_any_numbers),
        **_unary("isnan", "isinf", "isfinite", "signbit", "logical_not"),
        **_binary("logical_and", "logical_or", "logical_xor", *_COMPARISONS.values()),
        **{short: numpy_binary(name) for short, name in _COMPARISONS.items()},
        "where": promotion.where,
        "full_like": full_like,
        "zeros_like": lambda x, /, dtype=None: full_like(x, 0, dtype),
        "ones_like": lambda x, /, dtype=None: full_like(x, 1, dtype),
    }


def _special(promotion: Promotion) -> Rules:
    rules: Rules = {
        **_unary("exp2", "expm1", "log1p"),
        "erf": formulas.erf,
        "erfc": formulas.erfc,
        "gammaln": formulas.lgamma,
        "ndtr": formulas.normal_cdf,
        "expit": formulas.sigmoid,
        "logit": formulas.logit,
        "xlogy": formulas.xlogy,
        "xlog1py": formulas.xlog1py,
    }
    return _each(promotion.in_floats, rules)


def _torch_divide(x: Value, /, other: Value, *, rounding_mode: Value = None) -> Value:
    rules = {
        None: TORCH.in_floats(numpy_binary("divide")),
        "floor": TORCH.in_common_type(numpy_binary("floor_divide")),
        "trunc": TORCH.in_common_type(formulas.truncated_quotient),
    }
    if rounding_mode not in tuple(rules):
        raise Untraceable('`rounding_mode` must be None, "floor" or "trunc"')
    return rules[rounding_mode](x, other)


def _torch() -> Rules:
    of_floats: Rules = {
        "sigmoid": formulas.sigmoid,
        "logit": formulas.logit,
        "xlogy": formulas.xlogy,
        "lerp": formulas.lerp,
        "frac": formulas.fraction,
        "addcdiv": formulas.add_quotient,
    }
    of_any_numbers: Rules = {
        **dict.fromkeys(("sub", "subtract"), formulas.subtract),
        "add": formulas.add,
        "addcmul": formulas.add_product,
        "max": formulas.maximum,
        "min": formulas.minimum,
        # At a tie, PyTorch's derivative goes to the first.
        "fmax": lambda x, /, other: numpy_binary("fmax")(other, x),
        "fmin": lambda x, /, other: numpy_binary("fmin")(other, x),
        **dict.fromkeys(("clamp", "clip"), formulas.clamp),
        "clamp_min": lambda x, /, min: formulas.clamp(x, min=min),
        "clamp_max": lambda x, /, max: formulas.clamp(x, max=max),
        "sign": formulas.sign_or_zero,
        "relu": formulas.relu,
    }
    rules: Rules = {
        **_like_numpy(TORCH),
        **_each(TORCH.in_floats, of_floats),
        **_each(TORCH.in_common_type, of_any_numbers),
        **dict.fromkeys(("div", "divide"), _torch_divide),
        **dict.fromkeys(("tensor", "as_tensor"), TORCH.as_array),
        "round": formulas.rounded,
        "nan_to_num": formulas.nan_to_num,
        "detach": formulas.detach,
        "clone": lambda x, /: x,
    }
    del rules["equal"]  # It compares whole tensors.
    return rules


def _activations(promotion: Promotion) -> Rules:
    """Those that both frameworks mean alike, by each name that either has for it."""
    of_floats: Rules = {
        **dict.fromkeys(("logsigmoid", "log_sigmoid"), formulas.log_sigmoid),
        **dict.fromkeys(("softsign", "soft_sign"), formulas.softsign),
        **dict.fromkeys(("hardsigmoid", "hard_sigmoid"), formulas.hardsigmoid),
        **dict.fromkeys(("hardswish", "hard_silu"), formulas.hardswish),
        "tanh": numpy_unary("tanh"),
        "sigmoid": formulas.sigmoid,
        "silu": formulas.silu,
        "mish": formulas.mish,
        "elu": formulas.elu,
        "celu": formulas.celu,
        "selu": formulas.selu,
    }
    of_any_numbers: Rules = {"relu": formulas.relu, "relu6": formulas.relu6}
    return _each(promotion.in_floats, of_floats) | _each(promotion.in_common_type, of_any_numbers)


def _torch_activations() -> Rules:
    own: Rules = {
        "softplus": formulas.softplus_to_threshold,
        "hardtanh": formulas.hardtanh,
        "gelu": formulas.torch_gelu,
        "leaky_relu": formulas.torch_leaky_relu,
    }
    return _activations(TORCH) | _each(TORCH.in_floats, own)


def _jax_activations() -> Rules:
    own: Rules = {
        "softplus": formulas.softplus,
        "hard_tanh": lambda x, /: formulas.clamp(x, cast(-1, type_of(x)), cast(1, type_of(x))),
        "gelu": formulas.jax_gelu,
        "leaky_relu": formulas.jax_leaky_relu,
    }
    return _activations(JAX) | _each(JAX.in_floats, own)


def _jax_nan_to_num(x: Value, /, *, nan: Value = 0, posinf: Value = None, neginf: Value = None) -> Value:
    """Its second place is taken by `copy`."""
    return formulas.nan_to_num(x, nan, posinf, neginf)


def _jax_numpy() -> Rules:
    return {
        **_like_numpy(JAX),
        **{name: _conversion(name) for name in ("bool", *_INTEGER_TYPES, *_FLOAT_TYPES)},
        **dict.fromkeys(("array", "asarray"), JAX.as_array),
        **dict.fromkeys(("round", "around"), formulas.rounded),
        "mod": JAX.in_common_type(numpy_binary("remainder")),
        "astype": as_type,
        "nan_to_num": _jax_nan_to_num,
    }


def _jax_lax() -> Rules:
    of_any_numbers: Rules = {
        "max": formulas.maximum,
        "min": formulas.minimum,
        "div": formulas.quotient_in_kind,
        "rem": numpy_binary("fmod"),
        "integer_pow": formulas.power,
        "clamp": lambda low, x, high, /: formulas.hardtanh(x, low, high),
    }
    return {
        **_like_numpy(JAX),
        **_each(JAX.in_common_type, of_any_numbers),
        "logistic": JAX.in_floats(formulas.sigmoid),
        "select": JAX.where,
        "stop_gradient": formulas.detach,
        "is_finite": numpy_unary("isfinite"),
        "convert_element_type": as_type,
    }


@cache
def _methods() -> Rules:
    functions = _rules_by_module()["torch"]
    no_methods = ("tensor", "as_tensor", "full_like", "zeros_like", "ones_like")
    return {
        **{name: rule for name, rule in functions.items() if name not in no_methods},
        **{method: _conversion(name) for method, name in _CONVERTING_METHODS.items()},
        **dict.fromkeys(("to", "astype"), as_type),
        "type_as": lambda x, /, other: cast(x, type_of(other)),
        "where": lambda x, /, condition, other: TORCH.where(condition, x, other),
        "masked_fill": lambda x, /, mask, value: TORCH.where(mask, cast(value, type_of(x)), x),
    }
