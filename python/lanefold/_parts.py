"""Outputs whose lengths the data decides."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lanefold._description import Operand
from lanefold._dtypes import INT64, DType
from lanefold._errors import InvalidError
from lanefold._frameworks import framework_of
from lanefold._iterators import Items, Iterator, TakeIterator
from lanefold._shapes import check_flat
from lanefold._views import dimensions_of
from lanefold._work import Count, Work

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
        output = work.write(name, out, dtype if stored is None else stored)
        self._outputs.append(_Output(name, out, is_new, output.length, part))
        return output

    def run(self, scratch: object) -> Any:
        """The only output or a tuple of them, or the plan if the call is not to run."""
        work, call = self._work, self._work.call
        waits = self._out_count is None
        counts = call.temporary(self._counted_parts, INT64) if waits else self._out_count
        work.write(self._count_name, counts, INT64)
        plan = work.run(scratch)
        if not call.runs:
            return plan

        lengths = self._read_lengths(counts) if waits or self._is_readable_now(counts) else None
        for name, _, _, room, part in self._outputs:
            if lengths is not None and room is not None and room < lengths[part]:
                raise InvalidError(f"`{name}` is too short: it holds {room} of the {lengths[part]} results")
        results = tuple(
            self._finish(output, lengths[output.part] if waits and lengths is not None else None)
            for output in self._outputs
        )
        return results[0] if len(results) == 1 else results

    def _is_readable_now(self, counts: Items) -> bool:
        """Whether the caller's counts can be read without a wait, and cannot have wrapped."""
        call = self._work.call
        if call.device is not None or isinstance(counts, Iterator):
            return False
        view = call.view(counts)
        if view.dtype.kind not in "iu" or dimensions_of(view):
            return False
        return self._work.count <= np.iinfo(view.dtype).max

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
