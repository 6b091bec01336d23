"""Other views of an array's items, for any framework. Each serves one call in the array's place."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lanefold._arrays.shapes import Shape
from lanefold._arrays.views import strides_of
from lanefold._errors import InvalidError
from lanefold._runtime.call import Call


def broadcast_array(array: object, shape: Shape, call: Call) -> object:
    view = call.view(array)
    added = len(shape) - len(view.shape)
    lengths = (1,) * added + tuple(view.shape)
    if added < 0 or any(length not in (1, wanted) for length, wanted in zip(lengths, shape, strict=True)):
        raise InvalidError(f"an array of the shape {tuple(view.shape)} does not broadcast to {shape}")
    if added == 0 and lengths == shape:
        return array
    steps = zip(lengths, (0,) * added + tuple(strides_of(view)), strict=True)
    strides = tuple(0 if length == 1 else stride for length, stride in steps)
    # The owner changes too, since a misaligned NumPy array goes through a copy of it.
    owner = np.broadcast_to(view.owner, shape) if isinstance(view.owner, np.ndarray) else view.owner
    return call.stand_in(replace(view, owner=owner, shape=shape, size=math.prod(shape), strides=strides))


def transposed_array(array: object, order: Sequence[int], call: Call) -> object:
    view = call.view(array)
    shape = tuple(view.shape[axis] for axis in order)
    strides = tuple(strides_of(view)[axis] for axis in order)
    owner = view.owner.transpose(order) if isinstance(view.owner, np.ndarray) else view.owner
    return call.stand_in(replace(view, owner=owner, shape=shape, strides=strides))


def squeezed_array(array: object, axes: Sequence[int], call: Call) -> object:
    """Without `axes`, each of which has one item."""
    view = call.view(array)
    kept = [axis for axis in range(len(view.shape)) if axis not in axes]
    shape = tuple(view.shape[axis] for axis in kept)
    strides = tuple(strides_of(view)[axis] for axis in kept)
    owner = view.owner.squeeze(tuple(axes)) if isinstance(view.owner, np.ndarray) else view.owner
    return call.stand_in(replace(view, owner=owner, shape=shape, strides=strides))
