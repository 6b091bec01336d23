"""Histograms, with even bins or with given edges."""

import builtins
from typing import Any, cast

import numpy as np
import numpy.typing as npt

from lanefold._algorithms.even_bins import checked_ends, describe_cub_bins, describe_numpy_bins
from lanefold._algorithms.groups import MOST_GROUPS, refuse_future_count
from lanefold._algorithms.time_ranks import in_unit, rank_times
from lanefold._algorithms.widening import widened
from lanefold._arrays.columns import Arrow, Pandas
from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.outlines import Outline
from lanefold._arrays.shapes import Shape, check_flat
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError, UnsupportedError
from lanefold._operands.arguments import as_size
from lanefold._operands.broadcasting import shape_of
from lanefold._operands.built_ins import arithmetic_type, plus
from lanefold._operands.iterators import Items, Iterator, bind
from lanefold._runtime.description import Node
from lanefold._runtime.hints import gives_array
from lanefold._runtime.replay import algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import INT64, DType, as_value, is_float8, is_value, scalar_name
from lanefold._types.times import is_time


@gives_array
@algorithm
def histogram(
    items: Items,
    bins: int | Items,
    *,
    range: tuple[Any, Any] | None = None,
    include_upper: bool = True,
    weights: Items | None = None,
    channels: int | None = None,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[b]` to the number of items in bin `b`, and returns `out`.

    The counts are those of `numpy.histogram`. A bin holds its lower edge, and only the last holds its upper
    one too. NaN and items out of range fall in no bin.

    Args:
        bins: How many even bins there are, or the bins' edges in order, as a list, array or iterator.
            Times need edges.
        range: The lower and upper end of even bins.
        include_upper: If it is false, the last bin is like the others.
        weights: A number for each item. A bin then gets the sum of its items' weights.
        channels: How many channels take turns with the items. With several dimensions they are the last
            axis. Each gets a row of `out`.
        out: By default, a new array of `int64`, or of the type that a sum of the weights has.

    The other arguments are those of `inclusive_scan`.

    >>> lf.histogram(np.array([3, 1, 4]), 2, range=(0, 4))
    array([1, 2])
    """
    are_even = is_value(bins) and not isinstance(bins, tuple)
    if are_even != (range is not None):
        raise InvalidError("give either a number of bins with a `range`, or edges without one")
    edges = None if are_even else _checked_if_on_host(bins)
    placed_edges = None if isinstance(edges, np.ndarray) else edges
    work = Work(
        _algorithm_for(weights, channels), (items, weights, out, placed_edges), count, stream, backend
    )
    size_slot, sample = _describe_samples(work, items, include_upper)
    if range is None:
        bin_count = _checked_bin_count(work, _describe_edges(work, edges))
        _rank_times_alike(work)
    else:
        _check_real(sample, "the samples of even bins")
        bin_count = _checked_bin_count(work, bins)
        describe_numpy_bins(work, sample, *checked_ends(range), bin_count)
    work.call.set_integer(size_slot, bin_count)
    if weights is not None:
        _describe_sums(work, items, weights, bin_count, out)
    elif channels is not None:
        _describe_counts(work, (_describe_channels(work, items, channels, bin_count), bin_count), out)
    else:
        _describe_counts(work, (bin_count,), out)
    return work.complete(scratch)


@algorithm
def cub_histogram(
    items: Items,
    bin_count: int,
    *,
    range: tuple[Any, Any],
    out: Items,
    count: Count,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `histogram` by CUB's rules: the last bin is open, and integers are binned exactly."""
    work = Work("histogram", (items, out), count, stream, backend)
    size_slot, sample = _describe_samples(work, items, include_upper=False)
    _check_real(sample, "the samples")
    describe_cub_bins(work, sample, *checked_ends(range))
    work.call.set_integer(size_slot, _checked_bin_count(work, bin_count))
    _describe_counts(work, (int(bin_count),), out)
    return work.complete(scratch)


def _algorithm_for(weights: Items | None, channels: int | None) -> str:
    if channels is None:
        return "histogram" if weights is None else "weighted_histogram"
    if weights is not None:
        raise UnsupportedError("a histogram takes `weights` or `channels`, but not both")
    return "channel_histogram"


def _describe_samples(work: Work, items: Items, include_upper: bool) -> tuple[int, DType]:
    """Gives the slot of the number of bins, and the samples' type."""
    work.members["bin_count"] = size_slot = work.call.add_integer(0)
    work.add_flag("include_upper", include_upper)
    sample = work.read("in", items).node.item
    if not is_time(sample):
        _check_real(sample, "the samples")
    return size_slot, sample


def _checked_bin_count(work: Work, given: Any) -> int:
    is_valid = isinstance(given, int | np.integer) and 1 <= given <= MOST_GROUPS
    if work.call.runs and not is_valid:
        raise InvalidError(f"the number of bins must be an integer from 1 to 2^31 - 1, not {given}")
    return int(given)


def _describe_counts(work: Work, shape: Shape, out: Items | None) -> None:
    work.highest["out"] = work.choose_count()
    given = None if out is None else shape_of(out, work.call)
    if work.call.runs and len(shape) > 1 and given is not None and len(given) > 1 and given != shape:
        raise InvalidError(f"`out` has the shape {given}, not {shape}")
    work.result("out", out, INT64, NewArray(INT64, shape))


def _describe_channels(work: Work, items: Items, given: int, bin_count: int) -> int:
    refuse_future_count(work)
    channels, most = as_size(given, "the number of channels"), MOST_GROUPS // max(bin_count, 1)
    if not 1 <= channels <= most:
        raise InvalidError(f"with these bins the number of channels must be from 1 to {most}, not {channels}")
    shape = shape_of(items, work.call) or ()
    if work.call.runs and not work.call.is_flat and channels > 1 and len(shape) > 1 and shape[-1] != channels:
        raise InvalidError(
            f"the {channels} channels must be the last axis of the shape {shape}: "
            "move them there, or use ravel() if they take turns in C order"
        )
    work.members["channels"] = work.call.add_integer(channels)
    return channels


def _describe_sums(work: Work, items: Items, weights: Items, bin_count: int, out: Items | None) -> None:
    refuse_future_count(work)
    call = work.call
    result = arithmetic_type(plus, work.read("weights", weights).node.item)
    work.choose_count()
    shapes = shape_of(weights, call), shape_of(items, call)
    if call.runs and not call.is_flat and None not in shapes and shapes[0] != shapes[1]:
        raise InvalidError(f"the weights have the shape {shapes[0]}, but the items {shapes[1]}")
    if isinstance(out, Iterator):
        work.members["accumulator"] = widened(result)  # Its function must agree with the library on that.
    work.result("out", out, widened(result), NewArray(result, (bin_count,)))


def _check_real(dtype: DType, name: str) -> None:
    if dtype.kind not in "biuf" and scalar_name(dtype) != "bfloat16":
        raise InvalidError(f"{name} must be real numbers, not {dtype}")


def _checked_if_on_host(edges: Items) -> Items:
    """Edges that the host can read become a NumPy array. The others are left to the checked mode."""
    if isinstance(edges, Iterator | Outline):
        return edges
    if isinstance(edges, list | tuple | builtins.range):
        values = np.asarray(edges)
        if values.dtype.hasobject:  # As for Python's times.
            values = np.array([as_value(edge) for edge in edges])
    elif isinstance(framework := framework_of(edges), Arrow | Pandas):
        values = np.asarray(framework.view(edges, 0).owner)
    elif framework.device_of(edges) is not None:
        return edges
    else:
        has_only_dlpack = hasattr(edges, "__dlpack__") and not hasattr(edges, "__array__")
        values = np.from_dlpack(edges) if has_only_dlpack else np.asarray(edges)
    if is_float8(values.dtype):
        values = values.astype(np.float32)
    _check_order(values)
    return values


def _check_order(edges: npt.NDArray[Any]) -> None:
    if not is_time(edges.dtype):
        _check_real(edges.dtype, "the edges")
    if edges.ndim != 1:
        raise InvalidError(f"the edges must have one dimension, not {edges.ndim}")
    is_in_order = edges[:-1] <= edges[1:]
    if not is_in_order.all():
        raise InvalidError(
            f"the edges are out of order: bin {is_in_order.argmin()} ends before it begins, or at NaN"
        )


def _rank_times_alike(work: Work) -> None:
    """If the samples or the edges are times, both become integers of one unit."""
    nodes = {name: cast(Node, work.members[name]) for name in ("in", "edges")}
    sample, edge = (node.item for node in nodes.values())
    if not (is_time(sample) or is_time(edge)):
        return
    if sample.kind != edge.kind:
        raise InvalidError(f"samples of {sample} cannot be compared with edges of {edge}")
    for name, node in nodes.items():
        work.members[name] = in_unit(node, np.result_type(sample, edge), work.call)
        rank_times(work.members, name, None)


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
    check_flat(operand, "the edges")
    if operand.length is None:
        raise InvalidError("the edges are unbounded: use a TakeIterator")
    if operand.length < 2:
        raise InvalidError(f"there must be at least two edges, not {operand.length}")
    return operand.length - 1
