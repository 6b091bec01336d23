"""The extension repeats a call whose structure it has seen, and must notice whatever else has changed."""

import gc
import math
import subprocess
import sys
import threading
import types
import weakref

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold._runtime.replay import DESCRIBERS
from lanefold._runtime.work import Work

settings = types.SimpleNamespace(scale=2)
offset = 0


@lf.struct
class Pair:
    low: np.int32
    high: np.int32


@pytest.fixture
def described(monkeypatch):
    """The calls that have gone through Python."""
    works = []
    run = Work.run
    monkeypatch.setattr(Work, "run", lambda work: works.append(work.algorithm) or run(work))
    return works


def compose(first, second):
    return first[0] * second[0], second[0] * first[1] + second[1]


def recurrence(x):
    out = x.copy()
    lf.inclusive_scan(lf.ZipIterator(x, x), op=compose, out=lf.ZipIterator(lf.DiscardIterator(), out))
    return out


def serial_recurrence(x):
    states = [0]
    for item in x.tolist():
        states.append(item * states[-1] + item)
    return states[1:]


CALLS = {
    "scan": (lf.inclusive_scan, np.cumsum),
    "init": (lambda x: lf.exclusive_scan(x, init=np.array([7])), lambda x: np.cumsum(x) - x + 7),
    "strided": (lambda x: lf.inclusive_scan(x[::-2]), lambda x: np.cumsum(x[::-2])),
    "axis": (
        lambda x: lf.inclusive_scan(x.reshape(3, 4).T, axis=0),
        lambda x: np.cumsum(x.reshape(3, 4).T, 0),
    ),
    "reduce": (lf.reduce, np.sum),
    "lambda": (lambda x: lf.transform(x, op=lambda v: v * v), lambda x: x * x),
    "zip": (recurrence, serial_recurrence),
    "states": (
        lambda x: lf.linear_recurrence(x.reshape(3, 4)[1:, :2], x.reshape(3, 4)[1:, 2:], axis=0, init=x[:2])[
            0
        ],
        lambda x: x[4:6] * x[:2] + x[6:8],
    ),
    "rows": (
        lambda x: lf.reduce(x.reshape(2, 3, 2), axis=(0, 2), keepdims=True),
        lambda x: x.reshape(2, 3, 2).sum((0, 2), keepdims=True),
    ),
    "sort": (lf.radix_sort, np.sort),
    "select": (lambda x: lf.select(x, predicate=lambda v: v > 4), lambda x: x[x > 4]),
    "partition": (lambda x: lf.partition(x, x > 4)[1], lambda x: x[x <= 4]),
    "histogram": (lambda x: lf.histogram(x, 3, range=(0, 9)), lambda x: np.histogram(x, 3, (0, 9))[0]),
    "arg_min": (lf.arg_min, np.argmin),
}


@pytest.mark.parametrize(("call", "expected"), CALLS.values(), ids=CALLS)
def test_a_replay_reads_new_arrays(device, described, call, expected):
    rng = np.random.default_rng(0)
    for turn in range(16):
        if turn == 12:
            described.clear()
        items = rng.integers(1, 9, 12)
        assert np.array_equal(device.numpy(call(device.array(items))), expected(items))
    assert described == []


@pytest.mark.gpu
def test_a_replay_takes_large_scratch_from_the_framework(described):
    cupy = pytest.importorskip("cupy")
    items = cupy.arange(1 << 22, dtype=np.int32)[::-1].copy()
    for turn in range(4):
        if turn == 3:
            described.clear()
        assert bool((lf.radix_sort(items) == items[::-1]).all())
    assert described == []


def test_results_are_inferred_before_anything_is_allocated():
    rows = np.zeros((2, 3, 5), np.int8).transpose(2, 0, 1)
    compiles = lf.compile_count()
    new = DESCRIBERS[lf.reduce](rows, axis=1).results["out"]
    assert (new.item, new.shape, new.axes, new.array) == (np.int64, (3, 5), (1, 0), None)
    assert lf.compile_count() == compiles


def test_captured_numbers_are_packed_again(device, described):
    items = device.array([1.0, 2.0])
    for scale in (1.0, 2.0, 3.0, -0.5):
        assert device.numpy(scaled(items, scale)).tolist() == [scale, 2 * scale]
    assert len(described) <= 2


def scaled(items, scale):
    return lf.transform(items, op=lambda v: v * scale)


def test_globals_attributes_and_captured_functions_are_read_again(monkeypatch):
    def call(inner):
        return lf.transform(np.array([4.0]), op=lambda v: inner(v) * settings.scale + offset)[0]

    assert [call(math.sqrt) for _ in range(3)] == [4, 4, 4]
    monkeypatch.setattr(settings, "scale", 3)
    assert call(math.sqrt) == 6
    monkeypatch.setitem(globals(), "offset", 1)
    assert call(math.sqrt) == 7
    assert call(abs) == 13


