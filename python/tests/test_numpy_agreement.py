"""Histograms, searches and extrema give NumPy's answers where rounding or NaN could make them differ."""

import operator

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from numpy.testing import assert_array_equal

NAN = np.nan


def test_last_bin_is_closed(backend):
    assert backend.numpy(lf.histogram(backend.array(np.arange(5.0)), 4, range=(0, 4))).tolist() == [
        1,
        1,
        1,
        2,
    ]


def test_tenths_fall_in_a_bin_each(backend):
    tenths = backend.array(np.arange(10) / 10, np.float32)
    assert backend.numpy(lf.histogram(tenths, 10, range=(0, 1))).tolist() == [1] * 10


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_range_of_no_width(device, dtype):
    counts = lf.histogram(device.array([2, 2, 3], dtype), 3, range=(2, 2))
    assert device.numpy(counts).tolist() == [0, 2, 0]


def samples_around(edges, dtype):
    """The numbers of that type on each edge and next to it."""
    if np.issubdtype(dtype, np.integer):
        return (np.round(edges)[:, None] + [-1, 0, 1]).astype(dtype).ravel()
    on = edges.astype(dtype)
    return np.concatenate([np.nextafter(on, dtype(-np.inf)), on, np.nextafter(on, dtype(np.inf))])


@pytest.mark.parametrize(
    ("dtype", "end"),
    [
        (np.float16, float),
        (np.float16, np.float16),
        (np.float32, float),
        (np.float32, np.float32),
        (np.float32, np.float64),
        (np.float64, float),
        (np.float64, np.float32),
        (np.int8, float),
        (np.int8, np.float32),
        (np.int32, int),
        (np.int64, float),
    ],
)
def test_even_bins_agree_with_numpy_at_every_edge(device, dtype, end):
    generator = np.random.default_rng(0)
    for _ in range(50):
        ends = end(generator.uniform(-50, 10)), end(generator.uniform(20, 100))
        bin_count = int(generator.integers(1, 100))
        samples = samples_around(np.histogram_bin_edges(np.zeros(0, dtype), bin_count, ends), dtype)
        counts = lf.histogram(device.array(samples), bin_count, range=ends)
        assert_array_equal(device.numpy(counts), np.histogram(samples, bin_count, ends)[0], strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_given_edges_agree_with_numpy(device, dtype):
    edges = np.sort(np.random.default_rng(1).uniform(-20, 20, 30))
    samples = samples_around(edges, dtype)
    assert_array_equal(
        device.numpy(lf.histogram(device.array(samples), edges)), np.histogram(samples, edges)[0]
    )


def test_integers_past_double_precision_are_binned_exactly():
    assert lf.histogram(2**60 + np.arange(5), 4, range=(2**60, 2**60 + 4)).tolist() == [1, 1, 1, 2]


def test_compute_keeps_the_last_bin_open(device):
    counts = device.array([9] * 4)
    compute.histogram_even(device.array(np.arange(5.0)), counts, 5, 0.0, 4.0, 5)
    assert device.numpy(counts).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("query_type", [np.float32, np.float64, np.int64])
def test_search_uses_the_order_of_the_sort(device, query_type):
    items = np.float32([NAN, 2, NAN, 1, NAN])
    queries = np.array([1, 2, 3] if query_type is np.int64 else [1, 2, np.inf, NAN], query_type)
    ascending = lf.radix_sort(device.array(items))
    for search, side in [(lf.lower_bound, "left"), (lf.upper_bound, "right")]:
        found = search(ascending, device.array(queries))
        assert_array_equal(device.numpy(found), np.searchsorted(np.sort(items), queries, side))


@pytest.mark.parametrize("less", [lf.greater, operator.gt])
def test_search_in_descending_order(device, less):
    descending = lf.radix_sort(device.array([NAN, 2, NAN, 1, NAN]), descending=True)
    found = lf.upper_bound(descending, device.array([NAN, np.inf, 2, 1]), less=less)
    assert device.numpy(found).tolist() == [3, 3, 4, 5]


@pytest.mark.parametrize(("op", "ufunc"), [(max, np.maximum), (min, np.minimum)])
def test_max_and_min_keep_nan_wherever_it_is(device, op, ufunc):
    items = np.array([1, NAN, 3, 2])
    left, right = device.array(items), device.array(items[::-1])
    assert_array_equal(device.numpy(lf.inclusive_scan(left, op=op)), ufunc.accumulate(items))
    assert_array_equal(device.numpy(lf.transform(left, right, op=op)), ufunc(items, items[::-1]))
    assert_array_equal(
        device.numpy(lf.transform(lf.ZipIterator(left, right), op=op)), ufunc(items, items[::-1])
    )


def test_functions_of_python_still_compare_structs():
    rows = np.array([(1, 5), (2, 1), (2, 0)], "i4,i4")
    assert lf.reduce(rows, op=max).tolist() == (2, 1)
    assert lf.merge_sort(rows, less=operator.gt).tolist() == [(2, 1), (2, 0), (1, 5)]


def test_sort_refuses_an_output_that_narrows(device):
    keys, out = device.array([2**40, 1]), device.array([0, 0], np.int32)
    with pytest.raises(lf.InvalidError, match="narrow"):
        lf.radix_sort(keys, out=out)
    with pytest.raises(lf.InvalidError, match="narrow"):
        lf.merge_sort_by_key(device.array([[1, 0]]), keys.reshape(1, 2), out=out.reshape(1, 2))
    assert not out.any()
