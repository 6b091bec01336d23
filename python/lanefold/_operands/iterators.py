"""Iterators: sequences that are computed, rearranged or combined as an algorithm reads or writes them."""

import math
import operator
from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from lanefold._arrays.layouts import bind_array
from lanefold._arrays.lengths import distinct
from lanefold._arrays.shapes import check_paired, flattened_shape
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size
from lanefold._operands.broadcasting import Change, Tree, broadcast_together, with_arrays
from lanefold._operands.limits import ITERATOR_DEPTH, ITERATOR_NODES, check_tuple_size
from lanefold._operands.ops import Operator, bind_op
from lanefold._operands.spelling import spell_iterator
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand
from lanefold._types.dtypes import (
    INT64,
    DType,
    DTypeLike,
    as_dtype,
    as_value,
    field_types,
    in_native_order,
    is_value,
    tuple_dtype,
)
from lanefold._types.names import type_name

# An `Iterator`, an array of any framework, or a tuple of those. Those have no common type.
Items: TypeAlias = Any

LoadHint: TypeAlias = Literal["normal", "streaming", "read_only", "global_only"]
_LOAD_HINTS = get_args(LoadHint)


# Not an abstract class, as every call asks `isinstance` several times, and those answer slowly.
class Iterator(Tree):
    """The base of the iterators. One keeps its arrays alive, and reads nothing until it is used.

    >>> later = lf.TransformIterator(np.arange(4), lf.negate) + 1
    >>> later, len(later)
    (TransformIterator(int64[4], op=negate) + 1, 3)
    """

    _depth = 1
    _node_count = 1
    _has_tuple = False  # Whether the caller gave a tuple anywhere in the tree.

    def __init__(self, *bases: Items) -> None:
        self._bases = tuple(map(as_items, bases))
        depth, node_count = (1 if bases else 0), 1 + len(bases)  # So far as if each were an array.
        for base in self._bases:
            if isinstance(base, Iterator):
                self._has_tuple |= base._has_tuple
                depth, node_count = max(depth, base._depth), node_count + base._node_count - 1
        self._depth, self._node_count = depth + 1, node_count

    @property
    def dtype(self) -> DType:
        """The type of the items."""
        return self._unrun().node.item

    @property
    def shape(self) -> tuple[int, ...] | None:
        """That of its arrays if it has their axes, and else its length alone. None if it is unbounded."""
        operand = self._unrun()
        if operand.length is None:
            return None
        return (operand.length,) if operand.shape is None else tuple(operand.shape)

    @property
    def kind(self) -> Hashable:
        """Equal for two iterators exactly when their structure is, whatever their arrays and values."""
        return self._unrun().node

    def __len__(self) -> int:
        """The number of items, along all axes."""
        if (length := length_of(self)) is None:
            raise TypeError(f"{self!r} is unbounded, so it has no length")
        return length

    def __bool__(self) -> bool:
        return True  # Python would otherwise ask for the length.

    def __add__(self, offset: int) -> "Iterator":
        """The items from `offset` on."""
        from lanefold._operands.positions import SlicedIterator  # It derives from this class.

        return SlicedIterator(self, offset) if hasattr(offset, "__index__") else NotImplemented

    __radd__ = __add__

    def __repr__(self) -> str:
        return spell_iterator(self)

    def _unrun(self) -> Operand:
        return bind(self, Call("cuda", None, runs=False))

    def _check_size(self) -> None:
        """This must precede any walk of the tree."""
        ITERATOR_DEPTH.check(self._depth)
        ITERATOR_NODES.check(self._node_count)

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        """Adds its state to `call`. `stored` is the type written to it, or None if it is read."""
        raise NotImplementedError("use one of the classes that derive from Iterator")


def bind(items: Items, call: Call, stored: DType | None = None) -> Operand:
    if isinstance(items, Iterator):
        items._check_size()
        return items._bind(call, stored)
    return bind_array(items, call, is_written=stored is not None)


def length_of(items: Items, stream: Stream | None = None) -> int | None:
    """None if they are unbounded."""
    return bind(items, Call("cuda", stream, runs=False)).length


def first_array(*operands: Items) -> Any:
    """The first array among the operands or beneath them, or None."""
    found = None
    for items in operands:
        if isinstance(items, Iterator):
            items._check_size()  # A call begins here, so this guards its other walks.
        if found is None:
            found = first_array(*items._bases) if isinstance(items, Iterator) else items
    return found


