"""log_add_exp, compose_affine, merge_moments and moments, against NumPy."""

import itertools

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

INF, NAN = np.inf, np.nan


def recurrence(factors, offsets, state=0):
    states = []
    for factor, offset in zip(factors.tolist(), offsets.tolist(), strict=True):
        state = factor * state + offset
        states.append(state)
    return np.array(states)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_log_add_exp_of_two_numbers(device, dtype):
    special = [-INF, -3e38, -200, -1, 0, 1e-9, 88, 1e4, 3e38, INF, NAN]
    gaps = [(0, -gap) for gap in np.linspace(0, 20, 5000)]
    left, right = np.array([*itertools.product(special, special), *gaps], dtype).T
    with np.errstate(all="ignore"):
        expected = np.logaddexp(left.astype(np.longdouble), right).astype(dtype)
    found = lf.transform(device.array(left), device.array(right), op=lf.log_add_exp)
    assert_allclose(device.numpy(found), expected, rtol=16 * np.finfo(dtype).eps, atol=1e-37)


def test_log_add_exp_scans_masked_logits(backend):
    logits = np.random.default_rng(0).normal(500, 30, 3000).astype(np.float32)
    logits[:700] = logits[1500:1600] = -INF
    logits[2900:2902] = INF
    found = lf.inclusive_scan(backend.array(logits), op=lf.log_add_exp)
    assert_allclose(backend.numpy(found), np.logaddexp.accumulate(logits.astype(np.float64)), rtol=1e-6)


def test_log_add_exp_accumulates_half_floats_in_float32(device):
    found = lf.reduce(device.array(np.zeros((2, 100_000), np.float16)), axis=1, op=np.logaddexp)
    assert found.dtype == np.float16
    assert_array_equal(device.numpy(found), np.full(2, np.log(100_000), np.float16))


def test_log_add_exp_takes_integers_as_float64(device):
    integers = device.array([1, 2, 3], np.int8)
    found = device.numpy(lf.exclusive_scan(integers, op=lf.log_add_exp))
    assert found.dtype == np.float64
    assert_allclose(found, [-INF, 1, np.logaddexp(1.0, 2.0)])
    doubled = lf.transform(integers, integers, op=lf.log_add_exp)
    assert_allclose(device.numpy(doubled), np.arange(1, 4) + np.log(2))


def test_an_empty_segment_gives_the_identity(device):
    offsets = device.array([0, 0, 2])
    logits = lf.segmented_reduce(device.array([0, 0], np.float32), offsets, op=lf.log_add_exp)
    assert_allclose(device.numpy(logits), [-INF, np.log(2)], rtol=1e-6)
    maps = lf.ZipIterator(device.array([2, 3], np.int8), device.array([100, 1], np.int8))
    composed = lf.segmented_reduce(maps, offsets, op=lf.compose_affine)
    assert device.numpy(composed).tolist() == [(1, 0), (6, 301)]


@pytest.mark.parametrize(
    ("factor", "offset", "tolerance"),
    [
        (np.float16, np.float16, 1e-3),
        (np.float32, np.float64, 1e-12),
        (np.bool_, np.float32, 1e-5),
        (np.float32, np.complex64, 1e-5),
        (np.complex64, np.float32, 1e-5),
    ],
)
def test_compose_affine_solves_a_recurrence(device, factor, offset, tolerance):
    random = np.random.default_rng(1)
    a, b = random.uniform(0.99, 1, 2000), random.uniform(1, 2, 2000)
    a[::700] = 0
    a = (a * np.exp(0.001j) if factor is np.complex64 else a).astype(factor)
    b = (b * (1 + 2j) if offset is np.complex64 else b).astype(offset)
    states = device.array(np.zeros(2000, np.result_type(factor, offset)))
    maps = lf.ZipIterator(device.array(a), device.array(b))
    lf.inclusive_scan(maps, op=lf.compose_affine, out=lf.ZipIterator(lf.DiscardIterator(), states))
    assert_allclose(device.numpy(states), recurrence(a, b), rtol=tolerance)


def test_compose_affine_takes_structs_and_an_init(backend):
    maps = np.zeros(1500, [("gate", np.float16), ("input", np.float16)])
    maps["gate"], maps["input"] = 0.9995, 0.37
    found = backend.numpy(lf.inclusive_scan(backend.array(maps), op=lf.compose_affine, init=(1, 40)))
    assert found.dtype == maps.dtype
    assert_allclose(found["input"], recurrence(maps["gate"], maps["input"], 40), rtol=1e-3)


