"""Results that a call makes on request, those that become tuples, and their inference without memory."""

from types import SimpleNamespace

import lanefold as lf
import numpy as np
import pytest
from lanefold._runtime.replay import DESCRIBERS
from lanefold._staging.inference import Outline, infer
from lanefold._staging.trees import leaves, mapped

TABLE = np.arange(6.0).reshape(2, 3)
OFFSETS = np.array([0, 2, 2, 3])
KEYS = np.array([7, 7, 9])


def listed(results, backend=None):
    return mapped(lambda array: (array if backend is None else backend.numpy(array)).tolist(), results)


def test_new_totals(device):
    table, offsets = device.array(TABLE), device.array(OFFSETS)
    for _ in range(3):  # The last is a replay.
        assert listed(lf.exclusive_scan(table, init=1.0, total=True), device) == ([1, 1, 2, 4, 7, 11], 16)
    assert listed(lf.inclusive_scan(table, axis=0, total=True), device)[1] == [3, 5, 7]
    assert listed(lf.segmented_inclusive_scan(table[1], length=2, total=True), device)[1] == [7, 5]
    totals = lf.segmented_inclusive_scan(table, offsets, axis=1, total=True)[1]
    assert listed(totals, device) == [[1, 0, 2], [7, 0, 5]]
    assert lf.exclusive_scan(table, init=1.0, total=False).shape == (6,)


def test_new_totals_have_the_accumulators_type():
    halves = np.array([2048, 1], np.float16)
    states, last = lf.linear_recurrence(np.ones_like(halves), halves, total=True)
    assert (states.dtype, last.dtype, last) == (np.float16, np.float32, 2049)
    sums, totals = lf.inclusive_scan((halves, KEYS[:2]), total=True)
    assert (sums[0].dtype, totals[0].dtype, totals) == (np.float16, np.float32, (2049, 14))


def test_new_counts(device):
    keys, table = device.array(KEYS), device.array(TABLE)
    for _ in range(3):
        assert listed(lf.run_length_encode(keys, out_count=True), device) == ([7, 9, 0], [2, 1, 0], 2)
    parts = lf.three_way_partition(keys, is_first=lambda v: v > 8, is_second=lambda v: v > 6, out_counts=True)
    assert listed(parts, device) == ([9, 0, 0], [7, 7, 0], [0, 0, 0], [1, 2])
    rows = lf.select(table, device.array([0, 1, 0]), axis=1, out_count=True)
    assert listed(rows, device) == ([[1, 0, 0], [4, 0, 0]], 1)
    runs = lf.reduce_by_key(keys, table, axis=1, out_count=True)
    assert listed(runs, device) == ([7, 9, 0], [[1, 2, 0], [7, 5, 0]], 2)


def test_a_new_count_still_tells_of_a_short_output():
    with pytest.raises(lf.InvalidError, match="holds 1 of the 2 results"):
        lf.unique(KEYS, out=np.empty(1, np.int64), out_count=True)


def test_tensors_get_a_tuple_for_each_struct_or_zip():
    torch = pytest.importorskip("torch")
    items = torch.tensor([3.0, 1.0])
    point = np.dtype([("x", np.float32), ("y", np.float32)])
    line = np.dtype([("ends", point), ("weight", np.float32)])
    lines = lf.ZipIterator(lf.ZipIterator(items, -items, record=point), items, record=line)
    by_weight = lf.merge_sort(lines, less=lambda a, b: a.weight < b.weight)
    assert listed(by_weight) == (([1, 3], [-1, -3]), [1, 3])
    scanned = lf.inclusive_scan(lf.ZipIterator(items, items, record=point), total=True)
    assert listed(scanned) == (([3, 4], [3, 4]), (4, 4))
    assert listed(lf.transform(items, op=lambda v: ((v,) * 9, (-v,) * 9))) == (([3, 1],) * 9, ([-3, -1],) * 9)
    with pytest.raises(lf.UnsupportedError, match="at most 16 fields"):
        lf.transform(items, op=lambda v: (v,) * 17)


def inferred(algorithm, arguments_of, arrays, device):
    def describe(outlines):
        *arguments, options = arguments_of(*outlines)
        return DESCRIBERS[algorithm](*arguments, **options)

    steps = [[stride // array.itemsize for stride in array.strides] for array in arrays]
    outlines = [
        Outline(array.shape, array.dtype, each, device) for array, each in zip(arrays, steps, strict=True)
    ]
    return infer(SimpleNamespace(describe=describe), outlines)


@pytest.mark.parametrize("place", [None, 0])
@pytest.mark.parametrize(
    ("algorithm", "arguments_of"),
    [
        (lf.inclusive_scan, lambda table, keys: (table.transpose((1, 0)), {"axis": 0, "total": True})),
        (lf.arg_sort, lambda table, keys: (table, {"axis": 0})),
        (lf.reduce_by_key, lambda table, keys: (keys, table, {"axis": 1, "out_count": True})),
        (lf.inclusive_scan_by_key, lambda table, keys: (keys, table, {"axis": 1})),
        (lf.unique, lambda table, keys: (table, {"axis": 1, "out_count": True})),
        (lf.histogram, lambda table, keys: (table, keys, {})),
        (lf.transform, lambda table, keys: (keys, {"op": lambda key: (table[0, key % 3], key > 1)})),
    ],
)
def test_inference_gives_the_layouts_of_the_real_results(algorithm, arguments_of, place):
    before = lf.compile_count()
    outlines = leaves(inferred(algorithm, arguments_of, (TABLE, KEYS), place))
    assert lf.compile_count() == before
    *arguments, options = arguments_of(TABLE, KEYS)
    for outline, array in zip(outlines, leaves(algorithm(*arguments, **options)), strict=True):
        assert (outline.shape, outline.dtype, outline.device) == (array.shape, array.dtype, place)
        assert tuple(step * array.itemsize for step in outline.strides) == array.strides


def test_inference_refuses_what_the_call_would_and_what_needs_data():
    with pytest.raises(lf.AxisError):
        inferred(lf.reduce, lambda table: (table, {"axis": 2}), [TABLE], None)
    with pytest.raises(lf.UnsupportedError, match="`out_count=True`"):
        inferred(lf.unique, lambda keys: (keys, {}), [KEYS], 0)
    with pytest.raises(lf.UnsupportedError, match="has no items"):
        lf.reduce(Outline((3,), np.float32))
