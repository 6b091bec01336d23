"""What cuda.compute 1.2 adds: keywords, more algorithms, compiled ops, proxies and objects as bytes."""

import os
import subprocess
import sys

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold.compute import OpKind, ProxyArray, ProxyValue, SortOrder, types
from lanefold.compute.op import DeviceCode, RawOp, make_op_adapter

SOURCE = b"""
struct pair { int first; double second; };
extern "C" __device__ void add_pairs(void* a, void* b, void* sum) {
  *(pair*)sum = {((pair*)a)->first + ((pair*)b)->first, ((pair*)a)->second + ((pair*)b)->second};
}
extern "C" __device__ void add(void* a, void* b, void* sum) { *(long*)sum = *(long*)a + *(long*)b; }
extern "C" __device__ void scale(void* state, void* x, void* y) { *(double*)y = *(double*)state * *(int*)x; }
extern "C" __device__ void is_odd(void* x, void* truth) { *(unsigned char*)truth = *(int*)x & 1; }
"""


def raw(name, **options):
    return RawOp(ltoir=DeviceCode(SOURCE, "cpp_source"), name=name, **options)


def run_in_two_phases(device, algorithm, **arguments):
    compiles = lf.compile_count()
    size = algorithm(temp_storage=None, **arguments)
    assert algorithm(temp_storage=device.array(np.full(size, 0xFF, np.uint8)), **arguments) == size
    assert lf.compile_count() == compiles


def test_an_argument_after_a_default_is_still_required():
    items = np.ones(3)
    with pytest.raises(TypeError, match="'num_items' is required"):
        compute.inclusive_scan(d_in=items, d_out=items, op=OpKind.PLUS)
    with pytest.raises(TypeError, match="'d_out_keys' is required"):
        compute.merge_sort(d_in_keys=items, op=OpKind.LESS, num_items=3)


def test_an_objects_call_takes_the_state_of_the_op_that_it_is_given(device):
    def look_up_in(table):
        return make_op_adapter(lambda index: table[index])

    arrays = {"d_in": device.array([1, 0]), "d_out": device.array([0, 0])}
    transform = compute.make_unary_transform(**arrays, op=look_up_in(device.array([1, 2])))
    compiles = lf.compile_count()
    transform(**arrays, op=look_up_in(device.array([30, 40, 50])), num_items=2)
    assert device.numpy(arrays["d_out"]).tolist() == [40, 30]
    assert lf.compile_count() == compiles


def test_a_reduce_of_nothing_without_an_init_writes_nothing():
    out = np.array([7])
    compute.reduce_into(d_in=np.array([1]), d_out=out, op=OpKind.PLUS, num_items=0)
    assert out[0] == 7


def test_a_level_of_determinism_that_is_not_given_is_refused():
    arguments = {"d_in": np.array([1, 2]), "d_out": np.array([0]), "op": OpKind.PLUS}
    compute.reduce_into(**arguments, num_items=2, determinism=compute.Determinism.NOT_GUARANTEED)
    assert arguments["d_out"][0] == 3
    with pytest.raises(lf.UnsupportedError, match="GPU_TO_GPU"):
        compute.make_reduce_into(**arguments, determinism=compute.Determinism.GPU_TO_GPU)


def test_segmented_sort_is_stable_in_double_buffers(device):
    keys = compute.DoubleBuffer(device.array([1, 2, 1, 5, 9, 0]), device.array([0] * 6))
    values = compute.DoubleBuffer(device.array(range(6)), device.array([0] * 6))
    offsets = device.array([0, 3, 3, 5])
    arrays = {"d_in_keys": keys, "d_in_values": values}
    arrays.update(start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:])
    sort = compute.make_segmented_sort(**arrays, order=SortOrder.DESCENDING)
    run_in_two_phases(device, sort, **arrays, num_items=5, num_segments=3)
    assert device.numpy(keys.current()).tolist() == [2, 1, 1, 9, 5, 0]
    assert device.numpy(values.current()).tolist() == [1, 0, 2, 4, 3, 0]


