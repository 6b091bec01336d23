"""Small matrices as items, and their arithmetic in ops."""

import runpy
from pathlib import Path

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate
from lanefold._types.subarrays import subarray_dtype
from numpy.testing import assert_allclose, assert_array_equal

RNG = np.random.default_rng(0)
SQUARE = subarray_dtype(np.dtype(np.float32), (3, 3))


def matrices(array):
    return lf.SubarrayIterator(array, 2)


def then(a, b):
    return b @ a


def test_a_scan_of_matrices_along_any_axis(device):
    steps = np.eye(2) + RNG.normal(size=(3, 70, 2, 2)) / 9
    for axis in (1, 0):
        expected = np.moveaxis(steps.copy(), axis, 0)
        for place in range(1, len(expected)):
            expected[place] = expected[place] @ expected[place - 1]
        for _ in range(3):  # The last is replayed.
            found = lf.inclusive_scan(matrices(device.array(steps)), op=then, axis=axis)
            assert_allclose(device.numpy(found), np.moveaxis(expected, 0, axis), atol=1e-12)


def test_a_reduce_gives_one_matrix_and_integers_wrap(device):
    steps = np.tile(np.array([[1, 1], [1, 0]], np.int8), (20, 1, 1))
    found = device.numpy(lf.reduce(matrices(device.array(steps)), op=then))
    assert found.dtype == np.int8
    assert_array_equal(found, np.linalg.matrix_power(steps[0], 20))


def with_everything(captured):
    def op(m, v):
        scratch = np.zeros((2, 3), m.dtype)
        scratch[0] = v
        scratch[1, 2], scratch = 5, scratch.copy()
        scratch += 2 * v[::-1] / 3
        power = np.eye(3)
        for _ in range(int(abs(v[0]) * 3)):
            power = power @ m
        return (
            np.linalg.solve(m, v),
            np.linalg.inv(m if v[0] > 0 else -m.T) - v,
            v @ captured.T + np.dot(captured, m[:, 1]),
            np.outer(v, np.exp(m[0, :2])) * np.array([[1], [v[1]], [2.5]]),
            scratch,
            power,
            np.trace(m) + v @ v + m.shape[0],
        )

    return op


def test_an_op_computes_as_numpy_does(device):
    m, v, captured = RNG.normal(size=(5, 1, 3, 3)), RNG.normal(size=(4, 3)), RNG.normal(size=(2, 3))
    m[0, 0, 0, 0] = 0  # It needs a pivot.
    inputs = matrices(device.array(m)), lf.SubarrayIterator(device.array(v), 1)
    found = lf.transform(*inputs, op=with_everything(device.array(captured)))
    for i, j in np.ndindex(5, 4):
        for part, expected in zip(found, with_everything(captured)(m[i, 0], v[j]), strict=True):
            assert_allclose(device.numpy(part)[i, j], expected, rtol=1e-10, atol=1e-12, strict=True)

    with pytest.raises(lf.InvalidError, match="raises an exception"):
        lf.transform(matrices(device.array(m * 0)), inputs[1], op=with_everything(device.array(captured)))


def test_an_output_of_subarrays_and_the_fields_of_a_struct(device):
    items = np.zeros(4, [("matrix", "c8", (2, 2)), ("vector", "c8", (2,))])
    items["matrix"], items["vector"] = RNG.normal(size=(4, 2, 2)) + 1j, RNG.normal(size=(4, 2))
    out = device.array(np.zeros((8, 2), np.complex64))
    lf.transform(
        device.array(items),
        op=lambda s: s.matrix @ s.vector + s.matrix[:, 0],
        out=lf.SubarrayIterator(out[::2], 1),
    )
    expected = np.einsum("nij,nj->ni", items["matrix"], items["vector"]) + items["matrix"][:, :, 0]
    assert_allclose(device.numpy(out)[::2], expected, rtol=1e-5)
    assert not device.numpy(out)[1::2].any()


def test_products_are_loops():
    source = translate(lambda a, b: a @ b @ a + b * 2, (SQUARE, SQUARE)).source
    assert source.partition("struct python_op")[2].count(" * ") == 1


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (lambda m: m @ m[:2], "that match"),
        (lambda m: m + m[0, :2], "do not match"),
        (lambda m: np.linalg.inv(m[:2]), "square matrix"),
        (lambda m: np.linalg.inv(m * 1j), "not available for complex64"),
        (lambda m: np.array([m[0], 1]), "of one shape"),
        (lambda m: np.zeros(int(m[0, 0])), "depends on the data"),
        (lambda m: np.zeros((999, 999)), "holds more than"),
        (lambda m: m[0, 0, 0], "fewer dimensions"),
    ],
)
def test_what_numpy_would_refuse_or_an_op_cannot_hold_is_refused(op, message):
    with pytest.raises(lf.TraceError, match=message):
        translate(op, (SQUARE,))


def test_what_cannot_be_an_item_is_refused():
    numbers = np.ones((4, 3, 3))
    for items, message in [
        (matrices(numbers.swapaxes(1, 2)), "must be contiguous"),
        (lf.SubarrayIterator(numbers, 4), "no last 4 axes"),
        (matrices(numbers[:, :0]), "must hold some numbers"),
        (matrices(np.ones((2, 9, 9))), "512"),
    ]:
        with pytest.raises(lf.Error, match=message):
            lf.reduce(items, op=then)
    with pytest.raises(lf.InvalidError, match="need `out`"):
        lf.select(matrices(numbers), predicate=lambda m: m[0, 0] > 0)


def test_tensors_are_subarrays_where_they_need_no_gradient(torch, normal):
    steps = normal(3, 2, 2)
    with torch.no_grad():
        for _ in range(3):
            torch.testing.assert_close(
                lf.inclusive_scan(matrices(steps), op=then)[2], steps[2] @ steps[1] @ steps[0]
            )
            lf.transform(matrices(steps), op=np.trace)
    for call in (
        lambda: lf.inclusive_scan(matrices(steps), op=then),
        lambda: lf.transform(matrices(steps), op=np.trace).sum().backward(),
        lambda: lf.transform(steps, op=lambda x: np.array([x, x])),
    ):
        with pytest.raises(lf.UnsupportedError, match="gradient"):
            call()


def test_products_inside_an_op_have_gradients(torch, normal):
    x, weights = normal(4), normal(2, 2)
    found = lf.transform(x, op=lambda t: np.array([t, 1]) @ weights @ np.array([t, t * t]))
    expected = ((torch.stack([x, torch.ones_like(x)], 1) @ weights) * torch.stack([x, x * x], 1)).sum(1)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), (x, weights)) for y in (found, expected)))


def test_the_kalman_filter_agrees_with_a_serial_one(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "kalman_filter.py"), run_name="__main__")
    assert capsys.readouterr().out


def test_a_sequence_is_an_array_of_numpys_type():
    for op in (lambda m: m * [0.1, 0.2, 0.3], lambda m: np.array([m[0, 0], 1]), lambda m: m * 0.1):
        assert translate(op, (SQUARE,)).result[0].base == op(np.ones((3, 3), "f4")).dtype
