"""The init and the op of a scan or reduce, and the type of partial results that they imply."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lanefold._errors import InvalidError
from lanefold._operands.built_ins import (
    bit_and,
    bit_or,
    bit_xor,
    logical_and,
    logical_or,
    maximum,
    minimum,
    multiplies,
    plus,
    stated_identity,
)
from lanefold._operands.iterators import ConstantIterator, ZipIterator, as_items, bind
from lanefold._operands.ops import Operator, trace
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node
from lanefold._tracing import Translation
from lanefold._types.accumulation import sum_accumulator
from lanefold._types.dtypes import (
    DType,
    as_value,
    field_types,
    has_array_fields,
    is_tuple,
    is_value,
    scalar_name,
    tuple_dtype,
)
from lanefold._types.names import type_name
from lanefold._types.times import NOT_A_TIME, as_time, is_time


def widens(op: Operator) -> bool:
    return op is plus or op is multiplies or stated_identity(op) is not None


def default_init(op: Operator, dtype: DType) -> object:
    if not widens(op):
        raise InvalidError(
            "an exclusive scan needs an init, unless its op is a built-in that does arithmetic"
        )
    if stated_identity(op) is not None:
        return stated_identity(op)
    if dtype.names:
        return tuple(default_init(op, field) for field in field_types(dtype))
    return op is multiplies


def identity_of(op: Operator, dtype: DType) -> object:
    """The init that changes no fold of such items, or None if none is known."""
    if stated_identity(op) is not None:
        return stated_identity(op)
    if dtype.names:
        if has_array_fields(dtype) or not widens(op):
            return None
        return tuple(identity_of(op, field) for field in field_types(dtype))
    if op is multiplies or op is logical_and:
        return True
    if op is plus or op is logical_or or op is bit_or or op is bit_xor:
        return False
    if op is bit_and and dtype.kind in "biu":
        return np.invert(dtype.type(0))
    if (op is minimum or op is maximum) and is_time(dtype):
        return np.int64(-NOT_A_TIME - 1 if op is minimum else NOT_A_TIME + 1).view(dtype)
    if (op is minimum or op is maximum) and dtype.kind != "c":
        lowest, highest = _limits_of(dtype)
        return highest if op is minimum else lowest
    return None


def _holds(integer: DType, number: float) -> bool:
    lowest, highest = _limits_of(integer)
    return lowest <= number <= highest


@cache
def _limits_of(dtype: DType) -> tuple[float, float]:
    if dtype.kind == "b":
        return False, True
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return -math.inf, math.inf


def bind_init(
    init: object, expected: DType, call: Call, is_widened: bool, count: int | None = None
) -> tuple[Node, DType]:
    """The init, and the type that it counts as. Python's numbers and tuples adapt to `expected`.

    With a `count` it has an item for each of that many folds.
    """
    if isinstance(init, tuple) and is_tuple(expected):
        return _bind_tuple(init, expected, call, is_widened, count)
    if isinstance(init, tuple) and as_items(init) is not init:
        return bind_init(ZipIterator(*init, record=expected), expected, call, is_widened, count)
    if isinstance(init, tuple) and expected.names:
        return bind(ConstantIterator(init, expected), call).node, expected
    if is_time(expected) and (is_value(init) or (isinstance(init, np.ndarray) and count is None)):
        init = as_time(as_value(init)[()], expected)
    if isinstance(init, int | float | complex) and not isinstance(init, np.generic):
        counted = _type_of_number(init, expected)
        is_wide = is_widened or scalar_name(counted) == "bfloat16"
        return bind(
            ConstantIterator(init, sum_accumulator(counted) if is_wide else counted), call
        ).node, counted

    is_known = is_value(init) or (isinstance(init, np.ndarray) and count is None)
    operand = bind(ConstantIterator(init) if is_known else init, call)
    if count is not None:
        if call.runs and operand.length not in (None, count):
            raise InvalidError(f"the init must hold one item or {count}, not {operand.length}")
        return operand.node, operand.node.item
    if operand.length is None and _varies(operand.node):
        raise InvalidError("the init must hold one item, but it is unbounded: use a TakeIterator")
    if operand.length not in (None, 1):
        raise InvalidError(f"the init must hold one item, not {operand.length}")
    return operand.node, operand.node.item


def _varies(unbounded: Node) -> bool:
    return unbounded.form in ("counting", "generate") or any(map(_varies, unbounded.parts))


def _bind_tuple(
    init: tuple[object, ...], expected: DType, call: Call, is_widened: bool, count: int | None
) -> tuple[Node, DType]:
    fields = field_types(expected)
    if len(init) != len(fields):
        raise InvalidError(f"the init has {len(init)} fields, but the items have {len(fields)}")
    bound = [
        bind_init(member, field, call, is_widened, count) for member, field in zip(init, fields, strict=True)
    ]
    parts = tuple(node for node, _ in bound)
    node = Node("zip", tuple_dtype(tuple(part.item for part in parts)), parts, detail=False)
    return node, tuple_dtype(tuple(counted for _, counted in bound))


def _type_of_number(number: complex, expected: DType) -> DType:
    """As in NumPy, a Python number takes the items' type where that can hold it."""
    if expected.names:
        raise InvalidError(f"the init is a number, but the items are of the type {type_name(expected)}")
    if scalar_name(expected) == "bfloat16":
        return np.dtype(np.complex64) if isinstance(number, complex) else expected
    dtype = np.result_type(expected, number)
    if dtype.kind in "iu" and not _holds(dtype, number.real):
        dtype = np.result_type(dtype, np.min_scalar_type(number))
        if dtype.kind not in "iu":
            raise InvalidError(f"no integer type holds both the init {number} and items of {expected}")
    return dtype


