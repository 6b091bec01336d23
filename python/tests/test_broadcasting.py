"""Broadcasting, numbers as inputs, and tuples of arrays."""

import lanefold as lf
import numpy as np
import pytest
from lanefold._operands.broadcasting import shape_of, transposed
from lanefold._operands.iterators import as_items
from lanefold._runtime.call import Call
from lanefold._runtime.work import Work
from numpy.testing import assert_array_equal

MATRIX = np.arange(12).reshape(3, 4)
ROW = np.array([5, 1, 7, 2])
COLUMN = np.array([[3], [1], [2]])


def compose(first, second):
    return first[0] * second[0], second[0] * first[1] + second[1]


def recurrence(gates, inputs):
    states = np.array(inputs)
    for step in range(1, states.shape[1]):
        states[:, step] += gates[:, step] * states[:, step - 1]
    return states


def assert_arrays_equal(results, expected):
    assert type(results) is tuple
    for result, wanted in zip(results, expected, strict=True):
        assert_array_equal(result, wanted, strict=True)


def test_a_transform_broadcasts_random_shapes(backend):
    random = np.random.default_rng(4)
    for _ in range(40):
        shape = (random.integers(1, 5), random.choice([1, 3, 8, 21, 64]))
        kept = np.where(random.random(2) < 0.5, 1, shape)[random.integers(0, 3) :]
        whole, part = (random.integers(0, 100, each, np.int32) for each in (shape, tuple(kept)))
        result = lf.transform(backend.array(whole), backend.array(part), op=lf.minus)
        assert_array_equal(backend.numpy(result), whole - part, strict=True)


def test_every_input_may_be_stretched():
    doubled = lf.TransformIterator(lf.PermutationIterator(ROW, COLUMN), lambda item: 2 * item)
    result = lf.transform(doubled, lf.CacheModifiedIterator(ROW), op=lf.plus)
    assert_array_equal(result, 2 * ROW[COLUMN] + ROW, strict=True)
    assert lf.transform(np.zeros((0, 1), np.int64), ROW, op=lf.plus).shape == (0, 4)


def test_a_misaligned_array_is_broadcast():
    row = np.zeros(33, np.uint8)[1:].view(np.int64)
    row[:] = ROW
    assert_array_equal(lf.transform(MATRIX, row, op=lf.plus), MATRIX + ROW)


@pytest.mark.parametrize(
    ("dtype", "number", "op", "in_numpy"),
    [
        (np.float32, 0.1, lambda x, s: (x - s) * s, None),
        (np.int8, 3, lambda x, s: x * s, None),
        (np.float16, 0.1, lambda x, s: np.float32(x) * s, None),
        (np.float32, 2, lf.multiplies, np.multiply),
        (np.int8, 0.5, lf.plus, np.add),
        (np.uint8, 300, lf.less, np.less),
        (np.float32, np.float64(0.1), lf.plus, np.add),
    ],
)
def test_a_number_has_the_type_that_numpy_gives_it(dtype, number, op, in_numpy):
    items = MATRIX.astype(dtype)
    assert_array_equal(lf.transform(items, number, op=op), (in_numpy or op)(items, number), strict=True)


def test_numbers_keep_their_places():
    result = lf.transform(100, ROW, 10, COLUMN, op=lambda a, b, c, d: a * b - c * d)
    assert_array_equal(result, 100 * ROW - 10 * COLUMN, strict=True)
    assert_array_equal(lf.transform(1, ROW, op=lf.minus), 1 - ROW, strict=True)


def test_a_recurrence_takes_a_tuple_and_gives_one(backend):
    gates, inputs = np.float32(MATRIX % 3), np.float32(MATRIX)
    results = lf.inclusive_scan((backend.array(gates), backend.array(inputs)), op=compose, axis=1)
    assert_arrays_equal(tuple(map(backend.numpy, results)), (gates.cumprod(1), recurrence(gates, inputs)))


def test_a_float_in_a_tuple_takes_the_precision_of_the_arrays():
    inputs = np.float32(MATRIX)
    states = lf.inclusive_scan((0.5, inputs), op=compose, axis=1)[1]
    assert_array_equal(states, recurrence(np.full_like(inputs, 0.5), inputs), strict=True)


