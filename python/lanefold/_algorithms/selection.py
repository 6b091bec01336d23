"""The algorithms that keep some items, or sort them into parts, in their order."""

from typing import Any

import numpy as np

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.parts import REST, Parts, describe_first_of_runs, read_runs
from lanefold._algorithms.rows import Rows
from lanefold._algorithms.runs_of_rows import Runs, describe_reduce_of_runs
from lanefold._algorithms.segmented import segmented_reduce
from lanefold._arrays.shapes import check_paired
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.built_ins import Builtin, logical_or
from lanefold._operands.iterators import (
    CountingIterator,
    GenerateIterator,
    Items,
    PermutationIterator,
    TransformIterator,
    ZipIterator,
)
from lanefold._operands.ops import Op, Operator, associative
from lanefold._runtime.hints import gives_array, gives_three_arrays, gives_two_arrays
from lanefold._runtime.replay import DESCRIBERS, algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import DType


@gives_array
@algorithm
def select(
    items: Items,
    flags: Items | None = None,
    *,
    axis: int | None = None,
    predicate: Operator | None = None,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Copies the items whose flag is not zero, or for which `predicate` holds, and returns `out`.

    Args:
        flags: One number for each item. Give this or `predicate`.
        axis: Keeps whole rows, as `numpy.compress` does: there is one flag for each position along this
            axis, and `out_count` counts those.
        predicate: A built-in, `Op` or Python function of one item.
        out: It need only hold what it gets. By default, a new array of the input's kind.
        out_count: A one-item output for the number of results. With it the call does not wait, and returns
            `out` whole. Without it the call waits for the work, and returns `out` cut to that number.
            True asks for a new `int64` count, which is returned after the other results.

    The other arguments are those of `inclusive_scan`.

    >>> lf.select(np.array([3, 1, 4]), predicate=lambda v: v > 2)
    array([3, 4])
    """
    _check_one_test(flags, predicate)
    work = Work("select", (items, flags, out, out_count), count, stream, backend)
    rows = _rows_of(work, items, axis, count, given_outputs=(out, out_count))
    item = _describe_test(work, items, flags, predicate, count, rows)
    parts = Parts(work, out_count, rows=rows)
    parts.add("out", out, item)
    return parts.complete(scratch)


@gives_two_arrays
@algorithm
def partition(
    items: Items,
    flags: Items | None = None,
    *,
    axis: int | None = None,
    predicate: Operator | None = None,
    out: Items | None = None,
    out_rest: Items | None = None,
    out_count: Items | bool | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `select` that copies the other items to `out_rest`. Returns `(out, out_rest)`.

    >>> lf.partition(np.array([3, 1, 4]), predicate=lambda v: v > 2)
    (array([3, 4]), array([1]))
    """
    _check_one_test(flags, predicate)
    work = Work("partition", (items, flags, out, out_rest, out_count), count, stream, backend)
    rows = _rows_of(work, items, axis, count, given_outputs=(out, out_rest, out_count))
    item = _describe_test(work, items, flags, predicate, count, rows)
    parts = Parts(work, out_count, rows=rows)
    parts.add("out", out, item)
    parts.add("out_rest", out_rest, item, part=REST)
    return parts.complete(scratch)


@gives_three_arrays
@algorithm
def three_way_partition(
    items: Items,
    *,
    is_first: Operator,
    is_second: Operator,
    out_first: Items | None = None,
    out_second: Items | None = None,
    out_rest: Items | None = None,
    out_counts: Items | bool | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Copies each item to the output of the first predicate that holds, or else to `out_rest`.

    Returns `(out_first, out_second, out_rest)`. `out_counts` gets the sizes of the first two, and otherwise
    acts as the `out_count` of `select`.

    >>> lf.three_way_partition(np.array([3, 1, 4]), is_first=lambda v: v > 3, is_second=lambda v: v > 2)
    (array([4]), array([3]), array([1]))
    """
    operands = (items, out_first, out_second, out_rest, out_counts)
    work = Work("three_way_partition", operands, count, stream, backend)
    item = work.read("in", items).node.item
    work.add_op("is_first", is_first, item)
    work.add_op("is_second", is_second, item)
    parts = Parts(work, out_counts, counted_parts=2)
    parts.add("out_first", out_first, item)
    parts.add("out_second", out_second, item, part=1)
    parts.add("out_rest", out_rest, item, part=REST)
    return parts.complete(scratch)


@gives_array
@algorithm
def unique(
    items: Items,
    *,
    axis: int | None = None,
    equal: Operator | None = None,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Copies the first item of each run of equal neighbours, and returns `out`. It does not sort.

    `equal` replaces `==`, and gets each pair of neighbours. With `axis` it keeps the first of each run of
    equal rows, and takes no `equal`. The other arguments are those of `select`.

    >>> lf.unique(np.array([7, 7, 2]))
    array([7, 2])
    """
    work = Work("unique" if axis is None else "select", (items, out, out_count), count, stream, backend)
    rows = _rows_of(work, items, axis, count, given_outputs=(out, out_count))
    if rows is None:
        (item,) = read_runs(work, {"in": items}, count)
        work.add_equality(equal, item)
    elif equal is not None:
        raise InvalidError("`equal` does not go with `axis`: compare the rows yourself, and select by flags")
    else:
        item = _describe_test(work, items, _first_of_equal_rows(work, items, rows), None, count, rows)
    parts = Parts(work, out_count, rows=rows)
    parts.add("out", out, item)
    return parts.complete(scratch)


@gives_two_arrays
@algorithm
def unique_by_key(
    keys: Items,
    items: Items,
    *,
    axis: int | None = None,
    equal: Operator | None = None,
    out_keys: Items | None = None,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `unique` of the keys that copies the item of each kept key too. Returns `(out_keys, out)`.

    With `axis` there is one key for each position along it, and whole rows are copied.

    >>> lf.unique_by_key(np.array([7, 7, 2]), np.array([3, 1, 4]))
    (array([7, 2]), array([3, 4]))
    """
    outputs = (out_keys, out, None if out_count is False else out_count)
    name = "unique_by_key" if axis is None else "segmented_reduce"
    work = Work(name, (keys, items, *outputs), count, stream, backend)
    if axis is None:
        return describe_first_of_runs(work, keys, items, equal, outputs, count).complete(scratch)
    keep_first = Fold("reduce", associative(_first), None, None)
    describe_reduce_of_runs(work, keep_first, items, Runs(keys, equal, axis), outputs)
    return work.complete(scratch)


def _first(first: Any, _: Any) -> Any:
    return first


def _check_one_test(flags: Items | None, predicate: Operator | None) -> None:
    if callable(flags) or isinstance(flags, Op | Builtin):
        raise InvalidError("the flags are an array or an iterator: give an op as `predicate`")
    if (flags is None) == (predicate is None):
        raise InvalidError("give either flags or a `predicate`")


def _rows_of(
    work: Work, items: Items, axis: int | None, count: Count, given_outputs: tuple[Items | None, ...]
) -> Rows | None:
    if axis is None:
        return None
    if count is not None:
        raise InvalidError("`count` does not go with `axis`: slice the array instead")
    return Rows.of(items, axis, work.call, has_room_to_spare=any(out is not None for out in given_outputs))


def _first_of_equal_rows(work: Work, items: Items, rows: Rows) -> Items:
    """Flags for the rows that differ from the one before. A reduce sets them, ahead of the work."""
    call, width = work.call, rows.width
    if not call.runs:
        return np.empty(rows.length, np.bool_)
    call.refuse_capture("it keeps a flag for each row in an array of its own")
    flags = call.allocate((rows.length,), np.dtype(np.bool_))
    by_row = Rows.of(items, rows.axis, call, has_room_to_spare=True).in_order(items)
    above = PermutationIterator(by_row, GenerateIterator(lambda index: max(index - width, 0)))
    compared = ZipIterator(by_row, above, CountingIterator(0))
    changes = TransformIterator(compared, lambda each: each[2] < width or each[0] != each[1])
    options = {"count": rows.length * width, "stream": call.stream, "backend": call.target}
    reduce = DESCRIBERS[segmented_reduce](changes, length=width, op=logical_or, out=flags, **options)
    work.trials.append(reduce.launch)
    call.depends_on_data = True  # A replay repeats only one launch.
    return flags


def _describe_test(
    work: Work, items: Items, flags: Items | None, predicate: Operator | None, count: Count, rows: Rows | None
) -> DType:
    """Gives the items' type."""
    if rows is not None:
        if flags is None:
            raise InvalidError(
                "a `predicate` takes one item, not a row: with `axis`, give a flag for each row"
            )
        items, flags = rows.in_order(items), rows.flags(flags, work.call)
    sources = [work.read("in", items)]
    if flags is not None:
        sources.append(work.read("item_flags", flags))
    if count is None and work.call.runs:
        check_paired(sources, "items and flags")
    item = sources[0].node.item
    work.add_op("predicate", predicate, item)
    return item
