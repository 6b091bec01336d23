"""Other views of an array's items, for any framework. Each serves one call in the array's place."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lanefold._arrays.shapes import Shape
from lanefold._arrays.views import View, strides_of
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
    strides = zip(lengths, (0,) * added + tuple(strides_of(view)), strict=True)
    return _restrided(view, shape, tuple(0 if length == 1 else stride for length, stride in strides), call)


def transposed_array(array: object, order: Sequence[int], call: Call) -> object:
    view = call.view(array)
    strides = strides_of(view)
    shape = tuple(view.shape[axis] for axis in order)
    return _restrided(view, shape, tuple(strides[axis] for axis in order), call)


def squeezed_array(array: object, axes: Sequence[int], call: Call) -> object:
    """Without `axes`, each of which has one item."""
    view = call.view(array)
    kept = [axis for axis in range(len(view.shape)) if axis not in axes]
    return transposed_array(array, kept, call)


def _restrided(view: View, shape: Shape, strides: tuple[int, ...], call: Call) -> object:
    if isinstance(view.owner, np.ndarray):
        # A misaligned array is read and written through a copy of its owner, which must have the new shape.
        owner = np.lib.stride_tricks.as_strided(view.owner.view(f"V{view.dtype.itemsize}"), shape, strides)
        view = replace(view, owner=owner.view(view.dtype))
    return call.stand_in(replace(view, shape=shape, size=math.prod(shape), strides=strides))