def arrays_in(items: Items) -> list[Any]:
    if not isinstance(items, Iterator):
        return [items]
    return [array for base in items._bases for array in arrays_in(base)]


class ConstantIterator(Iterator):
    """`value, value, ...`: an unbounded input.

    >>> lf.inclusive_scan(lf.ConstantIterator(2), count=3)
    array([2, 4, 6])
    """

    def __init__(self, value: object, dtype: DTypeLike | None = None) -> None:
        check_tuple_size(value)
        self._value = as_value(value, dtype)[()]

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        return Operand(Node("constant", self._value.dtype, slot=call.add(self._value.tobytes())), None)

    def _with_arrays(self, change: Change) -> Items:
        return self


class PlainNumber(ConstantIterator):
    """A Python number among inputs. As in NumPy, its type may follow theirs."""

    def __init__(self, number: complex) -> None:
        if isinstance(number, int) and not -(2**63) <= number < 2**64:
            raise InvalidError(f"the number {number} does not fit in 64 bits: give it as a float")
        super().__init__(number)
        self.number = number


class CountingIterator(Iterator):
    """`start, start + 1, ...`: an unbounded input.

    >>> lf.inclusive_scan(lf.CountingIterator(1), count=3)
    array([1, 3, 6])
    """

    def __init__(self, start: object = 0, dtype: DTypeLike | None = None) -> None:
        check_tuple_size(start)
        self._start = as_value(start, dtype)[()]

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        return Operand(Node("counting", self._start.dtype, slot=call.add(self._start.tobytes())), None)


class GenerateIterator(Iterator):
    """`op(0), op(1), ...` for an op over a 64-bit index: an unbounded input.

    >>> lf.inclusive_scan(lf.GenerateIterator(lambda i: i * i), count=3)
    array([0, 1, 5])
    """

    def __init__(self, op: Operator) -> None:
        self._op = op

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        op, result = bind_op(self._op, call, (INT64,))
        return Operand(Node("generate", result, op=op), None)


class DiscardIterator(Iterator):
    """Drops what is written: an unbounded output.

    >>> lf.inclusive_scan(np.array([3, 1, 4]), out=lf.DiscardIterator(), total=True)[1]
    np.int64(8)
    """

    def __init__(self, dtype: DTypeLike | None = None) -> None:
        self._dtype = None if dtype is None else as_dtype(dtype)

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        item = next(dtype for dtype in (self._dtype, stored, np.dtype(np.bool_)) if dtype is not None)
        return Operand(Node("discard", item), None)

    def _with_arrays(self, change: Change) -> Items:
        return self


class TakeIterator(Iterator):
    """The first `length` items of `base`.

    >>> lf.reduce(lf.TakeIterator(np.array([3, 1, 4]), 2))
    np.int64(4)
    """

    def __init__(self, base: Items, length: int) -> None:
        super().__init__(base)
        self._length = as_size(length, "the length")

    @property
    def length(self) -> int:
        """How many items it has."""
        return self._length

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = bind(self._bases[0], call, stored).node
        return Operand(Node("take", base.item, (base,), call.add_integer(self._length)), self._length)


class ReverseIterator(Iterator):
    """From the last item of `base`, which must be bounded, to its first.

    >>> lf.inclusive_scan(lf.ReverseIterator(np.array([3, 1, 4])))
    array([4, 5, 8])
    """

    def __init__(self, base: Items) -> None:
        super().__init__(base)

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = bind(self._bases[0], call, stored)
        node = Node("reverse", base.node.item, (base.node,))
        return Operand(node, base.length, flattened=flattened_shape(base))


class StridedIterator(Iterator):
    """`base[0], base[stride], ...`

    >>> lf.reduce(lf.StridedIterator(np.array([3, 1, 4]), 2))
    np.int64(7)
    """

    def __init__(self, base: Items, stride: int) -> None:
        super().__init__(base)
        if operator.index(stride) <= 0:
            raise InvalidError(f"the stride must be positive, not {stride}")
        self._stride = as_size(stride, "the stride")

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = bind(self._bases[0], call, stored)
        length = None if base.length is None else len(range(0, base.length, self._stride))
        return Operand(Node("strided", base.node.item, (base.node,), call.add_integer(self._stride)), length)


