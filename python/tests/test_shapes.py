"""Shapes and types are kept or refused, and never dropped."""

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from numpy.testing import assert_array_equal

WIDE = np.arange(6).reshape(2, 3)
TALL = np.arange(6).reshape(3, 2)
FLAT = np.arange(6)
OFFSETS = np.array([0, 1, 2])
PAIRS = lf.ZipIterator(TALL, TALL)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: lf.inclusive_scan(PAIRS, axis=1, init=lf.ZipIterator(FLAT[:2], FLAT[:2])),
            "the init does not fit",
        ),
        (lambda: lf.reduce(TALL, axis=1, init=lf.ReverseIterator(FLAT[:2])), "one item or 3, not 2"),
        (lambda: lf.segmented_reduce(FLAT, OFFSETS, init=lf.CountingIterator()), "one item"),
        (lambda: lf.inclusive_scan(lf.ReverseIterator(TALL), axis=0), "no axes"),
        (lambda: lf.reduce(lf.ZipIterator(lf.StridedIterator(TALL, 2), FLAT[:3]), axis=0), "no axes"),
        (lambda: lf.arg_min(lf.TakeIterator(TALL, 6), axis=0), "no axes"),
        (lambda: lf.merge_sort(lf.ReverseIterator(TALL)), "no axes"),
        (lambda: lf.inclusive_scan(PAIRS, axis=0, out=lf.ZipIterator(0 * WIDE, 0 * WIDE)), "has the shape"),
        (lambda: lf.transform(WIDE, TALL, op=lf.plus), "do not pair up"),
        (lambda: lf.transform(WIDE, FLAT, op=lf.plus), "do not pair up"),
        (lambda: lf.transform(lf.ReverseIterator(WIDE), TALL, op=lf.plus), "do not pair up"),
        (lambda: lf.transform(WIDE, op=lf.negate, out=0 * TALL), "does not fit an input"),
        (lambda: lf.reduce(lf.ZipIterator(WIDE, TALL)), "do not pair up"),
        (lambda: lf.select(WIDE, TALL), "do not pair up"),
        (lambda: lf.merge_sort_by_key(WIDE, TALL, axis=None), "do not pair up"),
        (lambda: lf.segmented_reduce(TALL, OFFSETS), "one dimension"),
        (lambda: lf.segmented_reduce(PAIRS, length=3), "one dimension"),
        (lambda: lf.segmented_inclusive_scan(lf.ReverseIterator(TALL), OFFSETS), "one dimension"),
        (lambda: lf.segmented_reduce(FLAT, TALL), "one dimension"),
        (lambda: lf.segmented_sort(TALL, OFFSETS), "one dimension"),
        (lambda: lf.reduce_by_key(FLAT, TALL), "one dimension"),
        (lambda: lf.inclusive_scan_by_key(TALL, TALL), "one dimension"),
        (lambda: lf.unique(TALL), "one dimension"),
        (lambda: lf.unique_by_key(FLAT, TALL), "one dimension"),
        (lambda: lf.run_length_encode(TALL), "one dimension"),
        (lambda: lf.lower_bound(WIDE, WIDE[0]), "but for the last axis"),
        (lambda: lf.upper_bound(FLAT[:, None], FLAT), "but for the last axis"),
    ],
)
def test_a_shape_that_would_be_lost_is_refused(call, message):
    with pytest.raises(lf.InvalidError, match=message):
        call()


def test_transform_of_a_zip_has_its_shape():
    assert_array_equal(lf.transform(PAIRS, op=lambda pair: pair[0] + pair[1]), 2 * TALL, strict=True)


def test_count_and_boolean_indexing_take_items_in_c_order():
    assert lf.transform(WIDE, TALL, op=lf.plus, count=6).tolist() == [0, 2, 4, 6, 8, 10]
    assert lf.reduce(lf.ZipIterator(WIDE, TALL), count=6).tolist() == (15, 15)
    assert lf.reduce(lf.ZipIterator(FLAT[5:], FLAT), count=1).tolist() == (5, 0)
    assert_array_equal(lf.select(WIDE, WIDE > 1), WIDE[WIDE > 1], strict=True)


def test_compute_takes_a_matrix_as_flat():
    sums, offsets = np.zeros(3, np.int64), np.array([0, 2, 4, 6])
    compute.segmented_reduce(TALL, sums, offsets[:-1], offsets[1:], compute.OpKind.PLUS, np.array([0]), 3)
    assert_array_equal(sums, TALL.sum(1))


@pytest.mark.parametrize("is_loaded", [False, True])
def test_plan_refuses_slots_of_other_types(is_loaded):
    plan = lf.plan(lf.inclusive_scan, FLAT, init=0)
    plan = lf.Plan.load(plan.save()) if is_loaded else plan
    out, zero = np.zeros(6, np.int64), np.int64(0)
    mistakes = [
        (FLAT / 1, zero, out),
        (FLAT, 0.0, out),
        (FLAT, zero, out.view(np.uint64)),
        (FLAT, zero, np.frombuffer(bytes(48), np.int64)),
    ]
    for slots in mistakes:
        with pytest.raises(lf.InvalidError, match="slot"):
            plan.compute(*slots, count=6)
    assert not out.any()
    plan.compute(FLAT, zero, out, count=6)
    assert_array_equal(out, FLAT.cumsum())
