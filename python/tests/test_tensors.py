"""Scans and reduces of tensors: reversed, from states, along several axes, and over segments of rows."""

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def compose(f, g):
    return f[0] * g[0], g[0] * f[1] + g[1]


def serial_recurrence(a, b, axis, state=0, reverse=False):
    """The states, and the last of them."""
    a, b = (np.moveaxis(each, axis, 0) for each in np.broadcast_arrays(a, b))
    states = np.zeros(b.shape, np.result_type(a, b))
    for step in range(len(b))[:: -1 if reverse else 1]:
        state = states[step] = a[step] * state + b[step]
    return np.moveaxis(states, 0, axis), state


def random_tensor(random, backend):
    """The same sliced and transposed view, on the back end and in NumPy."""
    shape = random.choice([1, 2, 3, 4, 8], 3)
    shape[random.integers(3)] = random.choice([5, 33, 64, 300, 1030])
    margins = random.choice([0, 0, 1, 4], 3) * random.integers(2)
    order = random.permutation(3).tolist()
    values = random.integers(-9, 10, shape + margins)
    cuts = tuple(slice(margin, None) for margin in margins.tolist())
    return backend.array(values)[cuts].transpose(order), values[cuts].transpose(order)


def test_random_shapes_strides_and_axes_agree_with_numpy(backend):
    random = np.random.default_rng(16)
    for _ in range(80):
        items, values = random_tensor(random, backend)
        axis = int(random.integers(-3, 3))
        expected = np.flip(np.flip(values, axis).cumsum(axis), axis)
        found = lf.inclusive_scan(items, axis=axis, reverse=True)
        assert_array_equal(backend.numpy(found), expected, strict=True)

        axes = tuple(random.permutation(3)[: random.integers(3)].tolist())
        keepdims = bool(random.integers(2))
        found = lf.reduce(items, axis=axes, keepdims=keepdims)
        assert_array_equal(backend.numpy(found), values.sum(axes, keepdims=keepdims), strict=True)


def test_several_axes_keep_c_order_for_an_op_that_minds(device):
    a, b = np.random.default_rng(0).integers(1, 9, (2, 4, 3, 2))
    _, found = lf.reduce((device.array(a).T, device.array(b).T), axis=(2, 0), op=lf.compose_affine)
    lines = [each.transpose(1, 2, 0).reshape(3, 8) for each in (a, b)]
    assert_array_equal(device.numpy(found), serial_recurrence(*lines, axis=1)[1])


def test_axes_are_checked():
    values = np.ones((2, 3))
    assert lf.reduce(values, keepdims=True).tolist() == [[6]]
    assert lf.arg_max(values.cumsum(1), axis=1, keepdims=True).tolist() == [[2], [2]]
    with pytest.raises(lf.InvalidError, match="repeated"):
        lf.reduce(values, axis=(1, -1))
    with pytest.raises(lf.AxisError):
        lf.reduce(values, axis=(0, 2))
    with pytest.raises(TypeError):
        lf.inclusive_scan(values, axis=(0, 1))


def test_a_tuple_is_scanned_backwards_from_states(device):
    random = np.random.default_rng(1)
    a, b, state = random.random((3, 1, 4)), random.random((3, 50, 4)), random.random((3, 4))
    pairs = (device.array(a), device.array(b))
    gains, h = lf.inclusive_scan(pairs, op=compose, axis=1, reverse=True, init=(1.0, device.array(state)))
    assert_allclose(device.numpy(h), serial_recurrence(a, b, 1, state, reverse=True)[0])
    assert_allclose(device.numpy(gains)[:, 0], a[:, 0] ** 50)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_state_is_carried_through_chunks_in_place(device, axis):
    values = np.random.default_rng(2).integers(0, 99, (600, 600))
    items, state = device.array(values), device.array(np.zeros(600, np.int64))
    for first in range(0, 600, 200):
        chunk = (slice(None),) * axis + (slice(first, first + 200),)
        found = lf.exclusive_scan(items[chunk].copy(), axis=axis, init=state, total=state)
        assert_array_equal(device.numpy(found), (values.cumsum(axis) - values)[chunk])
    assert_array_equal(device.numpy(state), values.sum(axis))


