"""The gradients of the mean and the variance."""

import math
from typing import Any

from lanefold._algorithms.axes import checked_axes
from lanefold._algorithms.moments import moments
from lanefold._algorithms.transform import transform
from lanefold._algorithms.widening import widened
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import array_of
from lanefold._gradients.iterators import pull_input
from lanefold._operands.iterators import Items
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import Array, dtype_of
from lanefold._staging.rules import gradient


@gradient.of(moments)
def _pull_moments(
    backward: Backward, items: Items, *, axis: Any = None, correction: float = 0, **_: Any
) -> None:
    xp, shape = backward.xp, extent_of(items)
    axes = checked_axes(axis, len(shape))
    count = math.prod(shape[each] for each in axes)
    kept = tuple(1 if each in axes else length for each, length in enumerate(shape))

    def divided(cotangent: Array | None, divisor: float) -> Array | float:
        return (
            0
            if cotangent is None
            else xp.astype(cotangent, widened(dtype_of(cotangent))).reshape(kept) / divisor
        )

    of_mean, of_variance = backward.cotangents
    gradients = transform(
        array_of(backward, items, shape),
        backward.results[0].reshape(kept),
        divided(of_mean, count),
        divided(of_variance, count - correction),
        op=lambda item, mean, shift, scale: shift + 2 * scale * (item - mean),
        backend=backward.backend,
    )
    pull_input(backward, items, [gradients])
