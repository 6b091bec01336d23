"""Merge sort and radix sort, as single calls and as objects that are compiled ahead of their calls."""

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items, bind
from lanefold._runtime.call import Call
from lanefold.compute._arguments import REQUIRED, SortOrder, check_given
from lanefold.compute._bound import BoundCall
from lanefold.compute._buffers import DoubleBuffer, Sorted, is_descending, select_results, what_is_sorted
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._op import OpLike, as_predicate


def merge_sort(
    d_in_keys: Items,
    d_in_values: Items | None = None,
    d_out_keys: Items = REQUIRED,
    d_out_values: Items | None = None,
    op: OpLike = REQUIRED,
    num_items: int = REQUIRED,
    stream: Stream | None = None,
) -> None:
    """Sorts the keys stably by `op(a, b)`, which says whether `a` goes first. Any values move with them.

    >>> x = np.array([3, 1, 4])
    >>> compute.merge_sort(d_in_keys=x, d_out_keys=x, op=compute.OpKind.LESS, num_items=3)
    >>> x
    array([1, 3, 4])
    """
    check_given(d_out_keys=d_out_keys, op=op, num_items=num_items)
    _bind_merge(what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values), op, num_items).run(stream)


class MergeSort(Algorithm):
    """A compiled merge sort."""

    def __call__(
        self,
        temp_storage: object,
        d_in_keys: Items,
        d_in_values: Items | None,
        d_out_keys: Items,
        d_out_values: Items | None,
        num_items: int,
        stream: Stream | None = None,
        *,
        op: OpLike | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
        return _bind_merge(arrays, self._op(op), num_items).size_or_run(temp_storage, stream)


def make_merge_sort(
    d_in_keys: Items,
    d_in_values: Items | None = None,
    d_out_keys: Items = REQUIRED,
    d_out_values: Items | None = None,
    op: OpLike = REQUIRED,
    *,
    compute_capability: Capabilities = None,
) -> MergeSort:
    """Compiles `merge_sort` for arguments of this structure.

    >>> x = np.array([3, 1, 4])
    >>> sort = compute.make_merge_sort(d_in_keys=x, d_out_keys=x, op=compute.OpKind.LESS)
    >>> _ = sort(np.empty(sort(None, x, None, x, None, 3), np.uint8), x, None, x, None, 3)
    >>> x
    array([1, 3, 4])
    """
    check_given(d_out_keys=d_out_keys, op=op)
    arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
    return MergeSort(op)._compile(compute_capability, _bind_merge(arrays, op, 0))


def _bind_merge(arrays: Sorted, op: OpLike, count: int) -> BoundCall:
    options = {**arrays.outputs, "less": as_predicate(op, 2), "axis": None, "count": count}
    return BoundCall(
        lf.merge_sort_by_key if arrays.has_values else lf.merge_sort, arrays.inputs, options, count
    )


def radix_sort(
    d_in_keys: Items | DoubleBuffer,
    d_out_keys: Items | None,
    d_in_values: Items | DoubleBuffer | None = None,
    d_out_values: Items | None = None,
    order: SortOrder = REQUIRED,
    num_items: int = REQUIRED,
    begin_bit: int | None = None,
    end_bit: int | None = None,
    stream: Stream | None = None,
) -> None:
    """Sorts numbers stably, by their bits from `begin_bit` up to `end_bit`. Any values move with them.

    A `DoubleBuffer` is its own output, and the result is its `current()` afterwards.

    >>> x = np.array([3, 1, 4])
    >>> compute.radix_sort(d_in_keys=x, d_out_keys=x, order=compute.SortOrder.DESCENDING, num_items=3)
    >>> x
    array([4, 3, 1])
    """
    check_given(order=order, num_items=num_items)
    arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
    _bind_radix(arrays, order, num_items, begin_bit, end_bit, stream).run(stream)
    select_results(d_in_keys, d_in_values)


class RadixSort(Algorithm):
    """A compiled radix sort."""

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
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
        bound = _bind_radix(arrays, self._settings[0], num_items, begin_bit, end_bit, stream)
        size = bound.size_or_run(temp_storage, stream)
        if temp_storage is not None:
            select_results(d_in_keys, d_in_values)
        return size


def make_radix_sort(
    d_in_keys: Items | DoubleBuffer,
    d_out_keys: Items | None,
    d_in_values: Items | DoubleBuffer | None,
    d_out_values: Items | None,
    order: SortOrder,
    *,
    compute_capability: Capabilities = None,
) -> RadixSort:
    """Compiles `radix_sort` for arguments of this structure, and for any range of bits.

    >>> x = np.array([3, 1, 4])
    >>> sort = compute.make_radix_sort(x, x, None, None, compute.SortOrder.DESCENDING)
    >>> _ = sort(np.empty(sort(None, x, x, None, None, 3), np.uint8), x, x, None, None, 3)
    >>> x
    array([4, 3, 1])
    """
    arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
    return RadixSort(order)._compile(compute_capability, _bind_radix(arrays, order, 0, None, None, None))


def _bind_radix(
    arrays: Sorted,
    order: SortOrder,
    count: int,
    begin_bit: int | None,
    end_bit: int | None,
    stream: Stream | None,
) -> BoundCall:
    if end_bit is None:
        end_bit = 8 * bind(arrays.inputs[0], Call("cuda", stream, runs=False)).node.item.itemsize
    # Always a range, so that one plan serves the calls with and without one.
    bits = (begin_bit or 0, end_bit)
    options = {**arrays.outputs, "descending": is_descending(order), "bit_range": bits}
    algorithm = lf.radix_sort_by_key if arrays.has_values else lf.radix_sort
    return BoundCall(algorithm, arrays.inputs, {**options, "axis": None, "count": count}, count, bits)
