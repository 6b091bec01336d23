"""NumPy's times in an op. Each is a record with one field, its ticks, which is named after its type."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lanefold._types.times import NOT_A_TIME, ticks_per_tick

from . import arithmetic, scalars
from .errors import Untraceable
from .number_types import FLOAT64, INT64, DType, NumberType
from .scalars import both, cast, either, logical_not, select
from .values import Record, Value, describe, is_constant_number, is_number, type_of

_TICKS = NumberType(INT64)
_NOT_A_TIME = np.int64(NOT_A_TIME)
_MONTHS, _DAYS = np.dtype("M8[M]"), np.dtype("M8[D]")
_DAYS_BEFORE_1970 = 719468  # From March of the year zero.
_UFUNCS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "//": np.floor_divide}


def is_time(value: Value) -> bool:
    return isinstance(value, Record) and value.dtype is not None and value.dtype.kind in "Mm"


def make_time(ticks: Value, dtype: DType) -> Record:
    return Record({str(dtype): ticks}, dtype)


def ticks_in(time: np.datetime64 | np.timedelta64) -> np.int64:
    return time.view(np.int64)


def convert(value: Value, dtype: DType) -> Record:
    """Only to a unit that is as fine or finer."""
    if not is_time(value) or value.dtype.kind != dtype.kind:
        raise Untraceable(f"{_described(value)} does not convert to {dtype}")
    return value if value.dtype == dtype else _unless_missing(_ticks_as(value, dtype), dtype, value)


def binary(symbol: str, a: Value, b: Value) -> Value:
    has_integer = any(is_number(each) and type_of(each).kind in "iu" for each in (a, b))
    is_known = has_integer if symbol == "*" else is_time(a) and is_time(b) and symbol in _UFUNCS
    if not is_known:
        raise Untraceable(f"an op cannot compute {_described(a)} {symbol} {_described(b)}")
    left, right, result = _types_in(_UFUNCS[symbol], a, b)
    x, y = _ticks_as(a, left), _ticks_as(b, right)
    if symbol == "/":
        quotient = arithmetic.binary("/", cast(x, NumberType(FLOAT64)), cast(y, NumberType(FLOAT64)))
        return select(_any_missing(a, b), np.float64("nan"), quotient)
    if symbol == "//":
        return select(_any_missing(a, b), np.int64(0), arithmetic.binary("//", x, y))
    return _unless_missing(arithmetic.binary(symbol, x, y), result, a, b)


def compare(symbol: str, a: Value, b: Value) -> Value:
    if not (is_time(a) and is_time(b)):
        raise Untraceable(f"{_described(a)} cannot be compared with {_described(b)}")
    if symbol == "!=":
        return logical_not(compare("==", a, b))
    left, right, _ = _types_in(np.less, a, b)
    holds = scalars.compare(symbol, _ticks_as(a, left), _ticks_as(b, right))
    return both(holds, logical_not(_any_missing(a, b)))


def negative(value: Value) -> Value:
    """Of a number too."""
    if not is_time(value):
        return arithmetic.negative(value)
    # The ticks of NaT are their own negative.
    return make_time(arithmetic.negative(_ticks(value)), _types_in(np.negative, value)[-1])


def _absolute(time: Value) -> Value:
    ticks = _ticks(time)
    return make_time(select(scalars.compare("<", ticks, 0), _ticks(negative(time)), ticks), time.dtype)


def _extreme(symbol: str, a: Value, b: Value) -> Value:
    if not (is_time(a) and is_time(b)):
        raise Untraceable(f"{_described(a)} cannot be compared with {_described(b)}")
    common = _types_in(np.maximum, a, b)[-1]
    x, y = _ticks_as(a, common), _ticks_as(b, common)
    return _unless_missing(select(scalars.compare(symbol, x, y), x, y), common, a, b)


def _is_missing(time: Value) -> Value:
    if not is_time(time):
        raise Untraceable(f"np.isnat needs a time, not {describe(time)}")
    return scalars.compare("==", _ticks(time), _NOT_A_TIME)


def _constant(cls: type, *arguments: Value) -> Record:
    if not all(is_constant_number(each) or isinstance(each, str) for each in arguments):
        raise Untraceable(f"in an op, {cls.__name__} takes only literals: multiply a timedelta64 instead")
    time = scalars.fold(cls, *arguments)
    return make_time(ticks_in(time), time.dtype)


# The functions that an op can call only for the sake of times, and those that take numbers too.
OWN_RULES: dict[object, Callable[..., Value]] = {
    np.isnat: _is_missing,
    np.datetime64: partial(_constant, np.datetime64),
    np.timedelta64: partial(_constant, np.timedelta64),
}
_SHARED_RULES: dict[object, Callable[..., Value]] = {
    **dict.fromkeys((abs, operator.abs, np.absolute), _absolute),
    **dict.fromkeys((operator.neg, np.negative), negative),
    **{function: partial(binary, symbol) for symbol, function in _UFUNCS.items()},
    np.maximum: partial(_extreme, ">"),
    np.minimum: partial(_extreme, "<"),
}


def rule_for(function: object, arguments: list[Value]) -> Callable[..., Value] | None:
    return OWN_RULES.get(function) or (_SHARED_RULES.get(function) if any(map(is_time, arguments)) else None)


def _ticks(time: Record) -> Value:
    (ticks,) = time.fields.values()
    return ticks


def _ticks_as(value: Value, dtype: DType) -> Value:
    """They mean nothing for NaT."""
    if not is_time(value):
        return cast(value, _TICKS)
    factor = ticks_per_tick(value.dtype, dtype)
    if factor is None and value.dtype.kind == "M" and ticks_per_tick(value.dtype, _MONTHS):
        return _ticks_as(make_time(_first_day(_ticks_as(value, _MONTHS)), _DAYS), dtype)
    if factor is None:
        raise Untraceable(f"an op cannot convert {value.dtype} to {dtype}: use astype ahead of the call")
    return _ticks(value) if factor == 1 else arithmetic.binary("*", _ticks(value), np.int64(factor))


def _first_day(month: Value) -> Value:
    """Both count from 1970. A year that begins in March has its leap day last."""

    def calculate(symbol: str, a: Value, b: Value) -> Value:
        return arithmetic.binary(symbol, a, np.int64(b) if isinstance(b, int) else b)

    from_march_of_zero = calculate("+", month, 1970 * 12 - 2)
    year, month = calculate("//", from_march_of_zero, 12), calculate("%", from_march_of_zero, 12)
    days = calculate("//", calculate("+", calculate("*", month, 153), 2), 5)
    days = calculate("+", days, calculate("*", year, 365))
    for symbol, period in (("+", 4), ("-", 100), ("+", 400)):
        days = calculate(symbol, days, calculate("//", year, period))
    return calculate("-", days, _DAYS_BEFORE_1970)


def _any_missing(*values: Value) -> Value:
    found: Value = False
    for time in filter(is_time, values):
        found = either(found, _is_missing(time))
    return found


def _unless_missing(ticks: Value, dtype: DType, *operands: Value) -> Record:
    return make_time(select(_any_missing(*operands), _NOT_A_TIME, ticks), dtype)


def _types_in(ufunc: Any, *operands: Value) -> tuple[DType, ...]:
    """Those to which NumPy converts the operands, and then that of its result."""
    given = [each.dtype if is_time(each) else INT64 for each in operands]
    try:
        resolved: tuple[DType, ...] = ufunc.resolve_dtypes((*given, None))
    except TypeError:
        raise Untraceable(f"NumPy has no {ufunc.__name__} of {' and '.join(map(str, given))}") from None
    return resolved


def _described(value: Value) -> str:
    return f"a {value.dtype}" if is_time(value) else describe(value)
