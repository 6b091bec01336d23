"""Outputs whose lengths the data decides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lanefold._algorithms.rows import Rows
from lanefold._arrays.frameworks import Framework, framework_of
from lanefold._arrays.outlines import UnknownLengthsError
from lanefold._arrays.regions import Region, may_meet, region_of
from lanefold._arrays.shapes import check_flat
from lanefold._arrays.views import dimensions_of
from lanefold._errors import InvalidError
from lanefold._operands.arguments import last_exact_integer
from lanefold._operands.iterators import (
    Items,
    ItemTuple,
    Iterator,
    PermutationIterator,
    TakeIterator,
    TransformOutputIterator,
)
from lanefold._operands.ops import Operator
from lanefold._runtime.call import Call, beside_captures
from lanefold._runtime.description import Node, Operand, stored_as
from lanefold._runtime.results import NewArray
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import INT64, DType

# The part of the items that no count counts.
REST = -1

# Those of the keys, of the results and of the count.
KeyedOutputs: TypeAlias = tuple[Items | None, Items | None, Items | None]


def read_runs(work: Work, inputs: Mapping[str, Items], count: Count) -> list[DType]:
    """Describes the inputs of a call over runs of equal keys, by their members' names. Gives their types."""
    sources = [work.read(name, items) for name, items in inputs.items()]
    if count is None and work.call.runs:
        for source in sources:
            check_flat(source, "each input")
    return [source.node.item for source in sources]


class _Part(NamedTuple):
    """What it takes to cut an output, without the output itself."""

    name: str
    is_new: bool
    can_slice: bool
    room: int | None
    part: int


class _Output(NamedTuple):
    items: Items
    node: Node
    stored: DType
    facts: _Part


@dataclass(frozen=True, slots=True)
class _Cutter:
    """Checks that the outputs held their results and, if the call `waits`, cuts them to those."""

    parts: tuple[_Part, ...]
    count_type: DType
    item_count: Callable[[], int]
    waits: bool
    framework: Framework
    device: int | None
    rows: Rows | None  # If there are any, every length counts them.

    def checked_lengths(self, counts: bytes) -> list[int]:
        lengths: list[int] = np.frombuffer(counts, self.count_type).tolist()
        if self.parts[-1].part == REST:
            lengths.append(self.item_count() - sum(lengths))
        for name, _, _, room, part in self.parts:
            if room is not None and room < lengths[part]:
                raise InvalidError(f"`{name}` is too short: it holds {room} of the {lengths[part]} results")
        return lengths

    def __call__(self, outputs: Sequence[Any], counts: bytes) -> list[Any]:
        lengths = self.checked_lengths(counts)
        if not self.waits:
            return list(outputs)
        return [
            self._cut(items, part, lengths[part.part])
            for items, part in zip(outputs, self.parts, strict=True)
        ]

    def _cut(self, items: Items, part: _Part, length: int) -> Any:
        if type(items) is tuple:
            return tuple(self._cut(member, part, length) for member in items)
        rows = self.rows
        axis, width = (0, 1) if rows is None else (rows.axis, rows.width)
        if part.can_slice:
            return items[(slice(None),) * axis + (slice(length),)] if axis else items[:length]
        if not part.is_new:
            return TakeIterator(items if rows is None else rows.in_order(items), length * width)
        if length != part.room:
            with beside_captures(self.device):
                items = self.framework.shortened(items, length * width)
        return items if rows is None else self.framework.reshaped(items, rows.visited_shape(length))


