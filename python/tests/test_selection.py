"""Select, partition and unique, and the counts that they leave for later calls."""

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ITEMS = np.array([3, 3, 4, 1, 1, 6])
FLAGS = ITEMS > 2


def is_odd(value):
    return value % 2 == 1


@pytest.mark.parametrize("count", [0, 1, 20_001])
def test_select_agrees_with_numpy(backend, count):
    items = np.random.default_rng(count).integers(-99, 99, count)
    result = lf.select(backend.array(items), predicate=is_odd)
    assert_array_equal(backend.numpy(result), items[is_odd(items)], strict=True)
    assert result.base is None  # A view would hold unwritten memory.


def test_given_output_comes_back_cut(device):
    items = device.array(ITEMS)
    kept = lf.select(items, predicate=is_odd, out=items)
    assert device.numpy(kept).tolist() == device.numpy(items)[:4].tolist() == [3, 3, 1, 1]

    table = device.array(np.zeros((2, 3), np.int64))
    assert lf.select(device.array(ITEMS), predicate=is_odd, out=table).length == 4


def test_short_output_is_an_error_and_is_not_overrun(device):
    room = device.array([0, 0, 0, 0])
    with pytest.raises(lf.InvalidError, match="`out` is too short: it holds 3 of the 4"):
        lf.select(device.array(ITEMS), predicate=is_odd, out=room[:3])
    assert device.numpy(room).tolist() == [3, 3, 1, 0]


def test_host_sees_a_short_output_without_waiting():
    with pytest.raises(lf.InvalidError, match="too short"):
        lf.select(ITEMS, predicate=is_odd, out=np.empty(1, np.int64), out_count=np.empty(1, np.int64))


def test_select_feeds_a_scan_and_new_outputs_end_in_zeros(device):
    items, kept_count = device.array(ITEMS), device.array([0])
    device.array(ITEMS)  # The result is likely to get this freed memory.
    kept = lf.select(items, predicate=is_odd, out_count=kept_count)
    device.array(ITEMS)
    sums = lf.inclusive_scan(kept, count=kept_count)
    assert device.numpy(kept).tolist() == [3, 3, 1, 1, 0, 0]
    assert device.numpy(sums).tolist() == [3, 6, 7, 8, 0, 0]


@pytest.mark.parametrize(("count", "expected"), [(2, 9), (99, 216), (0, 1), (-1, 1)])
def test_future_count_is_cut_to_the_input(device, count, expected):
    assert lf.reduce(device.array(ITEMS), op=lf.multiplies, count=device.array([count])) == expected


@pytest.mark.parametrize(("count", "expected"), [(4, [[3, 3, 4], [1]]), (99, [[3, 3, 4, 6], [1, 1]])])
def test_partition_by_flags_with_a_future_count(device, count, expected):
    parts = lf.partition(device.array(ITEMS), device.array(FLAGS), count=device.array([count]))
    assert [device.numpy(part).tolist() for part in parts] == expected


def test_two_parts_cannot_share_one_place():
    place = np.zeros(1, int)
    with pytest.raises(lf.InvalidError, match="overlaps"):
        lf.partition(ITEMS[2:4], FLAGS[2:4], out=place, out_rest=place)


def test_three_way_partition_prefers_the_first_predicate(device):
    parts = lf.three_way_partition(device.array(ITEMS), is_first=lambda v: v > 4, is_second=lambda v: v > 1)
    assert [device.numpy(part).tolist() for part in parts] == [[6], [3, 3, 4], [1, 1]]


def test_unique_keeps_the_first_of_each_run(device):
    assert device.numpy(lf.unique(device.array([3, 3, 4, 3]))).tolist() == [3, 4, 3]


def test_unique_compares_structs_field_by_field():
    rows = np.array([(1, 0.0), (1, -0.0), (1, 2.0), (3, 2.0)], "i4,f8")
    assert lf.unique(rows).tolist() == [(1, 0.0), (1, 2.0), (3, 2.0)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.select(ITEMS), "either flags or"),
        (lambda: lf.partition(ITEMS, FLAGS, predicate=is_odd), "either flags or"),
        (lambda: lf.select(ITEMS, is_odd), "give an op as `predicate`"),
        (lambda: lf.select(ITEMS, FLAGS[1:]), "differ in length"),
        (lambda: lf.select(lf.CountingIterator(), predicate=is_odd), "give `count`"),
        (lambda: lf.select(ITEMS, predicate=lambda v: (v, v)), "does not convert to bool"),
        (lambda: lf.select(ITEMS, predicate=is_odd, out_count=ITEMS[:0]), "too short"),
        (lambda: lf.unique_by_key(ITEMS, ITEMS[1:]), "differ in length"),
        (lambda: lf.unique(np.zeros(2, [("pair", "i4", 2)])), "needs `equal`"),
        (lambda: lf.unique(ITEMS, count=ITEMS), "one integer"),
        (lambda: lf.transform(ITEMS, op=lf.negate, count=np.ones(1)), "one integer"),
        (lambda: lf.reduce(ITEMS, count=lf.ConstantIterator(1)), "not an iterator"),
        (lambda: lf.reduce(lf.CountingIterator(), count=np.array([2])), "needs a bound"),
    ],
)
def test_refusals_say_why(call, message):
    with pytest.raises(lf.InvalidError, match=message):
        call()
