"""The sorts, against NumPy's stable ones."""

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold.compute import DoubleBuffer, OpKind, SortOrder

COUNT = 5000


def few_floats(*shape):
    """With many ties, some of which differ in their bits."""
    choices = np.float32([-np.inf, -2.5, -0.0, 0.0, 1, 7, np.inf, np.nan, -np.nan])
    return np.random.default_rng(0).choice(choices, shape)


def integers(*shape):
    return np.random.default_rng(1).integers(0, 1000, shape, np.uint32)


def stable_order(keys, axis=-1):
    return np.argsort(keys, axis, kind="stable")


def descending_order(keys):
    return stable_order(-np.where(np.isnan(keys), np.inf, np.clip(keys, -100, 100)))


def assert_same(device, actual, expected):
    actual = device.numpy(actual)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert actual.tobytes() == expected.tobytes()


def test_radix_sort_by_key_descending(backend):
    keys = few_floats(COUNT)
    results = lf.radix_sort_by_key(backend.array(keys), lf.CountingIterator(0), descending=True)
    order = descending_order(keys)
    assert_same(backend, results[0], keys[order])
    assert_same(backend, results[1], order)


def test_radix_sort_by_a_range_of_bits(device):
    keys = integers(COUNT)
    for begin, end in [(0, 32), (2, 5), (4, 4)]:
        digits = (keys.astype(np.int64) >> begin) % 2 ** (end - begin)
        result = lf.radix_sort(device.array(keys), bit_range=(begin, end))
        assert_same(device, result, keys[stable_order(digits)])
    for bits, message in [((0, 33), "no range"), ((5, 4), "no range"), ((-1, 4), "negative"), ((1,), "end")]:
        with pytest.raises(lf.InvalidError, match=message):
            lf.radix_sort(device.array(keys), bit_range=bits)


@pytest.mark.parametrize("shape", [(COUNT,), (5, 300)])
def test_radix_sort_of_a_tuple_is_a_lexsort(device, shape):
    major, minor = few_floats(*shape), integers(*shape).astype(np.int16) - 500
    results = lf.radix_sort((device.array(major), device.array(minor)))
    order = np.lexsort((minor, major))
    for result, keys in zip(results, (major, minor), strict=True):
        assert_same(device, result, np.take_along_axis(keys, order, -1))


def test_merge_sort_of_structs_in_place_by_a_function(device):
    rows = np.zeros(COUNT, [("rank", np.uint32), ("serial", np.int32)])
    rows["rank"], rows["serial"] = integers(COUNT), np.arange(COUNT)
    items = device.array(rows)
    assert lf.merge_sort(items, less=lambda a, b: a.rank < b.rank, out=items) is items
    assert_same(device, items, rows[stable_order(rows["rank"])])


def test_arg_sort_of_all_items(device):
    keys = few_floats(50, 40)
    assert_same(device, lf.arg_sort(device.array(keys), axis=None), stable_order(keys, None))
    assert_same(device, lf.arg_sort(device.array(keys.ravel()), count=9), stable_order(keys.ravel()[:9]))


@pytest.mark.parametrize("sort", [lf.sort_by_key, lf.merge_sort_by_key])
def test_a_future_count_leaves_zeros_after_the_results(device, sort):
    keys = integers(COUNT)
    for count in (COUNT, 0, 70, 70):
        results = sort(device.array(keys), lf.CountingIterator(0), count=device.array(np.array([count])))
        order = stable_order(keys[:count])
        assert_same(device, results[0], np.pad(keys[order], (0, COUNT - count)))
        assert_same(device, results[1], np.pad(order, (0, COUNT - count)))


def test_segmented_sort_by_key_and_an_op(backend):
    keys, offsets = integers(COUNT), [3, 10, 10, 4000]
    by_remainder = lf.Op("[](auto m, auto a, auto b) { return a % m < b % m; }", result=bool, state=7)
    arrays = (backend.array(keys), backend.array(np.arange(COUNT)), backend.array(offsets))
    results = lf.segmented_sort_by_key(*arrays, less=by_remainder)
    order = np.arange(COUNT)
    for begin, end in [(3, 10), (10, 4000)]:
        order[begin:end] = begin + stable_order(keys[begin:end] % 7)
    assert_same(backend, results[0], keys[order])
    assert_same(backend, results[1], order)
    if backend == "host":
        with pytest.raises(lf.InvalidError, match="segment 1 ends"):
            lf.segmented_sort_by_key(*arrays[:2], np.array([0, 9, 5]), less=by_remainder)


def test_segments_by_begins_and_ends(backend):
    keys, begins, ends = few_floats(4 * COUNT), [9000, 3, 7, 40], [19_000, 7, 7, 4000]
    expected = keys.copy()
    for begin, end in zip(begins, ends, strict=True):
        expected[begin:end] = keys[begin:end][stable_order(keys[begin:end])]
    items, begins = backend.array(keys), backend.array(begins)
    assert_same(backend, lf.segmented_sort(items, begins=begins, ends=backend.array(ends)), expected)
    # In place, the call first runs its checks, which have launches of their own.
    own = backend.array(keys)
    assert_same(backend, lf.segmented_sort(own, begins=begins, ends=backend.array(ends), out=own), expected)
    with pytest.raises(lf.InvalidError, match="overlaps another at item 9000"):
        lf.segmented_sort(items, begins=begins, ends=backend.array([19_000, 7, 7, 9001]))


