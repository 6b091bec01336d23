"""Scans and reduces over the rows that have equal keys. The runs are found first, and become offsets."""

from dataclasses import dataclass
from typing import Any

from lanefold._algorithms.axes import AxisLayout
from lanefold._algorithms.folds import Fold
from lanefold._algorithms.lines import describe_segments_of_lines, layout_of_segments
from lanefold._algorithms.parts import KeyedOutputs, describe_first_of_runs
from lanefold._algorithms.segments import ListedSegments
from lanefold._algorithms.states import holds_several, sources_of
from lanefold._arrays.overlap import may_share
from lanefold._arrays.rearranging import broadcast_array
from lanefold._errors import InvalidError
from lanefold._operands.broadcasting import shape_of
from lanefold._operands.iterators import (
    CountingIterator,
    DiscardIterator,
    Items,
    ItemTuple,
    Iterator,
    TakeIterator,
    TransformIterator,
    ZipIterator,
    length_of,
)
from lanefold._operands.ops import Operator
from lanefold._runtime.call import Call
from lanefold._runtime.work import Work, views_beneath
from lanefold._types.dtypes import INT64


@dataclass(frozen=True)
class Runs:
    """The keys of a call, one for each position along its axis."""

    keys: Items
    equal: Operator | None
    axis: int


def describe_scan_of_runs(work: Work, fold: Fold, items: Items, runs: Runs, out: Items | None) -> None:
    """No more runs than rows can exist, so the call need not wait to learn how many do."""
    layout = _layout_of(work, fold, items, runs)
    count = work.call.temporary(1, INT64)
    begins, _ = _find_runs(work.call, runs, layout.length, DiscardIterator(), count)
    segments = ListedSegments(_offsets_of(begins, count, layout.length, work.call), count=layout.length)
    describe_segments_of_lines(work, fold, layout, segments, out)


def describe_reduce_of_runs(work: Work, fold: Fold, items: Items, runs: Runs, outputs: KeyedOutputs) -> None:
    call = work.call
    out_keys, out, out_count = outputs
    layout = _layout_of(work, fold, items, runs)
    if isinstance(out_count, Iterator):
        raise InvalidError("along an axis `out_count` is read back, so it must be an array")
    # These two are written first, by a call that knows nothing of the other operands.
    others = views_beneath([runs.keys, items, out, *sources_of(fold.init)], call)
    if may_share(views_beneath([out_keys, None if out_count is True else out_count], call), others):
        raise InvalidError("the output of keys or of the count overlaps another operand")
    begins, (keys, found, *new_count) = _find_runs(call, runs, layout.length, out_keys, out_count)
    if out_count is None:
        count = _length_of(found, call)
    elif call.is_dry:
        count = layout.length
    else:
        count = call.read_integer(new_count[0] if new_count else out_count)

    (axis,) = layout.axes
    room = count if out_count is None else layout.length
    if out is not None and len(shape := shape_of(out, call) or ()) == len(layout.shape):
        room = shape[axis]
    if room < count:
        raise InvalidError(f"`out` is too short: it holds {room} of the {count} results")
    rows = layout.length
    offsets = TransformIterator(
        ZipIterator(CountingIterator(0, INT64), begins), lambda pair: pair[1] if pair[0] < count else rows
    )
    segments = ListedSegments(offsets, count=count)
    describe_segments_of_lines(work, fold, layout, segments, out, layout.each_segment(room))

    results = work.results["out"]
    if out is not None and out_count is None:
        results = _first_rows(out, axis, count, count * layout.line_count)
    work.results = {"out_keys": keys, "out": results}
    work.counted = {"out_keys": (0, 0), "out": (axis, 0)}
    if new_count:
        work.results["out_count"], work.highest["out_count"] = new_count[0], rows


def _layout_of(work: Work, fold: Fold, items: Items, runs: Runs) -> AxisLayout:
    layout = layout_of_segments(work, items, runs.axis)
    if not work.call.runs:
        raise InvalidError("keys along an axis take several launches, so they have no single plan")
    work.call.refuse_capture("keys along an axis need memory for their runs. Give offsets instead")
    for source in sources_of(fold.init) if holds_several(fold.init, work.call) else ():
        layout.each_segment(1).init(source, work.call)  # Runs have no inits of their own, but columns may.
    shape = shape_of(runs.keys, work.call) or (length_of(runs.keys, work.call.stream),)
    if shape not in ((layout.length,), (None,)):
        raise InvalidError(f"the axis has {layout.length} rows, but their keys have the shape {shape}")
    return layout


def _find_runs(
    call: Call, runs: Runs, rows: int, out_keys: Items | None, count: Items | None
) -> tuple[Items, Any]:
    """The first row of each run, with room for one more, and what `unique_by_key` returns."""
    call.depends_on_data = True
    begins = call.temporary(rows + 1, INT64)
    outputs = (out_keys, begins, count)
    work = Work("unique_by_key", (runs.keys, *outputs), rows, call.stream, call.target)
    parts = describe_first_of_runs(work, runs.keys, CountingIterator(0, INT64), runs.equal, outputs, rows)
    return begins, parts.complete(None).run()


def _offsets_of(begins: Items, count: Items, rows: int, call: Call) -> Items:
    """The segments after the last run are empty."""
    parts = ZipIterator(CountingIterator(0, INT64), begins, broadcast_array(count, (rows + 1,), call))
    return TransformIterator(parts, lambda part: part[1] if part[0] < part[2] else rows)


def _length_of(found: Items, call: Call) -> int:
    return found.length if isinstance(found, TakeIterator) else call.view(found).size


def _first_rows(out: Items, axis: int, rows: int, items: int) -> Any:
    if isinstance(out, ItemTuple):
        return tuple(_first_rows(member, axis, rows, items) for member in out._bases)
    if isinstance(out, Iterator) or not hasattr(out, "__getitem__"):
        return TakeIterator(out, items)
    return out[(*[slice(None)] * axis, slice(rows))]
