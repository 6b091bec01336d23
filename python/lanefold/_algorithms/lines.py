"""Scans and reduces along axes, as work over segments."""

import operator
from collections.abc import Sequence

from lanefold._algorithms.axes import Arrangement, AxisLayout
from lanefold._algorithms.folds import Fold
from lanefold._algorithms.segments import (
    EvenSegments,
    ListedSegments,
    count_segments,
    describe_segmented,
    name_of_segmented,
)
from lanefold._algorithms.states import sources_of
from lanefold._errors import InvalidError
from lanefold._operands.built_ins import Builtin, compose_affine, maximum, minimum, plus
from lanefold._operands.iterators import (
    ConstantIterator,
    CountingIterator,
    DiscardIterator,
    GenerateIterator,
    Items,
    PermutationIterator,
    TransformIterator,
    ZipIterator,
)
from lanefold._runtime.call import Call
from lanefold._runtime.work import Work
from lanefold._types.dtypes import INT64


def lines_of(layout: AxisLayout) -> EvenSegments:
    return EvenSegments(layout.length, None if layout.width == 1 else layout.width)


def describe_along_axes(
    work: Work, fold: Fold, items: Items, axis: int | Sequence[int] | None, out: Items | None, keepdims: bool
) -> None:
    reduces = fold.kind == "reduce"
    layout = AxisLayout(
        work.call,
        items,
        axis if reduces or axis is None else operator.index(axis),  # type: ignore[arg-type]
        outputs=() if reduces else (out,),
        folds=(out if reduces else fold.total, *sources_of(fold.init)),
        is_commutative=isinstance(fold.op, Builtin) and fold.op is not compose_affine,
    )
    work.assume_count(layout.count)

    is_empty = layout.length == 0 and work.call.runs and (reduces or fold.has_total)
    segments = ListedSegments(ConstantIterator(0), count=layout.line_count) if is_empty else lines_of(layout)
    describe_segmented(
        work, fold, layout.items, segments, out, layout.each_item(), layout.each_line(keepdims)
    )
    # As in NumPy, an extremum of nothing is an error.
    is_extremum = isinstance(fold.op, Builtin) and fold.op in (minimum, maximum)
    if is_empty and fold.init is None and (is_extremum or not fold.has_empty_result):
        raise InvalidError("the axis has no items, so this op needs an init")


def layout_of_segments(work: Work, items: Items, axis: int, are_ranges: bool = False) -> AxisLayout:
    if work.has_count() or work.future_count is not None:
        raise InvalidError("`count` does not go with `axis`: slice the array instead")
    layout = AxisLayout(work.call, items, operator.index(axis), place="last" if are_ranges else "first")
    work.assume_count(layout.count)
    return layout


def describe_segments_of_lines(
    work: Work,
    fold: Fold,
    layout: AxisLayout,
    segments: ListedSegments | EvenSegments,
    out: Items | None,
    folds: Arrangement | None = None,
) -> None:
    """Every line along the axis has the same segments. `folds` may have room for more of them."""
    if isinstance(segments, EvenSegments):
        count, segments = _even_rows(segments.length, layout)
    else:
        count = count_segments(segments, work.call)
        if segments.ends is not None and layout.line_count != 1 and work.call.runs:
            _check_ranges(work.call, fold, segments, layout.length)
        segments = _listed_rows(segments, count, layout)
    folds = layout.each_segment(count) if folds is None else folds
    describe_segmented(work, fold, layout.items, segments, out, layout.each_item(), folds)


def _even_rows(length: int, layout: AxisLayout) -> tuple[int, ListedSegments | EvenSegments]:
    rows = layout.length
    if length == 0 and rows > 0:
        raise InvalidError(f"segments of length 0 cannot hold {rows} rows")
    count = len(range(0, rows, length or 1))
    if layout.width == 1:
        return count, EvenSegments(length)
    if count * length == rows:
        return count, EvenSegments(length, layout.width)
    offsets = GenerateIterator(lambda segment: min(segment * length, rows))
    return count, ListedSegments(offsets, None, count, layout.width)


def _check_ranges(call: Call, fold: Fold, ranges: ListedSegments, length: int) -> None:
    """Folds one line of zeros ahead of the work, so that a message has the numbers which the caller gave."""
    checking = Work(name_of_segmented(fold), (call.first_array,), length, call.stream, call.target)
    describe_segmented(
        checking, Fold(fold.kind, plus, 0, None), ConstantIterator(0), ranges, DiscardIterator()
    )
    call.add_steps(lambda _: checking.launch(), None)


def _listed_rows(segments: ListedSegments, count: int, layout: AxisLayout) -> ListedSegments:
    if segments.ends is None:
        return ListedSegments(segments.offsets, None, count, None if layout.width == 1 else layout.width)
    if layout.line_count == 1:
        return ListedSegments(segments.offsets, segments.ends, count)

    # The lines lie one after another, and each gets a copy of the ranges.
    length, per_line = layout.length, max(count, 1)

    def in_every_line(positions: Items) -> Items:
        repeated = PermutationIterator(positions, GenerateIterator(lambda segment: segment % per_line))
        pairs = ZipIterator(repeated, CountingIterator(0, INT64))
        return TransformIterator(pairs, lambda pair: int(pair[0]) + pair[1] // per_line * length)

    return ListedSegments(
        in_every_line(segments.offsets), in_every_line(segments.ends), count * layout.line_count
    )
