"""CuPy, PyTorch and JAX on a GPU: kinds of result, streams and graphs."""

import lanefold as lf
import numpy as np
import pytest

pytestmark = pytest.mark.gpu

DELAY_CYCLES = 200_000_000


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


class OnlyArrayInterface:
    def __init__(self, held, **changes):
        self.held = held
        self.__cuda_array_interface__ = {**held.__cuda_array_interface__, **changes}


class OnlyDLPack:
    def __init__(self, held):
        self.__dlpack__ = held.__dlpack__
        self.__dlpack_device__ = held.__dlpack_device__


@pytest.fixture
def late_ones(torch):
    """Makes zeros that the current stream turns into ones only after a delay, which unordered work misses."""

    def make():
        items = torch.zeros(4, device="cuda")
        # Compiling or loading a kernel would outlast the delay.
        lf.inclusive_scan(items.fill_(0))
        torch.cuda.synchronize()
        torch.cuda._sleep(DELAY_CYCLES)
        return items.fill_(1)

    return make


@pytest.mark.parametrize("place", ["cpu", "cuda"])
def test_tensors_give_tensors(torch, place):
    items = torch.arange(6, dtype=torch.int32, device=place).reshape(2, 3).T
    torch.testing.assert_close(lf.inclusive_scan(items), items.flatten().cumsum(0))
    torch.testing.assert_close(lf.reduce(items), items.sum())
    torch.testing.assert_close(lf.transform(items, op=lambda value: value > 2), items > 2)
    halves = torch.ones(1024, dtype=torch.bfloat16, device=place)
    torch.testing.assert_close(lf.reduce(halves, accumulator=torch.float32), halves.float().sum())
    assert lf.inclusive_scan(halves)[-1] == 1024


def test_plain_calls_with_out_tell_types_and_ops_apart(torch):
    for dtype in (torch.float32, torch.int32):
        items = torch.tensor([2, 1, 3], dtype=dtype, device="cuda")
        out = torch.zeros_like(items)
        assert lf.reduce(items, out=out).tolist() == [6, 0, 0]
        assert lf.inclusive_scan(items, out=out).tolist() == [2, 3, 6]
        assert lf.inclusive_scan(items, out=out, op=lf.maximum).tolist() == [2, 2, 3]
        assert lf.inclusive_scan(items[::2], out=out).tolist() == [2, 5, 3]


def test_tensors_may_require_gradients_or_be_lazy(torch):
    assert lf.reduce(torch.ones(2, device="cuda", requires_grad=True)).requires_grad
    assert lf.reduce(torch.full((2,), 1j, device="cuda").conj()) == -2j


def test_mixed_devices_are_refused(torch, cupy):
    for items, out in [(cupy.ones(2), np.ones(2)), (torch.ones(2), torch.ones(2, device="cuda"))]:
        with pytest.raises(lf.InvalidError, match="one device"):
            lf.inclusive_scan(items, out=out)


def test_jax_arrays_give_jax_arrays_and_are_never_written(jax):
    for place in (jax.devices("cpu")[0], jax.devices()[0]):
        items = jax.numpy.arange(4, device=place)
        result = lf.inclusive_scan(items)
        assert isinstance(result, jax.Array)
        assert (result.device, result.tolist()) == (place, [0, 1, 3, 6])
        assert (lf.reduce(items).tolist(), lf.reduce(items, op=lf.maximum).tolist()) == (6, 3)
        with pytest.raises(lf.InvalidError, match="read-only"):
            lf.inclusive_scan(items, out=items)


@pytest.mark.parametrize("in_place", [False, True])
def test_work_goes_on_the_current_stream(torch, late_ones, in_place):
    with torch.cuda.stream(torch.cuda.Stream()):
        items = late_ones()
        assert lf.inclusive_scan(items, out=items if in_place else None).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("protocol", ["tensor", "dlpack", "array interface"])
def test_given_stream_waits_for_the_producer(torch, late_ones, protocol):
    producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
    out = torch.zeros(4, device="cuda")
    with torch.cuda.stream(producer):
        items = late_ones()
        if protocol == "dlpack":
            items = OnlyDLPack(items)
        elif protocol == "array interface":
            items = OnlyArrayInterface(items, stream=producer.cuda_stream, version=3)
        lf.inclusive_scan(items, out=out, stream=consumer)
    consumer.synchronize()
    assert out.tolist() == [1, 2, 3, 4]


