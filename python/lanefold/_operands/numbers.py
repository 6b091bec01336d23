"""Python numbers among a transform's inputs. As in NumPy, each takes the precision of what it meets."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lanefold._errors import InvalidError
from lanefold._operands.built_ins import NAMESAKES, Builtin
from lanefold._operands.iterators import ConstantIterator, bind
from lanefold._operands.ops import Associative, Operator, bind_op, converted
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, OpNode
from lanefold._types.dtypes import DType, scalar_name
from lanefold._types.times import is_time

Function = Callable[..., Any]


def built_in_of(op: Operator) -> Builtin | None:
    return op if isinstance(op, Builtin) else NAMESAKES.get(id(op))


def bind_beside(number: complex, other: DType, op: Builtin, call: Call) -> Node:
    """A built-in's operand, in the type that NumPy gives it beside items of the type `other`."""
    plain = bind(ConstantIterator(number), call).node
    if other.names is not None or is_time(other):
        return plain
    if scalar_name(other) == "bfloat16":
        return converted(plain, np.dtype(np.complex64) if isinstance(number, complex) else other)
    wanted = np.result_type(other, number)
    if isinstance(number, int) and wanted.kind in "iu" and not _fits(number, wanted):
        if op._gives_bool:
            return plain
        raise InvalidError(f"the number {number} does not fit the other input's type, {wanted}")
    with np.errstate(over="ignore"):
        call.slots[plain.slot] = np.array(number, wanted).tobytes()
    return plain._replace(item=wanted)


def _fits(number: int, integer: DType) -> bool:
    limits = np.iinfo(integer)
    return limits.min <= number <= limits.max


def bind_with_numbers(
    op: Function | Associative,
    numbers: Mapping[int, complex],
    call: Call,
    arguments: tuple[DType, ...],
    stored: DType | None,
) -> tuple[OpNode, DType]:
    """As `bind_op`, for a Python function that also gets `numbers`, by their places among its arguments.

    The function captures them, since the tracer gives a captured number the type of whatever it meets.
    """
    function = op.function if isinstance(op, Associative) else op
    capturing = with_numbers(function, numbers)
    bound = bind_op(capturing, call, arguments, stored)

    # A replay has the caller's function, and must check and pack what that captures by then.
    def for_given(hook: Function) -> Function:
        return lambda given, *rest: hook(with_numbers(given, numbers), *rest)

    call.traced = [
        (function, for_given(guard)) if each is capturing else (each, guard) for each, guard in call.traced
    ]
    for slot, (each, pack) in call.packers.items():
        if each is capturing:
            call.packers[slot] = (function, for_given(pack))
    return bound


def with_numbers(function: Function, numbers: Mapping[int, complex]) -> Function:
    """A function of the other arguments."""
    for place in sorted(numbers, reverse=True):
        function = _with_argument(function, place, numbers[place])
    return function


def _with_argument(function: Function, place: int, number: complex) -> Function:
    return lambda *items: function(*items[:place], number, *items[place:])
