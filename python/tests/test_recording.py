"""What frameworks must learn of a call, or cannot: PyTorch's autograd and tracers, JAX's types, DLPack."""

import lanefold as lf
import numpy as np
import pytest

FILL = lf.Op("[](const auto& s, auto i) { s.target[i] = 2; }", result=None)

WRITES = {
    "in place": lambda x: lf.inclusive_scan(x, out=x),
    "under an iterator": lambda x: lf.inclusive_scan(x.clone(), out=lf.ReverseIterator(x)),
    "along an axis": lambda x: lf.inclusive_scan(x.view(2, 2).T, axis=0, out=x.view(2, 2).T),
    "as a total": lambda x: lf.inclusive_scan(x.clone(), total=x[:1]),
    "by a plan": lambda x: lf.plan(lf.inclusive_scan, x, out=x).compute(x.clone(), x, count=4),
    "as state": lambda x: lf.for_each(lf.CountingIterator(0), op=FILL.with_state({"target": x}), count=4),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_autograd_notices_a_tensor_that_was_written(torch, place, write):
    weights, items = torch.ones(4, device=place, requires_grad=True), torch.ones(4, device=place)
    loss = (weights * items).sum()
    write(items)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_autograd_keeps_a_tensor_that_was_only_read(torch, place):
    weights, items = torch.ones(2, device=place, requires_grad=True), torch.ones(2, device=place)
    loss = (weights * items).sum()
    lf.inclusive_scan(items, out=torch.empty_like(items))
    lf.plan(lf.inclusive_scan, items).compute(items, torch.empty_like(items), count=2)
    loss.backward()
    assert weights.grad.tolist() == [1, 1]


def test_inference_tensors_are_written(torch, place):
    with torch.inference_mode():
        items = torch.ones(2, device=place)
        assert lf.inclusive_scan(items, out=items).tolist() == [1, 2]


@pytest.mark.parametrize("options", [{}, {"pre_dispatch": True}, {"tracing_mode": "fake"}], ids=str)
def test_make_fx_records_a_call_in_place(torch, place, options):
    make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
    graph = make_fx(lambda x: lf.inclusive_scan(x, out=x), **options)(torch.zeros(2, device=place))
    items = torch.ones(2, device=place)
    graph(items)
    assert items.tolist() == [1, 2]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_other_tracers_record_a_call(torch):
    class Model(torch.nn.Module):
        def forward(self, items):
            return lf.inclusive_scan(items)

    models = [torch.jit.trace(Model(), torch.zeros(2)), torch.func.functionalize(Model())]
    models.append(torch.export.export(Model(), (torch.zeros(2),)).module())
    for model in models:
        assert model(torch.ones(2)).tolist() == [1, 2]


def test_a_custom_op_is_traced_and_a_mode_that_records_nothing_is_no_obstacle(torch):
    make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx

    @torch.library.custom_op("lanefold_test::scan", mutates_args=())
    def scan(items: torch.Tensor) -> torch.Tensor:
        return lf.inclusive_scan(items)

    scan.register_fake(torch.empty_like)
    assert make_fx(lambda x: scan(x))(torch.zeros(2))(torch.ones(2)).tolist() == [1, 2]
    with torch.device("cpu"):
        assert lf.reduce(torch.nn.Parameter(torch.ones(2), requires_grad=False)) == 2


@pytest.mark.parametrize("accumulator", [None, np.int64])
def test_jax_integers_are_never_cut(jax, accumulator):
    items = jax.numpy.full(4, 2**30, np.int32)
    with pytest.raises(lf.InvalidError, match=r"4294967296 does not fit in int32.*jax_enable_x64"):
        lf.reduce(items, accumulator=accumulator)
    fitting = lf.reduce(items[:1], accumulator=accumulator)
    assert (fitting.dtype, fitting.tolist()) == (np.int32, 2**30)
    with jax.enable_x64(True):
        assert lf.reduce(items, accumulator=accumulator).tolist() == 2**32


def test_jax_results_of_other_calls_are_never_cut(jax):
    items = jax.numpy.full(2, 2**30, np.int32)
    with pytest.raises(lf.InvalidError, match="does not fit"):
        lf.reduce_by_key(items, items)
    total = lf.reduce(jax.numpy.array([2.0**24, 1.0, 1.0]), accumulator=np.float64)
    assert (total.dtype, total.tolist()) == (np.float32, 2**24 + 2)


def test_dlpack_copy_is_read_but_not_written():
    class Copying:
        def __dlpack__(self, stream, max_version):
            return np.arange(3).__dlpack__(stream=stream, max_version=max_version, copy=True)

        def __dlpack_device__(self):
            return np.arange(3).__dlpack_device__()

    assert lf.reduce(Copying()) == 3
    with pytest.raises(lf.InvalidError, match="as a copy"):
        lf.inclusive_scan(np.arange(3), out=Copying())
