"""Merges, set operations and repeats, beside NumPy, and under PyTorch and JAX."""

from collections import Counter

import lanefold as lf
import numpy as np
import pytest


def sorted_numbers(count, seed):
    return np.sort(np.random.default_rng(seed).integers(0, 3000, count)).astype(np.float64)


def test_merge_is_a_stable_sort_of_both_inputs(device):
    for a_count, b_count in (9000, 5000), (0, 3), (0, 0):
        a, b = sorted_numbers(a_count, 0), sorted_numbers(b_count, 1)
        order = np.argsort(np.concatenate([a, b]), kind="stable")
        positions = device.array(np.arange(a_count + b_count))
        keys, items = lf.merge_by_key(
            device.array(a), positions[:a_count], device.array(b), positions[a_count:]
        )
        assert np.array_equal(device.numpy(items), order)
        assert np.array_equal(device.numpy(keys), np.concatenate([a, b])[order])
        assert np.array_equal(device.numpy(lf.merge(device.array(a), device.array(b))), device.numpy(keys))


def test_merge_takes_an_order_views_and_an_output(device):
    numbers, out = device.array([1, -2, -2, 3, 4, 5]), device.array(np.zeros(6, np.int64))
    assert lf.merge(numbers[::2], numbers[1::2], less=lambda a, b: abs(a) < abs(b), out=out) is out
    assert device.numpy(out).tolist() == [1, -2, -2, 3, 4, 5]
    with pytest.raises(lf.InvalidError, match="overlaps"):
        lf.merge(numbers[::2], numbers[1::2], less=lambda a, b: abs(a) < abs(b), out=numbers)


@pytest.mark.parametrize(
    ("operation", "of_counters"),
    [
        (lf.set_union, lambda a, b: a | b),
        (lf.set_intersection, lambda a, b: a & b),
        (lf.set_difference, lambda a, b: a - b),
        (lf.set_symmetric_difference, lambda a, b: (a - b) + (b - a)),
    ],
    ids=["union", "intersection", "difference", "symmetric_difference"],
)
def test_set_operations_count_copies(device, operation, of_counters):
    a, b = sorted_numbers(9000, 0), sorted_numbers(5000, 1)
    expected = sorted(of_counters(Counter(a.tolist()), Counter(b.tolist())).elements())
    assert device.numpy(operation(device.array(a), device.array(b))).tolist() == expected
    whole, count = operation(device.array(a), device.array(b), out_count=True)
    assert device.numpy(whole)[: int(count)].tolist() == expected


def test_inputs_that_do_not_go_together_are_refused():
    numbers = np.arange(4.0)
    for call, cause in [
        (lambda: lf.merge(numbers, numbers.astype(np.float32)), "one type, not float64 and float32"),
        (lambda: lf.merge(numbers.reshape(2, 2), numbers), "`a` must have one dimension"),
        (lambda: lf.set_union(numbers, lf.CountingIterator(0.0)), "`b` is unbounded"),
        (lambda: lf.merge_by_key(numbers, numbers[:3], numbers, numbers), "differ in length"),
        (lambda: lf.set_union(numbers, numbers + 9, out=np.empty(5)), "holds 5 of the 8 results"),
        (lambda: lf.repeat(numbers, np.ones(3, np.int64)), "differ in length"),
        (lambda: lf.repeat(numbers, numbers, size=6), "an integer type"),
        (lambda: lf.repeat(numbers, -1), "negative"),
    ]:
        with pytest.raises(lf.InvalidError, match=cause):
            call()


def test_repeat_is_that_of_numpy(device):
    items = sorted_numbers(6000, 0)
    for counts in np.arange(6000) % 3, np.where(np.arange(6000) == 4000, 70_000, 0), np.zeros(6000, np.int64):
        results = lf.repeat(device.array(items), device.array(counts))
        assert np.array_equal(device.numpy(results), np.repeat(items, counts))
    assert np.array_equal(device.numpy(lf.repeat(device.array(items), 3)), np.repeat(items, 3))
    assert lf.repeat(device.array(items[:0]), device.array(counts[:0])).shape == (0,)
    lf.plan(lf.repeat, items, counts)