def test_captured_arrays_are_read_again(device, described):
    indices = device.array([0, 1])
    op = lf.Op("[](auto s, long i) { return s.table[i] + s.step; }", result=np.int64)
    for first in range(6):
        table = device.array([first, 9])
        assert device.numpy(looked_up(table, indices)).tolist() == [first, 9]
        stateful = op.with_state({"step": 1, "table": table})
        assert device.numpy(lf.transform(indices, op=stateful)).tolist() == [first + 1, 10]
    assert len(described) <= 4
    assert device.numpy(looked_up(device.array([1, 2, 3, 4])[::-2], indices)).tolist() == [4, 2]


def test_a_captured_array_may_not_become_the_output():
    indices, table, out = np.array([2, 1, 0]), np.arange(3), np.zeros(3, int)
    for _ in range(3):
        looked_up(table, indices, out)
    with pytest.raises(lf.InvalidError, match="overlaps an array that an op captures"):
        looked_up(table, indices, table)


def test_an_init_may_change_until_it_changes_a_type(device, described):
    items = device.array([1, 2], np.int8)
    for init in (0, 1, 2, 3, 127):
        assert device.numpy(lf.inclusive_scan(items, op=lf.maximum, init=init)).tolist() == [
            max(init, 1),
            max(init, 2),
        ]
    assert len(described) <= 2
    assert device.numpy(lf.inclusive_scan(items, op=lf.maximum, init=300)).tolist() == [300, 300]


def test_an_init_that_does_not_fit_is_still_refused():
    for init in (1.0, 2.0, 3.0):
        assert lf.reduce(np.ones(2, int), init=init, accumulator=np.int64) == init + 2
    with pytest.raises(lf.InvalidError, match="does not fit"):
        lf.reduce(np.ones(2, int), init=0.5, accumulator=np.int64)


def test_an_ops_state_is_read_again():
    state = {"step": 1}
    op = lf.Op("[](auto s, long x) { return x + s.step; }", result=np.int64, state=state)
    for step in (1, 1, 1, 2):
        state["step"] = step
        assert lf.transform(np.array([0]), op=op)[0] == step


def looked_up(table, indices, out=None):
    return lf.transform(indices, op=lambda index: table[index], out=out)


def test_values_that_compare_equal_are_told_apart():
    items = np.zeros(1, np.int8)
    inits = [1, 1.0, True, np.int64(1), np.array([1]), np.array([2]), 1, 2]
    for init in inits * 3:
        result = lf.reduce(items, init=init, op=lf.maximum)
        assert (result, result.dtype) == (init, np.result_type(items, init))
    for zero in (0.0, 0.0, 0.0, -0.0):
        assert np.signbit(lf.transform(lf.ConstantIterator(zero), op=lf.identity, count=1)) == np.signbit(
            zero
        )


def test_a_struct_that_changes_is_read_again():
    init = Pair(1, 2)
    for high in (2, 2, 2, 5):
        init.high = high
        assert lf.reduce(np.zeros(2, Pair.dtype), init=init).tolist() == (1, high)


def test_one_array_or_function_given_twice_is_not_taken_for_two():
    def above(limit):
        return lambda v: v > limit

    items, other = np.arange(4), np.ones(4, int)
    both = above(1)
    for _ in range(3):
        assert lf.transform(items, items, op=lf.minus).tolist() == [0, 0, 0, 0]
        assert lf.three_way_partition(items, is_first=both, is_second=both)[1].tolist() == []
    assert lf.transform(items, other, op=lf.minus).tolist() == [-1, 0, 1, 2]
    assert lf.three_way_partition(items, is_first=both, is_second=above(0))[1].tolist() == [1]


def test_an_array_that_is_both_memory_and_a_number_is_read_again():
    items, count = np.arange(10.0), np.array(0)
    for count[()] in (4, 4, 4, 10):
        assert lf.histogram(items, 2, range=(0, count), count=count).tolist() == [count / 2] * 2


def test_an_array_that_can_be_called_is_an_array():
    class Table(np.ndarray):
        __call__ = np.ndarray.take

    for size in (3, 3, 3, 4):
        assert lf.reduce(np.ones(size).view(Table)) == size


def test_the_starts_and_ends_of_one_array_are_replayed(described):
    out = np.zeros(2, int)
    for middle in range(4):
        offsets = np.array([0, middle, 3])
        compute.segmented_reduce(np.ones(3, int), out, offsets[:-1], offsets[1:], lf.plus, 0, 2)
        assert out.tolist() == [middle, 3 - middle]
    assert len(described) <= 2


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_broadcast_that_may_be_written_is_not_taken_for_a_read_only_array():
    items = np.ones(5)
    for _ in range(3):
        lf.inclusive_scan(items, out=np.broadcast_arrays(np.zeros(5), np.zeros((1, 5)))[0])
    with pytest.raises(lf.InvalidError, match="read-only"):
        lf.inclusive_scan(items, out=np.frombuffer(bytes(40)).reshape(1, 5))


