"""Which leaves of a function's arguments each number of its result depends on."""

from __future__ import annotations

from typing import Any, TypeAlias

from . import trail
from .errors import Untraceable
from .items import leaves_of
from .iteration import members_of
from .number_types import DType
from .trace import read_arguments
from .tracer import Tracer
from .values import Expression, Record, Value, describe, in_order_of_need, is_number

# None, a frozenset of the positions of leaves, or a tuple of such things.
Dependencies: TypeAlias = Any


def find_dependencies(tracer: Tracer, dtypes: tuple[DType, ...]) -> Dependencies:
    arguments = read_arguments(dtypes)
    leaves = [leaf for pair in zip(arguments, dtypes, strict=True) for _, _, leaf in leaves_of(*pair)]
    needs = {leaf: frozenset([position]) for position, leaf in enumerate(leaves)}

    def needs_of(result: Expression) -> frozenset[int]:
        for node in in_order_of_need([result], lambda node: () if node in needs else node.operands):
            if node not in needs:
                needs[node] = frozenset[int]().union(*(needs[needed] for needed in node.operands))
        return needs[result]

    def mirrored(value: Value) -> Dependencies:
        if value is None:
            return None
        if is_number(value):
            return needs_of(value) if isinstance(value, Expression) else frozenset()
        if isinstance(value, Record | tuple):
            return tuple(map(mirrored, members_of(value)))
        raise Untraceable(f"an op must return a number, a tuple or a struct, not {describe(value)}")

    with trail.for_gradients():
        return mirrored(tracer.call(tracer.captures.read("f"), arguments, {}))
