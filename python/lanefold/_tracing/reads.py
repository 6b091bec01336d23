"""The gradients of captured arrays: which loads read them, and at which positions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from . import arithmetic, trail
from .captures import Captures
from .errors import NoDerivative, Untraceable
from .number_types import INT64, NumberType
from .reverse import can_vary
from .scalars import operand
from .shares import Share
from .tables import Table
from .terms import Term, gradient_type
from .values import Expression, Value, describe

_INDEX = NumberType(INT64)


class Reads:
    """The loads among `nodes` that read one of `arrays`. An array that is given twice counts as its first."""

    def __init__(self, captures: Captures, arrays: Sequence[Value], nodes: Sequence[Expression]) -> None:
        self._captures = captures
        self._pointers = list(map(_pointer_of, arrays))
        self.loads: dict[Expression, int] = {}  # Each with its array's place.
        self.op_calls: list[Expression] = []  # Those that have one in their state, and so read it unseen.
        loads, op_calls = trail.current().loads, trail.current().op_calls
        for node in nodes:
            if node in loads and can_vary(node) and (place := self._place_of(node.operands[0])) is not None:
                self.loads[node] = place
            if node in op_calls and any(self._place_of(each) is not None for each in op_calls[node].arrays):
                self.op_calls.append(node)

    def _place_of(self, pointer: Expression) -> int | None:
        """Where the array is among `arrays`, by whatever path it was captured."""
        for place, candidate in enumerate(self._pointers):
            if self._captures.are_one_array(pointer, candidate):
                return place
        return None

    def given(self, gradients: Mapping[Expression, Share]) -> Value:
        """For each array, a position and a gradient for each load that has one."""
        reads: list[list[Value]] = [[] for _ in self._pointers]
        for load, place in self.loads.items():
            if load in gradients:
                reads[place].append(_read(load, gradients[load]))
        return tuple(map(tuple, reads))


def _pointer_of(array: Value) -> Expression:
    if isinstance(array, Table) and not array.dtype.names:
        return array.pointer
    # An array of no dimensions is loaded as soon as it is captured, and may be converted.
    node = array
    while isinstance(node, Expression) and node.operands:
        if node in trail.current().loads:
            return node.operands[0]
        node = node.operands[0]
    raise Untraceable(f"only captured arrays of numbers have gradients, and this is {describe(array)}")


def _read(load: Expression, gradient: Share) -> tuple[Expression, Expression]:
    index = operand(0, _INDEX)
    subscripts = trail.current().loads[load]
    if subscripts is None:
        raise NoDerivative("an array gets no gradient through a slice: index the array itself", [])
    if subscripts:
        _, _, in_range = load.operands
        gradient = Share((*gradient.decisions, (in_range, True)), gradient.amount)
        index = Share(gradient.decisions, Term(_flat_position(*subscripts))).masked().node
    return index, operand(gradient.masked().node, gradient_type(load.type.dtype))


def _flat_position(first: trail.Subscript, *others: trail.Subscript) -> Expression:
    flat = first.position
    for position, length in others:
        flat = arithmetic.binary("+", arithmetic.binary("*", flat, length), position)
    return operand(flat, _INDEX)