def test_other_frameworks_stream_waits_for_the_result(torch, cupy, late_ones):
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        out = cupy.zeros(4, np.float32)
        lf.inclusive_scan(late_ones(), out=out)
        assert out.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("by_handle", [False, True])
def test_graph_captures_a_call(torch, capturing, by_handle):
    items = torch.tensor([1, 2, 3], device="cuda")
    out = lf.inclusive_scan(items).zero_()
    graph = torch.cuda.CUDAGraph()
    with capturing(graph):
        lf.inclusive_scan(
            items, out=out, stream=torch.cuda.current_stream().cuda_stream if by_handle else None
        )
    assert out.tolist() == [0, 0, 0]
    graph.replay()
    assert out.tolist() == [1, 3, 6]


def test_graph_captures_a_select_that_feeds_a_scan(torch, capturing):
    def sum_positives():
        kept = lf.select(items, predicate=lambda value: value > 0, out_count=kept_count)
        return lf.inclusive_scan(kept, count=kept_count)

    items = torch.tensor([1, -2, 3], device="cuda")
    kept_count = torch.zeros(1, dtype=torch.int64, device="cuda")
    assert sum_positives().tolist() == [1, 4, 0]
    graph = torch.cuda.CUDAGraph()
    with capturing(graph):
        sums = sum_positives()
        with pytest.raises(lf.InvalidError, match="out_count"):
            lf.unique(items)
        with pytest.raises(lf.InvalidError, match="edges"):
            lf.histogram(items, [0, 1])
    items.neg_()
    graph.replay()
    assert sums.tolist() == [2, 0, 0]


def test_calls_with_temporaries_keep_to_a_given_stream(torch):
    items = torch.tensor([1, 1, 3], device="cuda")
    stream = torch.cuda.Stream()
    counts = lf.histogram(items, [0, 2, 4], stream=stream)
    assert lf.unique(items, stream=stream).tolist() == [1, 3]
    assert counts.tolist() == [2, 1]


def test_count_on_the_host_is_read_at_once(cupy):
    assert lf.inclusive_scan(cupy.arange(4), count=np.array([3])).tolist() == [0, 1, 3]


@pytest.mark.parametrize("place", ["cpu", "cuda"])
def test_tensors_by_axis_and_by_selection(torch, place):
    items = torch.arange(24, device=place).reshape(2, 3, 4).permute(2, 0, 1)
    torch.testing.assert_close(lf.inclusive_scan(items, axis=1), items.cumsum(1))
    torch.testing.assert_close(lf.reduce(items, axis=-1), items.sum(-1))
    torch.testing.assert_close(lf.arg_max(items, axis=0), items.argmax(0))
    kept = lf.select(items, items > 20)
    torch.testing.assert_close(kept, items[items > 20])
    assert kept.untyped_storage().nbytes() == kept.nbytes


def test_jax_arrays_by_axis_and_by_selection(jax):
    for place in (jax.devices("cpu")[0], jax.devices()[0]):
        items = jax.numpy.array([[1, 1], [3, 5]], device=place)
        results = (
            lf.reduce(items, axis=0),
            lf.arg_max(items, axis=1),
            *lf.run_length_encode(items.ravel()),
            lf.histogram(items, [0.5, 1.5, 9]),
            lf.segmented_inclusive_scan(items.ravel(), jax.numpy.array([1, 3], device=place)),
        )
        assert all(isinstance(result, jax.Array) and result.device == place for result in results)
        expected = [[4, 6], [0, 1], [1, 3, 5], [2, 1, 1], [2, 2], [0, 1, 4, 0]]
        assert [result.tolist() for result in results] == expected


def test_array_interface_has_strides_and_a_read_only_flag(cupy):
    items = cupy.arange(4)
    assert lf.inclusive_scan(OnlyArrayInterface(items[::-1])).tolist() == [3, 5, 6, 6]
    with pytest.raises(lf.InvalidError, match="read-only"):
        lf.inclusive_scan(items, out=OnlyArrayInterface(items, data=(items.data.ptr, True)))