def test_python_may_exit_while_daemon_threads_are_in_calls():
    program = """
import itertools, threading, time, lanefold as lf, numpy as np
def call_with(inits):
    for init in inits:
        lf.reduce(np.ones(9), init=np.float64(init))
call_with([0.0])
for inits in (itertools.repeat(0.0), itertools.count(0.0)):
    threading.Thread(target=call_with, args=(inits,), daemon=True).start()
time.sleep(0.1)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_overlap_that_only_python_can_see_is_still_refused():
    square, other = np.arange(9).reshape(3, 3), np.zeros((3, 3), int)
    for _ in range(3):
        lf.transform(square.T, op=lf.identity, out=other)
    with pytest.raises(lf.InvalidError, match="overlaps"):
        lf.transform(square.T, op=lf.identity, out=square)


def test_a_read_only_or_misaligned_array_is_noticed():
    items, out = np.arange(4), np.zeros(4, int)
    for _ in range(3):
        lf.inclusive_scan(items, out=out)
    misaligned = np.zeros(33, np.uint8)[1:].view(int)
    assert lf.inclusive_scan(items, out=misaligned).tolist() == [0, 1, 3, 6]
    out.flags.writeable = False
    with pytest.raises(lf.InvalidError, match="read-only"):
        lf.inclusive_scan(items, out=out)


def test_bad_data_and_a_short_output_are_still_reported(device):
    values = device.array([5, 6])

    def gather(indices):
        return lf.transform(lf.PermutationIterator(values, device.array(indices)), op=lf.identity)

    def select(flags):
        return lf.select(values, device.array(flags), out=device.array([0]))

    for _ in range(3):
        assert device.numpy(gather([1])).tolist() == device.numpy(select([0, 1])).tolist() == [6]
    with pytest.raises(lf.InvalidError, match="index 2"):
        gather([2])
    with pytest.raises(lf.InvalidError, match="too short"):
        select([1, 1])


def test_an_op_is_tried_again_with_new_captures():
    def scan(weight):
        return lf.inclusive_scan(np.arange(1.0, 99), op=lambda a, b: weight * a + b)

    for _ in range(3):
        scan(1.0)
    with pytest.raises(lf.InvalidError, match="not associative"):
        scan(0.5)


def test_items_in_no_segment_are_cleared_each_time(device):
    offsets = device.array([1, 3])
    for _ in range(3):
        result = lf.segmented_inclusive_scan(device.array([1, 1, 1, 1]), offsets)
        assert device.numpy(result).tolist() == [0, 1, 2, 0]
        result.fill(9)
        del result


def test_the_environment_is_read_again(monkeypatch):
    for _ in range(3):
        lf.reduce(np.ones(3))
    monkeypatch.setenv("LANEFOLD_BACKEND", "nowhere")
    with pytest.raises(lf.InvalidError, match="LANEFOLD_BACKEND"):
        lf.reduce(np.ones(3))


def test_no_array_is_kept():
    items, out = np.arange(7), np.zeros(7, int)
    for _ in range(3):
        arrays = [items, out, lf.inclusive_scan(items), lf.inclusive_scan(items, out=out), lf.unique(items)]
    references = [weakref.ref(array) for array in arrays]
    del items, out, arrays
    gc.collect()
    assert [reference() for reference in references] == [None] * 5


def test_threads_share_replays():
    wrong = []

    def work(scale):
        wrong.extend(size for size in range(1, 300) if scaled(np.ones(size % 7 + 1), scale)[-1] != scale)

    threads = [threading.Thread(target=work, args=(float(scale),)) for scale in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == []


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def tensor(torch, request):
    return torch.ones(5, device=request.param)


def test_a_tensors_state_is_read_again(torch, tensor, described):
    out = torch.empty_like(tensor)
    for turn in range(1, 5):
        assert lf.inclusive_scan(tensor * turn, out=out)[-1] == 5 * turn
        assert out._version == turn
    assert len(described) <= 2

    parameter = tensor.clone().requires_grad_()
    for _ in range(3):
        with torch.no_grad():
            lf.inclusive_scan(parameter, out=out)
    assert lf.inclusive_scan(torch._neg_view(tensor), out=out)[-1] == -5
    assert lf.inclusive_scan(parameter, out=out).requires_grad


@pytest.mark.gpu
def test_a_replay_follows_the_current_stream_and_a_capture(torch, capturing):
    items = torch.ones(4096, device="cuda")
    for _ in range(3):
        lf.reduce(items)
        lf.select(items, items)
    graph = torch.cuda.CUDAGraph()
    with capturing(graph):
        total = lf.reduce(items)
        with pytest.raises(lf.InvalidError, match="cannot capture"):
            lf.select(items, items)
    items.fill_(2)
    graph.replay()
    assert total.item() == 8192
