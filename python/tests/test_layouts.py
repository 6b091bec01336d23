"""Arrays of random shapes and strides, against NumPy."""

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

INNER_LENGTHS = [1, 2, 3, 4, 7, 16, 17, 32, 48, 65, 130]


def random_shape(random, rank):
    return (*random.integers(1, 6, rank - 1).tolist(), int(random.choice(INNER_LENGTHS)))


def random_view(random, shape):
    """Gives the shape of a larger array, and a function that takes a view of `shape` from it."""
    order = random.permutation(len(shape)) if random.random() < 0.3 else np.arange(len(shape))
    whole, slices = [], []
    for length in (shape[axis] for axis in order):
        step = int(random.choice([1, 1, 1, 1, -1, 2, -3]))
        before, after = random.choice([0, 0, 1, 3, 16], 2).tolist()
        whole.append(before + length * abs(step) + after)
        slices.append((slice(before, before + length * abs(step)), slice(None, None, step)))
    cuts, steps = zip(*slices, strict=True)
    return whole, lambda array: array[cuts][steps].transpose(np.argsort(order).tolist())


def random_operand(random, backend, shape, dtype):
    """The same view on the back end and in NumPy."""
    whole, view_of = random_view(random, shape)
    values = random.integers(0, 100, whole).astype(dtype)
    return view_of(backend.array(values)), view_of(values)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32])
def test_a_view_is_read_in_c_order(backend, dtype):
    random = np.random.default_rng(1)
    for _ in range(60):
        items, expected = random_operand(random, backend, random_shape(random, 2), dtype)
        assert_array_equal(backend.numpy(lf.transform(items, op=lf.identity)), expected, strict=True)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_view_is_written_and_its_gaps_are_not(backend, dtype):
    random = np.random.default_rng(2)
    for _ in range(60):
        shape = random_shape(random, 2)
        whole, view_of = random_view(random, shape)
        values = random.integers(1, 100, shape).astype(dtype)
        memory, expected = backend.array(np.zeros(whole, dtype)), np.zeros(whole, dtype)
        lf.transform(backend.array(values), op=lf.identity, out=view_of(memory))
        view_of(expected)[...] = values
        assert_array_equal(backend.numpy(memory), expected)


def test_views_of_more_dimensions_are_scanned(backend):
    random = np.random.default_rng(3)
    for _ in range(20):
        items, expected = random_operand(random, backend, random_shape(random, 3), np.int16)
        assert_array_equal(backend.numpy(lf.inclusive_scan(items)), expected.cumsum())


def test_views_that_interleave_may_be_input_and_output(device):
    values = np.arange(48).reshape(6, 8)
    board = device.array(values)
    for _ in range(3):
        lf.transform(board[::2, :6:2], op=lf.negate, out=board[::2, 1:7:2])
    values[::2, 1:7:2] = -values[::2, :6:2]
    assert_array_equal(device.numpy(board), values)


def test_a_plan_takes_a_layout_in_a_slot_and_checks_it():
    memory, out = np.arange(12), np.zeros(6, np.int64)
    plan = lf.plan(lf.transform, memory.reshape(3, 4)[:, :2], op=lf.identity)

    def layout(*numbers):
        return tuple(map(np.int64, numbers))

    plan.compute(memory, layout(1, 2, 3, 6, 1), out, count=6)
    assert out.tolist() == [1, 2, 3, 7, 8, 9]
    with pytest.raises(lf.InvalidError, match="its buffer holds 12 items"):
        plan.compute(memory, layout(4, 2, 3, 6, 1), out, count=6)
    with pytest.raises(lf.InvalidError, match="overlaps"):
        plan.compute(memory, layout(1, 2, 3, 6, 1), memory[:6], count=6)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.complex128])
def test_a_transposing_copy(backend, dtype):
    random = np.random.default_rng(5)
    for height, width in [(64, 64), (128, 192), (16, 17), (131, 67), (3, 200), (70, 5)]:
        values = random.integers(0, 256, (width, height)).astype(dtype)
        assert_array_equal(backend.numpy(lf.transform(backend.array(values).T, op=lf.identity)), values.T)


@pytest.mark.parametrize("order", [(0, 2, 1), (2, 1, 0)])
def test_operands_may_disagree_on_the_inner_dimension(backend, order):
    random = np.random.default_rng(6)
    for shape in [(2, 70, 33), (17, 18, 19), (20, 2, 80)]:
        plain = random.integers(0, 100, shape, np.int16)
        turned = random.integers(0, 100, plain.transpose(order).shape, np.int32)
        out = backend.array(np.zeros(shape[::-1], np.int32)).T
        lf.transform(backend.array(plain), backend.array(turned).transpose(order), op=lf.minus, out=out)
        assert_array_equal(backend.numpy(out), plain - turned.transpose(order))
