"""The few array functions that rules need, and that PyTorch and JAX spell differently."""

import math
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from lanefold._arrays.shapes import Shape
from lanefold._errors import UnsupportedError
from lanefold._types.dtypes import DType, as_dtype, scalar_name

# A tensor, or an array or tracer of JAX. Neither framework is there to name the type.
Array: TypeAlias = Any


_as_dtype = cache(as_dtype)


class Namespace:
    """By itself it is JAX's. New arrays go where `like` is."""

    def __init__(self, module: Any, like: Array) -> None:
        self._module = module
        self._like = like
        self.broadcast_to = module.broadcast_to
        self.concatenate = module.concatenate
        self.flip = module.flip
        self.roll = module.roll
        self.where = module.where

    def zeros(self, shape: Shape, dtype: DType) -> Array:
        return self._module.zeros(shape, dtype)

    def arange(self, length: int) -> Array:
        return self._module.arange(length)

    def asarray(self, array: Array) -> Array:
        return self._module.asarray(array) if isinstance(array, np.ndarray) else array

    def moveaxis(self, array: Array, source: Any, target: Any) -> Array:
        return self._module.moveaxis(array, source, target)

    def as_indices(self, array: Array) -> Array:
        return array.astype(int)

    def astype(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype)

    def conj(self, array: Array) -> Array:
        return array.conj()

    def copy(self, array: Array) -> Array:
        return array.copy()

    def known_integer(self, array: Array, subject: str) -> int:
        """It waits for the array, whose value then decides a shape."""
        try:
            return int(array)
        except (TypeError, RuntimeError):
            raise UnsupportedError(
                f"{subject} has a size that the data decides, so it cannot be compiled or batched"
            ) from None

    def scattered(self, values: Array, places: Array, axis: int, length: int) -> Array:
        """Each value at its place among `length` zeros along the axis. No line of `places` repeats one."""
        empty = self._zeros_along(values, axis, length)
        return self._module.put_along_axis(empty, places, values, axis, inplace=False)

    def _zeros_along(self, like: Array, axis: int, length: int) -> Array:
        return self.zeros((*like.shape[:axis], length, *like.shape[axis + 1 :]), dtype_of(like))

    def take(self, array: Array, indices: Array, axis: int) -> Array:
        return array[(*[slice(None)] * (axis % array.ndim), indices)]

    def resized(self, array: Array, length: int, axis: int) -> Array:
        """Cut along the axis, or padded with zeros."""
        axis %= array.ndim
        if array.shape[axis] >= length:
            return array if array.shape[axis] == length else self.take(array, slice(length), axis)
        return self.concatenate([array, self._zeros_along(array, axis, length - array.shape[axis])], axis)

    def fitted(self, array: Array, shape: Shape) -> Array:
        """Its items in C order, cut or padded to fill the shape."""
        if tuple(array.shape) == shape:
            return array
        return self.resized(array.reshape(-1), math.prod(shape), 0).reshape(shape)

    def summed_to(self, array: Array, shape: Sequence[int]) -> Array:
        """Undoes a broadcast from that shape."""
        padded = (*[1] * (array.ndim - len(shape)), *shape)
        axes = tuple(axis for axis, length in enumerate(padded) if length != array.shape[axis])
        summed = array.sum(axis=axes, keepdims=True) if axes else array
        return summed if summed.ndim == len(shape) else summed.reshape(shape)


class _Torch(Namespace):
    def zeros(self, shape: Shape, dtype: DType) -> Array:
        return self._module.zeros(shape, dtype=self._named(dtype), device=self._like.device)

    def arange(self, length: int) -> Array:
        return self._module.arange(length, device=self._like.device)

    def asarray(self, array: Array) -> Array:
        if not isinstance(array, np.ndarray):
            return array
        return self._module.as_tensor(array.copy(), device=self._like.device)

    def moveaxis(self, array: Array, source: Any, target: Any) -> Array:
        return array.movedim(source, target)  # Its alias cannot be batched.

    def as_indices(self, array: Array) -> Array:
        return array.long()

    def astype(self, array: Array, dtype: DType) -> Array:
        return array.to(self._named(dtype))

    def conj(self, array: Array) -> Array:
        return array.conj().resolve_conj()

    def copy(self, array: Array) -> Array:
        return array.view_as(array)

    def scattered(self, values: Array, places: Array, axis: int, length: int) -> Array:
        return self._zeros_along(values, axis, length).scatter(axis, places, values)

    def _named(self, dtype: DType) -> Any:
        return getattr(self._module, scalar_name(dtype))


def is_array(candidate: object) -> bool:
    """Whether it belongs to either framework."""
    return _is_tensor(candidate) or isinstance(candidate, getattr(sys.modules.get("jax"), "Array", ()))


def _is_tensor(candidate: object) -> bool:
    return isinstance(candidate, getattr(sys.modules.get("torch"), "Tensor", ()))


def namespace_of(like: Array) -> Namespace:
    if _is_tensor(like):
        return _Torch(sys.modules["torch"], like)
    return Namespace(sys.modules["jax"].numpy, like)


def dtype_of(array: Array) -> DType:
    return _as_dtype(array.dtype)
