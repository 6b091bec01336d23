"""The sort by segments, as a single call and as an object that is compiled ahead of its calls."""

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold.compute._arguments import SortOrder
from lanefold.compute._bound import BoundCall
from lanefold.compute._buffers import DoubleBuffer, Sorted, is_descending, select_results, what_is_sorted
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._offsets import Segments, segments_of, segments_to_compile


def segmented_sort(
    *,
    d_in_keys: Items | DoubleBuffer,
    d_out_keys: Items | None = None,
    d_in_values: Items | DoubleBuffer | None = None,
    d_out_values: Items | None = None,
    num_items: int,
    num_segments: int,
    start_offsets_in: Items,
    end_offsets_in: Items,
    order: SortOrder,
    stream: Stream | None = None,
) -> None:
    """Sorts the keys from each start up to its end, stably. Any values move with them.

    >>> x, offsets, order = np.array([3, 1, 4, 2]), np.array([0, 2, 4]), compute.SortOrder.ASCENDING
    >>> segments = {"num_segments": 2, "start_offsets_in": offsets[:-1], "end_offsets_in": offsets[1:]}
    >>> compute.segmented_sort(d_in_keys=x, d_out_keys=x, num_items=4, **segments, order=order)
    >>> x
    array([1, 3, 2, 4])
    """
    arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
    segments = segments_of(start_offsets_in, end_offsets_in, stream)
    _bind(arrays, num_items, segments, num_segments, order).run(stream)
    select_results(d_in_keys, d_in_values)


class SegmentedSort(Algorithm):
    """A compiled sort by segments."""

    def __call__(
        self,
        *,
        temp_storage: object,
        d_in_keys: Items | DoubleBuffer,
        d_out_keys: Items | None = None,
        d_in_values: Items | DoubleBuffer | None = None,
        d_out_values: Items | None = None,
        num_items: int,
        num_segments: int,
        start_offsets_in: Items,
        end_offsets_in: Items,
        stream: Stream | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
        segments = segments_of(start_offsets_in, end_offsets_in, stream)
        bound = _bind(arrays, num_items, segments, num_segments, self._settings[0])
        size = bound.size_or_run(temp_storage, stream)
        if temp_storage is not None:
            select_results(d_in_keys, d_in_values)
        return size


def make_segmented_sort(
    *,
    d_in_keys: Items | DoubleBuffer,
    d_out_keys: Items | None = None,
    d_in_values: Items | DoubleBuffer | None = None,
    d_out_values: Items | None = None,
    start_offsets_in: Items,
    end_offsets_in: Items,
    order: SortOrder,
    compute_capability: Capabilities = None,
) -> SegmentedSort:
    """Compiles `segmented_sort` for arguments of this structure.

    >>> x, offsets = np.array([3, 1, 4, 2]), np.array([0, 2, 4])
    >>> arrays = dict(d_in_keys=x, d_out_keys=x, start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:])
    >>> sort = compute.make_segmented_sort(**arrays, order=compute.SortOrder.ASCENDING)
    >>> storage = np.empty(sort(temp_storage=None, **arrays, num_items=4, num_segments=2), np.uint8)
    >>> _ = sort(temp_storage=storage, **arrays, num_items=4, num_segments=2)
    >>> x
    array([1, 3, 2, 4])
    """
    arrays = what_is_sorted(d_in_keys, d_out_keys, d_in_values, d_out_values)
    forms = segments_to_compile(start_offsets_in, end_offsets_in)
    calls = [_bind(arrays, 0, segments, 0, order) for segments in forms]
    return SegmentedSort(order)._compile(compute_capability, *calls)


def _bind(arrays: Sorted, count: int, segments: Segments, segment_count: int, order: SortOrder) -> BoundCall:
    options = {**arrays.outputs, **segments, "less": lf.greater if is_descending(order) else lf.less}
    options.update(segment_count=segment_count, count=count)
    algorithm = lf.segmented_sort_by_key if arrays.has_values else lf.segmented_sort
    return BoundCall(algorithm, arrays.inputs, options, count, (segment_count,))
