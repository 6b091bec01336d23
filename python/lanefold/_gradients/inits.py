"""The init of a fold, as fields for its gradient rules."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from lanefold._arrays.shapes import Shape
from lanefold._gradients.columns import field_count, fields_of
from lanefold._gradients.iterators import Gradients, pull_input
from lanefold._gradients.lines import Lines
from lanefold._operands.iterators import ConstantIterator, Items, Iterator
from lanefold._staging.extents import axes_of, length_of
from lanefold._staging.namespaces import is_array
from lanefold._types.dtypes import DType, as_value, is_value


class Init:
    def __init__(self, init: object, lines: Lines) -> None:
        self._lines = lines
        self._sources = _sources_in(init)
        self.is_wanted = any(map(lines.backward.wanted_in, self._sources))

    def fields(self, types: Sequence[DType]) -> list[Items]:
        """A constant or an array for each number, which broadcasts to the shape of the folds."""
        lines, fields = self._lines, list[Items]()
        for source in self._sources:
            if is_value(source):
                fields.append(ConstantIterator(source, types[len(fields)]))
                continue
            for field in fields_of(lines.backward, source, self._shape_of(source)):
                fields.append(self._as_folds(field, source) if is_array(field) else field)
        return fields

    def pull(self, gradients: Gradients) -> None:
        """They have the shape of the folds."""
        lines, remaining = self._lines, iter(gradients)
        for source in self._sources:
            own = list(islice(remaining, 1 if is_value(source) else field_count(source)))
            if not is_value(source):
                summed = [None if each is None else self._summed(each, source) for each in own]
                pull_input(lines.backward, source, summed)

    def _shape_of(self, source: Items) -> Shape:
        shape = axes_of(source)
        if shape is not None:
            return shape
        return (1,) if length_of(source) in (None, 1) else self._lines.init_shape(0)

    def _as_folds(self, field: Any, source: Items) -> Any:
        lines, shape = self._lines, self._shape_of(source)
        if math.prod(shape) == 1:
            return field.reshape(())
        return lines.xp.broadcast_to(field, lines.init_shape(len(shape))).reshape(lines.fold_shape)

    def _summed(self, gradient: Any, source: Items) -> Any:
        lines, shape = self._lines, self._shape_of(source)
        if math.prod(shape) == 1:
            return gradient.sum().reshape(shape)
        return lines.xp.summed_to(gradient.reshape(lines.init_shape(len(shape))), shape)


def _sources_in(init: object) -> tuple[Any, ...]:
    """Its numbers, arrays and iterators."""
    if init is None:
        return ()
    if isinstance(init, tuple):
        return tuple(source for member in init for source in _sources_in(member))
    is_known = is_value(init) or (isinstance(init, np.ndarray) and init.size == 1)
    if isinstance(init, Iterator | int | float | complex) or not is_known:
        return (init,)
    return _numbers_in(as_value(init)[()])


def _numbers_in(value: Any) -> tuple[Any, ...]:
    if isinstance(value, np.ndarray) or value.dtype.names:
        return tuple(number for member in value for number in _numbers_in(member))
    return (value,)
