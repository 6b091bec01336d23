"""Takes the gradients of an input's items back through its iterators, to the arrays beneath."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from lanefold._algorithms.transform import transform
from lanefold._algorithms.widening import widened
from lanefold._arrays.shapes import Shape, common_shape
from lanefold._errors import UnsupportedError
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import (
    Column,
    array_of,
    column_of,
    field_count,
    fields_of,
    is_inexact,
    item_type,
    leaf_types,
)
from lanefold._gradients.functions import as_function
from lanefold._gradients.indices import sum_by_index
from lanefold._gradients.ops import TypedOp, pull_op
from lanefold._gradients.shifted import Shifted
from lanefold._operands.built_ins import identity
from lanefold._operands.iterators import (
    CacheModifiedIterator,
    CountingIterator,
    GenerateIterator,
    Items,
    ItemTuple,
    Iterator,
    PermutationIterator,
    ReverseIterator,
    StridedIterator,
    TakeIterator,
    TransformIterator,
    ZipIterator,
)
from lanefold._operands.ops import Operator
from lanefold._staging.extents import axes_of, length_of, shapes_among
from lanefold._staging.namespaces import Array, is_array
from lanefold._types.dtypes import INT64, DType

# One for each number of an item, all in one shape. In C order, they belong to the input's first items.
Gradients = Sequence[Array | None]


def gradient_types(backward: Backward, items: Items, shape: Shape) -> list[DType | None]:
    """For each number of the items, the type in which to compute its gradient. None if it needs none."""
    if isinstance(items, ZipIterator):
        return [dtype for part in items._bases for dtype in gradient_types(backward, part, shape)]
    types = leaf_types(item_type(items))
    if not backward.wanted_in(items):
        return [None] * len(types)
    # Only a gradient that is not summed later may be rounded at once.
    is_final = is_array(items) and math.prod(items.shape) == math.prod(shape)
    return [(dtype if is_final else widened(dtype)) if is_inexact(dtype) else None for dtype in types]


def pull_input(backward: Backward, items: Items, gradients: Gradients) -> None:
    shape = next((tuple(each.shape) for each in gradients if each is not None), None)
    if shape is None or not backward.wanted_in(items):
        return
    xp = backward.xp
    match items:
        case ZipIterator():
            pull_parts(
                backward, items._bases, gradients, isinstance(items, ItemTuple) or not backward.is_flat
            )
        case TakeIterator() | CacheModifiedIterator():
            pull_input(backward, items._bases[0], gradients)
        case TransformIterator():
            pull_transform(backward, items._bases, items._op, item_type(items), gradients, shape)
        case GenerateIterator():
            indices = [CountingIterator(0, INT64)]
            pull_transform(backward, indices, items._op, item_type(items), gradients, shape)
        case ReverseIterator():
            whole = (length_of(items) or 0,)
            flipped = _each(lambda gradient: xp.flip(xp.fitted(gradient, whole), (0,)), gradients)
            pull_input(backward, items._bases[0], flipped)
        case StridedIterator():
            stride = items._stride
            spaced = _each(lambda gradient: xp.resized(gradient.reshape(-1, 1), stride, 1), gradients)
            pull_input(backward, items._bases[0], _each(lambda gradient: gradient.reshape(-1), spaced))
        case PermutationIterator():
            _pull_permutation(backward, items, gradients, shape)
        case Shifted():
            pull_input(backward, items.array, _each(partial(_shifted_back, backward, items), gradients))
        case Iterator():
            raise UnsupportedError(f"a {type(items).__name__} has no gradient")
        case _:
            backward.add(items, xp.fitted(gradients[0], tuple(items.shape)))


def pull_parts(backward: Backward, parts: Sequence[Items], gradients: Gradients, broadcasts: bool) -> None:
    """For the parts of a zip, or the inputs of a transform."""
    xp = backward.xp
    common = common_shape(shapes_among(parts)) if broadcasts else None
    remaining = iter(gradients)
    for part in parts:
        own = list(islice(remaining, field_count(part)))
        shape = axes_of(part)
        if common is not None and shape is not None and shape != common:
            own = [None if each is None else xp.summed_to(xp.fitted(each, common), shape) for each in own]
        pull_input(backward, part, own)


def pull_transform(
    backward: Backward,
    inputs: Sequence[Items],
    op: Operator,
    result: DType,
    cotangents: Gradients,
    shape: Shape,
) -> None:
    """`shape` is that of the results."""
    arguments = tuple(map(item_type, inputs))
    columns: list[Column] = []
    for items in inputs:
        columns += map(column_of, fields_of(backward, items, shape))
    types = [dtype for items in inputs for dtype in gradient_types(backward, items, shape)]
    wanted = {place: dtype for place, dtype in enumerate(types) if dtype is not None}
    typed = TypedOp(as_function(op, arguments[0]), arguments, result)
    gradients = pull_op(backward, typed, columns, cotangents, wanted)
    pull_parts(backward, inputs, [gradients.get(place) for place in range(len(types))], not backward.is_flat)


def _shifted_back(backward: Backward, items: Shifted, gradient: Array) -> Array:
    whole = backward.xp.fitted(gradient, tuple(items.array.shape))
    return transform(Shifted(whole, items.axis, -items.step), op=identity, backend=backward.backend)


def _pull_permutation(
    backward: Backward, items: PermutationIterator, gradients: Gradients, shape: Shape
) -> None:
    values, indices = items._bases
    if not backward.wanted_in(values):
        return
    count = length_of(values)
    if count is None:
        raise UnsupportedError("the gradient of a permutation needs bounded values: use a TakeIterator")
    places = array_of(backward, indices, shape).reshape(-1)
    sums = _each(lambda gradient: sum_by_index(backward, gradient.reshape(-1), places, count), gradients)
    pull_input(backward, values, sums)


def _each(change: Callable[[Array], Array], gradients: Gradients) -> Gradients:
    return [None if gradient is None else change(gradient) for gradient in gradients]
