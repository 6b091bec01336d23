"""The functions that a traced function may call without their source: built-ins, `operator` and the maths."""

from __future__ import annotations

import functools
import inspect
import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from . import arithmetic, compounds, maths
from .arithmetic import cast, fold
from .compounds import choose, items_of, truth
from .errors import Untraceable
from .maths import NUMBER_RULES, Rule
from .number_types import (
    COMPLEX64,
    PYTHON_COMPLEX,
    PYTHON_FLOAT,
    PYTHON_INT,
    NumberType,
    is_number_class,
    promote,
)
from .values import Cursor, List, Value, fixed, is_constant_number, type_of


def _extreme(symbol: str, *values: Value, key: Callable[[Value], Value] | None = None) -> Value:
    candidates = items_of(values[0]) if len(values) == 1 else values
    if not candidates:
        raise Untraceable("an empty sequence has no least or greatest item")
    ranked = [(key(candidate) if key else candidate, candidate) for candidate in candidates]
    best = ranked[0]
    for rival in ranked[1:]:
        best = choose(truth(compounds.compare(symbol, rival[0], best[0])), rival, best)
    return best[1]


def _fold_with(symbol: str, values: Value, start: Value) -> Value:
    return reduce(partial(compounds.binary, symbol), items_of(values), start)


def _complex(real: Value = 0, imag: Value = None) -> Value:
    if imag is None:
        return cast(real, PYTHON_COMPLEX)
    # As with `math`, float32 parts keep their precision.
    is_single = promote(promote(type_of(real), type_of(imag)), PYTHON_COMPLEX).dtype == COMPLEX64
    return arithmetic.make_complex(real, imag, NumberType(COMPLEX64) if is_single else PYTHON_COMPLEX)


def _range(*bounds: Value) -> Value:
    return fold(range, *(fixed(bound, "the length of a loop") for bound in bounds))


def _enumerate(values: Value, start: Value = 0) -> Cursor:
    numbered = enumerate(items_of(values))
    return Cursor(tuple((arithmetic.binary("+", start, index), item) for index, item in numbered))


def _zip(*sequences: Value, strict: Value = False) -> Cursor:
    rows = zip(*map(items_of, sequences), strict=fixed(strict, "strict"))
    return Cursor(fold(tuple, rows))


def _map(function: Callable[..., Value], *sequences: Value) -> Cursor:
    return Cursor(tuple(function(*row) for row in _zip(*sequences).items))


def _reduce(function: Callable[[Value, Value], Value], values: Value, *initial: Value) -> Value:
    return fold(reduce, function, items_of(values), *initial)


_NUMBER_BUILT_INS: dict[object, Rule] = {
    abs: maths.absolute,
    int: lambda value: cast(value, PYTHON_INT),
    float: lambda value: cast(value, PYTHON_FLOAT),
    complex: _complex,
    round: lambda value: maths.round_to_int("rint", value),
    pow: lambda base, exponent: arithmetic.binary("**", base, exponent),
    divmod: lambda a, b: (arithmetic.binary("//", a, b), arithmetic.binary("%", a, b)),
    operator.abs: maths.absolute,
    operator.neg: arithmetic.negative,
    operator.pos: arithmetic.positive,
    operator.invert: arithmetic.invert,
}

_RULES: dict[object, Rule] = {
    **NUMBER_RULES,
    **_NUMBER_BUILT_INS,
    **{function: partial(compounds.binary, symbol) for symbol, function in arithmetic.OPERATORS.items()},
    **{function: partial(compounds.compare, symbol) for symbol, function in arithmetic.COMPARISONS.items()},
    operator.not_: lambda value: arithmetic.logical_not(truth(value)),
    bool: truth,
    len: compounds.length_of,
    ord: lambda character: fold(ord, character),
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    sum: lambda values, start=0: _fold_with("+", values, start),
    math.prod: lambda values, start=1: _fold_with("*", values, start),
    all: lambda values: reduce(arithmetic.both, map(truth, items_of(values)), True),
    any: lambda values: reduce(arithmetic.either, map(truth, items_of(values)), False),
    tuple: lambda values=(): items_of(values),
    list: lambda values=(): List(items_of(values)),
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    reversed: lambda values: Cursor(items_of(values)[::-1]),
    map: _map,
    functools.reduce: _reduce,
}
_IDENTITIES = frozenset(map(id, _RULES))  # Not everything that is asked about can be hashed.
_NEVER_FOLDED = (enumerate, zip, reversed, list)


def is_in_library(function: object) -> bool:
    return is_number_class(function) or id(function) in _IDENTITIES


def call_library(function: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    values = [*arguments, *keywords.values()]
    if function not in _NEVER_FOLDED and values and all(map(_is_literal, values)):
        return fold(partial(function, **keywords), *arguments)

    rule = _RULES.get(function) or (lambda value: cast(value, NumberType(np.dtype(function))))
    try:
        inspect.signature(rule).bind(*arguments, **keywords)
    except TypeError as error:
        raise Untraceable(f"{function.__name__} cannot be traced with these arguments: {error}") from None
    return rule(*arguments, **keywords)


def _is_literal(value: Value) -> bool:
    return is_constant_number(value) or isinstance(value, str)
