"""A call as one of PyTorch's operations: traced, faked, batched and under its other transforms."""

import subprocess
import sys

import lanefold as lf
import pytest

torch = pytest.importorskip("torch")

from fold_cases import compose  # noqa: E402
from torch.func import grad, jacrev, vmap  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402

CALLS = {
    "recurrence": lambda a, b: lf.linear_recurrence(a, b, axis=0, init=b[0], total=True),
    "function": lambda a, b: lf.inclusive_scan((a, b), op=compose, axis=0),
    "transposed": lambda a, b: (lf.inclusive_scan(a.T, axis=1), lf.reduce(b, axis=0, keepdims=True)),
    "transform": lambda a, b: (lf.transform(a, b[0], op=lambda x, y: x * torch.sin(y)),),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


class Arguments(torch.fx.Interpreter):
    """Collects what a graph gives the operator."""

    def call_function(self, target, arguments, options):
        if target is torch.ops.lanefold.call.default:
            self.found.append(arguments)
        return super().call_function(target, arguments, options)


@each_call
def test_the_operator_passes_opcheck(normal, call):
    inputs = (normal(5, 3), normal(5, 3))
    interpreter = Arguments(make_fx(call)(*inputs))
    interpreter.found = []
    interpreter.run(*inputs)
    assert interpreter.found
    for tensors, name in interpreter.found:
        leaves = [tensor.detach().requires_grad_() for tensor in tensors]
        torch.library.opcheck(torch.ops.lanefold.call.default, (leaves, name))


@each_call
def test_one_graph_of_both_passes_serves_every_size(normal, call):
    def both_passes(a, b):
        results = call(a, b)
        return *results, *torch.autograd.grad(sum(each.sin().sum() for each in results), (a, b))

    graph = make_fx(both_passes, tracing_mode="symbolic")(normal(5, 3), normal(5, 3))
    inputs = (normal(4, 6), normal(4, 6))
    torch.testing.assert_close(graph(*inputs), both_passes(*inputs))


def test_tensors_without_memory_get_results_without_memory():
    with torch._subclasses.FakeTensorMode():
        scanned = lf.inclusive_scan(torch.empty(4, 3, dtype=torch.int32).T, axis=1)
    assert (scanned.shape, scanned.stride(), scanned.dtype) == ((3, 4), (1, 3), torch.int64)
    assert lf.reduce(torch.empty(4, 3, device="meta"), axis=0).shape == (3,)
    with pytest.raises(lf.UnsupportedError, match="out_count=True"):
        lf.unique(torch.empty(4, device="meta"))


def test_a_graph_from_another_process_is_refused():
    lf.reduce(torch.empty(1, device="meta"))
    with pytest.raises(lf.InvalidError, match="has not traced"):
        torch.ops.lanefold.call([torch.ones(1)], "reduce:0")


def by_members(function, *batches):
    results = [function(*member) for member in zip(*batches, strict=True)]
    return tuple(map(torch.stack, zip(*results, strict=True)))


@each_call
def test_vmap_and_gradients_for_each_sample(normal, call):
    gates, inputs = normal(2, 5, 3).detach(), normal(5, 2, 3).detach()
    expected = by_members(call, gates, inputs.transpose(0, 1))
    torch.testing.assert_close(vmap(call, in_dims=(0, 1))(gates, inputs), expected)

    gradients = grad(lambda a, b: sum(each.sin().sum() for each in call(a, b)), argnums=(0, 1))
    shared = inputs[:, 0]
    expected = by_members(lambda a: gradients(a, shared), gates)
    torch.testing.assert_close(vmap(gradients, in_dims=(0, None))(gates, shared), expected)


def test_vmap_makes_one_call_where_it_can_and_loops_where_it_cannot(normal):
    def calls_in(function, *inputs):
        graph = make_fx(vmap(function))(*inputs)
        torch.testing.assert_close(graph(*inputs), by_members(function, *inputs))
        return sum(node.target is torch.ops.lanefold.call.default for node in graph.graph.nodes)

    items, scales = normal(4, 5, 3).detach(), normal(4).detach()
    assert calls_in(CALLS["recurrence"], items, items + 1) == 1
    assert calls_in(lambda x, scale: (lf.transform(x, op=lambda v: v * scale),), items, scales) == 4


MEMBERS = {
    "an input by keyword": lambda x, shared: (lf.linear_recurrence(x, b=shared),),
    "nested": lambda x, shared: (vmap(lambda row: lf.inclusive_scan(row * x))(shared),),
    "the shortest part": lambda x, shared: lf.inclusive_scan(lf.ZipIterator(x[:2], shared[0])),
    "the init alone": lambda x, shared: (lf.inclusive_scan(shared, axis=1, init=x),),
}


@pytest.mark.parametrize("call", MEMBERS.values(), ids=MEMBERS)
def test_vmap_gives_what_a_loop_does(normal, call):
    batch, shared = normal(3, 3).detach(), normal(3, 3).detach()
    expected = by_members(lambda x: call(x, shared), batch)
    torch.testing.assert_close(vmap(call, in_dims=(0, None))(batch, shared), expected)


def test_an_empty_batch(normal):
    shared = normal(3, 2).detach()
    (states,) = vmap(MEMBERS["the init alone"], in_dims=(0, None))(normal(0, 3).detach(), shared)
    assert states.shape == (0, 3, 2)


WITHOUT_GRADIENTS = [
    lambda x: lf.partition(x, x > 0, out_count=True),
    lambda x: lf.three_way_partition(x, is_first=lambda v: v > 1, is_second=lambda v: v > 0, out_counts=True),
    lambda x: lf.reduce_by_key(x > 0, x, out_count=True),
    lambda x: (lf.histogram(x, 4, range=(0, 1)), lf.segmented_sort(x, length=2)),
]


def test_whole_selections_and_histograms_have_symbolic_sizes():
    def size_at_nine(size, symbol):
        return size if isinstance(size, int) else size.node.expr.subs(symbol, 9)

    def shapes_of(call, length):
        return [result.shape for result in call(torch.empty(length, device="meta"))]

    for call in WITHOUT_GRADIENTS:
        graph = make_fx(call, tracing_mode="symbolic")(torch.zeros(7))
        (source, *_, output) = graph.graph.nodes
        symbol = source.meta["val"].shape[0].node.expr
        assert symbol.is_symbol
        found = [node.meta["val"].shape for node in output.args[0]]
        assert [tuple(size_at_nine(size, symbol) for size in shape) for shape in found] == shapes_of(call, 9)


def test_jacobians(normal):
    items = normal(4).detach()
    with pytest.raises(lf.UnsupportedError, match="jacrev"):
        torch.autograd.functional.jacobian(lf.inclusive_scan, items, vectorize=True)
    torch.testing.assert_close(jacrev(lf.inclusive_scan)(items), torch.ones(4, 4).tril().to(items))


def test_forward_mode_is_refused(normal):
    items, forward_ad = normal(2).detach(), torch.autograd.forward_ad
    with forward_ad.dual_level():
        with pytest.raises(lf.UnsupportedError, match="no forward mode"):
            lf.inclusive_scan(forward_ad.make_dual(items.clone(), items))
        assert lf.reduce(items) == items[0] + items[1]
    with pytest.raises(lf.UnsupportedError, match="no forward mode"):
        torch.func.jvp(lf.inclusive_scan, (items,), (items,))


def test_autocast_and_checkpoints(place):
    layer, inputs = torch.nn.Linear(3, 3, device=place), torch.randn(6, 3, device=place)

    def model(x):
        return lf.linear_recurrence(layer(x).sigmoid(), layer(x), axis=0)

    (expected,) = torch.autograd.grad(model(inputs).sum(), layer.weight)
    with torch.autocast(place, torch.bfloat16):
        states = torch.utils.checkpoint.checkpoint(model, inputs, use_reentrant=False)
    assert states.dtype == torch.bfloat16
    (found,) = torch.autograd.grad(states.sum(), layer.weight)
    torch.testing.assert_close(found, expected, rtol=0.05, atol=0.2)


def test_a_result_may_be_changed_in_place(normal):
    items = normal(5, 3)
    scanned = lf.inclusive_scan(items.T, axis=1)
    scanned *= 2
    scanned.sum().backward()
    assert items.grad[:, 0].tolist() == [10, 8, 6, 4, 2]


def test_neither_framework_is_imported_unless_its_arrays_are_seen():
    program = """
import sys, numpy, lanefold
lanefold.inclusive_scan(numpy.ones(2), op=lambda a, b: a + b)
assert not {"torch", "jax"} & set(sys.modules)
import torch
lanefold.inclusive_scan(torch.ones(2, requires_grad=True)).sum().backward()
assert "jax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
