"""16-bit floats accumulate as float32, unless the op or the call names a type."""

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

COUNT = 5000
ONES = np.ones(COUNT, np.float16)
SUMS = np.arange(1, COUNT + 1).astype(np.float16)


@lf.struct
class Weighted:
    weight: np.float16
    count: np.int32


def add_fields(a, b):
    return a[0] + b[0], a[1] + b[1]


def test_python_op_keeps_the_type_of_its_result(backend):
    sums = lf.inclusive_scan(backend.array(ONES), op=lambda a, b: a + b)
    assert_array_equal(backend.numpy(sums), SUMS, strict=True)


def test_bfloat16_under_a_python_op():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    ones = np.ones(1000, bfloat16)
    total = lf.reduce(ones, op=lambda a, b: a + b)
    assert (total.dtype, total) == (bfloat16, 1000)
    assert lf.reduce(ones, op=lambda a, b: a + b, init=0.1, out=np.empty(1, np.float32)) == pytest.approx(
        1000.1
    )


def test_zip_into_a_new_array_and_into_wider_ones(device):
    pairs = lf.ZipIterator(device.array(ONES), device.array(ONES, np.int32))
    assert_array_equal(device.numpy(lf.inclusive_scan(pairs, op=add_fields))["value_0"], SUMS, strict=True)
    wide = device.array(ONES, np.float32)
    lf.exclusive_scan(pairs, op=add_fields, init=(0, 0), out=lf.ZipIterator(wide, lf.DiscardIterator()))
    assert_array_equal(device.numpy(wide), np.arange(COUNT))


@pytest.mark.parametrize("op", [add_fields, lf.plus])
def test_structs_in_place_with_an_init_and_a_total(device, op):
    rows, total = (device.array(np.ones(size, Weighted.dtype)) for size in (COUNT, 1))
    lf.inclusive_scan(rows, op=op, init=Weighted(0, 7), out=rows, total=total)
    assert_array_equal(device.numpy(rows)["weight"], SUMS, strict=True)
    assert device.numpy(total).tolist() == [(COUNT, COUNT + 7)]


@pytest.mark.parametrize("op", [add_fields, lf.plus])
def test_structs_by_segment_into_an_output_iterator(op):
    means = np.zeros(1, np.float32)
    out = lf.TransformOutputIterator(means, lambda total: total.weight / total.count)
    lf.segmented_reduce(np.ones(COUNT, Weighted.dtype), length=COUNT, op=op, out=out)
    assert means == 1


def test_struct_with_an_array_inside_a_zip():
    rows = np.ones(COUNT, [("pair", np.float16, 2)])

    def add(a, b):
        return ((a[0][0][0] + b[0][0][0], a[0][0][1] + b[0][0][1]),), a[1] + b[1]

    out = np.zeros_like(rows), np.zeros_like(ONES)
    lf.inclusive_scan(lf.ZipIterator(rows, ONES), op=add, out=lf.ZipIterator(*out), init=(rows[0], 0))
    assert_array_equal(out[0]["pair"][:-1, 1], SUMS[1:])


def test_a_declared_type_is_kept():
    def add(a: np.float16, b: np.float16) -> np.float16:
        return a + b

    def heavier(a, b):
        return Weighted(b.weight, a.count + b.count) if b.weight > a.weight else a

    large_first = np.float16([2048, 1, 1])
    assert lf.inclusive_scan(large_first, op=add)[-1] == 2048
    assert lf.inclusive_scan(large_first, op=lambda a, b: a + b, accumulator=np.float16)[-1] == 2048
    assert lf.inclusive_scan(large_first, op=lambda a, b: a + b)[-1] == 2050
    assert lf.reduce(np.array([(1, 1), (2, 1)], Weighted.dtype), op=heavier).tolist() == (2, 2)
