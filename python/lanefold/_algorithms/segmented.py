"""Scan and reduce over segments that are given by offsets, by begins and ends, or by a length."""

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.lines import describe_segments_of_lines, layout_of_segments
from lanefold._algorithms.segments import (
    EvenSegments,
    ListedSegments,
    as_any_segments,
    describe_segmented,
    name_of_segmented,
)
from lanefold._arrays.shapes import check_flat
from lanefold._arrays.streams import Stream
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Operator
from lanefold._runtime.hints import gives_array
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work
from lanefold._types.dtypes import DTypeLike


@gives_array
@algorithm
def segmented_inclusive_scan(
    items: Items,
    offsets: Items | None = None,
    *,
    begins: Items | None = None,
    ends: Items | None = None,
    length: int | None = None,
    segment_count: int | None = None,
    axis: int | None = None,
    reverse: bool = False,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    total: Items | bool | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """An `inclusive_scan` that starts from `init` again in each segment. Returns `out`.

    Give the segments in one of three ways. Items in no segment are not written, and are zero in a new `out`.
    The other arguments are those of `inclusive_scan`.

    Args:
        offsets: Segment `s` is the items from `offsets[s]` up to `offsets[s + 1]`.
        begins: With `ends`, segment `s` is the items from `begins[s]` up to `ends[s]`, in any order.
        length: Each segment is this many items. The last may be shorter.
        segment_count: How many of the offsets' or the begins' segments. By default, all.
        axis: The segments cut this axis, and every line along it is folded apart.
        init: One for all segments, or one for each.
        total: An output for the fold of each segment, or True for a new one.

    >>> lf.segmented_inclusive_scan(np.array([3, 1, 4]), np.array([0, 2, 3]))
    array([3, 4, 4])
    """
    segments = as_any_segments(offsets, begins, ends, length, segment_count)
    fold = Fold("inclusive_scan", op, init, accumulator, reverse=reverse, total=total)
    return _run(fold, items, segments, axis, out, count, stream, scratch, backend)


@gives_array
@algorithm
def segmented_exclusive_scan(
    items: Items,
    offsets: Items | None = None,
    *,
    begins: Items | None = None,
    ends: Items | None = None,
    length: int | None = None,
    segment_count: int | None = None,
    axis: int | None = None,
    reverse: bool = False,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    total: Items | bool | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """An `exclusive_scan` of each segment, with the arguments of `segmented_inclusive_scan`.

    >>> lf.segmented_exclusive_scan(np.array([3, 1, 4]), np.array([0, 2, 3]))
    array([0, 3, 0])
    """
    segments = as_any_segments(offsets, begins, ends, length, segment_count)
    fold = Fold("exclusive_scan", op, init, accumulator, reverse=reverse, total=total)
    return _run(fold, items, segments, axis, out, count, stream, scratch, backend)


@gives_array
@algorithm
def segmented_reduce(
    items: Items,
    offsets: Items | None = None,
    *,
    begins: Items | None = None,
    ends: Items | None = None,
    length: int | None = None,
    segment_count: int | None = None,
    axis: int | None = None,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[s]` to the `reduce` of segment `s`, and returns `out`.

    An empty segment gives `init`, or else a built-in op's identity. With neither it is an error. The
    arguments are those of `segmented_inclusive_scan`. With `axis`, the result has the segments along it.

    >>> lf.segmented_reduce(np.array([3, 1, 5]), np.array([0, 2, 3]))
    array([4, 5])
    """
    segments = as_any_segments(offsets, begins, ends, length, segment_count)
    fold = Fold("reduce", op, init, accumulator)
    return _run(fold, items, segments, axis, out, count, stream, scratch, backend)


def _run(
    fold: Fold,
    items: Items,
    segments: ListedSegments | EvenSegments,
    axis: int | None,
    out: Items | None,
    count: int | None,
    stream: Stream | None,
    scratch: object,
    backend: Backend | None,
) -> Work:
    lists = (segments.offsets, segments.ends) if isinstance(segments, ListedSegments) else ()
    work = Work(name_of_segmented(fold), (items, *lists, out, *fold.operands()), count, stream, backend)
    if axis is not None:
        are_ranges = isinstance(segments, ListedSegments) and segments.ends is not None
        describe_segments_of_lines(
            work, fold, layout_of_segments(work, items, axis, are_ranges), segments, out
        )
        return work.complete(scratch)
    source = describe_segmented(work, fold, items, segments, out)
    if count is None and work.call.runs:
        check_flat(source, "the input")
    return work.complete(scratch)
