"""Binary search for many queries at once."""

import math

from lanefold._arrays.shapes import check_output_shape, source_shape
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands import built_ins
from lanefold._operands.arguments import as_size
from lanefold._operands.iterators import ConstantIterator, Items, TakeIterator, bind
from lanefold._operands.ops import Operator, as_order, promote_operands
from lanefold._runtime.description import Operand
from lanefold._runtime.hints import gives_array
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import INT64, is_value


@gives_array
@algorithm
def lower_bound(
    sorted_items: Items,
    items: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    count: Count = None,
    sorted_count: int | None = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[i]` to the number of sorted items that are less than `items[i]`, and returns `out`.

    Args:
        sorted_items: An array or an iterator, in the order of `less`. If it has several rows, each is
            sorted by itself along the last axis.
        items: The queries: an array, an iterator or one value. For several rows they have the same shape
            as `sorted_items` but for the last axis, and each is sought in its own row.
        less: A built-in, `Op` or Python function. It is called as `less(sorted_item, query)`.
            The default is the order of the sorts, in which NaN is above every number.
        out: By default, a new array of `int64` in the shape of the queries.
        sorted_count: How many sorted items, taken in C order as one row. By default, all.

    The other arguments are those of `inclusive_scan`.

    >>> lf.lower_bound(np.array([1, 3, 3]), np.array([3, 4]))
    array([1, 3])
    """
    return _search("lower_bound", sorted_items, items, less, out, count, sorted_count, stream, backend)


@gives_array
@algorithm
def upper_bound(
    sorted_items: Items,
    items: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    count: Count = None,
    sorted_count: int | None = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[i]` to the number of sorted items that `items[i]` is not less than, and returns `out`.

    The ordering is called as `less(query, sorted_item)`. The arguments are those of `lower_bound`.

    >>> lf.upper_bound(np.array([1, 3, 3]), np.array([0, 3]))
    array([0, 3])
    """
    return _search("upper_bound", sorted_items, items, less, out, count, sorted_count, stream, backend)


def _search(
    name: str,
    sorted_items: Items,
    items: Items,
    less: Operator,
    out: Items | None,
    count: Count,
    sorted_count: int | None,
    stream: Stream | None,
    backend: Backend | None,
) -> Work:
    is_single = is_value(items)
    if is_single:
        items = TakeIterator(ConstantIterator(items), 1)
    work = Work(name, (sorted_items, items, out), count, stream, backend)
    call = work.call
    work.members["sorted_count"] = size_slot = call.add_integer(0)
    haystack = bind(sorted_items, call)
    work.members["sorted"] = haystack.node
    queries = work.read("in", items)
    if sorted_count is None and haystack.length is None and call.runs:
        raise InvalidError("the sorted items are unbounded: give `sorted_count`")
    if sorted_count is None:
        _describe_rows(work, haystack, queries, count)
    size = (haystack.length or 0) if sorted_count is None else sorted_count
    call.set_integer(size_slot, as_size(size, "the number of sorted items"))
    work.highest["out"] = size

    nodes = (haystack.node, queries.node) if name == "lower_bound" else (queries.node, haystack.node)
    less = as_order(less, *nodes)
    # Among floats the built-in must stay, since Python's form of it gives NaN no place.
    are_integers = all(node.item.kind in "iu" for node in nodes)
    if are_integers and isinstance(less, built_ins.Builtin) and less in built_ins.COMPARISONS:
        less = promote_operands(less, nodes)[0]
    work.add_op("less", less, *(node.item for node in nodes))

    shape = () if is_single else queries.shape
    output = work.write_each(out, INT64, INT64, None if shape is None or count is not None else tuple(shape))
    if count is None and call.runs:
        check_output_shape(queries, output)
    return work.complete()


def _describe_rows(work: Work, haystack: Operand, queries: Operand, count: Count) -> None:
    """Makes the search go row by row, unless the sorted items are one row."""
    shape = source_shape(haystack) or ()
    row_count = math.prod(shape[:-1])
    if row_count == 1:
        return
    if work.call.runs:
        if haystack.flattened or queries.flattened:
            raise InvalidError("a reversed iterator has no rows to search by: flip the arrays instead")
        if count is not None:
            raise InvalidError("`count` does not go with sorted items of several rows: slice the queries")
        if queries.shape is None or tuple(queries.shape)[:-1] != shape[:-1]:
            raise InvalidError(
                f"the sorted items have the shape {shape}, so the queries must have that shape but for the "
                "last axis; to search all the items as one row, use ravel()"
            )
    work.algorithm += "_by_row"
    work.members["row_count"] = work.call.add_integer(row_count)
