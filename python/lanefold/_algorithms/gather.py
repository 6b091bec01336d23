"""Looks up items or rows by their indices."""

import math

from lanefold._algorithms.axes import checked_axis
from lanefold._algorithms.rows import shape_with_axes, spread_over
from lanefold._arrays.shapes import Shape
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.broadcasting import shape_of
from lanefold._operands.built_ins import identity
from lanefold._operands.iterators import (
    CountingIterator,
    Items,
    PermutationIterator,
    TakeIterator,
    TransformIterator,
    ZipIterator,
)
from lanefold._runtime.call import Call
from lanefold._runtime.hints import gives_array
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work


@gives_array
@algorithm
def gather(
    values: Items,
    indices: Items,
    *,
    axis: int | None = None,
    out: Items | None = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[i] = values[indices[i]]` as `numpy.take` does, and returns `out`.

    Args:
        values: Without `axis`, its items count in C order.
        indices: Integers in any shape. One that is negative or too large is bad data.
        axis: The indices choose positions along it, and in the result their dimensions take its place.

    The other arguments are those of `inclusive_scan`.

    >>> lf.gather(np.array([3, 1, 4]), np.array([2, 0]))
    array([4, 3])
    """
    work = Work("transform", (values, indices, out), None, stream, backend)
    call = work.call
    if axis is None:
        positions, shape = indices, shape_of(indices, call)
    else:
        positions, shape = _positions_along(shape_with_axes(values, call, "the values"), axis, indices, call)
    out_shape = None if out is None else shape_of(out, call)
    if call.runs and None not in (shape, out_shape) and out_shape != shape:
        raise InvalidError(f"`out` has the shape {out_shape}, not {shape}")

    source = work.read(None, PermutationIterator(values, positions)).node
    work.members.update({"in": (source,), "op": identity})
    work.write_each(out, source.item, source.item, shape)
    return work.complete()


def _positions_along(shape: Shape, axis: int, indices: Items, call: Call) -> tuple[Items, Shape]:
    """Where among the values each result is, and the shape of the results."""
    axis = checked_axis(axis, len(shape))
    index_shape = shape_with_axes(indices, call, "the indices")
    result_shape = shape[:axis] + index_shape + shape[axis + 1 :]
    if shape[axis] == 0 and math.prod(result_shape) > 0 and call.runs:
        raise InvalidError(f"the axis {axis} has no items, so no index is in range")
    spread = spread_over(indices, result_shape, range(axis, axis + len(index_shape)), call)
    # This looks each index up among the rows' numbers, so that a bad one is reported as it was given.
    rows = PermutationIterator(TakeIterator(CountingIterator(0), shape[axis]), spread)
    places = ZipIterator(rows, CountingIterator(0))

    width = math.prod(shape[axis + 1 :])
    if math.prod(shape[:axis]) == 1:
        return TransformIterator(places, lambda at: at[0] * width + at[1] % width), result_shape
    read, written = shape[axis] * width, math.prod(index_shape) * width
    positions = TransformIterator(places, lambda at: at[1] // written * read + at[0] * width + at[1] % width)
    return positions, result_shape