class TransformIterator(Iterator):
    """Reads `op(base[i])`: an input.

    >>> lf.reduce(lf.TransformIterator(np.array([3, 1, 4]), lambda v: v * v))
    np.int64(26)
    """

    _first_shaped = 0

    def __init__(self, base: Items, op: Operator) -> None:
        super().__init__(base)
        self._op = op

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = bind(self._bases[0], call)
        op, result = bind_op(self._op, call, (base.node.item,))
        return base._replace(node=Node("transform", result, (base.node,), op=op))


class TransformOutputIterator(Iterator):
    """Writes `op(x)` to `base[i]`: an output.

    >>> negated = np.empty(3, int)
    >>> _ = lf.inclusive_scan(np.array([3, 1, 4]), out=lf.TransformOutputIterator(negated, lf.negate))
    >>> negated
    array([-3, -4, -8])
    """

    _first_shaped = 0

    def __init__(self, base: Items, op: Operator) -> None:
        super().__init__(base)
        self._op = op

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        if stored is None:
            return self._bind_alone(call)
        op, result = bind_op(self._op, call, (stored,), stored_type_of(self._bases[0], call))
        base = bind(self._bases[0], call, result)
        return base._replace(node=Node("transform_output", base.node.item, (base.node,), op=op))

    def _bind_alone(self, call: Call) -> Operand:
        """Outside a call the op's argument has no type yet, so the base's type stands in for it."""
        if call.runs:
            raise InvalidError("a TransformOutputIterator cannot be read: it is output-only")
        base = bind(self._bases[0], call)
        try:
            return self._bind(Call(call.target, None, runs=False), base.node.item)
        except (TypeError, AttributeError):
            code = getattr(self._op, "__code__", self._op)
            return Operand(Node("transform_output", base.node.item, (base.node,), detail=code), base.length)


class PermutationIterator(Iterator):
    """`values[indices[i]]`: a gather as input, a scatter as output. See `Target.checked`.

    Where an output's indices repeat, a transform keeps the last item. In a zip, or for another algorithm,
    that is bad data. `distinct=True` promises that none does, and spares the search.

    >>> lf.inclusive_scan(lf.PermutationIterator(np.array([3, 1, 4]), np.array([2, 0])))
    array([4, 7])
    """

    _first_shaped = 1

    def __init__(self, values: Items, indices: Items, *, distinct: bool = False) -> None:
        super().__init__(values, indices)
        self._distinct = True if distinct else None  # Its repr leaves out what is None.

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        call.has_data_to_check = True
        values = bind(self._bases[0], call, stored).node
        indices = bind(self._bases[1], call)
        node = Node("permutation", values.item, (values, indices.node), detail=self._distinct)
        return indices._replace(node=node)


class ZipIterator(Iterator):
    """Items with one field for each part.

    An input's arrays and numbers are broadcast, as in NumPy. Otherwise it is as long as its shortest part.
    The fields are `value_0`, `value_1`, ..., or those of `record`, a struct class or structured dtype.

    >>> lf.transform(lf.ZipIterator(np.array([3, 1]), np.array([2, 5])), op=lambda pair: pair[0] * pair[1])
    array([6, 5])
    """

    _first_shaped = 0

    def __init__(self, *parts: Items, record: DTypeLike | None = None) -> None:
        if not parts:
            raise InvalidError("a zip needs at least one part")
        super().__init__(*map(as_input, parts))
        self._record = None if record is None else as_dtype(record)

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        given = self._read_parts(call) if stored is None else self._bases
        fields = zip(given, self._stored_fields(stored), strict=True)
        parts = [bind(part, call, field) for part, field in fields]
        nodes = tuple(part.node for part in parts)
        item = tuple_dtype(tuple(node.item for node in nodes)) if self._record is None else self._record
        length = min((part.length for part in parts if part.length is not None), default=None)
        if call.runs:
            self._check_paired(parts, call, are_written=stored is not None)
        shapes = (part.shape for part in parts if part.shape is not None and part.length == length)
        flattened = (part.flattened for part in parts if part.flattened is not None)
        node = Node("zip", item, nodes, detail=self._record is not None)
        return Operand(node, length, next(shapes, None), next(flattened, None))

    def _read_parts(self, call: Call) -> Sequence[Items]:
        """Its parts as an input, whose items pair up by position."""
        parts = _with_floats_typed(self._bases, call)
        return parts if self._is_flat(call) else broadcast_together(parts, call)

    def _is_flat(self, call: Call) -> bool:
        return call.is_flat

    def _check_paired(self, parts: Sequence[Operand], call: Call, are_written: bool) -> None:
        if not call.is_flat:
            check_paired(parts, "a zip's parts", are_written)

    def _stored_fields(self, stored: DType | None) -> tuple[DType | None, ...]:
        if stored is None:
            return (None,) * len(self._bases)
        fields = field_types(stored)
        if len(fields) != len(self._bases):
            raise InvalidError(
                f"the type {type_name(stored)} does not convert to a zip of {len(self._bases)} parts"
            )
        return fields


