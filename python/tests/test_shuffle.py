"""The iterator that gives indices in a random order."""

import lanefold as lf
import numpy as np
import pytest


def order_of(length, seed, backend):
    return backend.numpy(lf.transform(lf.ShuffleIterator(length, seed), op=lf.identity, backend=backend))


def test_a_seed_gives_one_order_everywhere(backend):
    assert order_of(8, 42, backend).tolist() == [7, 4, 0, 1, 6, 2, 5, 3]


def test_each_index_comes_once_and_nothing_compiles_again(device):
    order_of(1, 0, device)
    compiles = lf.compile_count()
    for length in (0, 1, 2, 255, 256, 257, 100_000):
        assert np.array_equal(np.sort(order_of(length, 2**64 - 1, device)), np.arange(length))
    assert not np.array_equal(order_of(100, 1, device), order_of(100, 2, device))
    assert lf.compile_count() == compiles


def test_it_shuffles_an_array_and_samples_a_vast_range(device):
    values = np.arange(50.0) ** 2
    shuffled = lf.gather(device.array(values), lf.ShuffleIterator(50, 3))
    assert np.array_equal(device.numpy(shuffled), values[order_of(50, 3, device)])
    first = lf.transform(lf.ShuffleIterator(2**40, 7), op=lf.identity, count=1, backend=device)
    assert device.numpy(first).tolist() == [1031576537228]


def test_a_saved_plan_keeps_it():
    plan = lf.plan(lf.transform, lf.ShuffleIterator(8, 42), op=lf.identity, backend="host")
    assert lf.Plan.load(plan.save(), "host").source == plan.source


def test_mistakes_are_refused():
    with pytest.raises(lf.InvalidError, match="the length must not be negative"):
        lf.ShuffleIterator(-1)
    with pytest.raises(lf.InvalidError, match="the seed must not be negative"):
        lf.ShuffleIterator(3, -1)
    with pytest.raises(lf.InvalidError, match="holds 3 items, but the count is 4"):
        lf.reduce(lf.ShuffleIterator(3), count=4, backend="host")
    with pytest.raises(lf.InvalidError, match="shuffle iterator is input-only"):
        lf.inclusive_scan(np.arange(3), out=lf.ShuffleIterator(3))


def test_other_seeds_are_not_in_place():
    values = np.arange(20)[::2]
    first, second = (lf.PermutationIterator(values, lf.ShuffleIterator(10, seed)) for seed in (1, 2))
    with pytest.raises(lf.InvalidError, match="overlaps"):
        lf.transform(first, op=lf.identity, out=second)


def test_gradients_go_back_through_it(torch, variable, device):
    values = variable([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])
    lf.gather(values, lf.ShuffleIterator(8, 42))[0].backward()
    assert values.grad.tolist() == [0, 0, 0, 0, 0, 0, 0, 1]
