"""Selections and gathers along an axis, against numpy.compress and numpy.take."""

import lanefold as lf
import numpy as np
import pytest
from lanefold._runtime.work import Work
from numpy.testing import assert_allclose, assert_array_equal

CUBE = np.arange(7 * 40 * 5, dtype=np.int32).reshape(7, 40, 5)
MATRIX = CUBE.reshape(-1, 5)[:6]
FLAGS = np.array([1, 0, 0, 1, 1, 0], np.bool_)


def flags_for(length, seed):
    return np.random.default_rng(seed).random(length) < 0.6


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_select_is_compress(backend, axis):
    for seed in range(4):
        flags = flags_for(CUBE.shape[axis], seed) & (seed != 3)
        kept = lf.select(backend.array(CUBE), backend.array(flags), axis=axis)
        assert_array_equal(backend.numpy(kept), np.compress(flags, CUBE, axis), strict=True)


@pytest.mark.parametrize("axis", [0, 1])
def test_partition_into_given_outputs(device, axis):
    for seed in range(3):
        flags = flags_for(CUBE.shape[axis], seed)
        out = device.array(np.full_like(CUBE, -1))
        kept, rest = lf.partition(device.array(CUBE), device.array(flags), axis=axis, out=out)
        assert_array_equal(device.numpy(kept), np.compress(flags, CUBE, axis))
        assert_array_equal(device.numpy(rest), np.compress(~flags, CUBE, axis))
        assert (device.numpy(out) == -1).sum() == rest.size


def test_out_count_counts_rows(device):
    count = device.array([0], np.uint8)
    flags = flags_for(40, 0)
    whole = device.numpy(lf.select(device.array(CUBE), device.array(flags), axis=1, out_count=count))
    assert device.numpy(count).tolist() == [flags.sum()]
    assert whole.shape == CUBE.shape
    assert_array_equal(whole[:, : flags.sum()], CUBE[:, flags])
    assert not whole[:, flags.sum() :].any()


def test_rows_of_tuples_and_views_are_selected_by_computed_flags(device):
    x, scores = device.array(MATRIX), device.array(np.where(FLAGS, 0.9, 0.1))
    flags = lf.TransformIterator(scores, lambda score: score > 0.5)
    mirrored, row = lf.select((x[:, ::-1], x[0]), flags, axis=0)
    assert_array_equal(device.numpy(mirrored), MATRIX[FLAGS, ::-1])
    assert_array_equal(device.numpy(row), MATRIX[[0, 0, 0]])


def test_rows_are_selected_in_place(device):
    x = device.array(MATRIX)
    assert_array_equal(device.numpy(lf.select(x, device.array(FLAGS), axis=0, out=x)), MATRIX[FLAGS])
    x = device.array(MATRIX)
    with pytest.raises(lf.InvalidError, match="holds 2 of the 3"):
        lf.select(x, device.array(FLAGS), axis=0, out=x[:2])
    assert_array_equal(device.numpy(x), MATRIX)


@pytest.mark.parametrize("axis", [0, 1])
def test_unique_keeps_the_first_of_equal_rows(device, axis):
    for seed in range(3):
        x = np.random.default_rng(seed).integers(0, 2, (300, 2)).astype(np.float32)
        x[:2] = 0
        x[100:102] = np.nan
        is_first = np.r_[True, (x[1:] != x[:-1]).any(1)]
        found = lf.unique(device.array(np.moveaxis(x, 0, axis).copy()), axis=axis)
        assert_array_equal(device.numpy(found), np.moveaxis(x[is_first], 0, axis))
    assert lf.unique(device.array(np.zeros((0, 3))), axis=0).shape == (0, 3)


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_gather_is_take(device, axis):
    random = np.random.default_rng(1)
    for shape in [(9,), (9,), (9,), (2, 3), (0,)]:
        indices = random.integers(0, CUBE.size if axis is None else CUBE.shape[axis], shape)
        found = lf.gather(device.array(CUBE), device.array(indices), axis=axis)
        assert_array_equal(device.numpy(found), np.take(CUBE, indices, axis), strict=True)