def test_bounds_take_an_order_and_only_the_counted_items(device):
    d_out = device.array([9, 9, 9], np.uintp)
    arrays = {"d_data": device.array([5, 3, 3, 0]), "d_values": device.array([3, -1, 4]), "d_out": d_out}
    search = compute.make_upper_bound(**arrays, comp=OpKind.GREATER)
    compute.deserialize(search.serialize())(**arrays, num_items=3, num_values=2, comp=None)
    assert device.numpy(d_out).tolist() == [3, 3, 9]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_all_bits_of_a_negative_key_are_inverted(backend, dtype):
    unsigned = f"u{np.dtype(dtype).itemsize}"
    steps = np.arange(8, dtype=unsigned)
    keys = np.concatenate([(np.array([one], dtype).view(unsigned) + steps).view(dtype) for one in (-1, 1)])
    low_bits = np.concatenate([~steps, steps]) & 3
    d_out = backend.array(np.zeros_like(keys))
    compute.radix_sort(backend.array(keys), d_out, None, None, SortOrder.ASCENDING, 16, 0, 2)
    np.testing.assert_array_equal(backend.numpy(d_out), keys[np.argsort(low_bits, kind="stable")])


def test_a_raw_op_folds_in_the_type_of_the_init(device):
    d_out = device.array([0])
    d_in = device.array([-100] * 3, np.int8)
    compute.reduce_into(d_in=d_in, d_out=d_out, op=raw("add"), h_init=np.array([1]), num_items=3)
    assert d_out[0] == -299


def test_a_raw_op_folds_structs(device):
    pair = compute.gpu_struct({"first": types.int32, "second": types.float64})
    d_in = compute.ZipIterator([device.array([1, 2], np.int32), device.array([0.5, 0.25])])
    d_out = device.array([(0, 0)], pair.dtype)
    compute.reduce_into(d_in=d_in, d_out=d_out, op=raw("add_pairs"), h_init=pair(10, 1), num_items=2)
    assert device.numpy(d_out).tolist() == [(13, 1.75)]


def test_a_raw_ops_state_causes_no_compile(device):
    def scaled(factor):
        op = raw("scale", state=np.float64(factor).tobytes(), state_alignment=8)
        d_out = device.array([0.0, 0.0])
        compute.unary_transform(d_in=device.array([1, 2], np.int32), d_out=d_out, op=op, num_items=2)
        return device.numpy(d_out).tolist()

    assert scaled(0.5) == [0.5, 1]
    compiles = lf.compile_count()
    assert scaled(3) == [3, 6]
    assert lf.compile_count() == compiles


def test_select_takes_a_raw_op(device):
    d_out, d_count = device.array([0, 0, 0], np.int32), device.array([7, 7], np.uint64)
    arrays = {"d_in": device.array([3, 4, 5], np.int32), "d_out": d_out, "d_num_selected_out": d_count}
    select = compute.make_select(**arrays, cond=raw("is_odd"))
    run_in_two_phases(device, select, **arrays, cond=raw("is_odd"), num_items=3)
    assert (device.numpy(d_out).tolist(), d_count[0]) == ([3, 5, 0], 2)


def test_a_raw_op_is_refused_where_its_result_has_no_type():
    items = np.ones(2, np.int32)
    with pytest.raises(lf.InvalidError, match="value_type"):
        compute.TransformIterator(items, raw("is_odd"))
    with pytest.raises(lf.InvalidError, match="needs a type"):
        compute.unary_transform(items, compute.TransformOutputIterator(items, abs), raw("is_odd"), 2)


LOAD_AND_RUN = """
import sys
import lanefold as lf
import numpy as np
from lanefold import compute

scan = compute.deserialize(sys.stdin.buffer.read())
items = np.arange(4)
arguments = {"d_in": items, "d_out": items, "num_items": 4, "init_value": np.array([2])}
arguments["op"] = lambda a, b: a ^ b
scan(temp_storage=np.empty(scan(temp_storage=None, **arguments), np.uint8), **arguments)
print(items.tolist(), lf.compile_count())
"""