def test_the_parts_of_a_tuple_or_zip_are_broadcast():
    assert lf.reduce((COLUMN, ROW, 1)) == (24, 45, 12)
    assert lf.reduce(lf.ZipIterator(COLUMN, ROW, 1)).tolist() == (24, 45, 12)
    assert lf.reduce((COLUMN, ROW), op=lambda a, b: (a[0] + b[0], max(a[1], b[1]))) == (24, 7)


def test_a_transform_gives_an_array_for_each_member_of_its_result():
    total, (low, is_less) = lf.transform(COLUMN, ROW, op=lambda a, b: (a + b, (min(a, b), a < b)))
    assert_arrays_equal((total, low, is_less), (COLUMN + ROW, np.minimum(COLUMN, ROW), COLUMN < ROW))


def test_a_result_with_more_members_than_a_zip_has_parts_is_one_array():
    assert lf.transform(ROW, op=lambda item: (item,) * 17)[0].tolist() == (5,) * 17


def test_out_may_be_a_tuple():
    out = (0 * MATRIX, np.zeros((4, 3), np.int64).T)
    results = lf.transform(MATRIX, op=lambda item: divmod(item, 5), out=out)
    assert results[0] is out[0] and results[1] is out[1]
    assert_arrays_equal(out, divmod(MATRIX, 5))


def test_selections_and_sorts_take_tuples():
    keys, odd = np.array([2, 1, 2, 0]), ROW % 2 == 1
    assert_arrays_equal(lf.select((keys, ROW), odd), (keys[odd], ROW[odd]))
    assert_arrays_equal(lf.select((keys, ROW), odd, out=(0 * keys, 0 * ROW)), (keys[odd], ROW[odd]))
    order = np.lexsort((ROW, keys))
    assert_arrays_equal(lf.merge_sort((keys, ROW)), (keys[order], ROW[order]))


def test_the_axes_of_a_tree_are_permuted_after_broadcasting():
    call = Call(None, None)
    turned = transposed(as_items((MATRIX, lf.TransformIterator(ROW, lf.negate), 2)), (1, 0), call)
    assert shape_of(turned, call) == (4, 3)
    assert_arrays_equal(lf.transform(turned, op=lf.identity), np.broadcast_arrays(MATRIX.T, -ROW[:, None], 2))


def test_such_calls_are_replayed(monkeypatch):
    works = []
    run = Work.run
    monkeypatch.setattr(Work, "run", lambda work: works.append(work.algorithm) or run(work))
    for shift in range(8):
        if shift == 5:
            works.clear()
        items, row, out = MATRIX + shift, ROW - shift, (0 * MATRIX, 0 * MATRIX)
        results = lf.transform(items, row, 3, op=lambda a, b, c: (a * c + shift, b))  # noqa: B023
        assert_arrays_equal(results, (items * 3 + shift, row + 0 * items))
        assert_arrays_equal(lf.transform((items, row), op=lf.identity, out=out), (items, row + 0 * items))
        assert lf.reduce((items, row)) == (items.sum(), 3 * row.sum())
    assert works == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.transform(MATRIX, ROW[:3], op=lf.plus), "do not pair up"),
        (lambda: lf.transform(ROW, ROW[:3], op=lf.plus), "differ in length"),
        (lambda: lf.reduce((MATRIX, ROW[:3])), "do not broadcast"),
        (lambda: lf.reduce((ROW, ROW[:3]), count=2), "do not broadcast"),
        (lambda: lf.reduce((MATRIX, MATRIX.T)), "do not pair up"),
        (lambda: lf.reduce((MATRIX, lf.ReverseIterator(ROW))), "do not broadcast"),
        (lambda: lf.transform(MATRIX, (ROW, lf.CountingIterator()), op=lambda a, b: a), "has no axes"),
        (lambda: lf.transform(ROW, 2**70, op=lf.plus), "64 bits"),
        (lambda: lf.transform(np.uint8(ROW), 300, op=lf.plus), "does not fit"),
        (lambda: lf.transform(MATRIX, op=lambda a: (a, a), out=(0 * MATRIX, 0 * ROW)), "do not pair up"),
        (lambda: lf.transform(MATRIX, op=lambda a: (a, a), out=(0 * MATRIX, 1)), "input-only"),
        (lambda: lf.transform(MATRIX, MATRIX[0], op=lf.plus, out=MATRIX), "overlaps"),
    ],
)
def test_a_mistake_is_refused(call, message):
    with pytest.raises(lf.InvalidError, match=message):
        call()
