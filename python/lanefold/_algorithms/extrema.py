"""Where the smallest or the largest item is."""

import operator
from typing import Any, cast

from lanefold._algorithms.axes import Arrangement, AxisLayout
from lanefold._algorithms.folds import Fold
from lanefold._algorithms.lines import lines_of
from lanefold._algorithms.segments import describe_segmented
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.arguments import check_holds_indices
from lanefold._operands.iterators import (
    CountingIterator,
    DiscardIterator,
    Items,
    TransformOutputIterator,
    ZipIterator,
    bind,
)
from lanefold._operands.ops import associative
from lanefold._operands.times import rank_times
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, stored_as
from lanefold._runtime.hints import gives_number
from lanefold._runtime.replay import algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import INT64


@gives_number
@algorithm
def arg_min(
    items: Items,
    *,
    axis: int | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    out_value: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to the index of the smallest item, and returns `out`.

    As in NumPy, the first index wins a tie and the first NaN beats every number. `out_value` gets the item
    itself. The other arguments are those of `reduce`.

    >>> lf.arg_min(np.array([3, 1, 4]))
    np.int64(1)
    """
    return _find("arg_min", items, axis, keepdims, out, out_value, count, stream, scratch, backend)


@gives_number
@algorithm
def arg_max(
    items: Items,
    *,
    axis: int | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    out_value: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to the index of the largest item, and returns `out`. See `arg_min`.

    >>> lf.arg_max(np.array([3, 1, 4]))
    np.int64(2)
    """
    return _find("arg_max", items, axis, keepdims, out, out_value, count, stream, scratch, backend)


def _find(
    name: str,
    items: Items,
    axis: int | None,
    keepdims: bool,
    out: Items | None,
    out_value: Items | None,
    count: Count,
    stream: Stream | None,
    scratch: object,
    backend: Backend | None,
) -> Work:
    is_flat = axis is None and not keepdims
    work = Work(name if is_flat else "segmented_reduce", (items, out, out_value), count, stream, backend)
    if is_flat:
        item = work.read("in", items).node.item
        work.choose_count()
        work.write("out", DiscardIterator() if out_value is None else out_value, item)
        work.result("out_index", out, INT64, NewArray(INT64, ()))
        rank_times(work.members, "in", "out", is_nat_highest=name == "arg_max")
    elif count is not None:
        raise InvalidError("`count` does not go with `axis`: slice the array instead")
    else:
        along = None if axis is None else operator.index(axis)
        layout = AxisLayout(work.call, items, along, folds=(out, out_value))
        _describe_along_axis(work, name, layout, layout.each_line(keepdims), out, out_value)
    work.highest = dict.fromkeys(work.results, work.count)
    return work.complete(scratch)


def _describe_along_axis(
    work: Work, name: str, layout: AxisLayout, lines: Arrangement, out: Items | None, out_value: Items | None
) -> None:
    """A reduce of (item, position)."""
    items, length, width = layout.items, layout.length, layout.width
    if length == 0 and work.call.runs:
        raise InvalidError("the axis has no items, so none is the smallest or the largest")
    item = bind(items, Call("cuda", work.call.stream, runs=False)).node.item
    if item.kind == "c" or item.names:
        raise InvalidError(f"along an axis the items must be real numbers, not {item}")
    work.assume_count(layout.count)

    indices = (
        NewArray(INT64, lines.new_shape, lines.new_axes) if out is None else lines.output(out, work.call)
    )
    values = DiscardIterator() if out_value is None else lines.output(out_value, work.call)
    results = ZipIterator(values, TransformOutputIterator(indices, lambda at: at // width % length))
    fold = Fold("reduce", _first_smallest if name == "arg_min" else _first_largest, None, None)
    describe_segmented(work, fold, ZipIterator(items, CountingIterator(0)), lines_of(layout), results)
    index = stored_as(cast(Node, work.members["out"]).parts[1].parts[0])
    if index is not None and layout.count > 0:
        check_holds_indices(index, length)
    work.results["out"] = indices if out is None else out


@associative
def _first_smallest(left: Any, right: Any) -> Any:
    return right if left[0] == left[0] and not left[0] <= right[0] else left


@associative
def _first_largest(left: Any, right: Any) -> Any:
    return right if left[0] == left[0] and not left[0] >= right[0] else left
