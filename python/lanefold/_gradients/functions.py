"""The built-in ops as Python functions, which the tracer can differentiate."""

import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lanefold._operands import built_ins
from lanefold._operands.built_ins import COMPARISONS, Builtin, namesake_of
from lanefold._operands.ops import Associative, Operator
from lanefold._staging.trees import Tree
from lanefold._tracing import flatten, pick
from lanefold._types.dtypes import DType, field_types


def same(item: Any) -> Any:
    return item


def _larger(left: Any, right: Any) -> Any:
    """The earlier item wins a tie, and the first NaN beats every number, as in `arg_max`."""
    return right if left < right or (right != right and left == left) else left


def _smaller(left: Any, right: Any) -> Any:
    return right if right < left or (right != right and left == left) else left


def _compose_affine(first: Any, second: Any) -> Any:
    return first[0] * second[0], second[0] * first[1] + second[1]


def _merge_moments(left: Any, right: Any) -> Any:
    count = left[0] + right[0]
    share = right[0] / count if count else 0.0
    step = right[1] - left[1]
    return count, left[1] + step * share, left[2] + right[2] + step * step * left[0] * share


def _field_by_field(function: Callable[[Any, Any], Any], item: DType) -> Callable[[Any, Any], Any]:
    nesting = _places_in(item, itertools.count())
    return lambda left, right: pick(tuple(map(function, flatten(left), flatten(right))), nesting)


def _places_in(item: DType, places: Iterator[int]) -> Tree:
    if item.names is None:
        return next(places)
    return tuple(_places_in(field, places) for field in field_types(item))


_ARITHMETIC: dict[Builtin, Callable[..., Any]] = {
    built_ins.plus: operator.add,
    built_ins.minus: operator.sub,
    built_ins.multiplies: operator.mul,
    built_ins.divides: operator.truediv,
}
_FUNCTIONS: dict[Builtin, Callable[..., Any]] = {
    **_ARITHMETIC,
    **COMPARISONS,
    built_ins.modulus: np.fmod,
    built_ins.negate: operator.neg,
    built_ins.identity: same,
    built_ins.minimum: _smaller,
    built_ins.maximum: _larger,
    built_ins.logical_and: np.logical_and,
    built_ins.logical_or: np.logical_or,
    built_ins.log_add_exp: np.logaddexp,
    built_ins.compose_affine: _compose_affine,
    built_ins.merge_moments: _merge_moments,
}


def as_function(op: Operator, item: DType) -> Any:
    """For an op over such items. An `Op` stays one, since a traced function can call it."""
    op = op.function if isinstance(op, Associative) else op
    built_in = op if isinstance(op, Builtin) else namesake_of(op)
    if built_in is None:
        return op
    if item.names and built_in in _ARITHMETIC:
        return _field_by_field(_ARITHMETIC[built_in], item)
    return (
        _FUNCTIONS[built_in] if built_in is op or built_in in (built_ins.minimum, built_ins.maximum) else op
    )
