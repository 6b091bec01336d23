"""Merge sort and radix sort, as single calls and as objects that are compiled ahead of their calls."""

from enum import Enum
from typing import Any, TypeAlias

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items, bind
from lanefold._runtime.call import Call
from lanefold.compute._bound import BoundCall
from lanefold.compute._op import OpLike, as_operator


class SortOrder(Enum):
    """The direction of a radix sort."""

    ASCENDING = 0
    DESCENDING = 1


class DoubleBuffer:
    """Two arrays, of which `selector` names the one that holds the items. A sort may overwrite both."""

    def __init__(self, d_current: Any, d_alternate: Any) -> None:
        self.d_buffers = [d_current, d_alternate]
        self.selector = 0

    def current(self) -> Any:
        """The array that holds the items: before a sort its input, and afterwards its result."""
        return self.d_buffers[self.selector]

    def alternate(self) -> Any:
        """The other array."""
        return self.d_buffers[1 - self.selector]


# An input and its output. Both are None for the values of a sort of keys alone.
_Pair: TypeAlias = tuple[Items, Items]


def merge_sort(
    d_in_keys: Items,
    d_in_items: Items | None,
    d_out_keys: Items,
    d_out_items: Items | None,
    op: OpLike,
    num_items: int,
    stream: Stream | None = None,
) -> None:
    """Sorts the keys stably by `op(a, b)`, which says whether `a` goes first. Any items move with them."""
    _bind_merge((d_in_keys, d_out_keys), (d_in_items, d_out_items), op, num_items).run(stream)


class MergeSort:
    """A compiled merge sort. With None for `temp_storage`, a call only returns the bytes needed."""

    def __init__(self, op: OpLike) -> None:
        self._op = op

    def __call__(
        self,
        temp_storage: object,
        d_in_keys: Items,
        d_in_items: Items | None,
        d_out_keys: Items,
        d_out_items: Items | None,
        num_items: int,
        stream: Stream | None = None,
    ) -> int | None:
        bound = _bind_merge((d_in_keys, d_out_keys), (d_in_items, d_out_items), self._op, num_items)
        return bound.size_or_run(temp_storage, stream)


def make_merge_sort(
    d_in_keys: Items, d_in_items: Items | None, d_out_keys: Items, d_out_items: Items | None, op: OpLike
) -> MergeSort:
    """Compiles `merge_sort` for arguments of this structure."""
    _bind_merge((d_in_keys, d_out_keys), (d_in_items, d_out_items), op, 0).compile()
    return MergeSort(op)


def radix_sort(
    d_in_keys: Items | DoubleBuffer,
    d_out_keys: Items | None,
    d_in_values: Items | DoubleBuffer | None,
    d_out_values: Items | None,
    order: SortOrder,
    num_items: int,
    begin_bit: int | None = None,
    end_bit: int | None = None,
    stream: Stream | None = None,
) -> None:
    """Sorts numbers stably, by their bits from `begin_bit` up to `end_bit`. Any values move with them.

    A `DoubleBuffer` is its own output, and the result is its `current()` afterwards.
    """
    keys, values = _as_pair(d_in_keys, d_out_keys), _as_pair(d_in_values, d_out_values)
    _bind_radix(keys, values, order, num_items, begin_bit, end_bit, stream).run(stream)
    _select_results(d_in_keys, d_in_values)


class RadixSort:
    """A compiled radix sort. With None for `temp_storage`, a call only returns the bytes needed."""

    def __init__(self, order: SortOrder) -> None:
        self._order = order

    def __call__(
        self,
        temp_storage: object,
        d_in_keys: Items | DoubleBuffer,
        d_out_keys: Items | None,
        d_in_values: Items | DoubleBuffer | None,
        d_out_values: Items | None,
        num_items: int,
        begin_bit: int | None = None,
        end_bit: int | None = None,
        stream: Stream | None = None,
    ) -> int | None:
        keys, values = _as_pair(d_in_keys, d_out_keys), _as_pair(d_in_values, d_out_values)
        bound = _bind_radix(keys, values, self._order, num_items, begin_bit, end_bit, stream)
        size = bound.size_or_run(temp_storage, stream)
        if temp_storage is not None:
            _select_results(d_in_keys, d_in_values)
        return size


def make_radix_sort(
    d_in_keys: Items | DoubleBuffer,
    d_out_keys: Items | None,
    d_in_values: Items | DoubleBuffer | None,
    d_out_values: Items | None,
    order: SortOrder,
) -> RadixSort:
    """Compiles `radix_sort` for arguments of this structure, and for any range of bits."""
    keys, values = _as_pair(d_in_keys, d_out_keys), _as_pair(d_in_values, d_out_values)
    _bind_radix(keys, values, order, 0, None, None, None).compile()
    return RadixSort(order)


def _as_pair(source: Items | DoubleBuffer | None, out: Items | None) -> _Pair:
    return (source.current(), source.alternate()) if isinstance(source, DoubleBuffer) else (source, out)


def _select_results(*sources: Items | DoubleBuffer | None) -> None:
    # By identity, so that one that serves as both keys and values turns only once.
    for buffers in {source for source in sources if isinstance(source, DoubleBuffer)}:
        buffers.selector = 1 - buffers.selector


def _operands(keys: _Pair, values: _Pair) -> tuple[tuple[Items, ...], dict[str, Items]]:
    """The inputs, and the outputs by their keywords."""
    if keys[0] is None or keys[1] is None:
        raise lf.InvalidError("the keys need both an input and an output")
    if (values[0] is None) != (values[1] is None):
        raise lf.InvalidError("the values need both an input and an output, or neither")
    if values[0] is None:
        return (keys[0],), {"out": keys[1]}
    return (keys[0], values[0]), {"out_keys": keys[1], "out": values[1]}


def _bind_merge(keys: _Pair, values: _Pair, op: OpLike, count: int) -> BoundCall:
    inputs, outputs = _operands(keys, values)
    options = {**outputs, "less": as_operator(op), "axis": None, "count": count}
    return BoundCall(lf.merge_sort if len(inputs) == 1 else lf.merge_sort_by_key, inputs, options, count)


def _bind_radix(
    keys: _Pair,
    values: _Pair,
    order: SortOrder,
    count: int,
    begin_bit: int | None,
    end_bit: int | None,
    stream: Stream | None,
) -> BoundCall:
    if not isinstance(order, SortOrder):
        raise TypeError(f"the order must be a SortOrder, not {order!r}")
    inputs, outputs = _operands(keys, values)
    if end_bit is None:
        end_bit = 8 * bind(inputs[0], Call("cuda", stream, runs=False)).node.item.itemsize
    # Always a range, so that one plan serves the calls with and without one.
    bits = (begin_bit or 0, end_bit)
    descending = order is SortOrder.DESCENDING
    options = {**outputs, "descending": descending, "bit_range": bits, "axis": None, "count": count}
    algorithm = lf.radix_sort if len(inputs) == 1 else lf.radix_sort_by_key
    return BoundCall(algorithm, inputs, options, count, bits)
