"""The built-in ops, which mean what their namesakes in C++'s <functional> do."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Builtin:
    """An op that the library defines for every type that it applies to."""

    name: str
    _number: int = field(repr=False)  # Its enumerator in lanefold.h.
    _gives_bool: bool = field(default=False, repr=False)

    __module__ = "lanefold"

    def __reduce__(self) -> str:
        # Built-ins are told apart by identity, so a copy or a pickle must give the same object.
        return self.name


plus = Builtin("plus", 1)
multiplies = Builtin("multiplies", 2)
minimum = Builtin("minimum", 3)
maximum = Builtin("maximum", 4)
minus = Builtin("minus", 5)
divides = Builtin("divides", 6)
modulus = Builtin("modulus", 7)
negate = Builtin("negate", 8)
equal_to = Builtin("equal_to", 9, _gives_bool=True)
not_equal_to = Builtin("not_equal_to", 10, _gives_bool=True)
greater = Builtin("greater", 11, _gives_bool=True)
less = Builtin("less", 12, _gives_bool=True)
greater_equal = Builtin("greater_equal", 13, _gives_bool=True)
less_equal = Builtin("less_equal", 14, _gives_bool=True)
logical_and = Builtin("logical_and", 15, _gives_bool=True)
logical_or = Builtin("logical_or", 16, _gives_bool=True)
logical_not = Builtin("logical_not", 17, _gives_bool=True)
bit_and = Builtin("bit_and", 18)
bit_or = Builtin("bit_or", 19)
bit_xor = Builtin("bit_xor", 20)
bit_not = Builtin("bit_not", 21)
identity = Builtin("identity", 22)

# Functions of Python and NumPy that a scan or reduce takes for a built-in. By id, as not every op hashes.
NAMESAKES: dict[int, Builtin] = {
    id(operator.add): plus,
    id(operator.mul): multiplies,
    id(np.add): plus,
    id(np.multiply): multiplies,
    id(np.minimum): minimum,
    id(np.maximum): maximum,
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
