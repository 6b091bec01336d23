"""Segmented reduction, as a single call and as an object that is compiled ahead of its calls."""

import lanefold as lf
from lanefold._algorithms.segments import EVERY_ITEM
from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.streams import Stream, stream_handle
from lanefold._arrays.views import dimensions_of
from lanefold._operands.iterators import Items, JoinedOffsets, length_of
from lanefold.compute._bound import BoundCall
from lanefold.compute._op import OpLike, as_operator


def segmented_reduce(
    d_in: Items,
    d_out: Items,
    start_offsets_in: Items,
    end_offsets_in: Items,
    op: OpLike,
    h_init: object,
    num_segments: int,
    stream: Stream | None = None,
) -> None:
    """Sets `d_out[s]` to the fold of `h_init` and `d_in[start_offsets_in[s]:end_offsets_in[s]]`."""
    _bind(d_in, d_out, start_offsets_in, end_offsets_in, op, h_init, num_segments, stream).run(stream)


class SegmentedReduce:
    """A compiled segmented reduction. With None for `temp_storage`, a call only returns the bytes needed."""

    def __init__(self, op: OpLike) -> None:
        self._op = op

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
    ) -> int | None:
        bound = _bind(d_in, d_out, start_offsets_in, end_offsets_in, self._op, h_init, num_segments, stream)
        return bound.size_or_run(temp_storage, stream)


def make_segmented_reduce(
    d_in: Items, d_out: Items, start_offsets_in: Items, end_offsets_in: Items, op: OpLike, h_init: object
) -> SegmentedReduce:
    """Compiles `segmented_reduce` for arguments of this structure."""
    _bind(d_in, d_out, start_offsets_in, end_offsets_in, op, h_init, 0, None).compile()
    return SegmentedReduce(op)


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
    options = {"out": d_out, "op": as_operator(op), "init": init, "segment_count": segment_count}
    length = length_of(d_in, stream)
    options["count"] = length  # As in cuda.compute, an input of any shape is flat.
    # Work over adjacent segments is cut up by the input's length, so it needs one.
    if length is not None and _are_adjacent(starts, ends, stream):
        options["offsets"] = JoinedOffsets(starts, ends)
    else:
        options.update(begins=starts, ends=ends)
    item_count = EVERY_ITEM if length is None else length
    return BoundCall(lf.segmented_reduce, (d_in,), options, item_count, (segment_count,))


def _are_adjacent(starts: Items, ends: Items, stream: Stream | None) -> bool:
    """Whether they are `offsets[:-1]` and `offsets[1:]` of one array."""
    if isinstance(starts, lf.Iterator) or isinstance(ends, lf.Iterator):
        return False
    first, second = (framework_of(array).view(array, stream_handle(stream)) for array in (starts, ends))
    if first.dtype != second.dtype or first.dtype.kind not in "iu":
        return False
    if first.size == 0 or second.size == 0 or dimensions_of(first) or dimensions_of(second):
        return False
    item_bytes = first.dtype.itemsize
    return second.address - first.address == item_bytes and first.address % item_bytes == 0
