"""The stable sorts."""

from lanefold._algorithms.segments import as_any_segments
from lanefold._algorithms.sorting import Sorting
from lanefold._arrays.streams import Stream
from lanefold._operands import built_ins
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Operator
from lanefold._runtime.hints import gives_array, gives_two_arrays
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work


@gives_array
@algorithm
def sort(
    items: Items,
    *,
    axis: int | None = -1,
    descending: bool = False,
    less: Operator | None = None,
    overwrite_input: bool = False,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sorts items of any type stably, and returns `out`, which may be the input. It picks the method.

    Args:
        axis: As in `numpy.sort`, the last by default. None sorts all the items, in C order.
        descending: Puts the largest first. Ties still keep their order.
        less: A built-in, `Op` or Python function. `less(a, b)` says whether `a` is below `b`. By default the
            order is NumPy's.
        overwrite_input: Lets a GPU spoil the input, which saves scratch of the same size.

    The other arguments are those of `inclusive_scan`.

    >>> lf.sort(np.array([3, 1, 4]))
    array([1, 3, 4])
    """
    sorting = Sorting([items], [out], count, stream, backend, axis)
    sorting.describe_chosen(less, descending, overwrite_input)
    return sorting.complete(scratch)


@gives_two_arrays
@algorithm
def sort_by_key(
    keys: Items,
    items: Items,
    *,
    axis: int | None = -1,
    descending: bool = False,
    less: Operator | None = None,
    overwrite_input: bool = False,
    out_keys: Items | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `sort` of the keys, in which each item moves with its key. Returns `out_keys, out`.

    >>> lf.sort_by_key(np.array([7, 7, 2]), np.array([3, 1, 4]))
    (array([2, 7, 7]), array([4, 3, 1]))
    """
    sorting = Sorting([keys, items], [out_keys, out], count, stream, backend, axis)
    sorting.describe_chosen(less, descending, overwrite_input)
    return sorting.complete(scratch)


@gives_array
@algorithm
def merge_sort(
    items: Items,
    *,
    less: Operator = built_ins.less,
    axis: int | None = -1,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """An ascending `sort` that merges, where it has one row. Returns `out`.

    >>> lf.merge_sort(np.array([3, 1, 4]))
    array([1, 3, 4])
    """
    sorting = Sorting([items], [out], count, stream, backend, axis)
    sorting.describe_merge(less)
    return sorting.complete(scratch)


@gives_two_arrays
@algorithm
def merge_sort_by_key(
    keys: Items,
    items: Items,
    *,
    less: Operator = built_ins.less,
    axis: int | None = -1,
    out_keys: Items | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `merge_sort` of the keys, in which each item moves with its key. Returns `out_keys, out`.

    >>> lf.merge_sort_by_key(np.array([7, 7, 2]), np.array([3, 1, 4]))
    (array([2, 7, 7]), array([4, 3, 1]))
    """
    sorting = Sorting([keys, items], [out_keys, out], count, stream, backend, axis)
    sorting.describe_merge(less)
    return sorting.complete(scratch)


@gives_array
@algorithm
def radix_sort(
    items: Items,
    *,
    descending: bool = False,
    bit_range: tuple[int, int] | None = None,
    axis: int | None = -1,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sorts real numbers, or tuples of those, stably, and returns `out`.

    Zeros are equal, NaN is above every number, and a tuple's first field counts most. With
    `bit_range=(begin, end)` only those bits count, from the least significant. The other arguments are those
    of `sort`.

    >>> lf.radix_sort(np.array([3, 1, 4]))
    array([1, 3, 4])
    """
    sorting = Sorting([items], [out], count, stream, backend, axis)
    sorting.describe_radix(descending, bit_range)
    return sorting.complete(scratch)


@gives_two_arrays
@algorithm
def radix_sort_by_key(
    keys: Items,
    items: Items,
    *,
    descending: bool = False,
    bit_range: tuple[int, int] | None = None,
    axis: int | None = -1,
    out_keys: Items | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `radix_sort` of the keys, in which each item moves with its key. Returns `out_keys, out`.

    >>> lf.radix_sort_by_key(np.array([7, 7, 2]), np.array([3, 1, 4]))
    (array([2, 7, 7]), array([4, 3, 1]))
    """
    sorting = Sorting([keys, items], [out_keys, out], count, stream, backend, axis)
    sorting.describe_radix(descending, bit_range)
    return sorting.complete(scratch)


@gives_array
@algorithm
def arg_sort(
    items: Items,
    *,
    descending: bool = False,
    less: Operator | None = built_ins.less,
    axis: int | None = -1,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[i]` to the index of the item that a `sort` would put at `i`, and returns `out`.

    A new `out` holds `int64`. The arguments are those of `sort`.

    >>> lf.arg_sort(np.array([3, 1, 4]))
    array([1, 0, 2])
    """
    sorting = Sorting([items], [out], count, stream, backend, axis)
    sorting.describe_indices(less, descending)
    return sorting.complete(scratch)


@gives_array
@algorithm
def segmented_sort(
    items: Items,
    offsets: Items | None = None,
    *,
    begins: Items | None = None,
    ends: Items | None = None,
    length: int | None = None,
    segment_count: int | None = None,
    less: Operator = built_ins.less,
    out: Items | None = None,
    count: int | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `sort` of each segment. Items in no segment are copied as they are. Returns `out`.

    The segments are given as to `segmented_inclusive_scan`, and must not overlap.

    >>> lf.segmented_sort(np.array([3, 1, 0]), np.array([0, 2, 3]))
    array([1, 3, 0])
    """
    segments = as_any_segments(offsets, begins, ends, length, segment_count)
    sorting = Sorting([items], [out], count, stream, backend, segments=segments)
    sorting.describe_merge(less)
    return sorting.complete(scratch)


@gives_two_arrays
@algorithm
def segmented_sort_by_key(
    keys: Items,
    items: Items,
    offsets: Items | None = None,
    *,
    begins: Items | None = None,
    ends: Items | None = None,
    length: int | None = None,
    segment_count: int | None = None,
    less: Operator = built_ins.less,
    out_keys: Items | None = None,
    out: Items | None = None,
    count: int | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `segmented_sort` of the keys, in which each item moves with its key. Returns `out_keys, out`.

    >>> lf.segmented_sort_by_key(np.array([3, 1, 0]), np.arange(3), np.array([0, 2, 3]))
    (array([1, 3, 0]), array([1, 0, 2]))
    """
    segments = as_any_segments(offsets, begins, ends, length, segment_count)
    sorting = Sorting([keys, items], [out_keys, out], count, stream, backend, segments=segments)
    sorting.describe_merge(less)
    return sorting.complete(scratch)