class Parts:
    """The outputs of one call, once its inputs are described. Without `out_count` it waits, to cut them."""

    def __init__(
        self, work: Work, out_count: Items | bool | None, counted_parts: int = 1, rows: Rows | None = None
    ) -> None:
        """With `rows` the work counts items, but the caller counts rows."""
        self._work = work
        self._rows = rows
        self._out_count: Any = None if out_count is False else out_count
        self._counted_parts = counted_parts
        self._count_name = "out_count" if counted_parts == 1 else "out_counts"
        self._outputs: list[_Output] = []
        count = work.choose_count()
        self._length = count if rows is None else rows.length
        if self._out_count is None:
            if work.call.is_dry:
                raise UnknownLengthsError(self._count_name)
            work.call.refuse_capture(f"it waits for its count, unless it is given `{self._count_name}`")

    def add(
        self, name: str, out: Items | None, dtype: DType, stored: DType | None = None, part: int = 0
    ) -> Operand:
        """An output that gets the items of `part`. A new one has `dtype`."""
        work, rows = self._work, self._rows
        stored = dtype if stored is None else stored
        waits = self._out_count is None
        # A result that will be cut gets its shape then.
        shape = (work.count,) if rows is None or waits else rows.visited_shape(rows.length)
        new = NewArray(dtype, shape, None if rows is None else rows.new_axes, is_cleared=not waits)
        visited = out if rows is None or out is None else rows.output(out, name, work.call)
        output = work.result(name, visited, stored, new)
        if out is not None:
            work.results[name] = out
        work.counted[name] = (0 if rows is None else rows.axis, part)

        room = output.length if rows is None or output.length is None else output.length // max(rows.width, 1)
        can_slice = _can_slice(out, work.call, 1 if rows is None else len(rows.shape))
        self._outputs.append(
            _Output(out, output.node, stored, _Part(name, out is None, can_slice, room, part))
        )
        return output

    def complete(self, scratch: object) -> Work:
        work, call = self._work, self._work.call
        waits = self._out_count is None
        counts = call.temporary(self._counted_parts, INT64) if waits else self._out_count
        if counts is True:
            counts = NewArray(INT64, () if self._counted_parts == 1 else (self._counted_parts,))
            work.results[self._count_name], work.highest[self._count_name] = counts, self._length
        count_type = self._write_counts(counts)
        if call.runs and isinstance(counts, NewArray) and self._has_given_outputs():
            counts.allocate(call)  # It is read back, to tell whether those were long enough.
            counts = counts.array
        if call.runs and self._may_fail_late(count_type):
            work.trials.append(partial(self._rehearse, count_type))
        if call.runs and (waits or self._is_readable_now(counts)):
            view = call.view(counts)
            work.counts = (view.address, self._counted_parts * view.dtype.itemsize)
            work.cut = self._cutter(view.dtype)
        return work.complete(scratch)

    def _has_given_outputs(self) -> bool:
        return not all(output.facts.is_new for output in self._outputs)

    def _write_counts(self, counts: Items) -> DType | None:
        """Gives the type in which they are stored, where it is known."""
        work, rows = self._work, self._rows
        if rows is None:
            return stored_as(work.write(self._count_name, counts, INT64).node)
        width = rows.width
        in_rows = work.write(
            self._count_name, TransformOutputIterator(counts, lambda items: items // width), INT64
        )
        count_type = stored_as(in_rows.node.parts[0])
        # The library does not check a count that has been through a function.
        if count_type is not None and work.call.runs and rows.length > last_exact_integer(count_type):
            raise InvalidError(f"`{self._count_name}`, of {count_type}, cannot count {rows.length} rows")
        return count_type

    def _cutter(self, count_type: DType) -> _Cutter:
        work, call = self._work, self._work.call
        item_count = partial(int, self._length)
        if work.future_count is not None:
            item_count = partial(_read_item_count, call, work.future_count, work.count)
        # It would hold this call's arrays.
        call.depends_on_data |= work.future_count is not None
        parts = tuple(output.facts for output in self._outputs)
        waits = self._out_count is None
        return _Cutter(
            parts, count_type, item_count, waits, framework_of(call.first_array), call.device, self._rows
        )

    def _may_fail_late(self, count_type: DType | None) -> bool:
        """Whether only the data can tell if every result has a place."""
        count = self._length
        if count_type is not None and count_type != INT64 and count > last_exact_integer(count_type):
            return True
        return any(_may_refuse(output, count) for output in self._outputs if not output.facts.is_new)

    def _rehearse(self, count_type: DType | None) -> None:
        """Runs the work without its outputs that replace an input, so that a failure loses nothing."""
        work, call = self._work, self._work.call
        read = [region for items in work.inputs for region in _regions_of(items, call)]
        given = [output for output in self._outputs if not output.facts.is_new]
        in_place = [output for output in given if _meet(_regions_of(output.items, call), read)]
        if not in_place:
            return
        call.refuse_capture("it works in place, so it waits to learn whether its other outputs suffice")
        call.depends_on_data = True
        members = dict(work.members)
        for output in in_place:
            work.members[output.facts.name] = Node("discard", output.stored)
        counts = call.temporary(self._counted_parts, INT64)
        self._write_counts(counts)
        work.launch()
        work.members = members

        lengths = self._cutter(INT64).checked_lengths(call.read(call.memory_of(counts)))
        largest = max(lengths[: self._counted_parts])
        if count_type is not None and largest > last_exact_integer(count_type):
            raise InvalidError(f"the count {largest} does not fit in `{self._count_name}`, of {count_type}")

    def _is_readable_now(self, counts: Items) -> bool:
        """Whether the caller's counts can be read without a wait."""
        call = self._work.call
        if call.device is not None or call.is_dry or isinstance(counts, Iterator):
            return False
        view = call.view(counts)
        return view.dtype.kind in "iu" and not dimensions_of(view)


def describe_first_of_runs(
    work: Work, keys: Items, items: Items, equal: Operator | None, outputs: KeyedOutputs, count: Count
) -> Parts:
    """The first key of each run, and its item."""
    out_keys, out, out_count = outputs
    key, item = read_runs(work, {"keys": keys, "in": items}, count)
    work.add_equality(equal, key)
    parts = Parts(work, out_count)
    parts.add("out_keys", out_keys, key)
    parts.add("out", out, item)
    return parts


def _read_item_count(call: Call, future_count: Count, bound: int) -> int:
    return min(max(call.read_integer(future_count), 0), bound)


def _can_slice(out: Items | None, call: Call, rank: int) -> bool:
    if isinstance(out, ItemTuple):
        return all(_can_slice(member, call, rank) for member in out._bases)
    return hasattr(out, "__getitem__") and len(call.view(out).shape) == rank


def _may_refuse(output: _Output, count: int) -> bool:
    """It may be too short, be scattered by a bad index, or get a float that its integers cannot hold."""
    if output.facts.room is not None and output.facts.room < count:
        return True
    return _scatters(output.items) or (output.node.item.kind in "iu" and output.stored.kind not in "biu")


def _scatters(out: Items) -> bool:
    return isinstance(out, Iterator) and (
        isinstance(out, PermutationIterator) or any(map(_scatters, out._bases))
    )


def _regions_of(items: Items, call: Call) -> list[Region]:
    """The memory of each array, whole."""
    if isinstance(items, Iterator):
        return [region for base in items._bases for region in _regions_of(base, call)]
    view = call.view(items)
    return [region_of(view, range(view.size))] if view.size else []


def _meet(some: list[Region], others: list[Region]) -> bool:
    return any(may_meet(one, other) for one in some for other in others)
