"""The gradients of captured arrays: which loads read them, and at which positions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from . import arithmetic, trail
from .captures import Captures
from .errors import Untraceable
from .number_types import INT64, NumberType
from .reverse import can_vary
from .scalars import operand
from .shares import Share
from .tables import Table
from .terms import Term, gradient_type
from .values import Expression, Value, describe


class Reads:
    """The loads among `nodes` that read one of `arrays`. An array that is given twice counts as its first."""

    def __init__(self, captures: Captures, arrays: Sequence[Value], nodes: Sequence[Expression]) -> None:
        self._captures = captures
        self._pointers = list(map(_pointer_of, arrays))
        self.loads: dict[Expression, int] = {}  # Each with its array's place.
        for node in nodes:
            if node in trail.current().loads and can_vary(node):
                place = self.place_of(node.operands[0])
                if place is not None:
                    self.loads[node] = place

    def place_of(self, pointer: Expression) -> int | None:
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
    # An array of no dimensions is loaded as soon as it is captured.
    if isinstance(array, Expression) and array.operands and array.operands[0] in trail.current().loads:
        return array.operands[0].operands[0]
    raise Untraceable(f"only captured arrays of numbers have gradients, and this is {describe(array)}")


def _read(load: Expression, gradient: Share) -> tuple[Expression, Expression]:
    steps = trail.current().loads[load]
    position: Value = steps[0].position if steps else 0
    for step in steps[1:]:
        position = arithmetic.binary("+", arithmetic.binary("*", position, step.length), step.position)

    in_range = load.operands[2]
    decisions = (*gradient.decisions, (in_range, True)) if steps else gradient.decisions
    index = Term(operand(position, NumberType(INT64)))
    amount = Share(decisions, gradient.amount).masked()
    return (
        Share(decisions if steps else (), index).masked().node,
        operand(amount.node, gradient_type(load.type.dtype)),
    )
