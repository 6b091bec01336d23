"""The geometry of a fold, in the one form that its gradient rules know: one axis, perhaps cut by offsets."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lanefold._algorithms.axes import checked_axes
from lanefold._algorithms.search import upper_bound
from lanefold._arrays.shapes import Shape
from lanefold._gradients.backward import Backward, add
from lanefold._gradients.indices import sum_by_index
from lanefold._gradients.shifted import HasNeighbour, Shifted
from lanefold._operands.iterators import ConstantIterator, Items
from lanefold._staging.namespaces import Array, dtype_of, is_array


class Lines:
    """Arrays with an item for each of the input's have its `shape`, and those for each fold `fold_shape`.

    Either may be broadcast. Several axes are merged into the last, and ranges are laid end to end.
    """

    offsets: Array | None = None
    _positions: Array | None = None  # Along the input's axis, of each item of the ranges.

    def __init__(
        self, backward: Backward, shape: Shape, axis: int | Sequence[int] | None, reverse: bool = False
    ) -> None:
        self.backward, self.xp = backward, backward.xp
        self.is_reversed = bool(reverse)
        self.given_shape = shape
        self._axes = checked_axes(axis, len(shape))
        self._others = tuple(length for each, length in enumerate(shape) if each not in self._axes)
        self._is_merged = len(self._axes) != 1
        self.axis = -1 if self._is_merged else self._axes[0] - len(shape)
        self.length = self._given_length = math.prod(shape[each] for each in self._axes)

    def cut_at(self, offsets: Array) -> None:
        self.offsets = self.xp.as_indices(offsets)

    def cut_into(self, begins: Array, ends: Array, may_overlap: bool) -> None:
        xp = self.xp
        begins, lengths = xp.as_indices(begins), xp.as_indices(ends) - xp.as_indices(begins)
        self.offsets = xp.concatenate([xp.zeros((1,), dtype_of(lengths)), lengths.cumsum(0)])
        if may_overlap:
            self.length = xp.known_integer(self.offsets[-1], "the gradient of a reduce by begins and ends")
        if self.fold_count > 0:
            positions = (begins - self.offsets[:-1])[self._segments] + xp.arange(self.length)
            self._positions = xp.where(self._is_inside, positions, 0)

    @property
    def fold_count(self) -> int:
        """In each line."""
        return 1 if self.offsets is None else self.offsets.shape[0] - 1

    @property
    def has_no_items(self) -> bool:
        return 0 in self.shape or self.fold_count == 0

    @property
    def shape(self) -> Shape:
        return self._with_length(self.length)

    @property
    def fold_shape(self) -> Shape:
        return self._with_length(self.fold_count)

    def _with_length(self, length: int) -> Shape:
        place = len(self._others) + 1 + self.axis
        return (*self._others[:place], length, *self._others[place:])

    def options(self, *, backwards: bool) -> dict[str, Any]:
        """For a call over these lines, in the fold's own direction or the other."""
        reverse = self.is_reversed != backwards
        return {
            "offsets": self.offsets,
            "axis": self.axis,
            "reverse": reverse,
            "backend": self.backward.backend,
        }

    def arranged(self, field: Items) -> Items:
        """A field of the input, which is a constant or broadcasts to the given shape."""
        if not is_array(field) or not (self._is_merged or self._positions is not None):
            return field
        whole = self.xp.broadcast_to(field, self.given_shape)
        if self._is_merged and self._others:
            whole = self.xp.moveaxis(whole, tuple(self._axes), self._last_axes)
        return self.of_results(whole)

    def of_results(self, results: Array) -> Array:
        """Likewise for a scan's results, or their cotangents."""
        shaped = results.reshape(self._with_length(self._given_length)) if self._is_merged else results
        return shaped if self._positions is None else self.xp.take(shaped, self._positions, self.axis)

    def restored(self, gradient: Array) -> Array:
        """The gradient of an arranged field, in the given shape."""
        if self._positions is not None:
            gradient = sum_by_index(self.backward, gradient, self._positions, self._given_length, self.axis)
        if not self._is_merged:
            return gradient
        split = gradient.reshape((*self._others, *(self.given_shape[each] for each in self._axes)))
        return self.xp.moveaxis(split, self._last_axes, tuple(self._axes)) if self._others else split

    @property
    def _last_axes(self) -> tuple[int, ...]:
        return tuple(range(-len(self._axes), 0))

    def of_folds(self, folds: Array) -> Array:
        """The cotangents of a reduce or of a total."""
        if self.offsets is None:
            return folds.reshape(self.fold_shape)
        return self.xp.resized(folds, self.fold_count, self.axis)

    def init_shape(self, rank: int) -> Shape:
        """That to which an init with so many dimensions is broadcast. It has the items of `fold_shape`."""
        if self.offsets is not None:
            return self.fold_shape
        if rank <= len(self._others):
            return self._others
        return tuple(1 if each in self._axes else length for each, length in enumerate(self.given_shape))

    def spread(self, folds: Items) -> Items:
        """For each item, that of its fold."""
        if not is_array(folds) or self.offsets is None or folds.ndim == 0:
            return folds
        return self.xp.take(folds, self._segments, self.axis)

    def in_every_item(self, folds: Array) -> Array:
        """Likewise in the whole shape, and with zero for the items in no fold."""
        spread = self.xp.broadcast_to(self.spread(folds), self.shape)
        return spread if self.offsets is None else self.masked(self.is_inside, spread)

    def at_firsts(self, field: Items) -> Items:
        """For each fold, the item with which it starts. One that is empty gets any."""
        if not is_array(field):
            return field
        whole = self.xp.broadcast_to(field, self.shape)
        if self.offsets is None:
            return self.xp.take(whole, slice(-1, None) if self.is_reversed else slice(1), self.axis)
        firsts = self.offsets[1:] - 1 if self.is_reversed else self.offsets[:-1]
        return self.xp.take(whole, firsts.clip(0, self.length - 1), self.axis)

    def neighbours(self, field: Items, *, later: bool) -> Items:
        """For each item, the one that the fold takes just before it, or just after. An end gets any."""
        if not is_array(field) or field.ndim < -self.axis or field.shape[self.axis] == 1:
            return field
        return self.shifted(field, later=later)

    def shifted(self, array: Array, *, later: bool) -> Items:
        """Likewise for an array that has the axis, where the end of a whole line gets zero."""
        return Shifted(array, self.axis, 1 if later == self.is_reversed else -1)

    def has_earlier(self, like: Array) -> Items:
        """Whether an item is not the first of its fold. `like` is any array of the whole shape."""
        if self.offsets is not None:
            return ~self.is_first
        return HasNeighbour(like, self.axis, -1 if self.is_reversed else 1)

    def of_next(self, field: Array) -> Array:
        """For each item, the one that the fold takes next. The last gets zero."""
        return self.masked(~self.is_last, self.xp.roll(field, 1 if self.is_reversed else -1, self.axis))

    def with_totals(self, cotangents: Array | None, of_totals: Array | None) -> Array | None:
        """A total is the last result of an inclusive scan."""
        return add(
            cotangents, None if of_totals is None else self.masked(self.is_last, self.spread(of_totals))
        )

    def unless_empty(self, through_items: Array | None, of_totals: Array | None) -> Array | None:
        """The gradient of the inits. That of an empty segment is its total."""
        if self.offsets is None:
            return through_items
        is_empty = self._along_axis(self.offsets[1:] == self.offsets[:-1])
        parts = ((~is_empty, through_items), (is_empty, of_totals))
        return add(*(None if part is None else self.masked(flags, part) for flags, part in parts))

    def masked(self, flags: Array, field: Array) -> Array:
        return self.xp.where(flags, field, self.xp.zeros((), dtype_of(field)))

    @cached_property
    def is_first(self) -> Array:
        return self._is_at_end(of_last=False)

    @cached_property
    def is_last(self) -> Array:
        return self._is_at_end(of_last=True)

    @property
    def is_inside(self) -> Items:
        """Whether the item is in any fold."""
        return ConstantIterator(True) if self.offsets is None else self._along_axis(self._is_inside)

    def _is_at_end(self, of_last: bool) -> Array:
        places, is_upper = self.xp.arange(self.length), of_last != self.is_reversed
        if self.offsets is None:
            return self._along_axis(places == (self.length - 1 if is_upper else 0))
        ends = self.offsets[1:] - 1 if is_upper else self.offsets[:-1]
        return self._along_axis((places == ends[self._segments]) & self._is_inside)

    def _along_axis(self, flags: Array) -> Array:
        return flags if self.axis == -1 else flags.reshape((flags.shape[0], *[1] * (-self.axis - 1)))

    @cached_property
    def _borders_passed(self) -> Array:
        return upper_bound(self.offsets, self.xp.arange(self.length), backend=self.backward.backend)

    @cached_property
    def _segments(self) -> Array:
        return (self._borders_passed - 1).clip(0, self.fold_count - 1)

    @cached_property
    def _is_inside(self) -> Array:
        return (self._borders_passed > 0) & (self._borders_passed <= self.fold_count)
