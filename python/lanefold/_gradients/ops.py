"""The gradient of an op that is applied to each item, as one transform."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lanefold._algorithms.transform import transform
from lanefold._algorithms.widening import widened
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import Column, in_zips, item_type
from lanefold._gradients.functions import same
from lanefold._gradients.indices import sum_by_index
from lanefold._operands.iterators import ConstantIterator, Items
from lanefold._staging.namespaces import Array, dtype_of
from lanefold._staging.trees import Tree, leaves
from lanefold._tracing import apply, dependencies, flatten, pick, pull_back
from lanefold._types.dtypes import INT64, DType, tuple_dtype

Places = tuple[int | None, ...]


@dataclass(frozen=True)
class TypedOp:
    function: Any
    arguments: tuple[DType, ...]
    result: DType


class Scanned(NamedTuple):
    """Cotangents that a scan has yet to compute. It can apply an op to them before they reach memory."""

    types: Sequence[DType | None]  # None is for one that is zero.
    run: Callable[..., Tree]  # `scan_last_member`, which lacks only its operands and `finish`.

    def stored(self) -> list[Array | None]:
        found = iter(leaves(self.run()))
        return [None if dtype is None else next(found) for dtype in self.types]


def places_among(chosen: Sequence[int], count: int, start: int = 0) -> Places:
    """Where each of `count` things is, if only the `chosen` are listed, from `start` on."""
    return tuple(start + chosen.index(each) if each in chosen else None for each in range(count))


def pull_op(
    backward: Backward,
    op: TypedOp,
    columns: Sequence[Column],
    cotangents: Sequence[Array | None] | Scanned,
    wanted: Mapping[int, DType],
    adds_captured: bool = True,
) -> dict[int, Array]:
    """The gradients of the `wanted` columns in those types, but for any that are zero.

    It adds those of the arrays that the op captures. All cotangents have the shape of the items.
    """
    arrays = backward.wanted_in(op.function) if adds_captured else ()
    types = cotangents.types if isinstance(cotangents, Scanned) else _types_of(cotangents)
    given = [place for place, dtype in enumerate(types) if dtype is not None]
    if not given or not (wanted or arrays):
        return {}
    cotangent_places = places_among(given, len(types))

    def derivative_of(read: Sequence[int]) -> Callable[..., Any]:
        return _derivative(op, places_among(read, len(columns), len(given)), cotangent_places, arrays)

    inputs = (*(dtype for dtype in types if dtype is not None), *(column.dtype for column in columns))
    all_types = (tuple_dtype(inputs),)
    column_needs, read_needs = dependencies(derivative_of(range(len(columns))), all_types)
    needs = leaves((column_needs, read_needs))
    outputs = {place: dtype for place, dtype in wanted.items() if column_needs[place] is not None}
    read_types = [
        dtype
        for array, reads in zip(arrays, read_needs, strict=True)
        for dtype in (INT64, widened(dtype_of(array))) * len(reads)
    ]
    outputs.update(enumerate(read_types, len(columns)))
    # The only item of an array needs no index.
    for array, pairs in zip(arrays, _read_places(read_needs, len(columns)), strict=True):
        for index_place, _ in pairs if array.ndim == 0 else ():
            del outputs[index_place]
    if not outputs:
        return {}

    needed = {place - len(given) for output in outputs for place in needs[output]}
    read = sorted(place for place in needed if place >= 0)
    operands = [columns[place].read() for place in read]
    found = _apply(backward, _choosing(derivative_of(read), outputs), cotangents, operands)
    gradients = dict(zip(outputs, leaves(found), strict=True))
    for array, pairs in zip(arrays, _read_places(read_needs, len(columns)), strict=True):
        for index_place, place in pairs:
            _add_reads(backward, array, gradients.pop(index_place, None), gradients.pop(place))
    return gradients


def _types_of(cotangents: Sequence[Array | None]) -> list[DType | None]:
    return [None if each is None else item_type(each) for each in cotangents]


def _apply(
    backward: Backward,
    op: Callable[..., Any],
    cotangents: Sequence[Array | None] | Scanned,
    operands: Sequence[Items],
) -> Tree:
    if isinstance(cotangents, Scanned):
        # A tuple cannot be empty.
        return cotangents.run(in_zips(operands or [ConstantIterator(False)]), finish=_of_last_member(op))
    inputs = [*(each for each in cotangents if each is not None), *operands]
    return backward.run(transform, *in_zips(inputs), op=op, backend=backward.backend)


def _of_last_member(op: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    return lambda pair, operands: op(pair[1], operands)


def _derivative(
    op: TypedOp, leaf_places: Places, cotangent_places: Places, arrays: tuple[Array, ...]
) -> Callable[..., Any]:
    function, arguments, result = op.function, op.arguments, op.result

    def derivative(*items: Any) -> Any:
        values = flatten(items)
        cotangents = pick(values, cotangent_places)
        return pull_back(function, arguments, result, pick(values, leaf_places), cotangents, arrays)

    return derivative


def _choosing(function: Callable[..., Any], outputs: Mapping[int, DType]) -> Callable[..., Any]:
    """It gives only those leaves of the function's result, in those types."""
    places, types = tuple(outputs), tuple_dtype(tuple(outputs.values()))
    nesting = in_zips(range(len(places)))

    def chosen(*items: Any) -> Any:
        return pick(apply(same, (types,), types, pick(flatten(function(*items)), places)), nesting)

    return chosen


def _read_places(reads_of_arrays: Sequence[Sequence[object]], start: int) -> list[list[tuple[int, int]]]:
    """Where the index and the gradient of each read are, among the leaves that `pull_back` gives."""
    places = []
    for reads in reads_of_arrays:
        places.append([(place, place + 1) for place in range(start, start + 2 * len(reads), 2)])
        start += 2 * len(reads)
    return places


def _add_reads(backward: Backward, array: Array, indices: Array | None, gradients: Array) -> None:
    if indices is None:
        backward.add(array, gradients.sum())
        return
    sums = sum_by_index(backward, gradients.reshape(-1), indices.reshape(-1), math.prod(array.shape))
    backward.add(array, sums.reshape(array.shape))
