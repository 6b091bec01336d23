"""Scan and reduce."""

from collections.abc import Sequence

import numpy as np

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.lines import describe_along_axes
from lanefold._algorithms.segments import name_of_segmented
from lanefold._arrays.layouts import copy_to_write
from lanefold._arrays.overlap import may_share
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items, Iterator
from lanefold._operands.ops import Operator
from lanefold._runtime.call import Call
from lanefold._runtime.hints import gives_array, gives_number
from lanefold._runtime.replay import algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import DTypeLike


@gives_array
@algorithm
def inclusive_scan(
    items: Items,
    *,
    axis: int | None = None,
    reverse: bool = False,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    total: Items | bool | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[i] = init op items[0] op ... op items[i]`, and returns `out`.

    Args:
        items: An array, read in C order, an iterator, or a tuple of those.
        axis: Scans along this axis alone, so that `out` has the input's shape.
        reverse: Goes from the last item to the first. Each result is still at its item's index.
        out: An array or an output iterator. By default, a new flat array of the input's kind.
        op: An associative built-in, `Op` or Python function.
        init: A value, or a one-item array or an iterator that is read when the work runs. With `axis` it
            may have an item for each line, and is broadcast.
        count: How many items. By default, all of the input, or of `out` if the input is unbounded.
            A one-item integer array is read when the work runs, and is cut to that default.
        total: A one-item output for the fold of `init` and every item. With `axis`, one for each line.
            True asks for a new one, of the accumulator's type, and the call then returns `(out, total)`.
        accumulator: The type of partial results, or of each of their fields.
        stream: A handle, or an object with `__cuda_stream__`. By default, the framework's current one.
        scratch: An array of at least `Plan.scratch_bytes` bytes. By default the library provides it.
        backend: "cuda", "host", "simulator" or a `Target`. By default, where the arrays live.

    >>> lf.inclusive_scan(np.array([3, 1, 4]))
    array([3, 4, 8])
    """
    fold = Fold("inclusive_scan", op, init, accumulator, reverse=reverse, total=total)
    return _run_fold(fold, items, axis, False, out, count, stream, scratch, backend)


@gives_array
@algorithm
def exclusive_scan(
    items: Items,
    *,
    axis: int | None = None,
    reverse: bool = False,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    total: Items | bool | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[i] = init op items[0] op ... op items[i - 1]`, and returns `out`.

    `init` defaults to zero for `plus` and to one for `multiplies`; any other op needs it. The other
    arguments are those of `inclusive_scan`.

    >>> lf.exclusive_scan(np.array([3, 1, 4]))
    array([0, 3, 4])
    """
    fold = Fold("exclusive_scan", op, init, accumulator, reverse=reverse, total=total)
    return _run_fold(fold, items, axis, False, out, count, stream, scratch, backend)


@gives_number
@algorithm
def reduce(
    items: Items,
    *,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[0] = init op items[0] op ... op items[count - 1]`, and returns `out`.

    Without `out` the result is a NumPy scalar, or another framework's array of no dimensions. With `axis`,
    which may be several, it has the input's other dimensions, or with `keepdims` all. The other arguments
    are those of `inclusive_scan`.

    >>> lf.reduce(np.array([3, 1, 4]))
    np.int64(8)
    """
    fold = Fold("reduce", op, init, accumulator)
    return _run_fold(fold, items, axis, keepdims, out, count, stream, scratch, backend)


def _run_fold(
    fold: Fold,
    items: Items,
    axis: int | Sequence[int] | None,
    keepdims: bool,
    out: Items | None,
    count: Count,
    stream: Stream | None,
    scratch: object,
    backend: Backend | None,
) -> Work:
    operands = (items, out, *fold.operands())
    if axis is not None or keepdims:
        if count is not None:
            raise InvalidError("`count` goes with neither `axis` nor `keepdims`: slice the array instead")
        work = Work(name_of_segmented(fold), operands, None, stream, backend)
        describe_along_axes(work, fold, items, axis, out, keepdims)
        return work.complete(scratch)

    reduces = fold.kind == "reduce"
    work = Work("reduce" if reduces else "scan", operands, count, stream, backend)
    may_be_empty = reduces and work.future_count is not None
    fold.describe(work, work.read("in", items).node.item, out, may_be_empty)
    if reduces:
        work.choose_count()
        output = work.result("out", _apart_from_ops(out, work.call), fold.stored, NewArray(fold.result, ()))
        if out is not None:
            work.results["out"] = out
    else:
        output = work.write_each(out, fold.result, fold.stored)
    if fold.total is not None:
        work.write("total", fold.total, fold.stored)
    elif fold.has_total:
        fold.describe_new_total(work, ())
    fold.describe_accumulator(work, output)
    fold.try_op(work, items)
    return work.complete(scratch)


def _apart_from_ops(out: Items | None, call: Call) -> Items | None:
    """One result is cheap to copy, so it may go to an array that an op reads."""
    if not call.op_arrays or out is None or isinstance(out, Iterator):
        return out
    view = call.view(out)
    can_copy = view.device is not None or isinstance(view.owner, np.ndarray)
    if not (can_copy and may_share([view], call.op_arrays)):
        return out
    return call.stand_in(copy_to_write(call.view_to_write(out, "the output"), call, "an op reads its output"))
