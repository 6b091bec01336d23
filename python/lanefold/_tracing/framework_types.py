"""The types that PyTorch's and JAX's functions give. Unlike in NumPy, an integer never widens a float."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lanefold._errors import UnsupportedError
from lanefold._types.dtypes import scalar_named

from .errors import Untraceable
from .maths import Rule
from .mixed import convert_number
from .number_types import (
    BOOL,
    COMPLEX64,
    FLOAT32,
    FLOAT64,
    INT64,
    PYTHON_COMPLEX,
    PYTHON_FLOAT,
    PYTHON_INT,
    DType,
    NumberType,
    is_narrow_float,
    promote,
)
from .scalars import cast, select
from .values import Value, describe, fixed, is_number, type_of


@dataclass(frozen=True)
class Promotion:
    """Where the two frameworks differ."""

    defaults: dict[NumberType, DType]  # For a Python number that meets only arrays of a lower kind.
    float_of_wide_integers: DType

    def common_type(self, types: Sequence[NumberType]) -> NumberType:
        inexact = [each for each in types if each.kind in "fc"]
        integral = [each for each in types if each.kind in "iu"]
        common = functools.reduce(promote, inexact or integral or types)
        if common in self.defaults and not all(each.weak for each in types):
            return NumberType(self.defaults[common])
        return common

    def float_type(self, types: Sequence[NumberType]) -> NumberType:
        common = self.common_type(types)
        if common.kind in "fc":
            return common
        if common.weak:
            return PYTHON_FLOAT
        return NumberType(self.float_of_wide_integers if common.dtype.itemsize == 8 else FLOAT32)

    def in_common_type(self, rule: Rule) -> Rule:
        return _promoting(rule, self.common_type)

    def in_floats(self, rule: Rule) -> Rule:
        return _promoting(rule, self.float_type)

    def where(self, condition: Value, a: Value, b: Value) -> Value:
        common = self.common_type([NumberType(BOOL), type_of(a), type_of(b)])
        return select(cast(condition, NumberType(BOOL)), cast(a, common), cast(b, common))

    def as_array(self, value: Value, dtype: Value = None) -> Value:
        if dtype is not None:
            return as_type(value, dtype)
        return cast(value, self.common_type([NumberType(BOOL), type_of(value)]))


TORCH = Promotion({PYTHON_INT: INT64, PYTHON_FLOAT: FLOAT32, PYTHON_COMPLEX: COMPLEX64}, FLOAT32)
JAX = Promotion({}, FLOAT64)


def _promoting(rule: Rule, choose_type: Callable[[Sequence[NumberType]], NumberType]) -> Rule:
    """The rule gets all of its numbers in one of NumPy's types. A 16-bit result is rounded only once."""

    @functools.wraps(rule)
    def call(first: Value, /, *others: Value, **keywords: Value) -> Value:
        numbers = [first, *filter(is_number, (*others, *keywords.values()))]
        target = choose_type([type_of(number) for number in numbers])
        working = NumberType(FLOAT32 if is_narrow_float(target.dtype) else target.dtype)

        def prepared(value: Value) -> Value:
            return cast(value, working) if is_number(value) else value

        named = {name: prepared(value) for name, value in keywords.items()}
        result = rule(prepared(first), *map(prepared, others), **named)
        return cast(result, target) if type_of(result).kind == target.kind else result

    return call


def is_torch_dtype(candidate: object) -> bool:
    return (type(candidate).__module__, type(candidate).__name__) == ("torch", "dtype")


def as_type(value: Value, dtype: Value) -> Value:
    """`dtype` is a name, or a type of NumPy, PyTorch or JAX."""
    held: Value = getattr(fixed(dtype, "a type"), "held", dtype)
    if not isinstance(held, str | type | np.dtype) and not is_torch_dtype(held):
        raise Untraceable(f"a type is needed here, not {describe(dtype)}")
    try:
        name = str(held).removeprefix("torch.") if is_torch_dtype(held) else _name_of(held)
        return convert_number(value, NumberType(scalar_named(name)))
    except (TypeError, UnsupportedError) as error:
        raise Untraceable(str(error)) from None


def _name_of(dtype: str | type | DType) -> str:
    # NumPy may not know this name.
    return "bfloat16" if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype).name


def full_like(like: Value, fill_value: Value, dtype: Value = None) -> Value:
    return cast(fill_value, type_of(like)) if dtype is None else as_type(fill_value, dtype)
