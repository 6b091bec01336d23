"""Histograms, binary search, extrema and for_each."""

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SAMPLES = np.append(np.random.default_rng(0).normal(size=20_000), [np.nan, np.inf, -2, 2, 2])


def test_even_bins_agree_with_numpy(backend):
    result = lf.histogram(backend.array(SAMPLES), 37, range=(-2, 2))
    assert_array_equal(backend.numpy(result), np.histogram(SAMPLES, 37, (-2, 2))[0], strict=True)


@pytest.mark.parametrize("place", ["list", "host", "device"])
def test_last_edge_is_in_the_last_bin_by_default(device, place):
    edges = [-2, 0, 0, 0.5, 2]
    bins = {"list": list, "host": np.array, "device": device.array}[place](edges)
    closed = lf.histogram(device.array(SAMPLES), bins)
    assert_array_equal(device.numpy(closed), np.histogram(SAMPLES, edges)[0], strict=True)
    opened = lf.histogram(device.array(SAMPLES), bins, include_upper=False)
    assert_array_equal(device.numpy(opened), np.histogram(SAMPLES[SAMPLES < 2], edges)[0], strict=True)


@pytest.mark.parametrize(("search", "side"), [(lf.lower_bound, "left"), (lf.upper_bound, "right")])
def test_a_search_goes_row_by_row(backend, search, side):
    random = np.random.default_rng(4)
    for rows, length, query_count in [
        ((3, 5), 70, 33),
        ((400,), 3, 1),
        ((2,), 0, 4),
        ((0,), 4, 4),
        ((2,), 4, 0),
    ]:
        sorted_rows = np.sort(random.integers(0, 30, (*rows, length)))
        queries = random.integers(-1, 31, (*rows, query_count))
        expected = np.zeros_like(queries)
        for row in np.ndindex(rows):
            expected[row] = np.searchsorted(sorted_rows[row], queries[row], side)
        found = search(backend.array(sorted_rows), backend.array(queries))
        assert_array_equal(backend.numpy(found), expected, strict=True)


def test_a_search_by_row_takes_views_and_an_order(device):
    columns = device.array([[1, 10], [2, 20], [3, 30]])
    found = lf.lower_bound(columns[::-1].T, device.array([[3, 0], [25, 10]]), less=lf.greater)
    assert device.numpy(found).tolist() == [[0, 3], [1, 2]]


def test_queries_must_have_the_rows_of_the_sorted_items():
    rows = np.zeros((2, 3))
    for queries in (np.zeros(6), np.zeros((3, 2)), np.zeros((2, 1, 3)), 0.0):
        with pytest.raises(lf.InvalidError, match="but for the last axis"):
            lf.lower_bound(rows, queries)
    with pytest.raises(lf.InvalidError, match="`count` does not go"):
        lf.lower_bound(rows, rows, count=4)
    with pytest.raises(lf.InvalidError, match="no rows"):
        lf.lower_bound(lf.ReverseIterator(rows), rows)


def test_lower_bound_keeps_the_queries_shape(device):
    sorted_items = np.sort(np.random.default_rng(1).integers(0, 50, 200))
    queries = np.arange(-2, 52).reshape(6, 9)
    result = lf.lower_bound(device.array(sorted_items), device.array(queries))
    assert_array_equal(device.numpy(result), np.searchsorted(sorted_items, queries), strict=True)


def test_upper_bound_compares_signed_with_unsigned_by_value(device):
    sorted_items = device.array([1, 2, 2, 2**63], np.uint64)
    assert [int(lf.upper_bound(sorted_items, query)) for query in (-1, 2)] == [0, 3]
    assert lf.upper_bound(sorted_items, 2, sorted_count=2) == 2


@pytest.mark.parametrize("items", [[3.0, 1.0, 2.0, 1.0], [3.0, np.nan, 1.0, np.nan]])
def test_arg_min_takes_the_first_tie_and_the_first_nan(device, items):
    value = device.array([0.0])
    assert lf.arg_min(device.array(items), out_value=value) == np.argmin(items)
    assert_array_equal(device.numpy(value), [np.min(items)])
    with pytest.raises(lf.InvalidError):
        lf.arg_min(device.array(items[:0]), out_value=value)


def test_for_each_runs_where_its_state_lives(device):
    visits = device.array([0, 0, 0, 0])
    visit = lf.Op("[](auto s, int64_t i) { s.visits[i] += i + 1; }", result=None, state={"visits": visits})
    assert lf.for_each(lf.CountingIterator(), op=visit, count=3) is None
    assert device.numpy(visits).tolist() == [1, 2, 3, 0]


def test_for_each_refuses_an_op_without_effects():
    with pytest.raises(lf.UnsupportedError, match="no effects"):
        lf.for_each(SAMPLES, op=lambda value: value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.histogram(SAMPLES, 4), "with a `range`"),
        (lambda: lf.histogram(SAMPLES, [0, 1], range=(0, 1)), "edges without one"),
        (lambda: lf.histogram(SAMPLES, 0, range=(0, 1)), "number of bins"),
        (lambda: lf.histogram(SAMPLES, 2.5, range=(0, 1)), "number of bins"),
        (lambda: lf.histogram(SAMPLES, 2**40, range=(0, 1)), "number of bins"),
        (lambda: lf.histogram(SAMPLES, 2, range=(2, 1)), "out of order"),
        (lambda: lf.histogram(SAMPLES, 2, range=(0, np.inf)), "finite"),
        (lambda: lf.histogram(SAMPLES, 2, range=(0, 1j)), "real numbers"),
        (lambda: lf.histogram(np.uint64([1]), 2, range=(0, 2**64)), "no integer type"),
        (lambda: lf.histogram(SAMPLES.astype(complex), 2, range=(0, 1)), "real numbers"),
        (lambda: lf.histogram(SAMPLES, [0, 2, 1]), "bin 1 ends before it begins"),
        (lambda: lf.histogram(SAMPLES, np.array([0, np.nan])), "out of order"),
        (lambda: lf.histogram(SAMPLES, [1]), "two edges"),
        (lambda: lf.histogram(SAMPLES, [[0, 1]]), "one dimension"),
        (lambda: lf.histogram(SAMPLES, lf.CountingIterator()), "unbounded"),
        (lambda: lf.lower_bound(lf.CountingIterator(), SAMPLES), "give `sorted_count`"),
        (lambda: lf.lower_bound(np.arange(2), np.arange(2), sorted_count=3), "too short"),
        (lambda: lf.transform(SAMPLES, op=lf.Op("[](double) {}", result=None)), "only for_each"),
        (lambda: lf.reduce(SAMPLES, op=lf.Op("[](double, double) {}", result=None)), "only for_each"),
    ],
)
def test_refusals_say_why(call, message):
    with pytest.raises(lf.InvalidError, match=message):
        call()
