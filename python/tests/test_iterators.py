"""Iterators as inputs and outputs, and their kinds."""

import lanefold as lf
import numpy as np
import pytest


def scaled_by(factor):
    return lambda value: value * factor


def test_host_reports_the_first_index_out_of_range():
    with pytest.raises(lf.InvalidError, match="item 1 of the input has the index 9, but there are 4 values"):
        lf.reduce(lf.PermutationIterator(np.arange(4), np.array([0, 9, -1])))


def test_generators_need_no_arrays(device):
    squares = lf.GenerateIterator(lambda index: index * index)
    inputs = (lf.CountingIterator(10), lf.ConstantIterator(100), squares)
    result = lf.transform(*inputs, op=lambda a, b, c: a + b + c, count=3, backend=device)
    assert device.numpy(result).tolist() == [110, 112, 116]


def test_adaptors_nest(backend):
    evens = lf.StridedIterator(lf.TakeIterator(lf.CountingIterator(), 5), 2)
    values = lf.CacheModifiedIterator(backend.array([1, 2, 3, 4, 5]))
    gathered = lf.PermutationIterator(values, lf.ReverseIterator(evens))
    assert backend.numpy(lf.inclusive_scan(gathered)).tolist() == [5, 8, 9]


def test_scatter_takes_its_count_from_the_indices(device):
    out = device.array([0, 0, 0])
    lf.inclusive_scan(lf.ConstantIterator(1), out=lf.PermutationIterator(out, device.array([2, 0])))
    assert device.numpy(out).tolist() == [2, 0, 1]


def test_zip_in_and_out_with_a_tuple_init(device):
    items = lf.ZipIterator(device.array([1, 2], np.int32), device.array([1 + 2j, 3 + 4j], np.complex64))
    count, phase = device.array([0]), device.array([0], np.complex64)
    lf.reduce(items, out=lf.ZipIterator(count, phase), init=(10, 0))
    assert (count[0], phase[0]) == (13, 4 + 6j)


def test_zip_reduces_to_a_record():
    indexed = lf.ZipIterator(np.array([4.0, 1.0, 1.0]), lf.CountingIterator())
    least = lf.reduce(indexed, op=lambda a, b: b if b[0] < a[0] else a)
    assert (least["value_0"], least["value_1"]) == (1.0, 1)


def test_output_transform_gets_wide_sums_and_new_state(device):
    items, out = device.array([200, 200], np.uint8), device.array([0.0])
    lf.reduce(items, out=lf.TransformOutputIterator(out, scaled_by(0.25)))
    assert out[0] == 100
    compiles = lf.compile_count()
    lf.reduce(items, out=lf.TransformOutputIterator(out, scaled_by(0.5)))
    assert out[0] == 200
    assert lf.compile_count() == compiles


def test_discarded_scan_still_has_a_total(device):
    total = device.array([0])
    squares = lf.TransformIterator(device.array([1, 2, 3]), lambda value: value * value)
    lf.inclusive_scan(squares, out=lf.DiscardIterator(), total=total)
    assert total[0] == 14


def test_kind_follows_structure_and_not_state():
    def variants(length, number):
        items = np.arange(length)
        return [
            lf.CountingIterator(number),
            lf.CountingIterator(number, np.int32),
            lf.ConstantIterator(number),
            lf.ReverseIterator(items),
            lf.ReverseIterator(items.astype(float)),
            lf.StridedIterator(items, number),
            lf.TransformIterator(items, scaled_by(number)),
            lf.TransformIterator(items, lambda value: value + number),
            lf.TransformOutputIterator(items, scaled_by(number)),
            lf.TransformOutputIterator(items, lambda pair: pair.value_0 * number),
            lf.ZipIterator(items, lf.CountingIterator(number)),
            lf.ZipIterator(lf.CountingIterator(number), items),
        ]

    kinds = [iterator.kind for iterator in variants(3, 2)]
    assert kinds == [iterator.kind for iterator in variants(9, 5)]
    assert len(set(kinds)) == len(kinds)


@pytest.mark.parametrize(
    ("items", "out", "message"),
    [
        (lf.ReverseIterator(lf.CountingIterator()), None, "unbounded"),
        (np.arange(2), lf.CountingIterator(), "input-only"),
        (lf.TransformOutputIterator(np.arange(2), lf.negate), None, "output-only"),
        (np.arange(2), lf.ZipIterator(np.arange(2), np.arange(2)), "zip of 2"),
    ],
)
def test_misused_iterators_are_refused(items, out, message):
    with pytest.raises(lf.InvalidError, match=message):
        lf.inclusive_scan(items, out=out, count=2)


def test_unbounded_iterators_advance(device):
    squares = lf.GenerateIterator(lambda index: index * index)
    gathered = lf.PermutationIterator(device.array(range(100, 120)), lf.StridedIterator(squares, 2))
    later = (lf.CountingIterator(np.int8(126)) + 1, 2 + lf.ConstantIterator(7), gathered + 3 + -2)
    result = lf.transform(lf.ZipIterator(*later), op=lf.identity, count=2)
    assert device.numpy(result).tolist() == [(127, 7, 104), (-128, 7, 116)]


def test_bounded_iterators_advance_as_inputs_and_outputs(backend):
    table, row = np.arange(3000).reshape(3, 1000), np.arange(1000)
    items = lf.TransformIterator((backend.array(table), backend.array(row)), lambda pair: pair[0] - pair[1])
    out = backend.array(np.zeros(3000, int))
    lf.inclusive_scan(items + 3, out=lf.ReverseIterator(out) + 1)
    expected = [0, *np.cumsum((table - row).ravel()[3:]), 0, 0]
    assert backend.numpy(out).tolist() == expected[::-1]


def test_an_iterator_cannot_start_before_its_first_item():
    with pytest.raises(lf.InvalidError, match="offset must not be negative"):
        lf.ReverseIterator(np.arange(3)) + -1
    with pytest.raises(TypeError, match="unsupported operand"):
        lf.CountingIterator() + 0.5


def test_iterators_have_a_shape_and_a_length():
    table = lf.ZipIterator(np.ones((2, 3)), np.ones(3))
    assert (table.shape, len(table)) == ((2, 3), 6)
    assert (lf.StridedIterator(table, 4).shape, len(table + 5), len(table + 9)) == ((2,), 1, 0)
    assert table + 9
    assert lf.CountingIterator().shape is None
    with pytest.raises(TypeError, match="unbounded"):
        len(lf.CountingIterator())


def test_an_iterator_shows_its_structure():
    zipped = lf.ZipIterator(np.ones((2, 3), np.float32), lf.CountingIterator(5))
    assert repr(lf.TakeIterator(lf.TransformIterator(zipped, scaled_by), 4)) == (
        "TakeIterator(TransformIterator(ZipIterator(float32[2, 3], CountingIterator(start=np.int64(5))), "
        "op=scaled_by), length=4)"
    )
    for _ in range(100):
        zipped = lf.ZipIterator(zipped, zipped)
    assert len(repr(zipped)) < 2000
