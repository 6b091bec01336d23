"""The algorithms that keep some items, or sort them into parts, in their order."""

from lanefold._algorithms.parts import REST, Parts, read_runs
from lanefold._arrays.shapes import check_paired
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.built_ins import Builtin
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Op, Operator
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import DType


@algorithm
def select(
    items: Items,
    flags: Items | None = None,
    *,
    predicate: Operator | None = None,
    out: Items | None = None,
    out_count: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Copies the items whose flag is not zero, or for which `predicate` holds, and returns `out`.

    Args:
        flags: One number for each item. Give this or `predicate`.
        predicate: A built-in, `Op` or Python function of one item.
        out: It need only hold what it gets. By default, a new array of the input's kind.
        out_count: A one-item output for the number of results. With it the call does not wait, and returns
            `out` whole. Without it the call waits for the work, and returns `out` cut to that number.

    The other arguments are those of `inclusive_scan`.
    """
    _check_one_test(flags, predicate)
    work = Work("select", (items, flags, out, out_count), count, stream, backend)
    item = _describe_test(work, items, flags, predicate, count)
    parts = Parts(work, out_count)
    parts.add("out", out, item)
    return parts.complete(scratch)


@algorithm
def partition(
    items: Items,
    flags: Items | None = None,
    *,
    predicate: Operator | None = None,
    out: Items | None = None,
    out_rest: Items | None = None,
    out_count: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `select` that copies the other items to `out_rest`. Returns `(out, out_rest)`."""
    _check_one_test(flags, predicate)
    work = Work("partition", (items, flags, out, out_rest, out_count), count, stream, backend)
    item = _describe_test(work, items, flags, predicate, count)
    parts = Parts(work, out_count)
    parts.add("out", out, item)
    parts.add("out_rest", out_rest, item, part=REST)
    return parts.complete(scratch)


@algorithm
def three_way_partition(
    items: Items,
    *,
    is_first: Operator,
    is_second: Operator,
    out_first: Items | None = None,
    out_second: Items | None = None,
    out_rest: Items | None = None,
    out_counts: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Copies each item to the output of the first predicate that holds, or else to `out_rest`.

    Returns `(out_first, out_second, out_rest)`. `out_counts` gets the sizes of the first two, and otherwise
    acts as the `out_count` of `select`.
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


@algorithm
def unique(
    items: Items,
    *,
    equal: Operator | None = None,
    out: Items | None = None,
    out_count: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Copies the first item of each run of equal neighbours, and returns `out`. It does not sort.

    `equal` replaces `==`, and gets each pair of neighbours. The other arguments are those of `select`.
    """
    work = Work("unique", (items, out, out_count), count, stream, backend)
    (item,) = read_runs(work, {"in": items}, count)
    work.add_equality(equal, item)
    parts = Parts(work, out_count)
    parts.add("out", out, item)
    return parts.complete(scratch)


@algorithm
def unique_by_key(
    keys: Items,
    items: Items,
    *,
    equal: Operator | None = None,
    out_keys: Items | None = None,
    out: Items | None = None,
    out_count: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `unique` of the keys that copies the item of each kept key too. Returns `(out_keys, out)`."""
    work = Work("unique_by_key", (keys, items, out_keys, out, out_count), count, stream, backend)
    key, item = read_runs(work, {"keys": keys, "in": items}, count)
    work.add_equality(equal, key)
    parts = Parts(work, out_count)
    parts.add("out_keys", out_keys, key)
    parts.add("out", out, item)
    return parts.complete(scratch)


def _check_one_test(flags: Items | None, predicate: Operator | None) -> None:
    if callable(flags) or isinstance(flags, Op | Builtin):
        raise InvalidError("the flags are an array or an iterator: give an op as `predicate`")
    if (flags is None) == (predicate is None):
        raise InvalidError("give either flags or a `predicate`")


def _describe_test(
    work: Work, items: Items, flags: Items | None, predicate: Operator | None, count: Count
) -> DType:
    """Gives the items' type."""
    sources = [work.read("in", items)]
    if flags is not None:
        sources.append(work.read("item_flags", flags))
    if count is None and work.call.runs:
        check_paired(sources, "items and flags")
    item = sources[0].node.item
    work.add_op("predicate", predicate, item)
    return item
