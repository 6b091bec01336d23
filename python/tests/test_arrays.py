"""Arrays of every layout, type and protocol."""

import array
import gc
import sys
import weakref

import lanefold as lf
import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

LAYOUTS = {
    "strided": lambda flat: flat[1::3],
    "reversed": lambda flat: flat[::-1],
    "reversed and strided": lambda flat: flat[-2::-5],
    "column": lambda flat: flat.reshape(4, 6)[:, 2:3],
    "fortran": lambda flat: flat.reshape(4, 6).T,
    "window": lambda flat: flat.reshape(4, 6)[::-1, 1:5:2],
}


class OnlyDLPack:
    def __init__(self, held):
        self.__dlpack__ = held.__dlpack__
        self.__dlpack_device__ = held.__dlpack_device__


class OnlyOldDLPack(OnlyDLPack):
    def __init__(self, held):
        super().__init__(held)
        self.__dlpack__ = lambda stream: held.__dlpack__(stream=stream)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_items_are_read_and_written_in_c_order(device, layout):
    items, expected = np.arange(24) ** 2, np.full(24, -1)
    out = device.array(expected)
    lf.inclusive_scan(layout(device.array(items)), out=layout(out))
    layout(expected).flat = np.cumsum(layout(items))
    assert_array_equal(device.numpy(out), expected)


def test_broadcast_array_is_read_but_not_written():
    repeated = np.broadcast_to(np.int64(2), 3)
    assert lf.inclusive_scan(repeated).tolist() == [2, 4, 6]
    shared = np.lib.stride_tricks.as_strided(np.zeros(1), (3,), (0,))
    with pytest.raises(lf.InvalidError, match="share their memory"):
        lf.inclusive_scan(repeated, out=shared)


def test_fields_of_a_packed_struct():
    rows = np.array([(7, 1, 0), (8, 2, 0), (9, 3, 0)], [("tag", "u1"), ("count", "i8"), ("sum", "i8")])
    lf.inclusive_scan(rows["count"], out=rows["sum"])
    assert rows.tolist() == [(7, 1, 1), (8, 2, 3), (9, 3, 6)]


@pytest.mark.parametrize("first", ["i4", "u1"])
def test_output_of_some_fields_keeps_the_others(first):
    rows = np.full(2, 7, np.dtype([("a", first), ("b", first), ("c", "i4")], align=True))
    lf.transform(np.array([1, 2], np.int32), op=lambda x: (x, -x), out=rows[["a", "c"]])
    assert rows.tolist() == [(1, 7, -1), (2, 7, -2)]


def test_structured_items_add_field_by_field(device):
    dtype = np.dtype([("class", "u1"), ("at", [("x y", "f8"), ("z", "c8")])], align=True)
    items = device.array([(1, (0.5, 1 + 2j)), (2, (1.0, 3 + 4j))], dtype)
    result = device.numpy(lf.inclusive_scan(items, init=(10, (0, 0))))
    assert_array_equal(result, np.array([(11, (0.5, 1 + 2j)), (13, (1.5, 4 + 6j))], dtype), strict=True)


def test_bfloat16():
    result = lf.inclusive_scan(np.ones(1024, ml_dtypes.bfloat16), init=0)
    assert (result.dtype, result[-1]) == (ml_dtypes.bfloat16, 1024)


@pytest.mark.parametrize("wrap", [OnlyDLPack, OnlyOldDLPack])
def test_dlpack_shares_memory(device, wrap):
    items, out = device.array(np.arange(6)), device.array(np.zeros(6, np.int64))
    lf.inclusive_scan(wrap(items[::2]), out=wrap(out[1::2]))
    assert device.numpy(out).tolist() == [0, 0, 0, 2, 0, 6]


def test_dlpack_arrays_are_released():
    items = np.arange(3)
    wrapped = OnlyDLPack(items)
    references = sys.getrefcount(items)
    lf.inclusive_scan(wrapped)
    assert sys.getrefcount(items) == references


def test_buffer_protocol_shares_memory():
    items = array.array("q", [1, 2, 3])
    lf.inclusive_scan(items, out=items)
    assert items.tolist() == [1, 3, 6]


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, OnlyDLPack])
def test_read_only_array_is_read_but_not_written(wrap):
    items = np.arange(3)
    items.flags.writeable = False
    assert lf.inclusive_scan(wrap(items)).tolist() == [0, 1, 3]
    with pytest.raises(lf.InvalidError, match="read-only"):
        lf.inclusive_scan(np.arange(3), out=wrap(items))


def test_short_output_is_left_untouched(device):
    out = device.array([-1, -1])
    with pytest.raises(lf.InvalidError, match=r"output.*too short"):
        lf.inclusive_scan(device.array([1, 2, 3]), out=out)
    assert device.numpy(out).tolist() == [-1, -1]


def test_overlap_is_refused():
    items = np.arange(4)
    with pytest.raises(lf.InvalidError, match="overlap"):
        lf.inclusive_scan(items[:3], out=items[1:])


def test_overlap_of_another_layout_is_refused():
    square = np.arange(9).reshape(3, 3)
    with pytest.raises(lf.InvalidError, match="overlap"):
        lf.transform(square, square.T, op=lf.plus, out=square)
    with pytest.raises(lf.InvalidError, match="overlap"):
        lf.inclusive_scan(square, out=square.T)
    lf.transform(square.T, op=lf.negate, out=square.T)
    assert square.ravel().tolist() == [-item for item in range(9)]


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        (np.ones(2, object), lf.UnsupportedError, "object"),
        (np.ma.array([1, 2], mask=[0, 1]), lf.UnsupportedError, "masked"),
        ([1, 2], lf.UnsupportedError, "list is neither"),
    ],
)
def test_unfit_arrays_are_refused(items, error, message):
    with pytest.raises(error, match=message):
        lf.inclusive_scan(items)


WITH_STEPS = {
    "a trial": lambda items: lf.inclusive_scan(items, op=lambda a, b: a + b),
    "a future count": lambda items: lf.partition(items, items, count=np.array([2])),
}


@pytest.mark.parametrize("call", WITH_STEPS.values(), ids=WITH_STEPS)
def test_a_call_leaves_no_array_to_the_collector(call):
    call(np.ones(5))
    items = np.ones(7)
    reference = weakref.ref(items)
    gc.disable()
    try:
        call(items)
        del items
        assert reference() is None
    finally:
        gc.enable()
