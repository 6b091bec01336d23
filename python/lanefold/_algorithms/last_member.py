"""A scan of tuples that writes only the last member of each result. Gradient rules are its only callers."""

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.lines import describe_along_axes, describe_segments_of_lines, layout_of_segments
from lanefold._algorithms.segments import ListedSegments
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import DiscardIterator, Items, ZipIterator
from lanefold._operands.ops import Operator
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work
from lanefold._types.dtypes import DType, field_types


class LastMember(Fold):
    """A fold of pairs, whose first members only serve to compute the second."""

    def new_item(self) -> DType:
        return field_types(self.result)[1]

    def new_total_item(self) -> DType:
        return field_types(self.stored)[1]

    def written_to(self, output: Items) -> Items:
        return ZipIterator(DiscardIterator(), output)

    def describe_lines(
        self, work: Work, pairs: Items, axis: int, offsets: Items | None, out: Items | None
    ) -> None:
        if offsets is None:
            describe_along_axes(work, self, pairs, axis, out, keepdims=False)
        else:
            layout = layout_of_segments(work, pairs, axis)
            describe_segments_of_lines(work, self, layout, ListedSegments(offsets), out)


@algorithm
def scan_last_member(
    items: Items,
    *,
    op: Operator,
    accumulator: DType,
    axis: int,
    reverse: bool,
    offsets: Items | None,
    init: object = None,
    backend: Backend | None = None,
    stream: Stream | None = None,
    scratch: object = None,
) -> Work:
    fold = LastMember("inclusive_scan", op, init, accumulator, reverse=reverse)
    work = Work("segmented_scan", (items, offsets, *fold.operands()), None, stream, backend)
    fold.describe_lines(work, items, axis, offsets, None)
    return work.complete(scratch)
