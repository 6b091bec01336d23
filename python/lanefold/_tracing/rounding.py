"""The built-in `round`. With digits, Python's numbers and NumPy's each round in their own way."""

from __future__ import annotations

import numpy as np

from .arithmetic import binary
from .errors import Untraceable
from .maths import NUMBER_RULES, round_to_int
from .number_types import PYTHON_FLOAT, PYTHON_INT
from .scalars import cast, compare, compute
from .spans import as_index
from .values import Value, fixed, type_of

_MOST_DIGITS = 22  # A double holds no higher power of ten exactly.


def round_number(number: Value, ndigits: Value = None) -> Value:
    if ndigits is None:
        return round_to_int("rint", number)
    digits, source = fixed(as_index(ndigits), "the number of digits"), type_of(number)
    if source.kind == "c" or abs(digits) > _MOST_DIGITS:
        raise Untraceable(f"round takes a real number, and at most {_MOST_DIGITS} digits")
    if not source.weak:
        return NUMBER_RULES[np.round](number, digits)
    if source == PYTHON_FLOAT:
        name = "py_round_to_digits" if digits >= 0 else "py_round_to_tens"
        return compute(PYTHON_FLOAT, f"{name}({{0}}, {{1}})", number, float(10 ** abs(digits)))
    integer = cast(number, PYTHON_INT)
    return integer if digits >= 0 else _to_multiple(integer, 10**-digits)


def _to_multiple(integer: Value, unit: int) -> Value:
    quotient, rest = binary("//", integer, unit), binary("%", integer, unit)
    # An odd quotient tips a tie upwards.
    rounds_up = compare(">", binary("+", rest, binary("&", quotient, 1)), unit // 2)
    return binary("*", binary("+", quotient, rounds_up), unit)
