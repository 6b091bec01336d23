"""The built-in ops. Those with a namesake in C++'s <functional> mean what it does."""

import math
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lanefold._types.dtypes import DType, common_type, field_types, is_tuple, sum_type, tuple_dtype


@dataclass(frozen=True, eq=False)
class Builtin:
    """An op that the library defines for every type that it applies to."""

    name: str
    _gives_bool: bool = field(default=False, repr=False)

    __module__ = "lanefold"

    def __reduce__(self) -> str:
        # Built-ins are told apart by identity, so a copy or a pickle must give the same object.
        return self.name


plus = Builtin("plus")
multiplies = Builtin("multiplies")
minimum = Builtin("minimum")
maximum = Builtin("maximum")
minus = Builtin("minus")
divides = Builtin("divides")
modulus = Builtin("modulus")
negate = Builtin("negate")
equal_to = Builtin("equal_to", _gives_bool=True)
not_equal_to = Builtin("not_equal_to", _gives_bool=True)
greater = Builtin("greater", _gives_bool=True)
less = Builtin("less", _gives_bool=True)
greater_equal = Builtin("greater_equal", _gives_bool=True)
less_equal = Builtin("less_equal", _gives_bool=True)
logical_and = Builtin("logical_and", _gives_bool=True)
logical_or = Builtin("logical_or", _gives_bool=True)
logical_not = Builtin("logical_not", _gives_bool=True)
bit_and = Builtin("bit_and")
bit_or = Builtin("bit_or")
bit_xor = Builtin("bit_xor")
bit_not = Builtin("bit_not")
identity = Builtin("identity")
log_add_exp = Builtin("log_add_exp")
compose_affine = Builtin("compose_affine")
merge_moments = Builtin("merge_moments")

# The inits that change no fold. Booleans take the type of any field.
_IDENTITIES: dict[int, object] = {
    id(log_add_exp): -math.inf,
    id(compose_affine): (True, False),
    id(merge_moments): (False, False, False),
}

# Functions of Python and NumPy that a scan or reduce takes for a built-in. By id, as not every op hashes.
NAMESAKES: dict[int, Builtin] = {
    id(operator.add): plus,
    id(operator.mul): multiplies,
    id(np.add): plus,
    id(np.multiply): multiplies,
    id(np.minimum): minimum,
    id(np.maximum): maximum,
    id(np.logaddexp): log_add_exp,
    id(min): minimum,
    id(max): maximum,
    id(np.min): minimum,
    id(np.max): maximum,
    id(np.amin): minimum,
    id(np.amax): maximum,
    # The library refuses these, since they are not associative.
    id(operator.sub): minus,
    id(operator.truediv): divides,
    id(operator.floordiv): divides,
    id(operator.mod): modulus,
    id(np.subtract): minus,
    id(np.divide): divides,
    id(np.floor_divide): divides,
    id(np.mod): modulus,
}

# Those of PyTorch and JAX go by name, since neither is imported.
_FRAMEWORK_MODULES = ("torch", "jax.numpy", "jax.lax")
_FRAMEWORK_NAMESAKES: dict[str, Builtin] = {
    "add": plus,
    **dict.fromkeys(("mul", "multiply"), multiplies),
    **dict.fromkeys(("min", "minimum"), minimum),
    **dict.fromkeys(("max", "maximum"), maximum),
    "logaddexp": log_add_exp,
    **dict.fromkeys(("sub", "subtract"), minus),
    **dict.fromkeys(("div", "divide", "true_divide", "floor_divide"), divides),
    **dict.fromkeys(("remainder", "rem", "fmod"), modulus),
}

# Likewise for a sort or a search, whose built-in orders have a place for NaN.
ORDERS: dict[int, Builtin] = {
    id(operator.lt): less,
    id(operator.gt): greater,
    id(np.less): less,
    id(np.greater): greater,
}

# Python's forms of the comparisons, which are exact for signed against unsigned integers.
COMPARISONS: dict[Builtin, Callable[[Any, Any], Any]] = {
    equal_to: operator.eq,
    not_equal_to: operator.ne,
    greater: operator.gt,
    less: operator.lt,
    greater_equal: operator.ge,
    less_equal: operator.le,
}


def namesake_of(op: object) -> Builtin | None:
    """The built-in that a scan or reduce takes a function for."""
    name = getattr(op, "__name__", None)
    if isinstance(name, str) and name in _FRAMEWORK_NAMESAKES:
        for module in _FRAMEWORK_MODULES:
            if getattr(sys.modules.get(module), name, None) is op:
                return _FRAMEWORK_NAMESAKES[name]
    return NAMESAKES.get(id(op))


def stated_identity(op: object) -> object:
    """That of `log_add_exp`, `compose_affine` or `merge_moments`. None for any other op."""
    return _IDENTITIES.get(id(op))


def float_type(item: DType) -> DType:
    """The type in which such items meet a function of real numbers."""
    return np.dtype(np.float64) if item.kind in "biu" else item


def arithmetic_type(op: object, item: DType) -> DType:
    """The type of a new result, where an op that does arithmetic folds such items."""
    if op is log_add_exp:
        return float_type(item)
    fields = field_types(item)
    if op is compose_affine and is_tuple(item) and len(fields) == 2:
        offset = common_type(*fields)
        stays_real = offset.kind == "c" and fields[0].kind != "c"
        item = tuple_dtype((np.finfo(offset).dtype if stays_real else offset, offset))
    return sum_type(item)