def test_compose_affine_gives_its_results_to_a_function(device):
    a, b = np.array([2, 100, 100], np.int8), np.array([0.5, 1, 2], np.float32)
    states = device.array(np.zeros(3, np.float32))
    out = lf.TransformOutputIterator(states, lambda composed: composed[1] + composed[0])
    lf.inclusive_scan(lf.ZipIterator(device.array(a), device.array(b)), op=lf.compose_affine, out=out)
    assert_allclose(device.numpy(states), recurrence(a, b, 1))


def test_merge_moments_counts_exactly(device):
    groups = np.zeros(4, [("count", np.int64), ("mean", np.float32), ("squares", np.float32)])
    groups[:] = [(0, NAN, NAN), (2**40, 1, 8), (1, 1, 0), (0, 5, 5)]
    assert device.numpy(lf.reduce(device.array(groups), op=lf.merge_moments)).tolist() == (2**40 + 1, 1, 8)


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_moments_agree_with_numpy(backend, axis):
    x = np.random.default_rng(2).normal(1000, 2, (37, 5, 130)).astype(np.float32)
    for keepdims, correction in [(False, 0), (True, 1), (True, 2.5)] * 3:
        found = lf.moments(backend.array(x), axis=axis, keepdims=keepdims, correction=correction)
        mean, variance = map(backend.numpy, found)
        assert mean.dtype == variance.dtype == np.float32
        expected = x.var(axis, np.float64, ddof=correction, keepdims=keepdims)
        assert mean.shape == variance.shape == expected.shape
        assert_allclose(mean, x.mean(axis, np.float64, keepdims=keepdims), rtol=1e-6)
        assert_allclose(variance, expected, rtol=2e-4)


@pytest.mark.parametrize("axis", [0, 2, (0, 2), (1, 2)])
def test_moments_of_a_transposed_array(device, axis):
    x = np.random.default_rng(3).normal(size=(6, 7, 8))
    mean, variance = lf.moments(device.array(x).transpose(2, 0, 1), axis=axis)
    assert_allclose(device.numpy(mean), x.transpose(2, 0, 1).mean(axis))
    assert_allclose(device.numpy(variance), x.transpose(2, 0, 1).var(axis))


@pytest.mark.parametrize(("dtype", "result"), [(np.uint8, np.float64), (np.float16, np.float16)])
def test_moments_of_narrow_items(device, dtype, result):
    x = (np.arange(100_000) % 200).astype(dtype)
    mean, variance = map(device.numpy, lf.moments(device.array(x)))
    assert mean.dtype == variance.dtype == result
    assert_allclose([mean, variance], [99.5, x.var(dtype=np.float64)], rtol=8 * np.finfo(result).eps)


def test_moments_at_the_limits(device):
    rows = np.array([[INF, 1, 2], [1, -INF, 2], [INF, -INF, 0], [1, NAN, 2], [3e38, -3e38, 0], [3e38] * 3])
    mean, variance = map(device.numpy, lf.moments(device.array(rows, np.float32), axis=1))
    assert_allclose(mean, [INF, -INF, NAN, NAN, 0, 3e38], rtol=1e-6)
    assert_array_equal(variance, [NAN, NAN, NAN, NAN, INF, 0])
    one = lf.moments(device.array([[5]], np.float32), axis=1, correction=1)
    assert_array_equal([device.numpy(each) for each in one], [[5], [NAN]])


def test_moments_of_nothing_are_nan(device):
    nothing = device.array(np.zeros((2, 0), np.float32))
    assert_array_equal([device.numpy(each) for each in lf.moments(nothing)], [NAN, NAN])
    assert_array_equal([device.numpy(each) for each in lf.moments(nothing, axis=1)], np.full((2, 2), NAN))


def test_unfit_items_are_refused():
    floats, integers = np.ones(3, np.float32), np.ones(3, np.int32)
    with pytest.raises(lf.InvalidError, match="takes real floats"):
        lf.reduce(floats.astype(np.complex64), op=lf.log_add_exp)
    with pytest.raises(lf.InvalidError, match="takes real floats"):
        lf.inclusive_scan(integers, op=lf.log_add_exp, out=integers)
    with pytest.raises(lf.InvalidError, match="two numbers"):
        lf.reduce(floats, op=lf.compose_affine)
    with pytest.raises(lf.InvalidError, match="integer count"):
        lf.reduce(lf.ZipIterator(floats, floats, floats), op=lf.merge_moments)
    with pytest.raises(lf.InvalidError, match="real numbers"):
        lf.moments(floats.astype(np.complex64))
    with pytest.raises(lf.AxisError):
        lf.moments(floats, axis=1)
    with pytest.raises(TypeError, match="correction"):
        lf.moments(floats, correction="1")
