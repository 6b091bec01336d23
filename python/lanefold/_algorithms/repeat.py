"""Repeats each item, or each row, as often as its count says."""

import operator
from typing import Any

import numpy as np

from lanefold._algorithms.axes import checked_axis
from lanefold._algorithms.gather import gather
from lanefold._algorithms.merge import read_flat
from lanefold._algorithms.rows import shape_with_axes
from lanefold._algorithms.scan import reduce
from lanefold._arrays.streams import Stream
from lanefold._errors import UnsupportedError
from lanefold._operands.arguments import as_size
from lanefold._operands.iterators import ConstantIterator, CountingIterator, Items, TakeIterator
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node
from lanefold._runtime.hints import gives_array
from lanefold._runtime.replay import DESCRIBERS, algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work
from lanefold._types.dtypes import INT64, is_value


@gives_array
def repeat(
    items: Items,
    counts: Items | int,
    *,
    axis: int | None = None,
    size: int | None = None,
    out: Items | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Gives `counts[i]` copies of `items[i]` for each item in turn, as `numpy.repeat` does. Returns `out`.

    Args:
        items: Without `axis`, an array of one dimension or an iterator.
        counts: An integer for each item, or one for all. One that is negative is bad data.
        axis: Repeats whole rows: there is one count for each position along this axis.
        size: The sum of the counts, and any other is bad data. Without it the call waits for that sum,
            and so can be neither compiled nor captured, unless `counts` is one integer.
        out: It must not overlap an input. By default, a new array of the input's kind.

    The other arguments are those of `inclusive_scan`.

    >>> lf.repeat(np.array([3, 1, 4]), np.array([2, 0, 1]))
    array([3, 3, 4])
    """
    if size is None and not is_value(counts):
        size = _sum_of(counts, stream, backend)
    if axis is None:
        return repeat_items(
            items, counts, size=size, out=out, stream=stream, scratch=scratch, backend=backend
        )
    rows = repeat_positions(
        items, counts, axis=axis, size=size, stream=stream, scratch=scratch, backend=backend
    )
    return gather(items, rows, axis=axis, out=out, stream=stream, backend=backend)


def _sum_of(counts: Items, stream: Stream | None, backend: Backend | None) -> int:
    """A sum below zero becomes zero, so that the kernel names the negative count."""
    total = reduce(counts, init=np.int64(0), stream=stream, backend=backend)
    if stream is not None:
        reader = Call(backend, stream)
        reader.locate(total)
        return max(reader.read_integer(total), 0)
    try:
        return max(int(total), 0)
    except TypeError:
        raise UnsupportedError(
            "a repeat's length depends on its counts, which are not known while it is traced: give `size`"
        ) from None


@algorithm
def repeat_items(
    items: Items,
    counts: Items | int,
    *,
    size: int | None = None,
    out: Items | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `repeat` without an axis, whose size is known without its data."""
    work = Work("repeat", (items, _as_counts(counts), out), None, stream, backend)
    _describe_repeat(work, items, counts, size, out)
    return work.complete(scratch)


DESCRIBERS[repeat] = DESCRIBERS[repeat_items]  # For `plan`.


@algorithm
def repeat_positions(
    items: Items,
    counts: Items | int,
    *,
    axis: int,
    size: int | None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Repeats the positions along an axis of the items, which it does not read."""
    work = Work("repeat", (items, _as_counts(counts)), None, stream, backend)
    shape = shape_with_axes(items, work.call, "the input")
    length = shape[checked_axis(axis, len(shape))]
    _describe_repeat(work, TakeIterator(CountingIterator(0, INT64), length), counts, size, None)
    work.highest["out"] = length
    return work.complete(scratch)


def _as_counts(counts: Items | int) -> Items:
    return ConstantIterator(np.int64(as_size(counts, "the count"))) if is_value(counts) else counts


def _describe_repeat(
    work: Work, items: Items, counts: Items | int, size: int | None, out: Items | None
) -> None:
    length = read_flat(work, {"in": items, "counts": _as_counts(counts)})
    work.members["in_count"] = work.call.add_integer(length)
    work.call.has_data_to_check |= size is not None
    if size is None:  # Only a plan can lack it otherwise.
        size = length * operator.index(counts) if is_value(counts) else 0
    work.count = as_size(size, "the size")
    source = work.members["in"]
    assert isinstance(source, Node)
    work.result("out", out, source.item, NewArray(source.item, (work.count,)))
