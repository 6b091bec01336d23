"""The histogram with even bins, as a single call and as an object that is compiled ahead of its calls."""

import operator
from typing import Any

import lanefold as lf
from lanefold._algorithms.histogram import cub_histogram
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold._types.dtypes import as_value, is_value
from lanefold.compute._bound import BoundCall
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._proxies import ProxyValue, with_some_value


def histogram_even(
    d_samples: Items,
    d_histogram: Items,
    num_output_levels: int,
    lower_level: object,
    upper_level: object,
    num_samples: int,
    stream: Stream | None = None,
) -> None:
    """Counts the samples in `num_output_levels - 1` even bins from `lower_level` up to `upper_level`.

    >>> counts = np.empty(2, int)
    >>> compute.histogram_even(np.array([3, 1, 2]), counts, 3, 0, 4, num_samples=3)
    >>> counts
    array([1, 2])
    """
    _bind(d_samples, d_histogram, num_output_levels, lower_level, upper_level, num_samples).run(stream)


class HistogramEven(Algorithm):
    """A compiled histogram."""

    def __call__(
        self,
        temp_storage: object,
        d_samples: Items,
        d_histogram: Items,
        h_num_output_levels: object,
        h_lower_level: object,
        h_upper_level: object,
        num_samples: int,
        stream: Stream | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        bound = _bind(d_samples, d_histogram, h_num_output_levels, h_lower_level, h_upper_level, num_samples)
        return bound.size_or_run(temp_storage, stream)


def make_histogram_even(
    d_samples: Items,
    d_histogram: Items,
    h_num_output_levels: object,
    h_lower_level: object,
    h_upper_level: object,
    num_samples: int,
    *,
    compute_capability: Capabilities = None,
) -> HistogramEven:
    """Compiles `histogram_even` for arguments of this structure. The levels may be one-item NumPy arrays.

    >>> counts = np.empty(2, int)
    >>> arguments = (np.array([3, 1, 2]), counts, np.array([3]), np.array([0]), np.array([4]), 3)
    >>> histogram = compute.make_histogram_even(*arguments)
    >>> _ = histogram(np.empty(histogram(None, *arguments), np.uint8), *arguments)
    >>> counts
    array([1, 2])
    """
    if isinstance(h_lower_level, ProxyValue) or isinstance(h_upper_level, ProxyValue):
        # Any range will do, so long as its ends are in order.
        h_lower_level, h_upper_level = _in_type_of(h_lower_level, 0), _in_type_of(h_upper_level, 1)
    levels = (with_some_value(h_num_output_levels, 2), h_lower_level, h_upper_level)
    return HistogramEven()._compile(compute_capability, _bind(d_samples, d_histogram, *levels, num_samples))


def _in_type_of(level: object, number: int) -> object:
    proxy = level if isinstance(level, ProxyValue) else ProxyValue(as_value(level).dtype)
    return with_some_value(proxy, number)


def _bind(
    samples: Items, out: Items, level_count: object, lower: object, upper: object, count: int
) -> BoundCall:
    bin_count = operator.index(_number(level_count)) - 1
    if bin_count < 1:
        raise lf.InvalidError(f"there must be at least two levels, not {bin_count + 1}")
    options = {"range": (_number(lower), _number(upper)), "out": out, "count": count}
    return BoundCall(cub_histogram, (samples, bin_count), options, count, (bin_count,))


def _number(given: object) -> Any:
    return given if is_value(given) else as_value(given)[()]