def check_init_fits(init: object, accumulator: DType) -> None:
    """An accumulator that is given, or that the op declares, does not widen for a Python number."""
    if isinstance(init, tuple):
        for member, field in zip(init, field_types(accumulator), strict=False):
            check_init_fits(member, field)
        return
    if not isinstance(init, int | float) or accumulator.kind not in "iu":
        return
    if not _holds(accumulator, init) or init % 1:
        raise InvalidError(f"the init {init} does not fit in the accumulator's type, {accumulator}")


class InitPacker(NamedTuple):
    """Packs another Python number as a call's init, if it leads to the same types as the `first`."""

    first: object
    packed: bytes
    expected: DType
    counted: DType
    item: DType
    accumulator: DType

    def pack(self, init: float, _: object) -> bytes | None:
        if init is self.first:
            return self.packed
        if _type_of_number(init, self.expected) != self.counted:
            return None
        check_init_fits(init, self.accumulator)
        return np.array(init, self.item).tobytes()


def in_every_field(chosen: DType, item: DType) -> DType:
    """The accumulator for which one number's type stands, where the items are records."""
    if chosen.names or (item.subdtype is None and not item.names):
        return chosen
    if item.subdtype is not None:
        return np.dtype((chosen, item.shape))
    fields = tuple(in_every_field(chosen, field) for field in field_types(item))
    return (
        tuple_dtype(fields)
        if is_tuple(item)
        else np.dtype(list(zip(item.names or (), fields, strict=True)), align=True)
    )


def trace_fold_op(function: Callable[..., Any], call: Call, operands: DType, is_fixed: bool) -> Translation:
    """Its result is the accumulator, which is the type of the `operands` if that `is_fixed`."""
    translation = trace(function, call, (operands, operands), operands if is_fixed else None)
    if translation.result == operands:
        return translation
    # The op is given its own results, so it is traced again for those. A tuple stands for a struct.
    keeps_struct = is_tuple(translation.result) and operands.names and not is_tuple(operands)
    accumulator = operands if keeps_struct else translation.result
    return trace(function, call, (accumulator, accumulator), accumulator)
