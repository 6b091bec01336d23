"""A for_each gets its items as they were before the call, whatever its op writes."""

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SIZE = 20_000
MIRROR = lf.Op("[](auto s, int64_t i) { s.items[s.last - i] = i; }", result=None)


def mirror_into(items):
    return MIRROR.with_state({"items": items, "last": SIZE - 1})


def test_state_that_is_the_input(backend):
    items = backend.array(np.arange(SIZE))
    lf.for_each(items, op=mirror_into(items))
    assert_array_equal(backend.numpy(items), np.arange(SIZE)[::-1])


@pytest.mark.parametrize(
    "read",
    [
        lambda items: lf.ReverseIterator(items),
        lambda items: items.reshape(2, -1).T,
        lambda items: lf.TransformIterator(lf.CountingIterator(), lambda i: items[i]),
    ],
)
def test_state_that_the_input_reaches(device, read):
    items = device.array(np.arange(SIZE))
    lf.for_each(read(items), op=mirror_into(items), count=SIZE)
    assert_array_equal(device.numpy(items), np.arange(SIZE)[::-1])


def test_only_the_items_of_a_future_count_are_visited(device):
    items = device.array(np.arange(SIZE))
    lf.for_each(items, op=mirror_into(items), count=device.array([2]))
    assert_array_equal(device.numpy(items), [*range(SIZE - 2), 1, 0])


def test_state_that_holds_the_future_count_is_refused(device):
    items = device.array(np.ones(SIZE, np.int64))
    with pytest.raises(lf.InvalidError, match="overlaps the future count"):
        lf.for_each(device.array([0]), op=mirror_into(items), count=items[-1:])
