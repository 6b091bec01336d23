"""The gradient of a gather."""

from lanefold._algorithms.search import lower_bound
from lanefold._algorithms.segmented import segmented_reduce
from lanefold._algorithms.sort import radix_sort_by_key
from lanefold._algorithms.widening import widened
from lanefold._gradients.backward import Backward
from lanefold._staging.namespaces import Array, dtype_of


def sum_by_index(backward: Backward, rows: Array, indices: Array, count: int, axis: int = 0) -> Array:
    """Adds each row to the one of `count` that its index names. A sort makes that reproducible."""
    xp, backend = backward.xp, backward.backend
    if 0 in rows.shape or count == 0:
        return xp.resized(xp.resized(rows, 0, axis), count, axis)
    indices, order = radix_sort_by_key(xp.as_indices(indices), xp.arange(indices.shape[0]), backend=backend)
    offsets = lower_bound(indices, xp.arange(count + 1), backend=backend)
    wide = widened(dtype_of(rows))
    return segmented_reduce(xp.take(rows, order, axis), offsets, axis=axis, accumulator=wide, backend=backend)
