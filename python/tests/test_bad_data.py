"""Bad indices, offsets and conversions raise under default settings, and the GPU stays usable."""

import subprocess
import sys
import textwrap

import lanefold as lf
import numpy as np
import pytest


def later(_earlier, later):
    return later


def assert_still_works(backend):
    assert backend.numpy(lf.inclusive_scan(backend.array([1, 2, 3]))).tolist() == [1, 3, 6]


@pytest.mark.parametrize("call", [lf.segmented_reduce, lf.segmented_inclusive_scan, lf.segmented_sort])
def test_bad_offsets(backend, call):
    items = backend.array(np.arange(6))
    with pytest.raises(lf.InvalidError, match="segment 1 ends at 2, before it begins at 5"):
        call(items, backend.array([0, 5, 2, 6]))
    with pytest.raises(lf.InvalidError, match="segment 2 has the offset 1000000000000, but there are 6"):
        call(items, backend.array([0, 2, 4, 10**12]))
    assert_still_works(backend)


@pytest.mark.parametrize("call", [lf.segmented_reduce, lf.segmented_inclusive_scan, lf.segmented_sort])
def test_wild_offsets_reach_no_neighbour(backend, call):
    count, margin = 50_000, 4096
    target = lf.Target(backend, tiny_tiles=backend == "simulator")
    items = backend.array(np.ones(count, np.int32))
    length = 499 if call is lf.segmented_reduce else count
    for seed in range(3):
        offsets = np.random.default_rng(seed).integers(-count, 2 * count, 500)
        offsets[[0, -1]] = 0, count
        memory = backend.array(np.full(length + 2 * margin, -1, np.int32))
        with pytest.raises(lf.InvalidError, match="segment"):
            call(items, backend.array(offsets), out=memory[margin:-margin], backend=target)
        assert (backend.numpy(memory)[np.r_[:margin, -margin:0]] == -1).all()


def test_ranges_of_a_scan_that_overlap(backend):
    items, begins = backend.array(np.ones(6, np.int32)), backend.array([3, 0])
    sums = lf.segmented_inclusive_scan(items, begins=begins, ends=backend.array([6, 3]))
    assert backend.numpy(sums).tolist() == [1, 2, 3, 1, 2, 3]
    with pytest.raises(lf.InvalidError, match="overlaps another at item 3"):
        lf.segmented_inclusive_scan(items, begins=begins, ends=backend.array([6, 4]))


@pytest.mark.parametrize("index", [4, -1, 2**40])
def test_an_index_out_of_range_touches_no_neighbour(backend, index):
    memory = backend.array(np.arange(12))
    chosen = lf.PermutationIterator(memory[4:8], backend.array([1, 1, index]))
    message = f"item 2 of .* has the index {index}, but there are 4 values"
    with pytest.raises(lf.InvalidError, match=message):
        lf.transform(chosen, op=lf.identity)
    with pytest.raises(lf.InvalidError, match=message):
        lf.transform(backend.array([5, 5, 99]), op=lf.identity, out=chosen)
    assert backend.numpy(memory).tolist() == list(range(12))


def test_an_empty_segment_with_no_identity(backend):
    items, offsets = backend.array([1, 2, 3]), backend.array([0, 2, 2, 3])
    with pytest.raises(lf.InvalidError, match="segment 1 is empty"):
        lf.segmented_reduce(items, offsets, op=later)
    assert backend.numpy(lf.segmented_reduce(items, offsets, op=later, init=9)).tolist() == [2, 9, 3]
    assert backend.numpy(lf.segmented_reduce(items, offsets, op=later, segment_count=1)).tolist() == [2]


@pytest.mark.parametrize(("number", "text"), [(np.nan, "NaN"), (1e20, r"1e\+20"), (-np.inf, "-inf")])
def test_a_float_that_no_integer_holds(backend, number, text):
    out = backend.array([0, 0], np.int64)
    with pytest.raises(lf.InvalidError, match=f"the number {text} does not fit the 64-bit type"):
        lf.transform(backend.array([1.5, number]), op=lf.identity, out=out)
    assert_still_works(backend)


def test_counts_and_indices_that_do_not_fit(backend):
    items, byte = backend.array(np.arange(1, 301)), backend.array([0], np.uint8)
    message = "300 does not fit the 8-bit type"
    with pytest.raises(lf.InvalidError, match=message):
        lf.unique(items, out=backend.array(np.arange(300)), out_count=byte)
    with pytest.raises(lf.InvalidError, match=message):
        lf.upper_bound(items, items[-1:], out=byte)
    with pytest.raises(lf.InvalidError, match=message):
        lf.run_length_encode(backend.array(np.zeros(300)), out_lengths=backend.array([0] * 300, np.uint8))
    with pytest.raises(lf.InvalidError, match=r"indices.* do not fit"):
        lf.arg_sort(items, out=backend.array([0] * 300, np.uint8))


def test_only_a_kernel_with_something_to_check_can_wait():
    target = lf.Target(arch="sm_90")
    numbers = np.ones((4, 6), np.float32)

    def checks(call, *arguments, **options):
        try:
            return "__assertfail" in lf.plan(call, *arguments, backend=target, **options).ptx
        except lf.UnavailableError:
            pytest.skip("needs NVRTC")

    assert not checks(lf.inclusive_scan, numbers.T[::2])
    assert not checks(lf.unique, numbers[0])
    assert not checks(lf.transform, numbers, op=lambda x: x * 2)
    assert checks(lf.segmented_reduce, numbers[0], np.array([0, 6]))


@pytest.mark.gpu
@pytest.mark.parametrize(
    "call",
    [
        "lf.segmented_reduce(items, offsets, backend=lf.Target(checked=False))",
        """
        out = lf.segmented_reduce(items, cp.array([0, 2, 5, 6]))
        with cp.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            lf.segmented_reduce(items, offsets, out=out)
            graph = stream.end_capture()
            graph.launch()
        """,
    ],
)
def test_a_call_that_cannot_wait_fails_an_assertion(call):
    pytest.importorskip("cupy")
    opening = "import cupy as cp, lanefold as lf\nitems, offsets = cp.arange(6), cp.array([0, 5, 2, 6])\n"
    program = f"{opening}{textwrap.dedent(call)}\nprint('returned')\ncp.cuda.Device().synchronize()"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert "returned" in ended.stdout
    assert "a segment ends before it begins" in ended.stderr
    assert "cudaErrorAssert" in ended.stderr
