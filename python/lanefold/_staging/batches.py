"""One call for a whole batch, as `vmap` asks for. The batch becomes a first axis of the operands."""

import copy
from collections.abc import Sequence

from lanefold._arrays.shapes import Shape, common_shape
from lanefold._gradients.shifted import Shifted
from lanefold._operands.iterators import (
    ConstantIterator,
    Items,
    Iterator,
    TransformIterator,
    ZipIterator,
    as_input,
)
from lanefold._staging.extents import shapes_among
from lanefold._staging.namespaces import Array, dtype_of, is_array, namespace_of
from lanefold._staging.templates import split


class NeedsLoopError(Exception):
    """Each member of the batch needs a call of its own."""


class Batch:
    def __init__(self, arrays: Sequence[Array], axes: Sequence[int | None]) -> None:
        self.xp = namespace_of(arrays[0])
        self._whole: dict[int, Array] = {}
        # Rules see the shapes of one member, so it stands for each batched array.
        self.arrays = [
            array if axis is None else self._member_of(self.xp.moveaxis(array, axis, 0))
            for array, axis in zip(arrays, axes, strict=True)
        ]

    def _member_of(self, whole: Array) -> Array:
        self.size = whole.shape[0]
        member = whole[0] if self.size > 0 else self.xp.zeros(whole.shape[1:], dtype_of(whole))
        self._whole[id(member)] = whole
        return member

    def check_shared(self, value: object) -> None:
        """For what must be the same for all members, such as an op."""
        if self.varies(value):
            raise NeedsLoopError

    def varies(self, value: object) -> bool:
        return any(id(array) in self._whole for array in split(value, is_array)[1])

    def operand(self, items: Items, rank: int) -> Items:
        """Items that broadcast to the batch and `rank` further axes."""
        items = as_input(items)
        if isinstance(items, ConstantIterator):
            return items
        if isinstance(items, ZipIterator | TransformIterator | Shifted):
            self.check_shared(getattr(items, "_op", None))
            if common_shape(shapes_among(items._bases)) is None:
                raise NeedsLoopError  # Only a zip of one dimension ends with its shortest part.
            changed = copy.copy(items)
            changed._bases = tuple(self.operand(base, rank) for base in items._bases)
            return changed
        if isinstance(items, Iterator):
            raise NeedsLoopError
        if id(items) not in self._whole:
            return items
        return self._whole[id(items)].reshape((self.size, *[1] * (rank - items.ndim), *items.shape))

    def shaped(self, array: Array, shape: Shape) -> Array:
        """An array with the whole batch, and each member in that shape."""
        if not is_array(array):
            raise NeedsLoopError
        whole = self.xp.broadcast_to(self.operand(array, array.ndim), (self.size, *array.shape))
        return whole.reshape((self.size, *shape))