def test_gather_takes_views_and_tuples(backend):
    x, indices = backend.array(MATRIX), backend.array([4, 4, 0], np.uint8)
    out = tuple(backend.array(np.zeros((3, 6), np.int32)) for _ in range(2))
    lf.gather((x.T, x[::-1].T), indices, axis=0, out=out)
    assert_array_equal(backend.numpy(out[0]), MATRIX.T[[4, 4, 0]])
    assert_array_equal(backend.numpy(out[1]), MATRIX[::-1].T[[4, 4, 0]])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda x, flags: lf.select(x, flags, axis=0), lambda x, flags: x[flags != 0]),
        (lambda x, indices: lf.gather(x, indices, axis=1), lambda x, indices: x[:, indices]),
        (lambda x, _: lf.moments(x, axis=1, correction=1)[1], lambda x, _: x.var(1, ddof=1)),
        (lambda x, _: lf.lower_bound(x, x), lambda x, _: np.indices(x.shape)[1]),
    ],
    ids=["select", "gather", "moments", "search"],
)
def test_calls_over_rows_are_replayed(device, monkeypatch, call, expected):
    described = []
    run = Work.run
    monkeypatch.setattr(Work, "run", lambda work: described.append(work) or run(work))
    random = np.random.default_rng(2)
    for _ in range(6):
        described.clear()
        x, numbers = np.sort(random.random((9, 3))), random.integers(0, 3, 9)
        found = call(device.array(x), device.array(numbers))
        assert_allclose(device.numpy(found), expected(x, numbers))
    assert not described


@pytest.mark.parametrize("index", [-1, 40, 2**62])
def test_an_index_beyond_its_axis_is_bad_data(device, index):
    with pytest.raises(lf.InvalidError, match=f"{index}\\b.*40"):
        lf.gather(device.array(CUBE), device.array([0, index]), axis=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.select(MATRIX, FLAGS[:5], axis=0), "has 6 rows"),
        (lambda: lf.select(MATRIX, FLAGS[:1], axis=0), "has 6 rows"),
        (lambda: lf.select(MATRIX, MATRIX, axis=0), "has 6 rows"),
        (lambda: lf.select(MATRIX, FLAGS, axis=2), "axis 2"),
        (lambda: lf.select(MATRIX, predicate=bool, axis=0), "a flag for each row"),
        (lambda: lf.select(MATRIX, FLAGS, axis=0, count=3), "`count` does not go"),
        (lambda: lf.select(MATRIX[:, :0], FLAGS, axis=0), "no items"),
        (lambda: lf.select(lf.CountingIterator(), FLAGS, axis=0), "must be an array"),
        (lambda: lf.select(MATRIX, FLAGS, axis=0, out=np.zeros((5, 6))), "but for the axis"),
        (
            lambda: lf.select(np.zeros((200, 2)), np.zeros(200), axis=0, out_count=np.zeros(1, "i1")),
            "200 rows",
        ),
        (lambda: lf.unique(MATRIX, axis=0, equal=lf.equal_to), "`equal` does not go"),
        (lambda: lf.gather(MATRIX, np.zeros(2), axis=0), "integer"),
        (lambda: lf.gather(MATRIX[:0], np.zeros(2, int), axis=0), "no index is in range"),
        (lambda: lf.gather(MATRIX, np.zeros(2, int), axis=0, out=np.zeros((5, 2))), r"not \(2, 5\)"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(lf.InvalidError, match=message):
        call()


@pytest.mark.parametrize("axis", [0, 1])
def test_unique_by_key_keeps_the_first_row_of_each_run(device, axis):
    keys = np.cumsum(flags_for(CUBE.shape[axis], 0))
    distinct, firsts = np.unique(keys, return_index=True)
    kept_keys, kept = lf.unique_by_key(device.array(keys), device.array(CUBE, np.float16), axis=axis)
    assert_array_equal(device.numpy(kept_keys), distinct, strict=True)
    assert_array_equal(device.numpy(kept), np.take(CUBE, firsts, axis).astype(np.float16), strict=True)
    with pytest.raises(lf.InvalidError, match="their keys have the shape"):
        lf.unique_by_key(device.array(keys[1:]), device.array(CUBE), axis=axis)
