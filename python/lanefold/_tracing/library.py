"""The functions that a traced function may call without their source: built-ins, `operator` and the maths."""

from __future__ import annotations

import functools
import inspect
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import arithmetic, changes, compounds, folding, maths, scalars, trail
from .classes import has_own
from .compounds import truth
from .derived import can_derive, derive
from .errors import Untraceable
from .iteration import indexed, items_of, iterate, length_of, mapped, members_of, through, zipped
from .limits import check_size
from .linear_algebra import ARRAY_RULES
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
from .rounding import round_number
from .scalars import cast, fold
from .small_arrays import on_each_number
from .spans import Span, span_of
from .stores import ATOMIC_RULES
from .times import OWN_RULES, rule_for
from .values import Cursor, Expression, Indexed, List, Value, fixed, is_constant_number, is_number, type_of


def _complex(real: Value = 0, imag: Value = None) -> Value:
    if imag is None:
        return cast(real, PYTHON_COMPLEX)
    # As with `math`, float32 parts keep their precision.
    is_single = promote(promote(type_of(real), type_of(imag)), PYTHON_COMPLEX).dtype == COMPLEX64
    return scalars.make_complex(real, imag, NumberType(COMPLEX64) if is_single else PYTHON_COMPLEX)


def _range(*bounds: Value) -> Value:
    if len(bounds) > 3 or (scalars.are_constants(*bounds) and bounds[2:] != (0,)):
        return fold(range, *bounds)
    return span_of(0, *bounds, 1) if len(bounds) == 1 else span_of(*(*bounds, 1)[:3])


def _enumerate(values: Value, start: Value = 0) -> Cursor:
    first = cast(start, PYTHON_INT)
    if scalars.are_constants(first) and first == 0:
        return mapped(lambda position, item: (position, item), iterate(values))
    return mapped(lambda position, item: (arithmetic.binary("+", first, position), item), iterate(values))


def _zip(*sequences: Value, strict: Value = False) -> Cursor:
    return zipped(list(map(iterate, sequences)), is_strict=fixed(strict, "strict"))


def _map(function: Callable[..., Value], *sequences: Value) -> Cursor:
    return replace(mapped(lambda _, row: function(*row), _zip(*sequences)), calls_a_function=True)


def _reversed(values: Value) -> Cursor:
    if isinstance(values, Cursor) or any(has_own(values, name) for name in _DECIDE_REVERSAL):
        raise Untraceable("only a plain sequence can be reversed")
    sequence = indexed(values)
    if sequence is None:
        since, last = changes.now(), len(members_of(values)) - 1
        places = iterate(tuple(range(last, -1, -1)))
        return mapped(lambda _, place: members_of(*changes.still_usable([values], since))[place], places)
    with trail.without_checks():
        backwards = Span(arithmetic.binary("-", sequence.count, 1), -1, sequence.count)
    return through(Indexed(sequence.count, lambda position: sequence.at(backwards.at(position))))


def _tuple(values: Value = ()) -> tuple[Value, ...]:
    items = items_of(values)
    check_size(items)
    return items


def _is_false(value: Value) -> Value:
    return scalars.logical_not(truth(value))


_DECIDE_REVERSAL = ("__reversed__", "__getitem__", "__len__")
_NUMBER_BUILT_INS: dict[object, Rule] = {
    abs: maths.absolute,
    int: lambda value: cast(value, PYTHON_INT),
    float: lambda value: cast(value, PYTHON_FLOAT),
    complex: _complex,
    round: round_number,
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
    **{function: partial(compounds.compare, symbol) for symbol, function in scalars.COMPARISONS.items()},
    operator.not_: _is_false,
    bool: truth,
    len: length_of,
    ord: lambda character: fold(ord, character),
    min: partial(folding.extreme, "<"),
    max: partial(folding.extreme, ">"),
    sum: lambda values, start=0: folding.fold_with("+", values, start),
    math.prod: lambda values, start=1: folding.fold_with("*", values, start),
    all: lambda values: scalars.logical_not(folding.any_passes(_is_false, values)),
    any: lambda values: folding.any_passes(truth, values),
    iter: iterate,
    tuple: _tuple,
    list: lambda values=(): List(_tuple(values)),
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    reversed: _reversed,
    map: _map,
    functools.reduce: folding.reduce,
    **ARRAY_RULES,
    **ATOMIC_RULES,
}
_IDENTITIES = frozenset(map(id, _RULES | OWN_RULES))  # Not everything that is asked about can be hashed.
_NEVER_FOLDED = (range, enumerate, zip, reversed, list, iter, *ARRAY_RULES)
# The place of the sequence among the arguments of each function that folds one.
FOLDED_ARGUMENT = {**dict.fromkeys((min, max, sum, math.prod, all, any), 0), functools.reduce: 1}


def is_in_library(function: object) -> bool:
    return is_number_class(function) or id(function) in _IDENTITIES


def call_library(function: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if not keywords and (rule_for_times := rule_for(function, arguments)):
        return rule_for_times(*arguments)
    values = [*arguments, *keywords.values()]
    is_conversion = is_number_class(function) and all(map(is_number, values))
    if function not in _NEVER_FOLDED and not is_conversion and values and all(map(_is_literal, values)):
        return fold(partial(function, **keywords), *arguments)

    rule = _RULES.get(function) or (lambda value: compounds.convert(value, np.dtype(function)))
    try:
        inspect.signature(rule).bind(*arguments, **keywords)
    except TypeError as error:
        raise Untraceable(f"{function.__name__} cannot be traced with these arguments: {error}") from None
    if (isinstance(function, np.ufunc) or function is abs) and function not in ARRAY_RULES:
        rule = partial(on_each_number, rule)
    if (function in NUMBER_RULES or function is round) and not keywords:
        return call_on_numbers(function, rule, arguments)
    return rule(*arguments, **keywords)


def call_on_numbers(function: Callable[..., Any], rule: Rule, arguments: list[Value]) -> Value:
    """Leaves the call to Python if that has all of the arguments. The rule then gives only the type."""
    if can_derive(PYTHON_FLOAT, *arguments):
        with trail.unchecked():
            traced = rule(*arguments)
        if isinstance(traced, Expression) and can_derive(traced.type, *arguments):
            return derive(traced.type, function, *arguments)
    return rule(*arguments)


def _is_literal(value: Value) -> bool:
    return is_constant_number(value) or isinstance(value, str)
