"""Describes a histogram's even bins, with the edges that NumPy or CUB would give them."""

import math
from collections.abc import Sequence, Sized
from typing import Any, cast

import numpy as np

from lanefold._errors import InvalidError
from lanefold._operands.ops import converted
from lanefold._runtime.description import Node, SourceOp, State
from lanefold._runtime.work import Work
from lanefold._types.accumulation import sum_accumulator
from lanefold._types.dtypes import DType, as_value, is_value, scalar_name

_FLOAT64 = np.dtype(np.float64)
_LAST_EXACT_DOUBLE = 2**53

# Each step is rounded to the type of the ends, as in numpy.linspace.
_NARROW_EDGE = """
float narrow_edge(const auto& range, int64_t index) {
  const auto rounded = [&](float x) { return float(decltype(range.step)(x)); };
#ifdef __CUDA_ARCH__
  const float distance = __fmul_rn(rounded(float(index)), float(range.step));
#else
  const volatile float distance = rounded(float(index)) * float(range.step);  // Or the sum may fuse with it.
#endif
  const float edge = rounded(rounded(distance) + float(range.lower));
  return index < range.count && edge < float(range.upper) ? edge : float(range.upper);
}
"""


def checked_ends(ends: Sequence[Any]) -> tuple[Any, Any]:
    """Two numbers of Python's or of NumPy's."""
    if not isinstance(ends, Sized) or len(ends) != 2:
        raise InvalidError(f"the range must be a lower and an upper end, not {ends!r}")
    lower, upper = map(_as_number, ends)
    if not all(isinstance(end, int | float | np.integer | np.floating | np.bool_) for end in (lower, upper)):
        raise InvalidError(f"the range must be two real numbers, not {ends!r}")
    return lower, upper


def describe_numpy_bins(work: Work, sample: DType, lower: Any, upper: Any, bin_count: int) -> None:
    if lower == upper:
        lower, upper = _widened(lower)
    # NumPy would round such integers, where the library bins them exactly.
    if _are_integers(sample, lower, upper) and max(abs(int(lower)), abs(int(upper))) > _LAST_EXACT_DOUBLE:
        _describe_exact_ends(work, lower, upper)
        return

    _read_as_edge_type(work, sample, lower, upper)
    spacing_type = np.result_type(lower, upper, 0.0)
    if spacing_type.itemsize < _FLOAT64.itemsize and _has_room(spacing_type, lower, upper, bin_count):
        _describe_narrow_edges(work, spacing_type, lower, upper, bin_count)
    else:
        _describe_ends(work, _FLOAT64, lower, upper)


def describe_cub_bins(work: Work, sample: DType, lower: Any, upper: Any) -> None:
    if _are_integers(sample, lower, upper):
        _describe_exact_ends(work, lower, upper)
    else:
        _read_as_edge_type(work, sum_accumulator(sample), lower, upper)
        _describe_ends(work, _FLOAT64, lower, upper)


def _as_number(end: Any) -> Any:
    """An array of any framework stands for its one item."""
    if isinstance(end, np.ndarray):
        end = as_value(end)[()]
    is_bfloat16 = isinstance(end, np.generic) and scalar_name(end.dtype) == "bfloat16"
    return end.item() if is_bfloat16 or (hasattr(end, "item") and not is_value(end)) else end


def _widened(end: Any) -> tuple[Any, Any]:
    """NumPy's range for one of no width."""
    return end - 0.5, end + 0.5


def _are_integers(sample: DType, lower: Any, upper: Any) -> bool:
    return sample.kind in "biu" and all(isinstance(end, int | np.integer) for end in (lower, upper))


def _read_as_edge_type(work: Work, sample: DType, lower: Any, upper: Any) -> None:
    """The library rounds edges to the samples' type, but NumPy's scalars as ends may ask for a wider one."""
    known = sum_accumulator(sample) if scalar_name(sample) == "bfloat16" else sample
    edge_type = np.result_type(known, lower, upper, 0.0)
    is_native = sample.kind in "biu" and edge_type == _FLOAT64
    if edge_type.kind == "f" and edge_type.itemsize <= _FLOAT64.itemsize and not is_native:
        work.members["in"] = converted(cast(Node, work.members["in"]), edge_type)


def _describe_exact_ends(work: Work, lower: Any, upper: Any) -> None:
    for level in (np.int64, np.uint64):
        if all(np.iinfo(level).min <= int(end) <= np.iinfo(level).max for end in (lower, upper)):
            _describe_ends(work, np.dtype(level), int(lower), int(upper))
            return
    raise InvalidError(f"no integer type holds both {lower} and {upper}: give the ends as floats")


def _describe_ends(work: Work, level: DType, lower: Any, upper: Any) -> None:
    work.members["level"] = level
    work.members["lower"] = work.call.add(as_value(lower, level).tobytes())
    work.members["upper"] = work.call.add(as_value(upper, level).tobytes())


def _has_room(spacing_type: DType, lower: Any, upper: Any, bin_count: int) -> bool:
    """Whether the type holds the ends, the width of the range and the number of each edge."""
    limits = np.finfo(spacing_type)
    numbers = (float(lower), float(upper), float(upper) - float(lower))
    is_finite = all(math.fabs(number) <= float(limits.max) for number in numbers)
    return is_finite and lower < upper and bin_count <= 2 ** (limits.nmant + 1)


def _describe_narrow_edges(work: Work, spacing_type: DType, lower: Any, upper: Any, bin_count: int) -> None:
    """Between ends such as `float32` ones, NumPy does not space the edges in double precision."""
    first, last = spacing_type.type(lower), spacing_type.type(upper)
    fields = [("count", np.int64), ("lower", spacing_type), ("upper", spacing_type), ("step", spacing_type)]
    layout = np.dtype(fields, align=True)
    spacing = as_value((bin_count, first, last, (last - first) / max(bin_count, 1)), layout)
    state = State(layout, (), work.call.add(spacing.tobytes()))
    edge = np.dtype(np.float32)
    work.members["edges"] = Node("generate", edge, op=SourceOp("narrow_edge", _NARROW_EDGE, edge, state))
