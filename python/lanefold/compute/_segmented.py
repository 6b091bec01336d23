"""Segmented reduction, as a single call and as an object that is compiled ahead of its calls."""

import lanefold as lf
from lanefold._algorithms.segments import EVERY_ITEM
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items, length_of
from lanefold.compute._bound import BoundCall
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._offsets import Segments, segments_of, segments_to_compile
from lanefold.compute._op import OpLike, as_fold_op
from lanefold.compute._proxies import with_some_value


def segmented_reduce(
    d_in: Items,
    d_out: Items,
    start_offsets_in: Items,
    end_offsets_in: Items,
    op: OpLike,
    h_init: object,
    num_segments: int,
    stream: Stream | None = None,
    *,
    max_segment_size: int | None = None,
) -> None:
    """Reduces the items from each start up to its end. The work needs no `max_segment_size`, and ignores it.

    >>> offsets, sums = np.array([0, 2, 3]), np.empty(2, int)
    >>> x, init = np.array([3, 1, 5]), np.array([0])
    >>> compute.segmented_reduce(x, sums, offsets[:-1], offsets[1:], compute.OpKind.PLUS, init, 2)
    >>> sums
    array([4, 5])
    """
    _bind(d_in, d_out, start_offsets_in, end_offsets_in, op, h_init, num_segments, stream).run(stream)


class SegmentedReduce(Algorithm):
    """A compiled segmented reduction."""

    def __call__(
        self,
        temp_storage: object,
        d_in: Items,
        d_out: Items,
        num_segments: int,
        start_offsets_in: Items,
        end_offsets_in: Items,
        h_init: object,
        stream: Stream | None = None,
        *,
        op: OpLike | None = None,
        max_segment_size: int | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        bound = _bind(
            d_in, d_out, start_offsets_in, end_offsets_in, self._op(op), h_init, num_segments, stream
        )
        return bound.size_or_run(temp_storage, stream)


def make_segmented_reduce(
    d_in: Items,
    d_out: Items,
    start_offsets_in: Items,
    end_offsets_in: Items,
    op: OpLike,
    h_init: object,
    *,
    compute_capability: Capabilities = None,
) -> SegmentedReduce:
    """Compiles `segmented_reduce` for arguments of this structure.

    >>> offsets, sums = np.array([0, 2, 3]), np.empty(2, int)
    >>> x, init = np.array([3, 1, 5]), np.array([0])
    >>> reduce = compute.make_segmented_reduce(x, sums, offsets[:-1], offsets[1:], compute.OpKind.PLUS, init)
    >>> arguments = (x, sums, 2, offsets[:-1], offsets[1:], init)
    >>> _ = reduce(np.empty(reduce(None, *arguments), np.uint8), *arguments)
    >>> sums
    array([4, 5])
    """
    length, init = length_of(d_in), with_some_value(h_init)
    forms = segments_to_compile(start_offsets_in, end_offsets_in, may_join=length is not None)
    calls = [_over(segments, 0, d_in, length, d_out, op, init) for segments in forms]
    return SegmentedReduce(op)._compile(compute_capability, *calls)


def _bind(
    d_in: Items,
    d_out: Items,
    starts: Items,
    ends: Items,
    op: OpLike,
    init: object,
    segment_count: int,
    stream: Stream | None,
) -> BoundCall:
    length = length_of(d_in, stream)
    # Work over adjacent segments is cut up by the input's length, so it needs one.
    segments = segments_of(starts, ends, stream, may_join=length is not None)
    return _over(segments, segment_count, d_in, length, d_out, op, init)


def _over(
    segments: Segments,
    segment_count: int,
    d_in: Items,
    length: int | None,
    d_out: Items,
    op: OpLike,
    init: object,
) -> BoundCall:
    options = {**segments, "out": d_out, "op": as_fold_op(op, d_in, init), "init": init}
    options.update(segment_count=segment_count, count=length)  # As in cuda.compute, any input is flat.
    item_count = EVERY_ITEM if length is None else length
    return BoundCall(lf.segmented_reduce, (d_in,), options, item_count, (segment_count,))