def test_inits_are_broadcast_to_the_lines():
    values = np.arange(24).reshape(2, 3, 4)
    for init in (np.arange(4), np.arange(2)[:, None], values[:, :1].copy()):
        expected = values.sum(1) + (init[:, 0] if init.ndim == 3 else init)
        assert_array_equal(lf.reduce(values, axis=1, init=init), expected)
        assert_array_equal(lf.reduce(values, axis=1, init=init, keepdims=True)[:, 0], expected)
    with pytest.raises(lf.InvalidError, match=r"\(3,\) does not broadcast to \(2, 4\)"):
        lf.reduce(values, axis=1, init=np.arange(3))
    with pytest.raises(lf.InvalidError, match=r"has the shape \(8,\), not \(2, 4\)"):
        lf.inclusive_scan(values, axis=1, total=np.zeros(8, np.int64))


def test_an_axis_of_no_length_passes_its_states_on():
    total = np.zeros(3, np.int64)
    assert lf.inclusive_scan(np.zeros((0, 3), np.int64), axis=0, init=np.arange(3), total=total).shape == (
        0,
        3,
    )
    assert total.tolist() == [0, 1, 2]


def test_one_accumulator_type_stands_for_every_field():
    ones = np.ones(300, np.uint8)
    assert [each[-1] for each in lf.inclusive_scan((ones, ones), accumulator=np.int16)] == [300, 300]
    pairs = np.ones(300, [("x", np.uint8), ("y", np.float16)])
    assert lf.reduce(pairs, op=lambda p, q: (p.x + q.x, p.y + q.y), accumulator=np.int32).tolist() == (
        300,
        300,
    )


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_a_linear_recurrence_takes_a_gate_that_broadcasts(device, dtype):
    random = np.random.default_rng(3)
    b = random.random((2, 700, 4)).astype(dtype)
    a = (random.random(4) * (np.exp(1j) if dtype is np.complex128 else 1)).astype(dtype)
    state = device.array(b[:, 0])
    h = lf.linear_recurrence(device.array(a), device.array(b), axis=1, init=state, total=state)
    expected, last = serial_recurrence(a, b, 1, b[:, 0])
    assert_allclose(device.numpy(h), expected, rtol=1e-5, strict=True)
    assert_allclose(device.numpy(state), last, rtol=1e-5)


def test_a_linear_recurrence_takes_numbers():
    assert lf.linear_recurrence(0.5, np.ones(4)).tolist() == [1, 1.5, 1.75, 1.875]
    assert lf.linear_recurrence(0.5, np.ones(2), init=4, reverse=True).tolist() == [2.5, 3]


def test_python_numbers_do_not_widen_a_linear_recurrence():
    halves = np.ones(3000, np.float16)
    assert_array_equal(lf.linear_recurrence(1, halves), np.arange(1, 3001).astype(np.float16), strict=True)
    # The gate itself is not rounded to 16 bits.
    assert_allclose(lf.linear_recurrence(0.9993, halves)[-1], (1 - 0.9993**3000) / 0.0007, rtol=1e-3)


def test_a_total_does_not_bring_in_the_first_gate():
    last = np.ones(2)
    h = lf.linear_recurrence(np.array([np.nan, 0.5]), np.ones(2), offsets=np.array([0, 2, 2]), total=last)
    assert (h.tolist(), last.tolist()) == ([1, 1.5], [1.5, 0])


def test_a_linear_recurrence_starts_again_in_each_packed_sequence(device):
    random = np.random.default_rng(4)
    a, b, states = random.random((90, 4)), random.random((90, 4)), random.random((3, 4))
    offsets = [0, 70, 70, 90]
    last = device.array(np.zeros((3, 4)))
    options = {"offsets": device.array(offsets), "init": device.array(states), "total": last}
    h = device.numpy(lf.linear_recurrence(device.array(a), device.array(b), axis=0, reverse=True, **options))
    for number, rows in enumerate(map(slice, offsets, offsets[1:])):
        expected, state = serial_recurrence(a[rows], b[rows], 0, states[number], reverse=True)
        assert_allclose(h[rows], expected)
        assert_allclose(device.numpy(last)[number], state)


