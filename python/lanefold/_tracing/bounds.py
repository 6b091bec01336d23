"""The least and the greatest value that an integer can take, so that what cannot fail gets no check."""

from __future__ import annotations

import operator
from collections.abc import Callable

from .derived import is_known
from .number_types import PYTHON_INT, DType, limits_of
from .values import Bounds, Expression, Value

# Shifts and powers are bounded as if by this count. It is enough to leave every type.
_LARGEST_COUNT = 65


def is_unbounded(value: Value) -> bool:
    """Whether it is a Python integer that only Python has, and that may therefore be of any size."""
    return is_known(value) and value.type == PYTHON_INT and value.bounds is None


def bounds_of(integer: Value) -> Bounds:
    """An unbounded integer gets those of the 64 bits in which the op would receive it."""
    if not isinstance(integer, Expression):
        return int(integer), int(integer)
    return integer.bounds or limits_of(integer.type.dtype)


def lie_within(bounds: Bounds, limits: Bounds) -> bool:
    return limits[0] <= bounds[0] and bounds[1] <= limits[1]


def if_held_by(dtype: DType, bounds: Bounds) -> Bounds | None:
    return bounds if lie_within(bounds, limits_of(dtype)) else None


def bounds_of_either(a: Value, b: Value) -> Bounds:
    ends = (*bounds_of(a), *bounds_of(b))
    return min(ends), max(ends)


def bounds_after(symbol: str, a: Bounds, b: Bounds) -> Bounds:
    """Those of an operator's exact result, and of what the op gives in its place where there is none."""
    magnitude = max(map(abs, a))
    if symbol in ("+", "-", "*"):
        return _at_corners({"+": operator.add, "-": operator.sub, "*": operator.mul}[symbol], a, b)
    if symbol == "//":
        return _at_corners(operator.floordiv, a, b) if b[0] > 0 else (-magnitude, magnitude)
    if symbol == "%":
        return min(b[0] + 1, 0), max(b[1] - 1, 0)
    if symbol in ("&", "|", "^"):
        return _of_bits(symbol, a, b)

    counts = (0, _LARGEST_COUNT) if b[0] < 0 else (min(b[0], _LARGEST_COUNT), min(b[1], _LARGEST_COUNT))
    if symbol == "**":
        largest = max(magnitude ** counts[1], 1)
        return -largest if a[0] < 0 else 0, largest
    return _at_corners(operator.lshift if symbol == "<<" else operator.rshift, a, counts)


def _at_corners(function: Callable[[int, int], int], a: Bounds, b: Bounds) -> Bounds:
    results = [function(left, right) for left in a for right in b]
    return min(results), max(results)


def _of_bits(symbol: str, a: Bounds, b: Bounds) -> Bounds:
    masks = [high for low, high in (a, b) if low >= 0]
    if symbol == "&" and masks:
        return 0, min(masks)
    span = 1 << max((~end if end < 0 else end).bit_length() for end in (*a, *b))
    return 0 if len(masks) == 2 else -span, span - 1
