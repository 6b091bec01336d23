"""Integers that are Python's on some ways through a function, and NumPy's on the others.

Such an integer has NumPy's type. It remembers where it is Python's, since there it must not wrap.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from . import trail
from .bounds import bounds_of, is_unbounded, lie_within
from .derived import is_known
from .number_types import INT64, PYTHON_BOOL, PYTHON_INT, NumberType, limits_of
from .scalars import both, cast, either, logical_not, select
from .values import Bounds, Expression, PythonPart, Value, expression, interned, is_mixed, type_of, variable


def select_mixed(condition: Value, a: Value, b: Value) -> Value:
    """As `select`, for where each side keeps its own type in Python."""
    chosen = select(condition, a, b)
    if not _can_be_mixed(chosen) or chosen is a or chosen is b:
        return chosen
    sides = [
        (condition, _python_part(a, chosen.type)),
        (logical_not(condition), _python_part(b, chosen.type)),
    ]
    parts = [PythonPart(both(taken, part.holds), part.bounds) for taken, part in sides if part is not None]
    if not parts:
        return chosen
    ends = [end for part in parts for end in part.bounds]
    return _mixed(chosen, reduce(either, (part.holds for part in parts)), (min(ends), max(ends)))


def checked_as_python(result: Value, function: Callable[..., Value], *operands: Value) -> Value:
    """`result` is NumPy's for `function`. Where all operands are Python's, it must hold Python's too."""
    if not any(map(is_mixed, operands)) or not _can_be_mixed(result):
        return result
    parts = [part for operand in operands if (part := _python_part(operand, result.type)) is not None]
    if len(parts) < len(operands):
        return result
    holds = reduce(both, (part.holds for part in parts))
    with trail.Assuming(((holds, True),)):
        exact = cast(function(*map(_as_python, operands)), result.type)
    return _mixed(result, holds, bounds_of(exact))


def convert_number(value: Value, target: NumberType) -> Value:
    """A conversion that the function itself asks for."""
    if is_mixed(value) and target.kind in "iu":
        with trail.Assuming(((value.python.holds, True),)):
            cast(_as_python(value), target)
    return cast(value, target)


def mixed_variable(number_type: NumberType) -> Expression:
    lowest, highest = limits_of(number_type.dtype)
    return _mixed(variable(number_type), variable(PYTHON_BOOL), (lowest, min(highest, limits_of(INT64)[1])))


def python_condition(value: Value, held_as: NumberType) -> Value:
    """Where the integer is Python's."""
    part = _python_part(value, held_as)
    return False if part is None else part.holds


def _can_be_mixed(value: Value) -> bool:
    is_computed = isinstance(value, Expression) and not is_known(value)
    return is_computed and value.type.kind in "iu" and not value.type.weak


def _python_part(value: Value, held_as: NumberType) -> PythonPart | None:
    if is_mixed(value):
        return PythonPart(*value.python)
    if type_of(value) not in (PYTHON_INT, PYTHON_BOOL):
        return None
    bounds = limits_of(held_as.dtype) if is_unbounded(value) else bounds_of(value)
    # Only uint64 holds a larger one, and it is then meant as a mask or a seed.
    return PythonPart(True, bounds) if lie_within(bounds, limits_of(INT64)) else None


def _as_python(value: Value) -> Value:
    if not is_mixed(value):
        return value
    return expression(PYTHON_INT, "int64_t({0})", cast(value, value.type), bounds=value.python.bounds)


def _mixed(integer: Expression, holds: Expression, bounds: Bounds) -> Expression:
    if not lie_within(bounds, limits_of(INT64)):
        return integer
    plain = cast(integer, integer.type)
    part = PythonPart(holds, bounds)
    made = Expression(plain.type, "{0}", (plain,), plain.captures, bounds=plain.bounds, python=part)
    return interned((id(plain), id(holds), bounds), made)
