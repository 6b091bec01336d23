"""A scan of tuples that writes only the last member of each result. Gradient rules are its only callers."""

from lanefold._algorithms.axes import Arrangement
from lanefold._algorithms.folds import Fold
from lanefold._algorithms.lines import describe_along_axes, describe_segments_of_lines, layout_of_segments
from lanefold._algorithms.segments import ListedSegments
from lanefold._arrays.streams import Stream
from lanefold._operands.broadcasting import broadcast_together, transposed
from lanefold._operands.iterators import DiscardIterator, Items, Iterator, ZipIterator, as_input, bind
from lanefold._operands.ops import Operator, bind_op
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand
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


class _CombineOutput(Iterator):
    """Writes `op(x, operands[i])` to `base[i]`."""

    def __init__(self, base: Items, operands: Items, op: Operator) -> None:
        super().__init__(base, operands)
        self._op = op

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        assert stored is not None
        operands = bind(self._bases[1], call).node
        op, result = bind_op(self._op, call, (stored, operands.item))
        base = bind(self._bases[0], call, result)
        return base._replace(node=Node("combine_output", base.node.item, (base.node, operands), op=op))


class _FinishedMember(LastMember):
    """It writes `finish(pair, operands[i])` in place of each pair's last member."""

    def finish_with(self, finish: Operator, operands: Items, call: Call) -> None:
        self._finish, self._operands, self._call = finish, operands, call
        call.splits_tuples = True

    def new_item(self) -> DType:
        aside = Call(self._call.target, self._call.stream, runs=False)
        arguments = (self.stored, bind(self._operands, aside).node.item)
        return bind_op(self._finish, aside, arguments)[1]

    def results_written_to(self, output: Items, arrangement: Arrangement) -> Items:
        operands = transposed(self._operands, arrangement.order, self._call)
        return _CombineOutput(output, operands, self._finish)


@algorithm
def scan_last_member(
    items: Items,
    operands: Items | None = None,
    *,
    op: Operator,
    accumulator: DType,
    axis: int,
    reverse: bool,
    offsets: Items | None,
    init: object = None,
    finish: Operator | None = None,
    backend: Backend | None = None,
    stream: Stream | None = None,
    scratch: object = None,
) -> Work:
    """With `finish` it is `transform(pairs, operands, op=finish)`, in the same pass over memory.

    That op must read only the last member of a pair.
    """
    kind = LastMember if finish is None else _FinishedMember
    fold = kind("inclusive_scan", op, init, accumulator, reverse=reverse)
    work = Work("segmented_scan", (items, operands, offsets, *fold.operands()), None, stream, backend)
    if isinstance(fold, _FinishedMember) and finish is not None:
        items, operands = broadcast_together((items, as_input(operands)), work.call)
        fold.finish_with(finish, operands, work.call)
    fold.describe_lines(work, items, axis, offsets, None)
    return work.complete(scratch)
