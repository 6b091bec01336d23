"""Folds of groups by indices, keys and bins, and their gradients."""

import lanefold as lf
import numpy as np
import pytest


def compose(left, right):
    return left[0] * right[0], left[1] * right[0] + right[1]


def random_groups(count, size):
    random = np.random.default_rng(0)
    return random.integers(0, size, count), random.uniform(0.5, 1.5, (2, count))


def composed_in_loop(indices, scales, shifts, size):
    folds = [(1.0, 0.0)] * size
    for index, scale, shift in zip(indices.tolist(), scales, shifts, strict=True):
        folds[index] = compose(folds[index], (scale, shift))
    return folds


def test_sums_by_index(backend):
    indices, (items, _) = random_groups(3000, 5000)
    items = np.ldexp(items, indices % 200 - 100).astype(np.float32)
    sums = lf.scatter_reduce(backend.array(indices), backend.array(items), 5000)
    np.testing.assert_array_equal(backend.numpy(sums), np.bincount(indices, items, 5000).astype(np.float32))
    with pytest.raises(lf.InvalidError, match=r"has the index .*, but there are 10 values"):
        lf.scatter_reduce(backend.array(indices), backend.array(items), 10)


def test_groups_keep_their_order(device):
    indices, maps = random_groups(300, 40)
    expected = np.transpose(composed_in_loop(indices, *maps, 41))
    given = device.array(indices), tuple(map(device.array, maps))
    folds = lf.scatter_reduce(*given, 41, op=compose, init=(1.0, 0.0))
    np.testing.assert_allclose([device.numpy(field) for field in folds], expected)


def test_sums_by_key(device):
    keys, _ = random_groups(20_000, 50)
    keys = (3 * keys - 70).astype(np.int16)
    distinct, counts = lf.group_by(device.array(keys), lf.ConstantIterator(1))
    np.testing.assert_array_equal(
        [device.numpy(distinct), device.numpy(counts)], np.unique(keys, return_counts=True)
    )


@pytest.mark.parametrize("distinct", [100, 3000, 200_000])
def test_sums_by_ids(device, distinct):
    indices, (items, _) = random_groups(300_000, distinct)
    ids = np.random.default_rng(1).integers(-(2**63), 2**63, distinct)[indices]
    items = items.astype(np.float32)
    found, sums = lf.group_by(device.array(ids), device.array(items))
    expected, places = np.unique(ids, return_inverse=True)
    np.testing.assert_array_equal(device.numpy(found), expected)
    np.testing.assert_allclose(device.numpy(sums), np.bincount(places, items), rtol=1e-6)


def test_the_checked_mode_finds_a_bad_index_before_it_writes(backend):
    out, checked = backend.array([7, 7]), lf.Target(str(backend), checked=True)
    with pytest.raises(lf.InvalidError, match="item 1 of the input has the index 2"):
        lf.scatter_reduce(backend.array([0, 2]), backend.array([1, 1]), 2, out=out, backend=checked)
    assert backend.numpy(out).tolist() == [7, 7]


def test_a_result_can_be_its_own_init():
    totals = np.array([10, 20, 30])
    for _ in range(3):
        lf.scatter_reduce(np.array([2, 0, 2]), np.array([1, 2, 4]), 3, init=totals, out=totals)
    assert totals.tolist() == [16, 20, 45]


def test_a_group_without_items_needs_an_init_or_an_identity():
    indices, items = np.array([2, 0, 2]), np.array([1.0, 2.0, 4.0])
    assert lf.scatter_reduce(indices, items, 3, op=lf.maximum).tolist() == [2, -np.inf, 4]
    with pytest.raises(lf.InvalidError, match="segment 1 is empty"):
        lf.scatter_reduce(indices, items, 3, op=lambda left, right: right)


def test_keys_may_be_tuples_and_nan_is_one_key():
    keys = np.array([1, 0, 1, 1], np.int8), np.array([np.nan, 5.0, np.nan, 2.0])
    (first, second), sums = lf.group_by(keys, np.array([1, 2, 4, 8]))
    np.testing.assert_array_equal([first, second, sums], [[0, 1, 1], [5, 2, np.nan], [2, 8, 5]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda i, x: lf.scatter_reduce(x, x, 3), "indices must be of an integer type"),
        (lambda i, x: lf.scatter_reduce(i, x, -1), "negative"),
        (lambda i, x: lf.scatter_reduce(i, x, 2**31), "at most 2"),
        (lambda i, x: lf.scatter_reduce(i, x[1:], 3), "differ in length"),
        (lambda i, x: lf.scatter_reduce(i, x, 3, count=i[:1]), "no future count"),
        (lambda i, x: lf.scatter_reduce(i, x, 3, op=lambda a, b: a - b), "not associative"),
        (lambda i, x: lf.group_by(x + 1j, x), "keys must be real numbers"),
        (lambda i, x: lf.histogram(x, [0, 1], weights=x[1:]), "differ in length"),
        (lambda i, x: lf.histogram(x, [0, 1], weights=x.reshape(3, -1)), "the weights have the shape"),
        (lambda i, x: lf.histogram(x, [0, 1], weights=x, channels=3), "not both"),
        (lambda i, x: lf.histogram(x, [0, 1], channels=0), "number of channels"),
    ],
)
def test_refusals(call, message):
    indices, (items, _) = random_groups(30, 3)
    with pytest.raises(lf.Error, match=message):
        call(indices, items)


