"""`datetime64` and `timedelta64`, beside NumPy."""

import lanefold as lf
import numpy as np
import pytest

TIMES = np.array(["2020-01-03", "NaT", "1960-05-01", "2020-01-03", "NaT", "2021-07-07"], "M8[s]")
HOURS = np.array([5, -7, 3, "NaT", 1, 2], "m8[h]")
KEYS = np.array([1, 1, 0, 0, 1, 0])


def assert_same(device, result, expected):
    np.testing.assert_array_equal(device.numpy(result), expected, strict=True)


def test_a_sort_puts_nat_last_and_may_be_in_place(device):
    times = device.array(TIMES)
    assert_same(device, lf.sort(times, out=times), np.sort(TIMES))


def test_a_tuple_of_keys_puts_nat_last_too(device):
    order = lf.arg_sort((device.array(KEYS), device.array(TIMES)))
    assert_same(device, order, np.lexsort((TIMES, KEYS)))


def test_a_search_mixes_units(device):
    queries = TIMES.astype("M8[D]")
    places = lf.upper_bound(device.array(np.sort(TIMES)), device.array(queries))
    assert_same(device, places, np.searchsorted(np.sort(TIMES), queries, "right"))


def test_nat_is_the_largest_and_also_the_smallest(device):
    times = device.array(TIMES)
    assert_same(device, lf.top_k(times, 3)[0], np.sort(TIMES)[:2:-1])
    assert (lf.arg_min(times), lf.arg_max(times)) == (1, 1)
    assert_same(device, lf.inclusive_scan(times, op=lf.minimum, reverse=True), TIMES[[4, 4, 4, 4, 4, 5]])


def test_sums_keep_nat_and_start_from_zero(device):
    hours, offsets = device.array(HOURS), device.array([0, 3, 3, 6])
    assert_same(device, lf.segmented_reduce(hours, offsets), np.array([1, 0, "NaT"], "m8[h]"))
    sums = lf.segmented_reduce(hours, offsets, init=np.timedelta64(1, "D"))
    assert_same(device, sums, np.array([25, 24, "NaT"], "m8[h]"))


def test_nat_equals_nothing(device):
    assert_same(device, lf.unique(device.array(np.sort(TIMES))), TIMES[[2, 0, 5, 1, 4]])


def test_an_op_computes_as_numpy_does(device):
    year = np.datetime64("2021")

    def op(time, hours, month):
        since = time - year
        later = time + 3 * np.timedelta64(2, "ms") - hours
        tests = (np.isnat(time), time != time, time < year, time >= later)
        return *tests, later, abs(hours), -hours, since / hours, since // hours, np.maximum(month, time)

    months = np.array(["2024-03", "1900-03", "2000-03", "NaT", "1969-12", "2100-02"], "M8[M]")
    results = lf.transform(device.array(TIMES), device.array(HOURS), device.array(months), op=op)
    with np.errstate(all="ignore"):
        for result, expected in zip(results, op(TIMES, HOURS, months), strict=True):
            assert_same(device, result, expected)


def test_a_new_captured_time_causes_no_compile():
    def before(day):
        cutoff = np.datetime64(day)
        return len(lf.select(TIMES, predicate=lambda time: time < cutoff))

    assert before("2020-01-03") == 1
    compiles = lf.compile_count()
    assert [before(day) for day in ("2020-01-04", "2030-01-01", "1900-01-01")] == [3, 4, 0]
    assert lf.compile_count() == compiles


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.reduce(TIMES), r"no add of datetime64\[s\] and datetime64\[s\]"),
        (lambda: lf.reduce(HOURS, op=lf.bit_or), r"does not take the type timedelta64\[h\]"),
        (lambda: lf.reduce(HOURS, op=lf.minus), "minus"),
        (lambda: lf.reduce((HOURS, KEYS)), r"does not take the type \(timedelta64\[h\], int64\)"),
        (lambda: lf.reduce(HOURS, init=np.timedelta64(1, "s")), "no value of the type"),
        (lambda: lf.sort(TIMES, out=np.empty(6, "M8[ms]")), r"does not convert to datetime64\[ms\]"),
        (lambda: lf.transform(TIMES, op=lambda v: v, out=np.empty(6, "M8[D]")), "use astype"),
        (lambda: lf.transform(TIMES, op=lambda v: v > 0), "cannot be compared"),
    ],
)
def test_what_would_lose_a_unit_or_nat_is_refused(call, message):
    with pytest.raises(lf.Error, match=message):
        call()
