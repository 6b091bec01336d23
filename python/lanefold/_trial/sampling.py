"""Reads a few items of any input. On a GPU that waits for the work which makes them."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar, cast

import numpy as np

from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.views import View, dimensions_of
from lanefold._native import driver
from lanefold._operands.iterators import (
    CacheModifiedIterator,
    ConstantIterator,
    CountingIterator,
    GenerateIterator,
    Items,
    Iterator,
    JoinedOffsets,
    PermutationIterator,
    ReverseIterator,
    StridedIterator,
    TakeIterator,
    TransformIterator,
    ZipIterator,
    bind,
)
from lanefold._operands.ops import Operator
from lanefold._operands.positions import SlicedIterator
from lanefold._runtime.call import Call
from lanefold._runtime.description import Operand
from lanefold._trial.evaluation import (
    NeedsCompilingError,
    Values,
    as_type,
    evaluate_compiled,
    evaluate_in_python,
    gather_compiled,
    uses_framework,
)
from lanefold._types.dtypes import INT64, DType

_SAMPLE_SIZE = 32

_Line = TypeVar("_Line", bound=Sequence[int])


class UnreadableError(Exception):
    """The items cannot be read, as where an index is out of range."""


class Sampler:
    """Reads the inputs of one call. The same call always gets the same sample."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._generator = random.Random(0)

    def some_of(self, count: int) -> list[int]:
        """Indices below `count`, from all over its range. The first is zero."""
        if count <= _SAMPLE_SIZE:
            return list(range(count))
        return [0, *self._generator.sample(range(1, count), _SAMPLE_SIZE - 1)]

    def triples_of(self, lines: Sequence[_Line]) -> list[_Line]:
        """Some neighbouring triples of indices, each within one line."""
        triples = [
            cast(_Line, line[start : start + 3]) for line in lines for start in self.some_of(len(line) - 2)
        ]
        return [triples[index] for index in self.some_of(len(triples))]

    def integers_at(self, items: Items, indices: Sequence[int]) -> list[int]:
        values = self.items_at(items, indices)
        if values.dtype.kind not in "iu":
            raise UnreadableError
        return [int(value) for value in values]

    def reads_at_once(self, items: Items) -> bool:
        """Whether a range of them takes one read for each array, and not one for each item."""
        if isinstance(items, ZipIterator):
            return all(map(self.reads_at_once, items._read_parts(self._call)))
        return not isinstance(items, Iterator) and not dimensions_of(self._call.view(items))

    def items_at(self, items: Items, indices: Sequence[int]) -> Values:
        if not isinstance(items, Iterator):
            return self._read(self._call.view(items), indices)
        bases = items._bases
        match items:
            case TakeIterator() | CacheModifiedIterator():
                return self.items_at(bases[0], indices)
            case SlicedIterator():
                return self.items_at(bases[0], [index + items._offset for index in indices])
            case StridedIterator():
                return self.items_at(bases[0], [index * items._stride for index in indices])
            case ReverseIterator():
                last = (self._describe(items).length or 0) - 1
                return self.items_at(bases[0], [last - index for index in indices])
            case PermutationIterator():
                return self.items_at(bases[0], self.integers_at(bases[1], indices))
            case JoinedOffsets():
                sides = [(bases[1], index - 1) if index else (bases[0], 0) for index in indices]
                return np.concatenate([self.items_at(side, [index]) for side, index in sides])
            case ZipIterator():
                return self._zipped(items, indices)
            case _:
                return self._computed(items, indices)

    def apply(self, op: Operator, result: DType, *columns: Values) -> Values:
        if not uses_framework(op, *columns):
            with suppress(NeedsCompilingError):
                return evaluate_in_python(op, result, *columns)
        return evaluate_compiled(self._call, op, result, *columns)

    def _describe(self, items: Iterator) -> Operand:
        described = Call(self._call.target, self._call.stream, runs=False)
        described.is_flat = self._call.is_flat
        return bind(items, described)

    def _zipped(self, items: ZipIterator, indices: Sequence[int]) -> Values:
        parts = [self.items_at(part, indices) for part in items._read_parts(self._call)]
        records = np.zeros(len(indices), self._describe(items).node.item)
        names = records.dtype.names or ()
        if len(names) != len(parts):
            raise UnreadableError
        for name, part in zip(names, parts, strict=True):
            records[name] = part if part.dtype == records.dtype[name] else as_type(part, records.dtype[name])
        return records

    def _computed(self, items: Iterator, indices: Sequence[int]) -> Values:
        item = self._describe(items).node.item
        match items:
            case ConstantIterator():
                return np.repeat(items._value, len(indices))
            case CountingIterator() if item.kind in "iuf":
                with np.errstate(all="ignore"):
                    return np.asarray(items._start + np.array(indices).astype(item))
            case GenerateIterator():
                return self.apply(items._op, item, np.array(indices, INT64))
            case TransformIterator():
                return self.apply(items._op, item, self.items_at(items._bases[0], indices))
            case _:
                return gather_compiled(self._call, items, item, indices)

    def _read(self, view: View, indices: Sequence[int]) -> Values:
        if not all(0 <= index < view.size for index in indices):
            raise UnreadableError
        if view.device is not None and (stream := framework_of(view.owner).stream_of(view.owner)):
            with driver.current(view.device):
                driver.synchronize(stream)
        size = view.dtype.itemsize
        if indices == range(len(indices)) and not dimensions_of(view):
            pieces = [self._call.read((view.address, len(indices) * size))]
        else:
            pieces = [self._call.read((_address_of(view, index), size)) for index in indices]
        return np.frombuffer(b"".join(pieces), view.dtype).copy()


def _address_of(view: View, index: int) -> int:
    address = view.address
    for length, stride in reversed(dimensions_of(view) or [(view.size, view.dtype.itemsize)]):
        index, position = divmod(index, length)
        address += position * stride
    return address
