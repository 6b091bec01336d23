"""Puts items at their indices."""

from lanefold._arrays.shapes import check_paired
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size
from lanefold._operands.built_ins import identity
from lanefold._operands.iterators import Items, PermutationIterator, as_input, bind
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
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[indices[i]] = items[i]`, and returns `out`.

    Args:
        indices: Distinct integers, since writes to one place race. One that is out of range is bad data.
        items: They have the indices' shape, or are one value.
        size: The length of a new `out`, which is zero where no index points. Give this or `out`.
        out: Its items count in C order, and stay as they are where no index points.

    The other arguments are those of `inclusive_scan`.

    >>> lf.scatter(np.array([2, 0, 1]), np.array([3, 1, 4]), 3)
    array([1, 4, 3])
    """
    if (size is None) == (out is None):
        raise InvalidError("give either the `size` of a new output, or `out`")
    items = as_input(items)
    work = Work("transform", (items, indices, out), count, stream, backend)
    source = work.read(None, items)
    work.members.update({"in": (source.node,), "op": identity})
    if size is not None:
        out = NewArray(source.node.item, (as_size(size, "the size"),), is_cleared=True)

    places = bind(indices, Call(work.call.target, work.call.stream, runs=False))
    if count is None and work.call.runs:
        check_paired([places, source], "the indices and the items")
        if None not in (places.length, source.length) and places.length != source.length:
            raise InvalidError(f"there are {places.length} indices for {source.length} items")
    work.choose_count(work.write("out", PermutationIterator(out, indices), source.node.item))
    work.results["out"] = out
    return work.complete()
