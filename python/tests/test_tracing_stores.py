"""Python ops that store into the arrays that they capture."""

import lanefold as lf
import numpy as np
import pytest
from lanefold._runtime import plan_cache, work
from numpy.testing import assert_array_equal

PAIR = np.dtype([("key", "i4"), ("value", "f8")], align=True)


def running_sums(offsets, values, sums):
    def op(row):
        total = 0
        for k in range(offsets[row], offsets[row + 1]):
            total += values[k]
            sums[k] = total

    return op


def test_new_arrays_of_any_length_are_neither_compiled_for_nor_described(device, monkeypatch):
    def check(length):
        values, sums = device.array(np.arange(length)), device.array(np.zeros(length, np.int64))
        op = running_sums(device.array([0, 2, length]), values, sums)
        assert lf.for_each(lf.CountingIterator(0), op=op, count=2) is None
        assert_array_equal(device.numpy(sums), [0, 1, *np.cumsum(np.arange(2, length))])

    check(5)
    builds = plan_cache.build_count
    check(6)
    monkeypatch.setattr(work.Work, "run", None)
    check(300)
    assert plan_cache.build_count == builds


def counting_into(visits):
    return lambda i, *_: lf.atomic_add(visits, i, 1)


@pytest.mark.parametrize("shape", [(1,), (4099,), (67, 131)])
def test_the_op_runs_once_for_each_item(backend, shape):
    size = np.prod(shape)
    visits = backend.array(np.zeros(size + 1, np.int32))
    items = backend.array(np.arange(-1, size, dtype=np.int32))[1:].reshape(shape).T
    out = backend.array(np.ones(size + 1, np.int32))[1:].reshape(items.shape)
    lf.transform(items, op=counting_into(visits), out=out)
    assert not backend.numpy(out).any()
    assert_array_equal(backend.numpy(visits), [1] * size + [0])


def with_all_atomics(integers, reals, winners):
    def op(i):
        lf.atomic_add(integers, 0, i)
        lf.atomic_min(integers, 1, i + 5)
        lf.atomic_max(integers, 2, i)
        lf.atomic_and(integers, 3, i | 64)
        lf.atomic_or(integers, 4, i & 21)
        lf.atomic_xor(integers, -1, i * 3)
        lf.atomic_add(reals, (0, 0), 0.5)
        lf.atomic_min(reals, (0, 1), -float(i))
        lf.atomic_max(reals, (1, 0), np.nan if i == 77 else i)
        lf.atomic_add(winners, 1, lf.atomic_exchange(reals[1], 1, 2) == 0)
        lf.atomic_add(winners, 2, lf.atomic_compare_exchange(winners, 0, 0, 9) == 0)

    return op


@pytest.mark.parametrize(("integer", "real"), [("i4", "f8"), ("u8", "f4")])
def test_atomics_lose_no_update(device, integer, real):
    expected = np.array([0, 99, 0, 127, 0, 0], integer), np.zeros((2, 2), real), np.zeros(3, integer)
    arrays = list(map(device.array, expected))
    items = np.arange(6000)
    lf.for_each(device.array(np.tile(items, 21)), op=with_all_atomics(*arrays))
    in_python = with_all_atomics(*expected)
    for item in items:
        in_python(item)
    expected[0][0] *= 21
    expected[1][0, 0] *= 21
    for array, wanted in zip(arrays, expected, strict=True):
        assert_array_equal(device.numpy(array), wanted)


def with_all_stores(grid, source, pairs, flags, alias):
    def op(i):
        before = alias[0, 0]
        grid[0, 0] += 5
        grid[1] = (before, alias[0, 0], 2.9)
        grid[2:, 1:] = source[i : i + 2]
        grid[::-1, 0][:2] = -1
        pairs[i] = (7, before)
        flags[i] = 0.5

    return op


def test_every_kind_of_store_is_numpys(device):
    expected = np.ones((4, 3), np.int16), np.arange(5), np.zeros(2, PAIR), np.zeros(2, bool)
    arrays = list(map(device.array, expected))
    lf.for_each(device.array([1]), op=with_all_stores(*arrays, arrays[0][:]))
    with_all_stores(*expected, expected[0])(1)
    for array, wanted in zip(arrays, expected, strict=True):
        assert_array_equal(device.numpy(array), wanted)
    with pytest.raises(lf.InvalidError, match="raises an exception"):
        lf.for_each(device.array([4]), op=with_all_stores(*arrays, arrays[0][:]))


def storing_into(target):
    def op(pair):
        target[pair[0]] = pair[1]
        return 0

    return op


def test_a_bad_index_or_value_stores_nothing(backend):
    memory = backend.array(np.zeros(5, np.int8))
    for pair, message in [
        ((3, 1), "index 3 is out"),
        ((-4, 1), "index -4 is out"),
        ((0, 128), "does not fit"),
    ]:
        with pytest.raises(lf.InvalidError, match=message):
            lf.for_each(backend.array([pair], "i8, i8"), op=storing_into(memory[1:4]))
    assert not backend.numpy(memory).any()


