"""Histograms, with even bins or with given edges."""

import builtins
import math
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import numpy.typing as npt

from lanefold._dtypes import INT64, DType, as_value, computed_type, is_value, scalar_name
from lanefold._errors import InvalidError
from lanefold._frameworks import framework_of
from lanefold._iterators import Items, Iterator, bind
from lanefold._streams import Stream
from lanefold._target import Backend
from lanefold._work import Count, Work, algorithm

_INCLUDE_UPPER = 1
_MOST_BINS = 2**31 - 1


@algorithm
def histogram(
    items: Items,
    bins: int | Items,
    *,
    range: tuple[Any, Any] | None = None,
    include_upper: bool = False,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Sets `out[b]` to the number of items in bin `b`, and returns `out`.

    A bin holds its lower edge but not its upper one. NaN and items out of range fall in no bin.

    Args:
        bins: How many even bins there are, or the bins' edges in order, as a list, array or iterator.
        range: The lower and upper end of even bins.
        include_upper: The last bin holds its upper edge too, as in NumPy.
        out: By default, a new array of `int64`.

    The other arguments are those of `inclusive_scan`.
    """
    are_even = is_value(bins) and not isinstance(bins, tuple)
    if are_even != (range is not None):
        raise InvalidError("give either a number of bins with a `range`, or edges without one")
    edges = None if are_even else _checked_if_on_host(bins)
    placed_edges = None if isinstance(edges, np.ndarray) else edges
    work = Work("histogram", (items, out, placed_edges), count, stream, backend)
    work.members["bin_count"] = size_slot = work.call.add_integer(0)
    work.members["flags"] = _INCLUDE_UPPER if include_upper else 0

    sample = work.read("in", items).node.item
    if range is None:
        bin_count = _describe_edges(work, edges)
    else:
        bin_count = bins
        _describe_range(work, sample, range)
    if work.call.runs:
        if not isinstance(bin_count, int | np.integer) or not 1 <= bin_count <= _MOST_BINS:
            raise InvalidError(f"the number of bins must be an integer from 1 to 2^31 - 1, not {bin_count}")
        work.call.set_integer(size_slot, int(bin_count))
    work.choose_count()
    work.write_result(out, INT64, INT64, (int(bin_count),))
    return work.run(scratch)


def _checked_if_on_host(edges: Items) -> Items:
    """Edges that the host can read become a NumPy array. The others are left to the checked mode."""
    if isinstance(edges, Iterator):
        return edges
    if isinstance(edges, list | tuple | builtins.range):
        values = np.asarray(edges)
    elif framework_of(edges).device_of(edges) is not None:
        return edges
    else:
        has_only_dlpack = hasattr(edges, "__dlpack__") and not hasattr(edges, "__array__")
        values = np.from_dlpack(edges) if has_only_dlpack else np.asarray(edges)
    _check_order(values)
    return values


def _check_order(edges: npt.NDArray[Any]) -> None:
    if edges.dtype.kind not in "biuf" and scalar_name(edges.dtype) != "bfloat16":
        raise InvalidError(f"the edges must be real numbers, not {edges.dtype}")
    if edges.ndim != 1:
        raise InvalidError(f"the edges must have one dimension, not {edges.ndim}")
    is_in_order = edges[:-1] <= edges[1:]
    if not is_in_order.all():
        raise InvalidError(
            f"the edges are out of order: bin {is_in_order.argmin()} ends before it begins, or at NaN"
        )


def _describe_edges(work: Work, edges: Items) -> int:
    """Gives the number of bins."""
    call = work.call
    if isinstance(edges, np.ndarray):
        call.refuse_capture("it copies its edges from the host, unless they are on the GPU")
        operand = bind(call.on_device(edges), call)
    else:
        call.has_data_to_check = True
        operand = bind(edges, call)
    work.members["edges"] = operand.node
    if not call.runs:
        return 0
    if operand.length is None:
        raise InvalidError("the edges are unbounded: use a TakeIterator")
    if operand.length < 2:
        raise InvalidError(f"there must be at least two edges, not {operand.length}")
    return operand.length - 1


def _describe_range(work: Work, sample: DType, ends: Sequence[Any]) -> None:
    if not isinstance(ends, Sized) or len(ends) != 2:
        raise InvalidError(f"the range must be a lower and an upper end, not {ends!r}")
    # An array of any framework stands for its one item.
    ends = [end.item() if hasattr(end, "item") and not is_value(end) else end for end in ends]
    numbers = [end.item() if isinstance(end, np.generic) else end for end in ends]
    if not all(isinstance(number, int | float) for number in numbers):
        raise InvalidError(f"the range must be two real numbers, not {ends!r}")

    has_double = any(isinstance(end, np.float64) for end in ends)
    level = _level_type(sample, numbers[0], numbers[1], has_double)
    work.members["level"] = level
    for name, number in zip(("lower", "upper"), numbers, strict=True):
        work.members[name] = work.call.add(as_value(number, level).tobytes())


def _level_type(sample: DType, lower: float, upper: float, has_double: bool) -> DType:
    """Integers stay exact. Otherwise, as in NumPy, the ends take the samples' precision if they can."""
    if sample.kind in "biu" and isinstance(lower, int) and isinstance(upper, int):
        for level in (np.int64, np.uint64):
            if all(np.iinfo(level).min <= end <= np.iinfo(level).max for end in (lower, upper)):
                return np.dtype(level)
        raise InvalidError(f"no integer type holds both {lower} and {upper}: see `include_upper`")
    if computed_type(sample) == np.float32 and not has_double:
        with np.errstate(over="ignore", invalid="ignore"):
            span = np.float32(upper) - np.float32(lower)
        if 0 < span < math.inf:
            return np.dtype(np.float32)
    return np.dtype(np.float64)
