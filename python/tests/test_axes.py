"""Work along one axis of an array, against NumPy."""

import itertools

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

BLOCK = np.random.default_rng(0).integers(-99, 99, (3, 70, 5))


@pytest.mark.parametrize("axis", [0, 1, -2, -3])
def test_scan_down_columns(backend, axis):
    result = lf.inclusive_scan(backend.array(BLOCK), axis=axis)
    assert_array_equal(backend.numpy(result), BLOCK.cumsum(axis), strict=True)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_transposed_arrays_are_read_as_they_lie(device, order):
    items, reference = device.array(BLOCK).transpose(order), BLOCK.transpose(order)
    for axis in range(3):
        assert_array_equal(device.numpy(lf.reduce(items, axis=axis)), reference.sum(axis), strict=True)
        assert "layout_iterator" not in lf.plan(lf.reduce, items, axis=axis).source


def test_scan_of_a_fortran_array_in_place(device):
    items = device.array(BLOCK).T
    assert_array_equal(device.numpy(lf.inclusive_scan(items, axis=1)), BLOCK.T.cumsum(1), strict=True)
    assert lf.exclusive_scan(items, axis=0, init=1, out=items) is items
    assert_array_equal(device.numpy(items), 1 + BLOCK.T.cumsum(0) - BLOCK.T)


def test_strided_input_and_an_output_of_another_order(device):
    out = device.array(np.zeros((5, 35, 3), np.int64)).T
    lf.inclusive_scan(device.array(BLOCK)[::-1, ::2], axis=1, out=out)
    assert_array_equal(device.numpy(out), BLOCK[::-1, ::2].cumsum(1))


def test_one_dimension_reduces_to_a_scalar():
    result = lf.reduce(BLOCK[0, 0], axis=0)
    assert (type(result), result) == (np.int64, BLOCK[0, 0].sum())


def test_axes_of_no_length(device):
    items = device.array(np.empty((2, 0, 3), np.int64))
    assert lf.inclusive_scan(items, axis=1).shape == (2, 0, 3)
    assert lf.reduce(items, axis=2).shape == (2, 0)
    result = lf.reduce(items, axis=1, op=lf.multiplies)
    assert_array_equal(device.numpy(result), np.ones((2, 3), np.int64), strict=True)


def test_arg_max_takes_the_first_tie_and_the_first_nan(device):
    items = np.random.default_rng(1).choice([0, 1, 2, np.nan], (4, 6, 5), p=[0.3, 0.3, 0.3, 0.1])
    for order, axis in [((0, 1, 2), 0), ((2, 0, 1), 2)]:
        result = lf.arg_max(device.array(items).transpose(order), axis=axis)
        assert_array_equal(device.numpy(result), items.transpose(order).argmax(axis), strict=True)


@pytest.mark.parametrize("call", [lf.inclusive_scan, lf.exclusive_scan, lf.reduce, lf.arg_min])
@pytest.mark.parametrize("axis", [3, -4])
def test_axis_out_of_range_is_numpys_error_and_ours(call, axis):
    with pytest.raises(np.exceptions.AxisError, match=f"axis {axis} is out of bounds") as caught:
        call(BLOCK, axis=axis)
    assert isinstance(caught.value, lf.InvalidError)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.reduce(BLOCK, axis=0, count=3), "neither `axis` nor"),
        (lambda: lf.inclusive_scan(BLOCK, axis=0, total=np.empty(1)), "the total has the shape"),
        (lambda: lf.reduce(BLOCK, axis=0, out=np.empty((5, 70))), "has the shape"),
        (lambda: lf.reduce(BLOCK[:0], axis=0, op=lf.maximum), "needs an init"),
        (lambda: lf.reduce(BLOCK[:0], axis=0, op=lambda a, b: a + b), "needs an init"),
        (lambda: lf.arg_min(BLOCK[:0], axis=0), "no items"),
        (lambda: lf.arg_min(BLOCK * 1j, axis=0), "items that have an order"),
        (lambda: lf.reduce(lf.CountingIterator(), axis=0), "unbounded"),
        (lambda: lf.reduce(lf.ZipIterator(BLOCK, BLOCK.T), axis=0), "do not broadcast"),
    ],
)
def test_refusals_say_why(call, message):
    with pytest.raises(lf.InvalidError, match=message):
        call()
