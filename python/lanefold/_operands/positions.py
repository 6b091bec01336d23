"""Starts an iterator at a later item, or runs an unbounded one backwards."""

import operator
import struct

import numpy as np

from lanefold._errors import UnsupportedError
from lanefold._operands.arguments import as_size
from lanefold._operands.iterators import Iterator, bind
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand, SourceOp
from lanefold._types.dtypes import INT64, DType

# Their item at an index is made of their parts' items at that index.
_ITEM_BY_ITEM = ("constant", "discard", "zip", "transform", "transform_output")


class SlicedIterator(Iterator):
    """`base + offset`: the items from that one on."""

    def __init__(self, base: Iterator, offset: int) -> None:
        offset = operator.index(offset)
        if isinstance(base, SlicedIterator):
            base, offset = base._bases[0], base._offset + offset
        super().__init__(base)
        self._offset: int = as_size(offset, "an iterator's offset")

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = bind(self._bases[0], call, stored)
        if base.length is None:
            return Operand(_moved(base.node, self._offset, False, call), None)
        # The library can drop only the last items of an iterator.
        item, rest = base.node.item, max(base.length - self._offset, 0)
        kept = Node("take", item, (Node("reverse", item, (base.node,)),), call.add_integer(rest))
        return Operand(Node("reverse", item, (kept,)), rest)


def backwards_from_first(unbounded: Operand, call: Call) -> Operand:
    """Its items at 0, -1, -2, ..."""
    return Operand(_moved(unbounded.node, 0, True, call), None)


def _moved(node: Node, offset: int, is_backwards: bool, call: Call) -> Node:
    """The positions in an unbounded tree all come from its counters, so only those change."""
    parts = node.parts
    if node.form == "counting":
        return _moved_counter(node, offset, is_backwards, call)
    if node.form == "generate":
        indices = Node("counting", INT64, slot=call.add_integer(0))
        return _moved(node._replace(form="transform", parts=(indices,)), offset, is_backwards, call)
    if node.form == "permutation":
        return node._replace(parts=(parts[0], _moved(parts[1], offset, is_backwards, call)))
    if node.form == "strided":
        offset *= struct.unpack("q", call.slots[node.slot])[0]
    elif node.form not in _ITEM_BY_ITEM:
        raise UnsupportedError(f"an unbounded {node.form} iterator cannot be moved: use a TakeIterator")
    return node._replace(parts=tuple(_moved(part, offset, is_backwards, call) for part in parts))


def _moved_counter(node: Node, offset: int, is_backwards: bool, call: Call) -> Node:
    """Counting down from a number is the negative of counting up from its negative."""
    item = node.item
    start = np.frombuffer(call.slots[node.slot], item)
    if item.kind in "iu":
        start = start + np.array([offset % 2**64], np.uint64).astype(item)
    else:
        start = (start.astype(np.float64) + offset).astype(item)
    call.slots[node.slot] = (-start if is_backwards else start).tobytes()
    if not is_backwards:
        return node
    negated = SourceOp("[](auto x) { return lanefold::minus{}(decltype(x){}, x); }", "", item)
    return Node("transform", item, (node,), op=negated)
