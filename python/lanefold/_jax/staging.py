"""Makes a call on JAX's arrays an operation of JAX's, whether or not it is being traced."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import jax
import numpy as np

from lanefold._algorithms.parts import REST
from lanefold._algorithms.teams import team_for_each
from lanefold._algorithms.transform import for_each, transform
from lanefold._arrays.outlines import NeedsValueError, Outline, UnknownLengthsError
from lanefold._errors import Error
from lanefold._jax.primitive import apply, is_inexact
from lanefold._jax.programs import Program, is_number, program_of
from lanefold._jax.sharding import gathered, varying_like
from lanefold._operands.built_ins import Builtin
from lanefold._operands.numbers import built_in_of, with_numbers
from lanefold._operands.ops import Op
from lanefold._staging.calls import PureCall
from lanefold._staging.inference import infer
from lanefold._staging.namespaces import is_array
from lanefold._staging.templates import split
from lanefold._staging.trees import Tree, leaves, mapped, nested_like
from lanefold._types.dtypes import DType, is_value


def stage(call: PureCall, arrays: Sequence[Any]) -> Tree:
    """Gives the call's results, or NotImplemented if it is made for the effects of its op."""
    if call.algorithm in (for_each, team_for_each):
        return NotImplemented
    if call.algorithm is transform and any(map(is_number, arrays)):
        call, arrays = _with_numbers_typed(call, arrays)
    try:
        program = program_of(call, arrays)
    except UnknownLengthsError as error:
        return _count_and_cut(call, arrays, error)
    except NeedsValueError as error:
        known = list(arrays)
        known[error.place] = _value_of(arrays[error.place], error, error.is_number)
        return call.run(known)
    return _results_of(program, arrays)


def _with_numbers_typed(call: PureCall, arrays: Sequence[Any]) -> tuple[PureCall, Sequence[Any]]:
    """A transform's input that was a Python number takes the type of what it meets, as it would have."""
    inputs, options = call.template.fill(arrays)
    numbers = {place: each for place, each in enumerate(inputs) if is_number(each)}
    others, op = [each for place, each in enumerate(inputs) if place not in numbers], options["op"]
    if not numbers or all(map(is_value, others)) or isinstance(op, Op):
        return call, arrays
    if (built_in := built_in_of(op)) is None:
        inputs, options["op"] = others, with_numbers(op, numbers)
    elif all(map(is_array, others)):
        common = jax.numpy.result_type(*inputs)
        inputs = [_as_operand(each, common, built_in) if is_number(each) else each for each in inputs]
    template, arrays = split((tuple(inputs), options), is_array)
    return replace(call, template=template), arrays


def _as_operand(number: Any, common: DType, op: Builtin) -> Any:
    """An integer must not wrap. It is compared by its value, and in arithmetic it must fit the type."""
    if common.kind not in "iu" or np.can_cast(number.dtype, common):
        return number.astype(common)
    if op._gives_bool:
        return number.astype(number.dtype)
    return transform(jax.numpy.zeros((), common), op=lambda zero: zero + number)


def _results_of(program: Program, arrays: Sequence[Any]) -> Tree:
    weak = tuple(place for place, array in enumerate(arrays) if is_number(array))
    operands = list(arrays)
    if any(isinstance(array, jax.core.Tracer) for array in arrays):
        operands = [varying_like(gathered(array), arrays) for array in operands]
    results = apply(program, operands)
    if weak:
        typed = zip(results, _types_with_numbers(program, weak), strict=True)
        results = [_no_wider_than(result, dtype) for result, dtype in typed]
    return nested_like(program.results, results)


@lru_cache(maxsize=256)
def _types_with_numbers(program: Program, weak: tuple[int, ...]) -> list[DType]:
    """A weakly typed scalar is a Python number that JAX has taken, so it has as little say in the types."""
    arrays: list[Any] = program.outlines(program.work.call.device)
    for place in weak:
        arrays[place] = arrays[place].dtype.type(1).item()
    try:
        results: list[Outline] = leaves(infer(program.call, arrays))
    except Error:  # It stands where only an array can.
        results = program.flat_results
    return [result.dtype for result in results]


def _no_wider_than(result: Any, dtype: DType) -> Any:
    is_wider = is_inexact(result) and dtype.kind not in "biu" and dtype.itemsize < result.dtype.itemsize
    return result.astype(dtype) if is_wider else result


def _value_of(array: Any, refusal: Error, is_number: bool = True) -> Any:
    try:
        return array.item() if is_number else np.asarray(array)
    except (jax.errors.ConcretizationTypeError, jax.errors.TracerArrayConversionError):
        raise refusal from None


def _count_and_cut(call: PureCall, arrays: Sequence[Any], refusal: UnknownLengthsError) -> Tree:
    """Asks for whole results and their count, and waits for that."""
    arguments, options = call.template.fill(arrays)
    template, arrays = split((arguments, {**options, refusal.option: True}), is_array)
    program = program_of(replace(call, template=template), arrays)
    *results, counts = _results_of(program, arrays)
    lengths = [_value_of(count, refusal) for count in (counts if counts.ndim else [counts])]

    work, cut = program.work, []
    for result, (axis, part) in zip(results, work.counted.values(), strict=True):
        if part == REST:
            length = _item_count(leaves(result)[0].shape[axis], options.get("count"), refusal) - sum(lengths)
        else:
            length = lengths[part]
        start_of = partial(jax.lax.slice_in_dim, start_index=0, limit_index=length, axis=axis)
        cut.append(mapped(start_of, result))
    return cut[0] if len(cut) == 1 else tuple(cut)


def _item_count(room: int, given: Any, refusal: Error) -> int:
    """A future count may leave fewer items than the results have room for."""
    if not hasattr(given, "item"):
        return room
    return min(max(int(_value_of(given, refusal)), 0), room)
