"""Ranges and slices whose bounds are known only when the op runs."""

from __future__ import annotations

from dataclasses import dataclass

from . import arithmetic, scalars, trail
from .bounds import bounds_of, if_held_by
from .errors import Untraceable
from .number_types import INT64, PYTHON_INT, limits_of
from .raising import raise_here, raise_if
from .values import Expression, Value, describe, expression, fixed, is_number, type_of

_LONGEST = limits_of(INT64)[1]


@dataclass(frozen=True, eq=False)
class Span:
    """A `range`."""

    start: Value
    step: Value
    count: Value
    description = "a range whose length depends on the data"

    def at(self, position: Value) -> Value:
        """Each item lies between the ends, so it fits even where a step on the way to it wraps."""
        with trail.without_checks():
            distance = position if _is(self.step, 1) else arithmetic.binary("*", position, self.step)
            return distance if _is(self.start, 0) else arithmetic.binary("+", self.start, distance)


def span_of(start: Value, stop: Value, step: Value) -> Span:
    start, stop, step = map(as_index, (start, stop, step))
    if _is(step, 0):
        raise_here()
    if not scalars.are_constants(step):
        raise_if(scalars.compare("==", step, 0))
    first, end, stride = (scalars.operand(bound, PYTHON_INT) for bound in (start, stop, step))
    if _is(start, 0) and _is(step, 1) and bounds_of(end)[0] >= 0:
        return Span(start, step, stop)

    ends = (*bounds_of(first), *bounds_of(end))
    bounds = if_held_by(INT64, (0, max(ends) - min(ends))) or (0, _LONGEST)
    count = expression(PYTHON_INT, "py_range_length({0}, {1}, {2})", first, end, stride, bounds=bounds)
    return Span(start, step, count)


def span_in(length: Value, chosen: slice) -> Span:
    """The positions that a slice takes from so many items."""
    step = 1 if chosen.step is None else fixed(as_index(chosen.step), "the step of a slice")
    ends = [None if end is None else as_index(end) for end in (chosen.start, chosen.stop)]
    if scalars.are_constants(length, *ends):
        positions = scalars.fold(lambda: range(length)[ends[0] : ends[1] : step])
        return Span(positions.start, step, len(positions))
    if step > 0:
        start = 0 if chosen.start is None else _clamped(chosen.start, length, 0)
        stop = length if chosen.stop is None else _clamped(chosen.stop, length, 0)
    else:
        start = _clamped(-1 if chosen.start is None else chosen.start, length, -1)
        stop = -1 if chosen.stop is None else _clamped(chosen.stop, length, -1)
    return span_of(start, stop, step)


def _clamped(bound: Value, length: Value, lowest: int) -> Expression:
    operands = (scalars.operand(value, PYTHON_INT) for value in (as_index(bound), length))
    template = f"py_slice_bound({{0}}, {{1}}, {lowest})"
    return expression(PYTHON_INT, template, *operands, bounds=(lowest, bounds_of(length)[1]))


def as_index(value: Value) -> Value:
    if not is_number(value) or type_of(value).kind not in "biu":
        raise Untraceable(f"the bounds of a range or a slice must be integers, not {describe(value)}")
    return scalars.cast(value, PYTHON_INT)


def _is(value: Value, constant: int) -> bool:
    return scalars.are_constants(value) and bool(value == constant)