def test_a_sort_may_overwrite_its_inputs(backend):
    keys, values = integers(4 * COUNT), np.arange(4 * COUNT)
    arrays = backend.array(keys.copy()), backend.array(values.copy())
    results = lf.sort_by_key(*arrays, overwrite_input=True)
    assert_same(backend, results[0], np.sort(keys))
    assert_same(backend, results[1], stable_order(keys))
    with pytest.raises(lf.InvalidError, match="may be overwritten"):
        lf.sort_by_key(*arrays, out=arrays[1], overwrite_input=True)


def test_a_read_only_input_is_not_overwritten():
    keys = integers(4 * COUNT)
    keys.flags.writeable = False
    assert np.array_equal(lf.sort(keys, overwrite_input=True, backend="simulator"), np.sort(keys))
    assert np.array_equal(keys, integers(4 * COUNT))


def test_rows_are_sorted_by_default(device):
    keys = few_floats(7, 300)
    expected = np.take_along_axis(keys, stable_order(keys), -1)
    assert_same(device, lf.merge_sort(device.array(keys)), expected)
    assert_same(device, lf.radix_sort(device.array(keys)), expected)
    assert_same(device, lf.merge_sort(device.array(keys).T, axis=0), expected.T)
    assert_same(device, lf.segmented_sort(device.array(keys), length=300), expected.ravel())
    for shape in [(0, 3), (3, 0)]:
        assert lf.merge_sort(device.array(few_floats(*shape))).shape == shape


def test_arg_sort_along_an_inner_axis(device):
    keys = few_floats(4, 50, 3)
    assert_same(device, lf.arg_sort(device.array(keys), axis=1), stable_order(keys, 1))


def test_columns_in_place(device):
    keys = few_floats(60, 5)
    items = device.array(keys)
    assert lf.radix_sort(items, axis=0, descending=True, out=items) is items
    assert_same(device, items, np.take_along_axis(keys, descending_order(keys.T).T, 0))


ROWS, FLAT = np.zeros((2, 3)), np.zeros(6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.merge_sort(FLAT, axis=1), "axis"),
        (lambda: lf.merge_sort(ROWS, count=2), "axis=None"),
        (lambda: lf.merge_sort(ROWS, count=np.array([2])), "axis=None"),
        (lambda: lf.segmented_sort(FLAT, length=2, count=np.array([2])), "future count"),
        (lambda: lf.merge_sort(ROWS, out=ROWS.T.copy()), "shape"),
        (lambda: lf.merge_sort(FLAT, out=FLAT[::-1]), "overlaps"),
        (lambda: lf.merge_sort(ROWS, axis=0, out=lf.ReverseIterator(FLAT)), "last axis"),
        (lambda: lf.merge_sort(lf.CountingIterator(0)), "unbounded"),
        (lambda: lf.merge_sort(np.zeros(2, [("a", "i4")])), "less"),
        (lambda: lf.merge_sort_by_key(FLAT, FLAT[1:]), "differ in length"),
        (lambda: lf.radix_sort(FLAT.astype(complex)), "real numbers"),
        (lambda: lf.radix_sort(ROWS.astype(complex)), "real numbers"),
        (lambda: lf.radix_sort(ROWS, bit_range=(0, 8)), "one dimension"),
        (lambda: lf.segmented_sort(FLAT), "one way"),
        (lambda: lf.segmented_sort(FLAT, length=2, segment_count=1), "segment_count"),
        (lambda: compute.merge_sort(FLAT, FLAT, FLAT, None, OpKind.LESS, 6), "values need"),
        (lambda: compute.radix_sort(FLAT, None, None, None, SortOrder.ASCENDING, 6), "keys need"),
    ],
)
def test_mistakes_are_refused(call, message):
    with pytest.raises(lf.Error, match=message):
        call()


def test_compute_merge_sort_and_its_object(device):
    keys = few_floats(COUNT)
    arrays = [device.array(each) for each in (keys, np.arange(COUNT), keys, np.zeros(COUNT, np.int64))]
    sorter = compute.make_merge_sort(*arrays, OpKind.GREATER)
    compiles = lf.compile_count()
    sorter(device.array(np.full(sorter(None, *arrays, COUNT), 0xFF, np.uint8)), *arrays, COUNT)
    assert_same(device, arrays[3], descending_order(keys))
    compute.merge_sort(*arrays, OpKind.GREATER, 10)
    assert_same(device, arrays[2][:10], keys[descending_order(keys[:10])])
    assert lf.compile_count() == compiles


def test_compute_radix_sort_of_keys_alone(device):
    keys = integers(COUNT)
    d_in, d_out = device.array(keys), device.array(keys)
    compute.radix_sort(d_in, d_out, None, None, SortOrder.ASCENDING, COUNT, begin_bit=3)
    assert_same(device, d_out, keys[stable_order(keys >> 3)])


def test_compute_radix_sort_leaves_its_result_current(device):
    keys = integers(COUNT)
    d_keys, d_values = (DoubleBuffer(device.array(x), device.array(0 * x)) for x in (keys, np.arange(COUNT)))
    arguments = (d_keys, None, d_values, None)
    sorter = compute.make_radix_sort(*arguments, SortOrder.DESCENDING)
    compiles = lf.compile_count()
    temp_storage = device.array(np.full(sorter(None, *arguments, COUNT), 0xFF, np.uint8))
    assert d_keys.selector == 0

    # A sort by the low bits and then one by the others make a whole one.
    sorter(temp_storage, *arguments, COUNT, 0, 4)
    compute.radix_sort(*arguments, SortOrder.DESCENDING, COUNT, 4)
    order = stable_order(~keys)
    assert_same(device, d_keys.current(), keys[order])
    assert_same(device, d_values.current(), order)
    assert lf.compile_count() == compiles
