"""Outputs whose lengths the data decides."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.regions import Region, may_meet, region_of
from lanefold._arrays.shapes import check_flat
from lanefold._arrays.views import dimensions_of
from lanefold._errors import InvalidError
from lanefold._operands.arguments import last_exact_integer
from lanefold._operands.iterators import Items, Iterator, PermutationIterator, TakeIterator
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand, stored_as
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import INT64, DType

# The part of the items that no count counts.
REST = -1


def read_runs(work: Work, inputs: Mapping[str, Items], count: Count) -> list[DType]:
    """Describes the inputs of a call over runs of equal keys, by their members' names. Gives their types."""
    sources = [work.read(name, items) for name, items in inputs.items()]
    if count is None and work.call.runs:
        for source in sources:
            check_flat(source, "each input")
    return [source.node.item for source in sources]


class _Output(NamedTuple):
    name: str
    items: Items
    is_new: bool
    room: int | None
    part: int
    node: Node
    stored: DType


class Parts:
    """The outputs of one call, once its inputs are described. Without `out_count` it waits, to cut them."""

    def __init__(self, work: Work, out_count: Items | None, counted_parts: int = 1) -> None:
        self._work = work
        self._out_count = out_count
        self._counted_parts = counted_parts
        self._count_name = "out_count" if counted_parts == 1 else "out_counts"
        self._outputs: list[_Output] = []
        work.choose_count()
        if out_count is None:
            work.call.refuse_capture(f"it waits for its count, unless it is given `{self._count_name}`")

    def add(
        self, name: str, out: Items | None, dtype: DType, stored: DType | None = None, part: int = 0
    ) -> Operand:
        """An output that gets the items of `part`. A new one has `dtype`."""
        work = self._work
        is_new = out is None
        if is_new:
            out = work.call.allocate(work.count, dtype, is_cleared=self._out_count is not None)
        stored = dtype if stored is None else stored
        output = work.write(name, out, stored)
        self._outputs.append(_Output(name, out, is_new, output.length, part, output.node, stored))
        return output

    def run(self, scratch: object) -> Any:
        """The only output or a tuple of them, or the plan if the call is not to run."""
        work, call = self._work, self._work.call
        waits = self._out_count is None
        counts = call.temporary(self._counted_parts, INT64) if waits else self._out_count
        count_type = stored_as(work.write(self._count_name, counts, INT64).node)
        if call.runs and self._may_fail_late(count_type):
            self._rehearse(count_type)
        plan = work.run(scratch)
        if not call.runs:
            return plan

        lengths = self._read_lengths(counts) if waits or self._is_readable_now(counts) else None
        if lengths is not None:
            self._check_room(lengths)
        results = tuple(
            self._finish(output, lengths[output.part] if waits and lengths is not None else None)
            for output in self._outputs
        )
        return results[0] if len(results) == 1 else results

    def _may_fail_late(self, count_type: DType | None) -> bool:
        """Whether only the data can tell if every result has a place."""
        count = self._work.count
        if count_type is not None and count_type != INT64 and count > last_exact_integer(count_type):
            return True
        return any(_may_refuse(output, count) for output in self._outputs if not output.is_new)

    def _rehearse(self, count_type: DType | None) -> None:
        """Runs the work without its outputs that replace an input, so that a failure loses nothing."""
        work, call = self._work, self._work.call
        read = [region for items in work.inputs for region in _regions_of(items, call)]
        in_place = [output for output in self._outputs if _meet(_regions_of(output.items, call), read)]
        if not in_place:
            return
        call.refuse_capture("it works in place, so it waits to learn whether its other outputs suffice")
        members = dict(work.members)
        for output in in_place:
            work.members[output.name] = Node("discard", output.stored)
        counts = call.temporary(self._counted_parts, INT64)
        work.write(self._count_name, counts, INT64)
        work.run(None)
        work.members = members

        lengths = self._read_lengths(counts)
        self._check_room(lengths)
        largest = max(lengths[: self._counted_parts])
        if count_type is not None and largest > last_exact_integer(count_type):
            raise InvalidError(f"the count {largest} does not fit in `{self._count_name}`, of {count_type}")

    def _check_room(self, lengths: list[int]) -> None:
        for output in self._outputs:
            length = lengths[output.part]
            if output.room is not None and output.room < length:
                raise InvalidError(
                    f"`{output.name}` is too short: it holds {output.room} of the {length} results"
                )

    def _is_readable_now(self, counts: Items) -> bool:
        """Whether the caller's counts can be read without a wait."""
        call = self._work.call
        if call.device is not None or isinstance(counts, Iterator):
            return False
        view = call.view(counts)
        return view.dtype.kind in "iu" and not dimensions_of(view)

    def _read_lengths(self, counts: Items) -> list[int]:
        work = self._work
        lengths = work.call.read_integers(counts, self._counted_parts)
        if any(output.part == REST for output in self._outputs):
            count = work.count
            if work.future_count is not None:
                count = min(max(work.call.read_integers(work.future_count, 1)[0], 0), count)
            lengths.append(count - sum(lengths))
        return lengths

    def _finish(self, output: _Output, length: int | None) -> Any:
        """The output, cut to `length` if there is one."""
        call, items = self._work.call, output.items
        if output.is_new:
            flat = items if length is None else call.shortened(items, length)
            size = self._work.count if length is None else length
            return framework_of(call.first_array).finish(call.first_array, flat, (size,))
        if length is None:
            return items
        can_slice = hasattr(items, "__getitem__") and len(call.view(items).shape) == 1
        return items[:length] if can_slice else TakeIterator(items, length)


def _may_refuse(output: _Output, count: int) -> bool:
    """It may be too short, be scattered by a bad index, or get a float that its integers cannot hold."""
    if output.room is not None and output.room < count:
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