def test_weighted_histogram(device):
    _, (samples, weights) = random_groups(1000, 1)
    given = device.array(samples), 7
    sums = lf.histogram(*given, range=(0.6, 1.3), weights=device.array(weights))
    np.testing.assert_allclose(device.numpy(sums), np.histogram(samples, 7, (0.6, 1.3), weights=weights)[0])


def test_histogram_of_channels(device):
    image, edges = np.random.default_rng(0).integers(0, 256, (9, 11, 3), np.uint8), [0, 10, 100, 200]
    counts = lf.histogram(device.array(image), edges, channels=3)
    np.testing.assert_array_equal(
        device.numpy(counts), [np.histogram(image[..., each], edges)[0] for each in range(3)]
    )


def test_gradients_of_sums_by_index(torch):
    indices = torch.tensor([2, 0, 2, 3])
    items, init = (torch.rand(length, dtype=torch.float64, requires_grad=True) for length in (4, 5))

    def squares(items, init):
        return lf.scatter_reduce(indices, items, 5, init=init) ** 2

    assert torch.autograd.gradcheck(squares, (items, init))
    assert torch.autograd.gradgradcheck(squares, (items, init))
    compiled = torch.compile(squares, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(
        *(torch.autograd.grad(f(items, init).sum(), items) for f in (squares, compiled))
    )


def test_gradients_of_any_op(torch):
    indices, maps = random_groups(12, 4)
    indices, maps = torch.tensor(indices), tuple(torch.tensor(each, requires_grad=True) for each in maps)
    keys = torch.tensor([np.nan, 0.5, -1.0, 7.0])[indices]
    assert torch.autograd.gradcheck(
        lambda *ab: lf.scatter_reduce(indices, ab, 5, op=compose, init=(1.0, 0.0)), maps
    )
    assert torch.autograd.gradcheck(lambda *ab: lf.group_by(keys, ab, op=compose)[1], maps)


def test_a_key_gets_its_gradient_where_it_first_occurs(torch):
    keys = torch.tensor([5.0, 1.0, 5.0], requires_grad=True)
    distinct, _ = lf.group_by(keys, torch.ones(3))
    (distinct * torch.tensor([2.0, 3.0])).sum().backward()
    assert keys.grad.tolist() == [3, 2, 0]


def test_gradients_in_jax(jax):
    indices, items = jax.numpy.array([2, 0, 2]), jax.numpy.array([2.0, 3.0, 5.0])

    def by_index(items):
        return lf.scatter_reduce(indices, items, 3, op=lf.multiplies).sum()

    def by_key(items):
        return (lf.group_by(indices, items, out_count=True)[1] ** 2).sum()

    assert jax.jit(jax.grad(by_index))(items).tolist() == [5, 1, 2]
    assert jax.jit(jax.grad(by_key))(items).tolist() == [14, 6, 14]


def test_the_output_of_channels_has_a_row_for_each():
    with pytest.raises(lf.InvalidError, match=r"not \(2, 3\)"):
        lf.histogram(np.array([[0, 1]] * 3), 3, range=(0, 1), channels=2, out=np.zeros((3, 2), int))


def test_a_narrow_size_does_not_wrap_in_the_gradient(torch):
    items = torch.tensor([1.0, 2.0], requires_grad=True)
    lf.scatter_reduce(torch.tensor([254, 3]), items, np.uint8(255)).sum().backward()
    assert items.grad.tolist() == [1, 1]


def test_channels_that_are_not_the_last_axis_are_refused():
    planes = np.zeros((3, 2, 6))
    with pytest.raises(lf.InvalidError, match=r"last axis of the shape \(3, 2, 6\)"):
        lf.histogram(planes, [0, 1], channels=3)
    assert lf.histogram(planes, [0, 1], channels=3, count=6).tolist() == [[2], [2], [2]]


@pytest.mark.parametrize(
    ("call", "shape", "options"),
    [(lf.group_by, (3,), {}), (lf.reduce_by_key, (3,), {}), (lf.reduce_by_key, (3, 1), {"axis": 0})],
)
@pytest.mark.parametrize("op", [lf.plus, lf.multiplies])
def test_the_zeros_after_the_last_group_give_the_init_no_gradient(torch, call, shape, options, op):
    keys, items = torch.tensor([4, 4, 7]), torch.ones(shape, dtype=torch.float64)
    init = torch.tensor(2.0, dtype=torch.float64, requires_grad=True)
    call(keys, items, op=op, init=init, out_count=True, **options)[1].sum().backward()
    assert init.grad == 2
