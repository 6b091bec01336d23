"""Puts items at their indices."""

from lanefold._arrays.shapes import check_paired
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size
from lanefold._operands.built_ins import identity
from lanefold._operands.iterators import (
    ConstantIterator,
    Items,
    PermutationIterator,
    as_input,
    bind,
)
from lanefold._runtime.call import Call
from lanefold._runtime.hints import gives_array
from lanefold._runtime.replay import algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work


@gives_array
@algorithm
def scatter(
    indices: Items,
    items: Items,
    size: int | None = None,
    *,
    out: Items | None = None,
    distinct: bool = False,
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[indices[i]] = items[i]`, and returns `out`.

    Args:
        indices: Where several are equal the last item wins, as in NumPy. One out of range is bad data.
        items: They have the indices' shape, or are one value.
        size: The length of a new `out`, which is zero where no index points. Give this or `out`.
        out: Its items count in C order, and stay as they are where no index points.
        distinct: Promises that no index repeats, which spares the search for those that do.

    The other arguments are those of `inclusive_scan`.

    >>> lf.scatter(np.array([2, 0, 2]), np.array([3, 1, 4]), 3)
    array([1, 0, 4])
    """
    if (size is None) == (out is None):
        raise InvalidError("give either the `size` of a new output, or `out`")
    items = as_input(items)
    work = Work("transform", (items, indices, out), count, stream, backend)
    source = work.read(None, items)
    if size is not None:
        out = NewArray(source.node.item, (as_size(size, "the size"),), is_cleared=True)

    outlines = Call(work.call.target, work.call.stream, runs=False)
    places = bind(indices, outlines)
    if count is None and work.call.runs:
        check_paired([places, source], "the indices and the items")
        if None not in (places.length, source.length) and places.length != source.length:
            raise InvalidError(f"there are {places.length} indices for {source.length} items")
    work.choose_count(places)

    if bind(out, outlines).length == 0 and work.count > 0:
        raise InvalidError("the output has no items, so no index is in range")
    work.members.update({"in": (source.node,), "op": identity})
    # It does not matter which of several equal items is kept.
    any_will_do = distinct or isinstance(items, ConstantIterator)
    work.write("out", PermutationIterator(out, indices, distinct=any_will_do), source.node.item)
    work.results["out"] = out
    return work.complete()
