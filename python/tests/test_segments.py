"""Scan and reduce over segments, by position and by key."""

import itertools

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ITEMS = np.array([2, 1, 5, 5, 7])
OFFSETS = np.array([0, 2, 2, 5])


def random_offsets(item_count, segment_count):
    """They leave items out at both ends, and some of their segments are empty."""
    offsets = np.sort(np.random.default_rng(0).integers(5, item_count - 5, segment_count + 1))
    offsets[1] = offsets[0]
    return offsets


def test_scan_by_offsets_leaves_zeros_outside_the_segments(backend):
    items = np.random.default_rng(1).integers(1, 99, 20_000)
    offsets = random_offsets(items.size, 300)
    expected = np.zeros_like(items)
    for begin, end in itertools.pairwise(offsets):
        expected[begin:end] = np.cumsum(items[begin:end])

    on_backend = backend.array(items)
    backend.array(items)  # The result is likely to get this freed memory.
    result = lf.segmented_inclusive_scan(on_backend, backend.array(offsets))
    assert_array_equal(backend.numpy(result), expected, strict=True)


def test_exclusive_scan_by_length_starts_each_segment_from_init(device):
    items = device.array(ITEMS)
    assert lf.segmented_exclusive_scan(items, length=2, init=10, out=items) is items
    assert device.numpy(items).tolist() == [10, 12, 10, 15, 10]


def test_reduce_by_length_has_a_short_last_segment(device):
    assert device.numpy(lf.segmented_reduce(device.array(ITEMS), length=2)).tolist() == [3, 10, 7]
    assert lf.segmented_reduce(device.array(ITEMS[:0]), length=2).shape == (0,)


def test_empty_range_gives_the_identity_of_a_built_in(device):
    begins, ends = device.array([2, 4, 0]), device.array([5, 4, 3])
    result = lf.segmented_reduce(device.array(ITEMS), begins=begins, ends=ends, op=np.minimum)
    assert device.numpy(result).tolist() == [5, np.iinfo(np.int64).max, 1]


def test_scan_by_key_takes_an_equality(device):
    keys = device.array([10, 11, 25, 27, 12])
    result = lf.exclusive_scan_by_key(keys, device.array(ITEMS), equal=lambda a, b: a // 10 == b // 10)
    assert device.numpy(result).tolist() == [0, 2, 0, 5, 0]


def test_reduce_by_key_agrees_with_numpy(backend):
    keys, items = np.random.default_rng(2).integers(0, 3, (2, 20_000))
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    out_keys, sums = lf.reduce_by_key(backend.array(keys), backend.array(items))
    assert_array_equal(backend.numpy(out_keys), keys[firsts], strict=True)
    assert_array_equal(backend.numpy(sums), np.add.reduceat(items, firsts), strict=True)


def test_run_length_encode_gives_items_and_lengths(device):
    items, lengths = lf.run_length_encode(device.array([1, 1, np.nan, np.nan, 1], np.float32))
    assert_array_equal(device.numpy(items), np.float32([1, np.nan, np.nan, 1]), strict=True)
    assert_array_equal(device.numpy(lengths), np.int64([2, 1, 1, 1]), strict=True)


@pytest.mark.parametrize(
    ("offsets", "message"),
    [([0, 3, 2], "segment 1 ends at 2, before it begins at 3"), ([0, 6], "offset 6, but there are 5 items")],
)
def test_host_checks_offsets_before_it_writes(offsets, message):
    out = np.full(5, -1)
    with pytest.raises(lf.InvalidError, match=message):
        lf.segmented_inclusive_scan(ITEMS, np.array(offsets), out=out)
    assert (out == -1).all()


def test_environment_and_target_choose_the_checked_mode(monkeypatch):
    def is_checked(backend):
        plan = lf.plan(lf.segmented_inclusive_scan, ITEMS, OFFSETS, backend=backend)
        assert bool(plan.target.checked) == ("offset_check<" in plan.source)
        return bool(plan.target.checked)

    assert (is_checked("host"), is_checked("simulator")) == (True, False)
    monkeypatch.setenv("LANEFOLD_CHECK", "0")
    assert (is_checked("host"), is_checked(lf.Target("host", checked=True))) == (False, True)
    monkeypatch.setenv("LANEFOLD_CHECK", "1")
    assert (is_checked("simulator"), is_checked(lf.Target("host", checked=False))) == (True, True)


def test_saved_plan_takes_sizes_first_and_stays_checked():
    plan = lf.Plan.load(lf.plan(lf.segmented_inclusive_scan, ITEMS, OFFSETS).save(), "host")
    out = np.empty_like(ITEMS)
    plan.compute(np.int64(3), ITEMS, OFFSETS, out, count=5)
    assert out.tolist() == [2, 3, 5, 10, 17]
    with pytest.raises(lf.InvalidError, match="segment 2"):
        plan.compute(np.int64(3), ITEMS, OFFSETS, out, count=4)


def test_scratch_of_the_stated_size_suffices(backend):
    items, offsets = backend.array(np.ones(50_000, np.int64)), backend.array([0, 1, 50_000])
    size = lf.plan(lf.segmented_inclusive_scan, items, offsets).scratch_bytes(items.size, sizes=[2])
    scratch = backend.array(np.full(size, 0xFF, np.uint8))
    assert lf.segmented_inclusive_scan(items, offsets, scratch=scratch)[-1] == 49_999


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "in one way"),
        ({"offsets": OFFSETS, "length": 2}, "in one way"),
        ({"begins": OFFSETS}, "in one way"),
        ({"offsets": OFFSETS, "ends": OFFSETS}, "in one way"),
        ({"begins": OFFSETS, "ends": OFFSETS[1:]}, "differ in length"),
        ({"offsets": OFFSETS[:0]}, "one more offset"),
        ({"offsets": OFFSETS / 1}, "integer type"),
        ({"offsets": lf.CountingIterator()}, "give `segment_count`"),
        ({"offsets": OFFSETS, "segment_count": 4}, "need 5 offsets"),
        ({"offsets": OFFSETS, "count": np.array([2])}, "no future count"),
        ({"length": -1}, "negative"),
        ({"length": 0}, "length 0"),
        ({"length": 2, "segment_count": 1}, "does not go with"),
        ({"length": 2, "out": np.empty(2, np.int64)}, "too short"),
    ],
)
def test_refusals_say_why(options, message):
    with pytest.raises(lf.InvalidError, match=message):
        lf.segmented_reduce(ITEMS, **options)
