"""How to look at JAX's arrays, and make new ones."""

import importlib
import math
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from lanefold._arrays.frameworks import Allocator, DLPack, Shape, register
from lanefold._arrays.views import Axes, View
from lanefold._errors import InvalidError, UnsupportedError
from lanefold._types.dtypes import DType


class Jax(DLPack):
    needs_synchronize = True
    has_pool = True
    has_records = False

    def view(self, array: Any, stream: int) -> View:
        if isinstance(array, _UnwrittenJaxArray):
            return super().view(array.held, stream)
        view = super().view(array, stream)
        view.is_read_only = True
        return view

    def device_of(self, array: Any) -> int | None:
        return super().device_of(array.held if isinstance(array, _UnwrittenJaxArray) else array)

    def allocator(self, like: Any, shape: Shape, dtype: DType, device: int | None) -> Allocator:
        if dtype.names:
            raise UnsupportedError(f"JAX has no arrays of {dtype}: give `out`")

        def allocate() -> _UnwrittenJaxArray:
            with _with_64_bits():
                held = sys.modules["jax"].numpy.zeros(math.prod(shape), dtype, device=like.device)
            return _UnwrittenJaxArray(held.block_until_ready(), shape)

        return allocate

    def shortened(self, flat: Any, size: int) -> Any:
        with _with_64_bits():
            return _UnwrittenJaxArray(flat.held[:size], (size,))

    def reshaped(self, flat: Any, shape: Shape) -> Any:
        return _UnwrittenJaxArray(flat.held, shape)

    def finish(self, like: Any, array: Any, axes: Axes) -> Any:
        held = array.held
        allowed = sys.modules["jax"].dtypes.canonicalize_dtype(held.dtype)
        with _with_64_bits():
            # JAX's next operation would wrap an integer that it does not allow, but only round a float.
            if held.dtype.kind in "iu" and allowed != held.dtype:
                held = _narrowed(held, allowed)
            shaped = held.reshape(array.shape)
            return shaped if axes is None else shaped.transpose(axes)


def _with_64_bits() -> AbstractContextManager[None]:
    jax = sys.modules["jax"]
    # Before release 0.8 the switch was experimental.
    owner = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    switch: AbstractContextManager[None] = owner.enable_x64(True)
    return switch


def _narrowed(wide: Any, dtype: DType) -> Any:
    narrow = wide.astype(dtype)
    is_changed = narrow != wide
    if is_changed.any():
        raise InvalidError(
            f"the result {wide[is_changed.argmax()]} does not fit in {dtype}, and JAX is set to have no "
            f"{wide.dtype}: turn on its option jax_enable_x64"
        )
    return narrow


@dataclass
class _UnwrittenJaxArray:
    """JAX's arrays are immutable, but one that nobody else has seen can be written."""

    held: Any  # It is flat.
    shape: Shape


register(_UnwrittenJaxArray, Jax())
