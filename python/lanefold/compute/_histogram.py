"""The histogram with even bins, as a single call and as an object that is compiled ahead of its calls."""

import operator
from typing import Any

import lanefold as lf
from lanefold._algorithms.histogram import cub_histogram
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold._types.dtypes import as_value, is_value
from lanefold.compute._bound import BoundCall


def histogram_even(
    d_samples: Items,
    d_histogram: Items,
    num_output_levels: int,
    lower_level: object,
    upper_level: object,
    num_samples: int,
    stream: Stream | None = None,
) -> None:
    """Counts the samples in `num_output_levels - 1` even bins from `lower_level` up to `upper_level`."""
    _bind(d_samples, d_histogram, num_output_levels, lower_level, upper_level, num_samples).run(stream)


class HistogramEven:
    """A compiled histogram. With None for `temp_storage`, a call only returns the bytes needed."""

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
    ) -> int | None:
        bound = _bind(d_samples, d_histogram, h_num_output_levels, h_lower_level, h_upper_level, num_samples)
        return bound.size_or_run(temp_storage, stream)


def make_histogram_even(
    d_samples: Items,
    d_histogram: Items,
    h_num_output_levels: object,
    h_lower_level: object,
    h_upper_level: object,
    num_samples: int,
) -> HistogramEven:
    """Compiles `histogram_even` for arguments of this structure. The levels may be one-item NumPy arrays."""
    _bind(d_samples, d_histogram, h_num_output_levels, h_lower_level, h_upper_level, num_samples).compile()
    return HistogramEven()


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