def test_another_process_runs_an_object_without_a_compile():
    items = np.empty(1, np.int64)
    scan = compute.make_exclusive_scan(items, items, lambda a, b: a ^ b, ProxyValue(np.int64))
    command = [sys.executable, "-c", LOAD_AND_RUN]
    run = subprocess.run(command, input=compute.serialize(scan), capture_output=True, env=os.environ)
    assert run.stdout == b"[2, 2, 3, 1] 0\n", run.stderr

    loaded = compute.deserialize(scan.serialize())
    with pytest.raises(TypeError, match="give its call the op"):
        loaded(None, items, items, 1, items)
    with pytest.raises(ValueError, match="damaged"):
        compute.deserialize(scan.serialize()[:-1])


def test_proxies_compile_for_adjacent_offsets_and_cannot_run(device):
    if device == "host" and lf.is_available("cuda"):
        pytest.skip("a proxy stands for an array on the GPU")
    proxy = ProxyArray(np.int16)
    reduce = compute.make_segmented_reduce(proxy, proxy, proxy, proxy, OpKind.MAXIMUM, ProxyValue(np.int16))
    offsets, d_out = device.array([0, 1, 3], np.int16), device.array([0, 0], np.int16)
    arguments = {"d_in": device.array([3, 1, 4], np.int16), "d_out": d_out, "h_init": np.int16([2])}
    arguments.update(start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:], num_segments=2)
    run_in_two_phases(device, compute.deserialize(reduce.serialize()), **arguments, max_segment_size=2)
    assert device.numpy(d_out).tolist() == [3, 4]
    with pytest.raises(lf.InvalidError, match="has no data"):
        compute.unary_transform(proxy, proxy, OpKind.NEGATE, 1)


def test_an_object_holds_code_for_each_compute_capability():
    proxy = ProxyArray(np.int32)
    try:
        made = compute.make_unary_transform(proxy, proxy, OpKind.NEGATE, compute_capability=["8.0", (9, 0)])
    except lf.UnavailableError as missing:
        pytest.skip(str(missing))
    loaded = compute.deserialize(made.serialize())
    compiles = lf.compile_count()
    (offer,) = loaded._offers
    assert "sm_90" in lf.Plan.load(offer.saved, lf.Target(arch="sm_90")).ptx
    assert lf.compile_count() == compiles


def test_the_extrema_pass_over_nan(device):
    d_in, d_out = device.array([np.nan, 2, np.nan, 3], np.float32), device.array([0, 0, 0, 0], np.float32)
    compute.inclusive_scan(d_in=d_in, d_out=d_out, op=OpKind.MAXIMUM, num_items=4)
    np.testing.assert_array_equal(device.numpy(d_out), [np.nan, 2, 2, 3])
    compute.binary_transform(d_in, compute.ConstantIterator(np.float32(2.5)), d_out, OpKind.MINIMUM, 4)
    assert device.numpy(d_out).tolist() == [2.5, 2, 2.5, 2.5]


@pytest.mark.gpu
def test_an_op_captures_an_interface_that_is_pointed_at_other_arrays():
    cupy = pytest.importorskip("cupy")

    class Holder:
        pass

    table, d_in, d_out = Holder(), cupy.array([-1]), cupy.array([0])
    compiles = []
    for length in range(2, 6):
        array = cupy.arange(3 * length)[::3]
        table.__cuda_array_interface__ = array.__cuda_array_interface__
        compute.unary_transform(d_in, d_out, lambda index: table[index] + len(table), 1)
        assert d_out[0] == 3 * (length - 1) + length
        compiles.append(lf.compile_count())
    assert len(set(compiles)) == 1


def test_a_reduce_may_store_its_result_in_an_array_that_its_op_reads(device):
    status = device.array([0, 3])

    def op(a, b):
        return max(a, b, status[1])

    for highest in (2, 5, 4, 6):
        compute.reduce_into(d_in=device.array([1, highest]), d_out=status[:1], op=op, num_items=2)
        assert device.numpy(status).tolist() == [max(highest, 3), 3]
