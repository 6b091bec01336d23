"""Outputs whose indices repeat: a transform keeps the last item, and for other calls they are bad data."""

import lanefold as lf
import numpy as np
import pytest

ITEMS = [4, 9, 2, 7]
EACH_ALONE = [0, 1, 2, 3, 4]


def test_scatter_keeps_the_last_of_equal_indices(backend):
    indices = np.random.default_rng(0).integers(0, 1000, 20_000)
    items, expected = np.arange(20_000.0), np.zeros(1001)
    expected[indices] = items
    spread = lf.scatter(backend.array(indices), backend.array(items), 1001)
    assert np.array_equal(backend.numpy(spread), expected)

    indices, items = backend.array([2, 2, 0, 2]), backend.array([1.0, 2, 3, 4])
    for count in (3, backend.array([3])):
        out = lf.scatter(indices, items, out=backend.array([9.0] * 3), count=count)
        assert backend.numpy(out).tolist() == [3, 9, 2]
    with pytest.raises(lf.InvalidError, match=r"item 1 .* has the index 3"):
        lf.scatter(backend.array([1, 3]), backend.array([5.0, 6]), out=out)


def test_an_update_in_place_is_made_once_for_each_place(backend):
    indices = np.random.default_rng(1).integers(0, 50, 20_000)
    expected = np.arange(60)
    values = backend.array(expected.copy())
    picked = lf.PermutationIterator(values, backend.array(indices))
    lf.transform(picked, op=lambda item: item + 100, out=picked)
    expected[indices] += 100
    assert np.array_equal(backend.numpy(values), expected)


def test_a_promise_holds_only_for_the_call_that_makes_it(device):
    items, out = device.array(ITEMS), device.array([0] * 4)
    for _ in range(3):
        promised = lf.PermutationIterator(out, device.array([3, 2, 1, 0]), distinct=True)
        lf.inclusive_scan(items, out=promised)
        assert device.numpy(out).tolist() == [22, 15, 13, 4]
    with pytest.raises(lf.InvalidError, match="both have the index 3"):
        lf.inclusive_scan(items, out=lf.PermutationIterator(out, device.array([3, 2, 3, 0])))


@pytest.mark.parametrize(
    ("call", "results"),
    [
        (lambda items, out, device: lf.sort(items, out=out), sorted(ITEMS)),
        (lambda items, out, device: lf.segmented_reduce(items, device.array(EACH_ALONE), out=out), ITEMS),
        (lambda items, out, device: lf.unique(items, out=out), ITEMS),
        (
            lambda items, out, device: lf.transform(
                lf.ZipIterator(items, items), op=lf.identity, out=lf.ZipIterator(device.array(ITEMS), out)
            ),
            ITEMS,
        ),
    ],
    ids=["sort", "segmented_reduce", "unique", "zip"],
)
def test_other_calls_refuse_an_index_that_repeats(device, call, results):
    items, values = device.array(ITEMS), device.array([0] * 4)
    with pytest.raises(lf.InvalidError, match="items 1 and 3 of an output both have the index 0"):
        call(items, lf.PermutationIterator(values, device.array([2, 0, 1, 0])), device)
    assert device.numpy(values).tolist() == [0] * 4
    call(items, lf.PermutationIterator(values, device.array([3, 2, 1, 0])), device)
    assert device.numpy(values).tolist() == results[::-1]