def test_repeat_takes_rows(device):
    rows, counts = np.arange(24.0).reshape(2, 3, 4), np.array([2, 0, 3])
    results = lf.repeat(device.array(rows), device.array(counts), axis=1)
    assert np.array_equal(device.numpy(results), np.repeat(rows, counts, axis=1))
    assert np.array_equal(device.numpy(lf.repeat(device.array(rows), 2, axis=-2)), np.repeat(rows, 2, axis=1))


def test_bad_counts_are_named(device):
    items = device.array([1.0, 2.0, 3.0])
    with pytest.raises(lf.InvalidError, match="item 1 has the negative count -9"):
        lf.repeat(items, device.array([1, -9, 1]))
    with pytest.raises(lf.InvalidError, match="add up to 3, but the size is 4"):
        lf.repeat(items, device.array([1, 1, 1]), size=4)


def test_gradients_in_pytorch(torch, place, variable):
    a, b = variable([1.0, 4.0, 6.0]), variable([2.0, 5.0])
    counts = torch.tensor([2, 0, 3], device=place)
    assert torch.autograd.gradcheck(lf.merge, (a, b))
    assert torch.autograd.gradcheck(lambda x, y: lf.merge_by_key(x, x * x, y, -y), (a, b))
    assert torch.autograd.gradcheck(lambda x: lf.repeat(x, counts), a)
    assert torch.autograd.gradcheck(lambda x: lf.repeat(x, 2), a)
    assert torch.autograd.gradcheck(lambda x: lf.repeat(x[:, None] * x, counts, axis=0), a)
    assert torch.autograd.gradgradcheck(lambda x: lf.repeat(x, counts) ** 2, a)


def test_one_compiled_graph_serves_any_number_of_items(torch, place, variable):
    def function(items, counts):
        repeated = lf.repeat(items, counts, size=5)
        return lf.merge(repeated, lf.repeat(items, 2)), lf.set_union(
            items.detach(), items.detach(), out_count=True
        )[1]

    torch.compiler.reset()
    compiled = torch.compile(function, backend="aot_eager", fullgraph=True, dynamic=True)
    for stance, listed in ("default", [2, 0, 3]), ("fail_on_recompile", [1, 2, 0, 2]):
        items, counts = variable(np.arange(len(listed))), torch.tensor(listed, device=place)
        with torch.compiler.set_stance(stance):
            merged, count = compiled(items, counts)
        assert torch.equal(merged, items.repeat_interleave(counts + 2))
        assert count == len(items)
        assert torch.autograd.grad(merged.sum(), items)[0].tolist() == (counts + 2).tolist()


def test_repeat_under_jax_needs_its_size_only_when_compiled(jax):
    items, counts = jax.numpy.array([1.0, 2.0, 3.0]), jax.numpy.array([2, 0, 3])
    assert lf.repeat(items, counts).tolist() == [1, 1, 3, 3, 3]
    gradient = jax.jit(jax.grad(lambda x, n: (lf.repeat(x, n, size=5) * jax.numpy.arange(5)).sum()))
    assert gradient(items, counts).tolist() == [1, 0, 9]
    with pytest.raises(lf.UnsupportedError, match="give `size`"):
        jax.jit(lf.repeat)(items, counts)


def test_merges_under_jax(jax):
    a, b = jax.numpy.array([1.0, 4.0]), jax.numpy.array([2.0, 4.0])
    gradients = jax.jit(jax.grad(lambda x, y: (lf.merge(x, y) * jax.numpy.arange(4)).sum(), (0, 1)))(a, b)
    assert [each.tolist() for each in gradients] == [[0, 2], [1, 3]]
    assert lf.set_union(a, b).tolist() == [1, 2, 4]


def test_an_eager_repeat_under_jax_waits_to_refuse_bad_counts(jax):
    items, counts = jax.numpy.arange(3.0), jax.numpy.array([1, 0, 2])
    assert lf.repeat(items, counts, size=3).tolist() == [0, 2, 2]
    # These counts are still being computed when the call is made.
    slowly = jax.jit(lambda ones: counts + ((ones @ ones).min() > 0))
    with pytest.raises(lf.InvalidError, match="add up to 6"):
        lf.repeat(items, slowly(jax.numpy.ones((1000, 1000))), size=3)