class ItemTuple(ZipIterator):
    """A tuple of arrays, iterators and numbers. Unlike a zip, it never drops the end of a longer input."""

    _has_tuple = True
    _ends_with_shortest = False

    def _is_flat(self, call: Call) -> bool:
        return False

    def _check_paired(self, parts: Sequence[Operand], call: Call, are_written: bool) -> None:
        shapes = distinct(tuple(part.shape or (part.length,)) for part in parts if part.length is not None)
        if not are_written and len(distinct(map(math.prod, shapes))) > 1:
            raise InvalidError(f"a tuple's parts of the shapes {sorted(shapes)} do not broadcast")
        check_paired(parts, "a tuple's parts", are_written)


class CacheModifiedIterator(Iterator):
    """Reads a contiguous array with a hint for the GPU's caches: an input.

    >>> lf.reduce(lf.CacheModifiedIterator(np.array([3, 1, 4]), "streaming"))
    np.int64(8)
    """

    _first_shaped = 0

    def __init__(self, array: object, hint: LoadHint = "streaming") -> None:
        if hint not in _LOAD_HINTS:
            raise InvalidError(f"the hint must be one of {_LOAD_HINTS}, not {hint!r}")
        super().__init__(array)
        self._hint = hint

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        base = bind(self._bases[0], call)
        return base._replace(node=Node("cache_modified", base.node.item, (base.node,), detail=self._hint))

    def _with_arrays(self, change: Change) -> Items:
        return with_arrays(self._bases[0], change)  # A hint applies only to contiguous items.


class JoinedOffsets(Iterator):
    """The array that adjacent starts and ends are both parts of."""

    def __init__(self, starts: Items, ends: Items) -> None:
        super().__init__(starts, ends)

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        starts, ends = map(call.view, self._bases)
        length = min(starts.size, ends.size) + 1
        slot = call.add((starts.address, length * starts.dtype.itemsize))
        return Operand(Node("buffer", starts.dtype, slot=slot), length)


def stored_type_of(output: Items, call: Call) -> DType | None:
    """The type of the array that an output stores its items in, unchanged."""
    while isinstance(output, TakeIterator | ReverseIterator | StridedIterator | PermutationIterator):
        output = output._bases[0]
    if output is None or isinstance(output, Iterator):
        return None
    return in_native_order(call.view(output).dtype)


def as_items(given: object, depth: int = 1) -> Items:
    """Makes an iterator of a tuple that holds an array or an iterator. All else stays as it is."""
    if not isinstance(given, tuple):
        return given
    if any(isinstance(member, tuple) for member in given):
        ITERATOR_DEPTH.check(depth)
        check_tuple_size(given)
    members = [as_items(member, depth + 1) for member in given]
    return given if all(map(is_value, members)) else ItemTuple(*members)


def as_input(given: object) -> Items:
    """Likewise, where a single value stands for itself at every position."""
    if isinstance(given, Iterator):
        return given
    items = as_items(given)
    if type(items) in (int, float, complex):
        return PlainNumber(items)
    return ConstantIterator(items) if is_value(items) else items


def _with_floats_typed(parts: Sequence[Items], call: Call) -> Sequence[Items]:
    """A field needs one type, so a Python float takes the precision of its neighbours, from 32 bits up."""
    floats = [part for part in parts if isinstance(part, PlainNumber) and type(part.number) is not int]
    if not floats:
        return parts
    described = Call(call.target, call.stream, runs=False)
    others = [bind(part, described).node.item for part in parts if not isinstance(part, PlainNumber)]
    inexact = [item for item in others if item.kind in "fcV" and item.names is None]
    if not inexact or any(item in (np.float64, np.complex128) for item in inexact):
        return parts
    narrowed = {id(part): ConstantIterator(np.float32(1) * part.number) for part in floats}
    return [narrowed.get(id(part), part) for part in parts]
