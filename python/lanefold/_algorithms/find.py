"""Questions about a sequence. All but `count_if` stop once the answer is known."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from lanefold._algorithms.axes import checked_axes
from lanefold._algorithms.scan import reduce
from lanefold._arrays.shapes import check_flat
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands import built_ins
from lanefold._operands.arguments import last_exact_integer
from lanefold._operands.broadcasting import shape_of
from lanefold._operands.built_ins import logical_not
from lanefold._operands.iterators import (
    DiscardIterator,
    Items,
    TransformIterator,
    TransformOutputIterator,
    bind,
)
from lanefold._operands.ops import Op, Operator, as_order
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, stored_as
from lanefold._runtime.hints import gives_number
from lanefold._runtime.replay import DESCRIBERS, algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import INT64, DType
from lanefold._types.times import holds_time, is_time

_BOOL = np.dtype(np.bool_)
_HAS_TICKS = Op("[](auto time) { return time.ticks[0] != 0; }", result=_BOOL)


@gives_number
@algorithm
def find_if(
    items: Items,
    *,
    predicate: Operator | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to the index of the first item for which `predicate` holds, and returns `out`.

    If there is none, that is the count. Items count in C order. The work stops soon after a hit, but may
    call the predicate for later items too.

    Args:
        predicate: A built-in, `Op` or Python function of one item. By default, whether it is not zero.

    The other arguments are those of `reduce`.

    >>> lf.find_if(np.array([3, 1, 4]), predicate=lambda x: x > 3)
    np.int64(2)
    """
    work = _search(Work("find_if", (items, out), count, stream, backend), items, predicate)
    work.result("out_index", out, INT64, NewArray(INT64, ()))
    work.highest["out_index"] = work.count
    return work.complete(scratch)


@gives_number
@algorithm
def any_of(
    items: Items,
    *,
    predicate: Operator | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to whether `predicate` holds for some item, and returns `out`. See `find_if`.

    >>> lf.any_of(np.array([False, True, True]))
    np.True_
    """
    work = _search(Work("find_if", (items, out), count, stream, backend), items, predicate)
    return _answer(work, out, is_negated=False).complete(scratch)


@gives_number
@algorithm
def none_of(
    items: Items,
    *,
    predicate: Operator | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to whether `predicate` holds for no item, and returns `out`. See `find_if`.

    >>> lf.none_of(np.array([False, True, True]))
    np.False_
    """
    work = _search(Work("find_if", (items, out), count, stream, backend), items, predicate)
    return _answer(work, out, is_negated=True).complete(scratch)


@gives_number
@algorithm
def all_of(
    items: Items,
    *,
    predicate: Operator | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to whether `predicate` holds for every item, and returns `out`. See `find_if`.

    >>> lf.all_of(np.array([False, True, True]))
    np.False_
    """
    work = Work("find_if", (items, out), count, stream, backend)
    _search(work, _tested(items, predicate, stream), logical_not)
    return _answer(work, out, is_negated=True).complete(scratch)


@gives_number
@algorithm
def is_sorted(
    items: Items,
    *,
    less: Operator | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to whether no item goes before its predecessor, and returns `out`.

    The items have one dimension. `less` and its default are those of `sort`, so NaN and NaT come last. The
    other arguments are those of `reduce`.

    >>> lf.is_sorted(np.array([3, 1, 4]))
    np.False_
    """
    work = Work("is_sorted", (items, out), count, stream, backend)
    source = work.read("in", items)
    if count is None and work.call.runs:
        check_flat(source, "the input")
    work.choose_count()
    if less is None and holds_time(source.node.item):
        less = built_ins.less
    if less is not None:
        work.add_op("less", as_order(less, source.node), source.node.item, source.node.item)
    work.result("out", out, _BOOL, NewArray(_BOOL, ()))
    return work.complete(scratch)


@gives_number
@algorithm
def count_if(
    items: Items,
    *,
    predicate: Operator | None = None,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[0]` to the number of items for which `predicate` holds, and returns `out`.

    `predicate` is that of `find_if`, and the other arguments are those of `reduce`. A given `out` must
    be of a type that could count all the items of a line.

    >>> lf.count_if(np.array([False, True, True]))
    np.int64(2)
    """
    fails = TransformIterator(_tested(items, predicate, stream), logical_not)
    work = DESCRIBERS[reduce](
        TransformIterator(fails, logical_not),  # It is 0 or 1, whatever number the predicate gives.
        axis=axis,
        keepdims=keepdims,
        out=out,
        count=count,
        accumulator=INT64,
        stream=stream,
        scratch=scratch,
        backend=backend,
    )
    if out is not None and work.call.runs:
        _check_holds_counts(work, items, axis)
    return work


def _check_holds_counts(work: Work, items: Items, axis: int | Sequence[int] | None) -> None:
    """To the library they are sums, which wrap."""
    count_type, most = stored_as(cast(Node, work.members["out"])), work.count
    if axis is not None:
        shape = shape_of(items, work.call) or (most,)
        most = math.prod(shape[each] for each in checked_axes(axis, len(shape)))
    if count_type is not None and most > last_exact_integer(count_type):
        raise InvalidError(f"`out`, of {count_type}, cannot count {most} items")


def _or_default(predicate: Operator | None, item: DType) -> Operator | None:
    """The library tests a number by itself, but takes a time for a struct."""
    return _HAS_TICKS if predicate is None and is_time(item) else predicate


def _tested(items: Items, predicate: Operator | None, stream: Stream | None) -> Items:
    if predicate is None:
        predicate = _or_default(None, bind(items, Call("cuda", stream, runs=False)).node.item)
    return items if predicate is None else TransformIterator(items, predicate)


def _search(work: Work, items: Items, predicate: Operator | None) -> Work:
    item = work.read("in", items).node.item
    work.add_op("predicate", _or_default(predicate, item), item)
    work.choose_count()
    return work


def _answer(work: Work, out: Items | None, is_negated: bool) -> Work:
    """Its result is whether there was a hit, or if `is_negated` whether there was none."""
    new = NewArray(_BOOL, ())
    answer = new if out is None else out
    work.write("out_index", DiscardIterator(), INT64)
    work.result(
        "out_found", TransformOutputIterator(answer, logical_not) if is_negated else answer, _BOOL, new
    )
    work.results["out_found"] = answer
    return work