@pytest.mark.parametrize("axis", [0, 1])
def test_segments_cut_an_axis_in_every_way(device, axis):
    values = np.random.default_rng(5).integers(0, 99, (10, 10))
    items, offsets = device.array(values), device.array([0, 4, 8, 10])
    expected = np.add.reduceat(values, [0, 4, 8], axis)
    for segments in ({"offsets": offsets}, {"length": 4}, {"begins": offsets[:-1], "ends": offsets[1:]}):
        assert_array_equal(
            device.numpy(lf.segmented_reduce(items, axis=axis, **segments)), expected, strict=True
        )


def test_ranges_along_an_axis_are_checked_as_given():
    rows = np.ones((3, 4), np.int64)
    with pytest.raises(lf.InvalidError, match="segment 1 has the offset 5, but there are 4"):
        lf.segmented_reduce(rows, begins=np.array([0, 1]), ends=np.array([2, 5]), axis=1)
    with pytest.raises(lf.InvalidError, match="integer type"):
        lf.segmented_reduce(rows, begins=np.array([0.5]), ends=np.array([2.0]), axis=1)


def test_flat_segments_go_backwards_from_their_own_inits(device):
    items, totals = device.array([1, 2, 4, 8, 16]), device.array([0, 0, 0])
    inits = device.array([100, 200, 300])
    found = lf.segmented_inclusive_scan(
        items, device.array([0, 2, 2, 5]), reverse=True, init=inits, total=totals
    )
    assert device.numpy(found).tolist() == [103, 102, 328, 324, 316]
    assert device.numpy(totals).tolist() == [103, 200, 328]
    with pytest.raises(lf.InvalidError, match="segment 1 ends at 1, before it begins at 2"):
        lf.segmented_inclusive_scan(items, device.array([0, 2, 1, 5]), reverse=True, init=inits, total=totals)


def test_offsets_count_rows(backend):
    items = backend.array(np.ones((4, 3), np.int64))
    sums = lf.segmented_reduce(items, backend.array([1, 1, 4]), axis=0)
    assert backend.numpy(sums).tolist() == [[0, 0, 0], [3, 3, 3]]
    with pytest.raises(lf.InvalidError, match=r"segment 1 .* 5.* 4"):
        lf.segmented_reduce(items, backend.array([0, 1, 5]), axis=0)


def test_keys_group_rows(device):
    values = np.arange(12).reshape(6, 2)
    keys, items = device.array([7, 7, 7, 2, 5, 5]), device.array(values)
    found_keys, sums = lf.reduce_by_key(keys, items, axis=0)
    assert device.numpy(found_keys).tolist() == [7, 2, 5]
    assert device.numpy(sums).tolist() == [[6, 9], [6, 7], [18, 20]]
    assert device.numpy(lf.inclusive_scan_by_key(keys, items, axis=0))[:, 0].tolist() == [0, 2, 6, 6, 8, 18]

    count = device.array([0])
    _, padded = lf.reduce_by_key(keys, items, axis=0, out_count=count)
    assert device.numpy(count).tolist() == [3]
    assert device.numpy(padded)[:, 0].tolist() == [6, 6, 18, 0, 0, 0]
    assert lf.reduce_by_key(keys, items, axis=0, out=device.array(values))[1].shape == (3, 2)
    with pytest.raises(lf.InvalidError, match="holds 2 of the 3 results"):
        lf.reduce_by_key(keys, items, axis=0, out=device.array(values[:2]))
    with pytest.raises(lf.InvalidError, match=r"2 rows, but their keys have the shape \(6,\)"):
        lf.reduce_by_key(keys, items, axis=1)
    with pytest.raises(lf.InvalidError, match="overlaps"):
        lf.reduce_by_key(items[:, 0], items, axis=0, out_keys=items[:, 0])
    assert_array_equal(device.numpy(items), values)

    pairs = lf.GenerateIterator(lambda row: row // 2)
    assert device.numpy(lf.inclusive_scan_by_key(pairs, items, axis=0))[:, 0].tolist() == [0, 2, 4, 10, 8, 18]


def test_a_reversed_scan_takes_no_future_count():
    assert lf.exclusive_scan(np.arange(5), count=4, reverse=True).tolist() == [6, 5, 3, 0]
    with pytest.raises(lf.InvalidError, match="no future count"):
        lf.inclusive_scan(np.arange(5), count=np.array([4]), reverse=True)