def test_only_for_each_and_transform_take_such_an_op():
    items, op = np.arange(4), counting_into(np.zeros(4, np.int64))
    for call in [
        lambda: lf.reduce(items, op=op),
        lambda: lf.select(items, predicate=op),
        lambda: lf.adjacent_difference(items, op=op),
        lambda: lf.transform(lf.TransformIterator(items, op), op=abs),
        lambda: lf.transform(items, op=abs, out=lf.TransformOutputIterator(items.copy(), op)),
    ]:
        with pytest.raises(lf.UnsupportedError, match="only the op of for_each or transform"):
            call()


def test_a_store_never_races_with_the_arrays_of_the_call(device):
    items, other = device.array(np.arange(4)), device.array(np.arange(4))
    for _ in range(3):  # What follows must not be taken for this call, once that is recorded.
        lf.transform(items, op=counting_into(device.array(np.arange(4))), out=other)
    for target, message in [
        (items[::-1], "an input overlaps"),
        (other, "overlaps an array that an op captures"),
    ]:
        with pytest.raises(lf.InvalidError, match=message):
            lf.transform(items, op=counting_into(target), out=other)
    with pytest.raises(lf.InvalidError, match="an input overlaps"):
        lf.transform(lf.TransformIterator(items, lambda i: other[i]), op=counting_into(other))
    with pytest.raises(lf.InvalidError, match="an output's op captures"):
        out = lf.TransformOutputIterator(device.array(np.arange(4)), lambda i: other[i])
        lf.transform(items, op=counting_into(other), out=out)
    with pytest.raises(lf.InvalidError, match="future count"):
        lf.transform(items, op=counting_into(other), count=other[:1])


def test_for_each_gets_its_items_as_they_were(device):
    items = device.array(np.arange(20_000))

    def mirror(i):
        items[-1 - i] = i

    lf.for_each(items, op=mirror)
    assert_array_equal(device.numpy(items), np.arange(20_000)[::-1])


def copying(target, source):
    def op(i):
        target[i:] = source

    return op


def test_overlap_that_would_not_act_as_in_numpy_is_refused():
    first, numbers, pairs = np.array([1]), np.arange(4), np.zeros(2, PAIR)
    for _ in range(3):
        lf.for_each(first, op=copying(numbers, np.arange(3)))

    def swap(i):
        pairs[0], pairs[i] = pairs[i], pairs[0]

    halves, scalar = numbers.view(np.int32), numbers[0, ...]
    for op, message in [
        (copying(numbers, numbers[:3]), "from which it copies"),
        (swap, "whose structs it reads"),
        (lambda i: lf.atomic_add(numbers, 0, halves[i]), "of another type"),
        (lambda i: lf.atomic_add(numbers, 0, scalar), "no dimensions"),
        (counting_into(np.frombuffer(bytes(16), np.int64)), "read-only"),
    ]:
        with pytest.raises(lf.InvalidError, match=message):
            lf.for_each(first, op=op)


@pytest.mark.parametrize(
    ("target", "message"),
    [(np.zeros(2, np.int8), "not of int8"), (np.zeros((2, 2)), "each dimension"), ([0, 0], "captured array")],
)
def test_what_an_atomic_cannot_change_is_refused(target, message):
    with pytest.raises(lf.TraceError, match=message):
        lf.for_each(np.arange(2), op=counting_into(target))


def test_only_a_tensor_that_is_written_gets_a_new_version(torch, place):
    offsets, values = torch.tensor([0, 2], device=place), torch.arange(2, device=place)
    for _ in range(4):
        sums = torch.zeros_like(values)
        lf.for_each(lf.CountingIterator(0), op=running_sums(offsets, values, sums), count=1)
        assert (sums.tolist(), sums._version, values._version) == ([0, 1], 1, 0)


def test_stores_are_refused_under_gradients(torch, variable):
    x = variable([1.0, 2.0])
    total = torch.zeros_like(x)

    def op(value):
        return lf.atomic_add(total, 0, value)

    with torch.no_grad():
        for _ in range(3):
            lf.transform(x, op=op)
    for call in (lf.transform, lf.for_each, torch.compile(lf.transform, backend="eager")):
        with pytest.raises(lf.UnsupportedError, match="has gradients"):
            call(x, op=op)
    total.requires_grad_()
    with pytest.raises(lf.UnsupportedError, match="has gradients"):
        lf.transform(x.detach(), op=op)
    assert total.tolist() == [9.0, 0.0]


def test_an_array_of_jax_is_never_written(jax):
    items, visits = jax.numpy.arange(2), jax.numpy.zeros(2, "int32")
    with pytest.raises(lf.UnsupportedError, match="JAX's"):
        lf.transform(items, op=counting_into(visits))
    with pytest.raises(lf.InvalidError, match="read-only"):
        lf.for_each(items, op=counting_into(visits))
