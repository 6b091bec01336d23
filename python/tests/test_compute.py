"""The algorithms of lanefold.compute, called as cuda.compute's users call them."""

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold.compute import OpKind


def add(a, b):
    return a + b


@pytest.mark.parametrize(
    ("scan", "init", "expected"),
    [
        (compute.inclusive_scan, None, [4, 5, 8, -1]),
        (compute.inclusive_scan, np.array([10], np.int32), [14, 15, 18, -1]),
        (compute.exclusive_scan, np.array([10], np.int32), [10, 14, 15, -1]),
        (compute.exclusive_scan, np.array(20, np.int32), [20, 24, 25, -1]),
    ],
)
def test_scan_covers_only_num_items(device, scan, init, expected):
    d_out = device.array([-1] * 4, np.int32)
    scan(device.array([4, 1, 3, 9], np.int32), d_out, OpKind.PLUS, init, 3)
    assert device.numpy(d_out).tolist() == expected


def test_exclusive_scan_needs_an_init():
    items = np.ones(3, np.int32)
    with pytest.raises(ValueError, match="needs an init"):
        compute.exclusive_scan(items, items, OpKind.PLUS, None, 3)
    with pytest.raises(ValueError, match="needs an init"):
        compute.make_exclusive_scan(items, items, OpKind.PLUS, None)


def test_num_items_past_the_input_is_refused():
    with pytest.raises(ValueError, match="too short"):
        compute.unary_transform(np.ones(3), np.ones(4), OpKind.NEGATE, 4)


def test_a_python_op_accumulates_in_a_wider_inits_type(device):
    d_out = device.array([0], np.int32)
    compute.reduce_into(device.array([200] * 300, np.uint8), d_out, add, 300, np.array([7], np.int32))
    assert device.numpy(d_out).tolist() == [60007]


def test_reducing_no_items_gives_the_init(device):
    d_out = device.array([0], np.int32)
    compute.reduce_into(device.array([], np.uint8), d_out, add, 0, np.array([7], np.int32))
    assert device.numpy(d_out).tolist() == [7]


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (compute.make_inclusive_scan, np.arange(1, 100_001) + 5),
        (compute.make_exclusive_scan, np.arange(100_000) + 5),
        (compute.make_reduce_into, np.array([100_005])),
    ],
)
def test_a_fold_object_takes_new_arrays_and_init_without_compiling(device, make, expected):
    sample = device.array([0], np.int32)
    fold = make(sample, sample, OpKind.PLUS, np.array([0], np.int32))
    compiles = lf.compile_count()

    d_in = device.array(np.ones(100_000), np.int32)
    d_out = device.array(np.zeros_like(expected), np.int32)
    arguments = (d_in, d_out, 100_000, np.array([5], np.int32))
    size = fold(None, *arguments)
    assert size > 0
    assert not device.numpy(d_out).any()

    fold(device.array(np.full(size, 0xFF), np.uint8), *arguments)
    np.testing.assert_array_equal(device.numpy(d_out), expected)
    assert lf.compile_count() == compiles


def test_a_fold_object_uses_the_storage_it_is_given(monkeypatch):
    monkeypatch.setenv("LANEFOLD_BACKEND", "simulator")
    items = np.ones(100_000, np.int32)
    scan = compute.make_inclusive_scan(items, items, OpKind.PLUS, None)
    with pytest.raises(ValueError, match="scratch"):
        scan(np.empty(1, np.uint8), items, items, len(items), None)

    size = scan(None, items, items, len(items), None)
    scan(np.empty(size, np.uint8), items, items, len(items), None)
    assert items[-1] == len(items)


def test_unary_transform_and_its_object(device):
    def triple(x):
        return 3 * x

    d_in = device.array([1, 2, 3], np.int32)
    d_out = device.array([0, 0, 0], np.int32)
    transform = compute.make_unary_transform(d_in, d_out, triple)
    compiles = lf.compile_count()

    transform(d_in, d_out, 2)
    assert device.numpy(d_out).tolist() == [3, 6, 0]
    compute.unary_transform(d_out, d_in, triple, 3)
    assert device.numpy(d_in).tolist() == [9, 18, 0]
    assert lf.compile_count() == compiles


def test_binary_transform_and_its_object(device):
    left = device.array([10, 20, 30], np.int32)
    right = device.array([1, 2, 3], np.int32)
    d_out = device.array([0, 0, 0], np.int32)

    compute.make_binary_transform(left, right, d_out, OpKind.MINUS)(left, right, d_out, 2)
    assert device.numpy(d_out).tolist() == [9, 18, 0]
    compute.binary_transform(right, left, d_out, OpKind.MINUS, 3)
    assert device.numpy(d_out).tolist() == [-9, -18, -27]


def test_op_kinds_are_the_built_ins_of_their_names():
    built_ins = {name.upper(): op for name, op in vars(lf).items() if isinstance(op, lf.Builtin)}
    our_own = {"LOG_ADD_EXP", "COMPOSE_AFFINE", "MERGE_MOMENTS"}
    assert {kind.name: kind.value for kind in OpKind} == {
        name: built_ins[name] for name in built_ins.keys() - our_own
    }


@pytest.mark.gpu
def test_work_goes_on_the_given_stream_and_reads_a_device_init_late():
    cupy = pytest.importorskip("cupy")
    d_in = cupy.array([1, 2, 3], np.int32)
    d_out = cupy.zeros_like(d_in)
    d_init = cupy.zeros(1, np.int32)
    compute.exclusive_scan(d_in, cupy.empty_like(d_in), OpKind.PLUS, d_init, 3)
    cupy.cuda.Device().synchronize()

    # A graph holds only the work of its stream, and runs none until it is launched.
    stream = cupy.cuda.Stream(non_blocking=True)
    stream.begin_capture()
    compute.exclusive_scan(d_in, d_out, OpKind.PLUS, d_init, 3, stream)
    graph = stream.end_capture()
    assert d_out.tolist() == [0, 0, 0]

    with stream:
        d_init.fill(100)
        graph.launch()
        assert d_out.tolist() == [100, 101, 103]
