"""An op's state: its layout, and the function that fills it from what a Python function captures."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from . import trail
from .captures import Captures
from .errors import NeedsConstants, Untraceable
from .evaluation import Evaluator, Failure, Ways
from .limits import MOST_STATE_FIELDS, TOO_MANY_CAPTURES
from .number_types import DType
from .translation import AddressOf
from .values import Decisions, Expression

_FORMATS = {
    **{"b1": "?", "f4": "f", "f8": "d"},
    **{"i1": "b", "i2": "h", "i4": "i", "i8": "q"},
    **{"u1": "B", "u2": "H", "u4": "I", "u8": "Q"},
}


class State:
    def __init__(self, expressions: list[Expression]) -> None:
        fields = [node for node in expressions if node.path is not None or node.recipe is not None]
        if len(fields) > MOST_STATE_FIELDS:
            sources = frozenset[str]().union(*(node.captures or () for node in fields))
            if len(sources) > MOST_STATE_FIELDS:
                raise Untraceable(TOO_MANY_CAPTURES)
            raise NeedsConstants(sources)  # A few numbers lead to many, which then become literals.
        # The widest come first, which leaves no gaps.
        fields.sort(key=lambda node: -node.type.dtype.itemsize)
        self.names = {node: f"captured_{index}" for index, node in enumerate(fields)}

    def dtype(self) -> DType:
        return np.dtype([(name, node.type.dtype) for node, name in self.names.items()], align=True)

    def pointers(self) -> dict[str, DType]:
        return {name: node.pointee for node, name in self.names.items() if node.pointee is not None}

    def packer(self, captures: Captures) -> Callable[[Any, AddressOf], bytes]:
        dtypes = [node.type.dtype for node in self.names]
        formats = "".join(_FORMATS[f"{dtype.kind}{dtype.itemsize}"] for dtype in dtypes)
        padding = self.dtype().itemsize - sum(dtype.itemsize for dtype in dtypes)
        pack = struct.Struct(f"={formats}{padding}x").pack
        evaluator = Evaluator(captures, self.names)
        # What an unreached failure is sent as. It keeps to the bounds, on which guards of loads rely.
        spares = [node.bounds[0] if node.bounds else 0 for node in evaluator.nodes]
        ways_to = [trail.current().evaluations.get(node, set()) for node in evaluator.nodes]
        ways = Ways(captures, (way for found in ways_to for way in found))

        def pack_state(function: object, address_of: AddressOf) -> bytes:
            values, has_failed = evaluator.run(function, address_of)
            if has_failed:
                _raise_if_reached(values, ways_to, ways.open_for(function))
                values = [
                    spare if isinstance(value, Failure) else value
                    for value, spare in zip(values, spares, strict=False)
                ]
            return pack(*[values[place] for place in evaluator.places])

        return pack_state


def _raise_if_reached(
    values: list[Any], ways_to: list[set[Decisions]], is_open: Callable[[Decisions], bool]
) -> None:
    for value, ways in zip(values, ways_to, strict=False):
        if isinstance(value, Failure) and value.error is not None and any(map(is_open, ways)):
            raise value.error
