"""Searches that stop early, extrema under an order or in segments, and scatters."""

import lanefold as lf
import numpy as np
import pytest


def above(limit):
    return lambda value: value > limit


def test_find_if_gives_the_first_hit_or_the_count(backend):
    items = backend.array(np.arange(5000) % 4000)
    found = [int(lf.find_if(items, predicate=above(limit))) for limit in (-1, 2999, 4000)]
    assert found == [0, 3000, 5000]
    assert int(lf.find_if(items[:0], predicate=above(0))) == 0


def test_find_if_takes_a_future_count(device):
    assert int(lf.find_if(device.array([0, 0, 0, 1]), count=device.array([2]))) == 2


def test_questions(device):
    def answers(values):
        items = device.array(values, np.float32)
        return [ask(items).item() for ask in (lf.any_of, lf.all_of, lf.none_of, lf.count_if)]

    assert answers([]) == [False, True, True, 0]
    assert answers([0, 0]) == [False, False, True, 0]
    assert answers([[0, 0.5], [np.nan, 0]]) == [True, False, False, 2]
    assert answers([3, -1]) == [True, True, False, 2]


def test_count_if_along_an_axis(device):
    matrix = device.array([[1, 5, 9], [7, 7, 7]])
    assert device.numpy(lf.count_if(matrix, predicate=above(4), axis=1)).tolist() == [2, 3]
    assert not lf.all_of(matrix, predicate=above(4))


def test_a_count_does_not_wrap(device):
    ones, out = device.array(np.ones((2, 200))), device.array([0, 0], np.uint8)
    assert device.numpy(lf.count_if(ones, axis=1, out=out)).tolist() == [200, 200]
    for length in (10, 20, 30, 255):  # A replay learns the bound too.
        assert device.numpy(lf.count_if(ones.reshape(-1)[:length], out=out))[0] == length
    with pytest.raises(lf.InvalidError, match="cannot count 256 items"):
        lf.count_if(ones.reshape(-1)[:256], out=out)
    with pytest.raises(lf.InvalidError, match="cannot count 400 items"):
        lf.count_if(ones, axis=(0, 1), out=out[:1].reshape(()))


def test_is_sorted_has_the_order_of_the_sorts(device):
    assert lf.is_sorted(device.array([1, 1, np.inf, np.nan]))
    assert not lf.is_sorted(device.array([1, np.nan, 2]))
    assert lf.is_sorted(device.array([1.0, -2, 3]), less=lambda a, b: abs(a) < abs(b))
    with pytest.raises(lf.InvalidError, match="dimension"):
        lf.is_sorted(device.array(np.eye(2)))


def test_a_sum_of_no_items_is_zero_but_their_maximum_an_error(device):
    none = device.array([], np.float32)
    assert lf.reduce(none).item() == 0
    with pytest.raises(lf.InvalidError, match="needs an init"):
        lf.reduce(none, op=lf.maximum)
    with pytest.raises(lf.InvalidError, match="of no items"):
        lf.min_max(none)


def test_min_max(device):
    matrix = np.array([[2, -1, 7], [3, np.nan, 0]], np.float16)
    smallest, largest = map(device.numpy, lf.min_max(device.array(matrix), axis=1, keepdims=True))
    np.testing.assert_array_equal(smallest, matrix.min(1, keepdims=True), strict=True)
    np.testing.assert_array_equal(largest, matrix.max(1, keepdims=True), strict=True)


def test_extrema_take_an_order_and_segments(device):
    items, values = device.array([9, 15, 31, 11, 8, 4]), device.array([0, 0])
    by_last_digit = {"less": lambda a, b: a % 10 < b % 10}
    assert int(lf.arg_min(items, **by_last_digit)) == 2
    found = lf.segmented_arg_min(items, device.array([1, 4, 6]), out_value=values, **by_last_digit)
    assert (device.numpy(found).tolist(), device.numpy(values).tolist()) == ([1, 1], [31, 4])
    with pytest.raises(lf.InvalidError, match="segment 0"):
        lf.segmented_arg_min(items, device.array([1, 1, 6]), out_value=values, **by_last_digit)


def test_scatter(device):
    indices, items = device.array([3, 0]), device.array([1.5, 2.5])
    assert device.numpy(lf.scatter(indices, items, 4)).tolist() == [2.5, 0, 0, 1.5]
    out = device.array([9.0] * 4)
    assert lf.scatter(indices, items, out=out) is out
    assert device.numpy(out).tolist() == [2.5, 9, 9, 1.5]
    for call, message in [
        (lambda: lf.scatter(indices, items, 3), "has the index 3, but there are 3 values"),
        (lambda: lf.scatter(indices, lf.TakeIterator(items, 1), 4), "2 indices for 1 items"),
        (lambda: lf.scatter(indices, items), "either the `size`"),
    ]:
        with pytest.raises(lf.InvalidError, match=message):
            call()


def test_an_item_that_is_scattered_over_has_no_gradient(torch, variable, place):
    items = variable([4.0, -1.0, 7.0])
    spread = lf.scatter(torch.tensor([1, 0, 1], device=place), items, 2)
    (spread[0] + 10 * spread[1]).backward()
    assert items.grad.tolist() == [0, 1, 10]


def test_a_scatter_with_gradients_takes_no_output(torch):
    with pytest.raises(lf.UnsupportedError, match="scatter takes no `out`"):
        lf.scatter(torch.tensor([1]), torch.ones(1, requires_grad=True), out=torch.ones(2))


def test_gradients(torch, variable, place):
    items = variable([4.0, -1.0, 7.0, 7.0])
    smallest, largest = lf.min_max(items)
    spread = lf.scatter(torch.tensor([4, 0, 1, 2], device=place), items, 5)
    (10 * smallest + 100 * largest + spread @ torch.arange(5.0, device=place).double()).backward()
    assert items.grad.tolist() == [4, 10, 101, 2]
    assert lf.find_if(items, predicate=above(5)).item() == 2


def test_under_jit_and_vmap(jax):
    def summary(row):
        spread = lf.scatter(jax.numpy.arange(3)[::-1], row, 4)
        return lf.find_if(row), lf.all_of(row), lf.count_if(row), lf.min_max(row)[1], spread[0]

    found = jax.jit(jax.vmap(summary))(jax.numpy.array([[0.0, 2, 1], [5, 4, 3]]))
    assert [each.tolist() for each in found] == [[1, 0], [False, True], [2, 3], [2, 5], [1, 3]]
