"""What the intrinsics do to traced values."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from . import intrinsics, trail
from .captures import Captured, Captures
from .compounds import convert
from .errors import Untraceable
from .frame import Tracing
from .items import from_leaves, leaf_types, leaves_in, leaves_of
from .iteration import members_of
from .number_types import DType, NumberType
from .reads import Reads
from .reverse import Sweep, can_vary
from .scalars import as_data, operand
from .terms import Term, gradient_type
from .values import Expression, Value, describe, fixed


def call_intrinsic(
    tracer: Tracing, intrinsic: Any, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    try:
        bound = inspect.signature(intrinsic).bind(*arguments, **keywords)
    except TypeError as error:
        raise Untraceable(f"{intrinsic.__name__} cannot take these arguments: {error}") from None
    bound.apply_defaults()
    with trail.without_checks(), trail.for_gradients():
        return _RULES[intrinsic](tracer, *bound.args)


def _apply(
    tracer: Tracing, function: Value, argument_types: Value, result_type: Value, leaves: Value
) -> Value:
    _, results = _call_on_leaves(tracer, function, argument_types, result_type, leaves)
    return tuple(results)


def _pull_back(
    tracer: Tracing,
    function: Value,
    argument_types: Value,
    result_type: Value,
    leaves: Value,
    cotangents: Value,
    arrays: Value,
) -> Value:
    inputs, results = _call_on_leaves(tracer, function, argument_types, result_type, leaves)
    seeds = [
        (result, Term.as_gradient(cotangent, result.type.dtype))
        for result, cotangent in zip(results, _counted(cotangents, len(results), "cotangents"), strict=True)
        if cotangent is not None and can_vary(result)
    ]
    sweep = Sweep([result for result, _ in seeds], inputs)
    reads = Reads(tracer.captures, members_of(arrays), sweep.nodes)
    found = sweep.run(seeds, reads.loads, reads.op_calls)
    gradients = tuple(
        operand(found[leaf].masked().node, gradient_type(leaf.type.dtype)) if leaf in found else None
        for leaf in inputs
    )
    return gradients, reads.given(found)


def _call_on_leaves(
    tracer: Tracing, function: Value, argument_types: Value, result_type: Value, leaves: Value
) -> tuple[list[Expression], list[Expression]]:
    """The leaves of the arguments as the function gets them, and those of its result."""
    dtypes = _dtypes(tracer.captures, argument_types)
    result = _dtype(tracer.captures, result_type)
    types = [leaf for dtype in dtypes for leaf in leaf_types(dtype)]
    # The function may also reach a leaf's value in another way, which must not count for its gradient.
    inputs = list(map(as_data, _counted(leaves, len(types), "leaves"), types))

    unused = iter(inputs)
    value = tracer.call(function, [from_leaves(dtype, unused) for dtype in dtypes], {})
    results = leaves_of(convert(value, result), result)
    return inputs, [operand(leaf, NumberType(dtype)) for _, dtype, leaf in results]


def _counted(values: Value, count: int, role: str) -> tuple[Value, ...]:
    members = members_of(values)
    if len(members) != count:
        raise Untraceable(f"{count} {role} are needed here, not {len(members)}")
    return members


def _dtypes(captures: Captures, values: Value) -> list[DType]:
    whole = captures.as_structure(values)
    if whole is not None and all(isinstance(dtype, np.dtype) for dtype in whole):
        return list(whole)
    return [_dtype(captures, value) for value in members_of(values)]


def _dtype(captures: Captures, value: Value) -> DType:
    if not isinstance(value, Captured) or not isinstance(value.held, np.dtype):
        raise Untraceable(f"a NumPy dtype is needed here, not {describe(value)}")
    captures.require_equal(value.path, value.held)
    return value.held


def _pick(tracer: Tracing, values: Value, places: Value) -> Value:
    members = members_of(values)

    def picked(place: Value) -> Value:
        if place is None:
            return None
        if isinstance(place, tuple | list):
            return tuple(map(picked, tracer.captures.as_structure(place) or place))
        place = fixed(place, "a place")
        if not isinstance(place, int | np.integer) or not -len(members) <= place < len(members):
            raise Untraceable(f"a place must be None or an index among {len(members)} values")
        return members[place]

    return picked(places)


def _flatten(tracer: Tracing, value: Value) -> Value:
    return tuple(leaves_in(value))


_RULES: dict[object, Callable[..., Value]] = {
    intrinsics.apply: _apply,
    intrinsics.pull_back: _pull_back,
    intrinsics.pick: _pick,
    intrinsics.flatten: _flatten,
}
