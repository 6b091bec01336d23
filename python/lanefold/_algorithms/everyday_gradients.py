"""The gradients of `scatter` and `min_max`."""

from typing import Any

from lanefold._algorithms.extrema import both_extrema, min_max
from lanefold._algorithms.gather import gather
from lanefold._algorithms.scan import reduce
from lanefold._algorithms.scatter import scatter
from lanefold._gradients.backward import Backward
from lanefold._gradients.iterators import pull_input
from lanefold._operands.iterators import Items, TakeIterator, as_input
from lanefold._staging.extents import extent_of
from lanefold._staging.rules import gradient
from lanefold._staging.trees import leaves


@gradient.of(scatter)
def _pull_scatter(backward: Backward, indices: Items, items: Items, *_: Any, **options: Any) -> None:
    shape = extent_of(indices, options.get("count"), beside=items)
    places = indices if len(shape) > 1 else TakeIterator(indices, shape[0] if shape else 1)
    gradients = [
        None if each is None else gather(each, places, backend=backward.backend)
        for each in leaves(backward.cotangents)
    ]
    pull_input(backward, as_input(items), gradients)


@gradient.of(min_max)
def _pull_min_max(backward: Backward, items: Items, **options: Any) -> None:
    gradient[reduce](backward, (items, items), op=both_extrema, **options)
