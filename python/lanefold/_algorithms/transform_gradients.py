"""The gradients of the algorithms that map each item."""

from typing import Any

import numpy as np

from lanefold._algorithms.gather import gather
from lanefold._algorithms.transform import adjacent_difference, transform
from lanefold._algorithms.widening import widened
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import (
    array_of,
    column_of,
    fields_of,
    is_inexact,
    item_type,
    leaf_types,
    type_of_tree,
)
from lanefold._gradients.functions import as_function, same
from lanefold._gradients.indices import sum_by_index
from lanefold._gradients.iterators import pull_input, pull_transform
from lanefold._gradients.lines import Lines
from lanefold._gradients.ops import TypedOp, pull_op
from lanefold._operands.built_ins import minus
from lanefold._operands.iterators import Items, PermutationIterator, PlainNumber, as_input
from lanefold._operands.numbers import with_numbers
from lanefold._operands.ops import Op, Operator
from lanefold._staging.extents import extent_of
from lanefold._staging.namespaces import dtype_of
from lanefold._staging.rules import gradient
from lanefold._staging.trees import leaves, mapped
from lanefold._tracing import apply, flatten
from lanefold._types.dtypes import DType, tuple_dtype


@gradient.of(transform)
def _pull_transform(backward: Backward, *inputs: Items, op: Operator, count: Any = None, **_: Any) -> None:
    sources = [as_input(items) for items in inputs]
    shape = tuple(leaves(backward.results)[0].shape) if count is None else extent_of(None, count)
    numbers = {place: each.number for place, each in enumerate(sources) if isinstance(each, PlainNumber)}
    if numbers and not isinstance(op, Op):
        op = with_numbers(as_function(op, item_type(sources[0])), numbers)
        sources = [items for place, items in enumerate(sources) if place not in numbers]
    pull_transform(backward, sources, op, _result_type(backward, op), leaves(backward.cotangents), shape)


def _result_type(backward: Backward, op: Operator) -> DType:
    return op._result_type() if isinstance(op, Op) else type_of_tree(mapped(dtype_of, backward.results))


@gradient.of(adjacent_difference)
def _pull_differences(backward: Backward, items: Items, *, op: Operator = minus, **options: Any) -> None:
    items = as_input(items)
    lines = Lines(backward, extent_of(items, options.get("count")), None)
    if lines.has_no_items:
        return
    item, result = item_type(items), _result_type(backward, op)
    function, flat = as_function(op, item), tuple_dtype(tuple(leaf_types(result)))

    def difference(is_first: Any, current: Any, before: Any) -> Any:
        if is_first:
            return apply(same, (flat,), flat, flatten(current))
        return apply(function, (item, item), result, flatten((current, before)))

    fields = [lines.arranged(field) for field in fields_of(backward, items, lines.given_shape)]
    operands = [lines.is_first, *fields, *(lines.neighbours(field, later=False) for field in fields)]
    types = enumerate(leaf_types(item) * 2, 1)
    found = pull_op(
        backward,
        TypedOp(difference, (np.dtype(np.bool_), item, item), flat),
        [column_of(operand) for operand in operands],
        leaves(backward.cotangents),
        {place: widened(dtype) for place, dtype in types if is_inexact(dtype)},
    )
    places = range(1, len(fields) + 1)
    as_before = [found.get(place + len(fields)) for place in places]
    pull_input(backward, items, [found.get(place) for place in places])
    pull_input(backward, items, [None if each is None else lines.xp.roll(each, -1, 0) for each in as_before])


@gradient.of(gather)
def _pull_gather(
    backward: Backward, values: Items, indices: Items, *, axis: int | None = None, **_: Any
) -> None:
    values, cotangents = as_input(values), leaves(backward.cotangents)
    if axis is None:
        pull_input(backward, PermutationIterator(values, indices), cotangents)
        return
    shape = extent_of(values)
    axis %= len(shape)
    places = array_of(backward, indices, extent_of(indices)).reshape(-1)
    rows = (*shape[:axis], places.shape[0], *shape[axis + 1 :])
    sums = [
        None if each is None else sum_by_index(backward, each.reshape(rows), places, shape[axis], axis)
        for each in cotangents
    ]
    pull_input(backward, values, sums)
