"""Outputs whose items have gaps, which may hold another view's fields."""

from types import SimpleNamespace

import lanefold as lf
import numpy as np
import pytest

# Without its second field, the first of these has just the padding of a struct in C.
ROW_TYPES = [
    np.dtype([("a", "u1"), ("b", "u1"), ("c", "i4")], align=True),
    np.dtype([("a", "i4"), ("b", "i4"), ("c", "i4")]),
]


def write_pairs(out, items):
    lf.transform(items, op=lambda x: (x, -x), out=out)


def in_file(dtype, folder):
    rows = np.memmap(folder / "rows", dtype, "w+", shape=3)
    return rows, np.asarray(rows[["a", "c"]])


def in_bytes(dtype, folder):
    memory = bytearray(3 * dtype.itemsize)
    return np.frombuffer(memory, dtype), np.frombuffer(memory, dtype[["a", "c"]])[:]


def by_interface(dtype, folder):
    rows = np.zeros(3, dtype)
    as_bytes = np.asarray(SimpleNamespace(__array_interface__=rows.view(np.uint8).__array_interface__))
    return rows, as_bytes.view(dtype[["a", "c"]])


def as_records(dtype, folder):
    rows = np.zeros(3, dtype)
    return rows, rows[["a", "c"]].view(np.recarray).view(dtype[["a", "c"]], np.ndarray)


@pytest.mark.parametrize("dtype", ROW_TYPES, ids=["padding", "hole"])
@pytest.mark.parametrize("make", [in_file, in_bytes, by_interface, as_records])
def test_other_fields_survive_whoever_owns_the_memory(tmp_path, dtype, make):
    rows, out = make(dtype, tmp_path)
    rows[:] = 7
    write_pairs(out, np.array([1, 2], np.int32))
    assert rows.tolist() == [(1, 7, -1), (2, 7, -2), (7, 7, 7)]


@pytest.mark.parametrize("dtype", ROW_TYPES, ids=["padding", "hole"])
def test_other_fields_survive_a_strided_output_and_a_sort(device, dtype):
    rows = device.array([(9, 1, 9), (8, 2, 8), (7, 3, 7), (6, 4, 6), (5, 5, 5)], dtype)
    some = rows.view(dtype[["a", "c"]])
    write_pairs(some[::2], device.array([1, 2], np.int32))
    assert device.numpy(rows).tolist() == [(1, 1, -1), (8, 2, 8), (2, 3, -2), (6, 4, 6), (5, 5, 5)]
    lf.merge_sort(some, less=lambda left, right: left.a < right.a, out=some)
    assert device.numpy(rows).tolist() == [(1, 1, -1), (2, 2, -2), (5, 3, 5), (6, 4, 6), (8, 5, 8)]


def test_other_fields_survive_the_plainest_call(device):
    rows = device.array([(1, 7, 10), (2, 8, 20)], ROW_TYPES[1])
    some = rows.view(ROW_TYPES[1][["a", "c"]])
    lf.inclusive_scan(some, out=some)
    assert device.numpy(rows).tolist() == [(1, 7, 10), (3, 8, 30)]


def test_plan_refuses_an_output_that_it_would_store_whole():
    rows = np.ones(2, ROW_TYPES[1])
    some = rows[["a", "c"]]
    with pytest.raises(lf.InvalidError, match="gaps"):
        lf.plan(lf.inclusive_scan, some, out=some).compute(some, some, count=2)
