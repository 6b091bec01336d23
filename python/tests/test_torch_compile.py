"""Calls inside `torch.compile`: each is one node of the graph, or else costs one graph break."""

import functools
import importlib
import logging
import math
import subprocess
import sys

import lanefold as lf
import numpy as np
import pytest
from lanefold._staging.templates import split

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.frameworks

SCALE = 2.0


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def random(*shape, requires_grad=False):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.rand(shape, generator=generator, dtype=torch.float64, requires_grad=requires_grad)


class Compiled:
    """A compiled function that lists its graphs, and checks each call against the plain function."""

    def __init__(self, function, *, fullgraph=True, **options):
        self.graphs = []
        self._plain = function
        self._compiled = torch.compile(function, backend=self._keep, fullgraph=fullgraph, **options)

    def _keep(self, graph, inputs):
        self.graphs.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    def check(self, *arguments):
        with torch.no_grad():
            found = self._compiled(*arguments)
            torch.testing.assert_close(found, self._plain(*arguments))
        return found


# The forms of an op. All of them trace to the same source, which is compiled once.


def times(x, scale):
    return x * scale


def scaled_by(scale):
    return lambda x: x * scale


class Config:
    def __init__(self, scale):
        self.scale = scale


class Scaler:
    def __init__(self, scale):
        self.config = Config(scale)

    @property
    def scale(self):
        return self.config.scale

    def apply(self, x):
        return times(x, self.scale)

    def __call__(self, x):
        return self.apply(x)


def with_keyword_default(scale):
    def op(x: np.float64, *, scale=scale) -> np.float64:
        return x * scale

    return op


FORMS = {
    "closure": scaled_by,
    "default": lambda scale: lambda x, scale=scale: x * scale,
    "keyword default": with_keyword_default,
    "partial": lambda scale: functools.partial(times, scale=scale),
    "method": lambda scale: Scaler(scale).apply,
    "instance": Scaler,
    "containers": lambda scale: functools.partial(lambda held, x: x * held["all"][0], {"all": [scale]}),
}
each_form = pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)


@each_form
def test_an_op_made_inside_captures_an_intermediate(make):
    compiled = Compiled(lambda x: lf.transform(x, op=make(x.sum())))
    compiled.check(random(5))
    compiled.check(random(5) + 1)
    assert len(compiled.graphs) == 1


@each_form
def test_an_op_made_outside_may_capture_another_tensor(make):
    compiled = Compiled(lambda x, op: lf.transform(x, op=op))
    compiled.check(random(5), make(random()))
    compiled.check(random(5), make(random() + 1))


@each_form
def test_an_op_made_outside_may_capture_another_number(make):
    compiled = Compiled(lambda x, op: lf.transform(x, op=op))
    for scale in (2.0, 3.0, np.float64(4), np.float64(5)):
        compiled.check(random(5), make(scale))


def scaled_by_global(x, steps=1):
    return x * SCALE if steps == 0 else scaled_by_global(x, steps - 1)


def test_a_change_of_a_global_is_noticed(monkeypatch):
    compiled = Compiled(lambda x: lf.transform(x, op=scaled_by_global))
    for scale in (2.0, 3.0, random(), random() + 1):
        monkeypatch.setitem(globals(), "SCALE", scale)
        compiled.check(random(5))


def test_a_change_of_an_attribute_is_noticed():
    scaler = Scaler(2.0)
    compiled = Compiled(lambda x: lf.transform(x, op=scaler.apply))
    compiled.check(random(5))
    scaler.unread = scaler.config.unread = 1.0
    compiled.check(random(5))
    assert len(compiled.graphs) == 1
    scaler.config.scale = 3.0
    compiled.check(random(5))


def test_another_algorithm_or_built_in_is_noticed():
    compiled = Compiled(lambda algorithm, op, x: algorithm(x, op=op))
    compiled.check(lf.inclusive_scan, lf.plus, random(5))
    compiled.check(lf.reduce, lf.plus, random(5))
    compiled.check(lf.reduce, lf.maximum, random(5))


def test_an_op_sees_what_was_assigned_before_its_call():
    scaler = Scaler(1.0)

    def function(x):
        results = []
        for scale in (x.sum(), x.max()):
            scaler.config.scale = scale
            results.append(lf.transform(x, op=scaler))
        return results

    Compiled(function).check(random(5))


def test_numpy_scalars_follow_what_they_are_made_of():
    def function(x):
        of_shape, of_data = np.exp(np.float64(x.shape[0])), x.numpy().sum()
        return lf.transform(x, op=scaled_by(of_shape)), lf.transform(x, op=scaled_by(of_data))

    compiled = Compiled(function, dynamic=True)
    for x in (random(4), random(4) + 1, random(5)):
        compiled.check(x)


def test_dynamo_does_not_trace_an_op():
    def op(x):
        return math.exp(x) if x > 0.5 else np.sin(x) + torch.tanh(x)

    Compiled(lambda x: lf.transform(x, op=op)).check(random(9))


def test_iterators_are_made_inside():
    def function(x, indices):
        scale = x.sum()
        gathered = lf.PermutationIterator(lf.ReverseIterator(x), indices)
        parts = lf.ZipIterator(gathered, lf.CountingIterator(1), lf.ConstantIterator(0.5, np.float32), 2.0)
        items = lf.TransformIterator(parts, lambda p: p[0] * p[1] * p[2] * p[3] * scale)
        return lf.inclusive_scan(lf.TakeIterator(items, 3), op=lf.associative(lambda a, b: a + b))

    Compiled(function).check(random(5), torch.tensor([4, 0, 2, 1]))


def test_an_op_in_source_takes_tensors_as_state():
    entry = "[](auto state, double x) { return x * state.scale[0]; }"
    op = lf.Op(entry, result=np.float64, state={"scale": random()})
    compiled = Compiled(lambda x: lf.transform(lf.transform(x, op=op), op=op.with_state({"scale": x.sum()})))
    compiled.check(random(5))


def test_given_outputs_are_written():
    def function(x):
        out, total = torch.zeros_like(x), x.new_zeros(())
        lf.inclusive_scan(x, out=out, total=total)
        return out, total

    Compiled(function).check(random(5))


def test_an_output_of_another_type_still_widens_the_accumulator():
    def products(x):
        return lf.inclusive_scan(x, op=lf.multiplies, out=torch.empty(3, dtype=torch.float64))

    found = torch.compile(products, backend="aot_eager")(torch.full((3,), 2**32))
    assert found.tolist() == [2.0**32, 2.0**64, 2.0**96]


def test_a_selection_with_a_count_is_in_the_graph():
    def function(x):
        kept, count = lf.select(x, predicate=lambda item: item > 0.5, out_count=True)
        return torch.where(torch.arange(len(x)) < count, kept, 0)

    Compiled(function).check(random(9))


def recurrence(a, b):
    return lf.inclusive_scan((a, b), op=lambda f, g: (f[0] * g[0], g[0] * f[1] + g[1]), axis=1)[1]


def test_one_graph_serves_all_shapes():
    compiled = Compiled(recurrence, dynamic=True)
    for shape in ((2, 5), (3, 7), (4, 6)):
        compiled.check(random(*shape), random(*shape) + 1)
    assert len(compiled.graphs) == 1


def test_a_template_specialises_symbolic_sizes():
    symbolic = importlib.import_module("torch.fx.experimental.symbolic_shapes")
    shapes = symbolic.ShapeEnv()
    size = shapes.create_symintnode(
        shapes.create_symbol(6, torch._dynamo.source.ConstantSource("size")), hint=6
    )
    template, _ = split((size + 1, size / 4), torch.is_tensor)
    assert template == split((7, 1.5), torch.is_tensor)[0]


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = torch.nn.Linear(5, 5, dtype=torch.float64)
        self.decay = torch.nn.Parameter(random())

    def forward(self, x):
        return recurrence(lf.transform(self.gate(x), op=lambda item: item * self.decay).view_as(x), x)

    def by_loop(self, x):
        gates, states = self.gate(x) * self.decay, [x[:, 0]]
        for step in range(1, x.shape[1]):
            states.append(gates[:, step] * states[-1] + x[:, step])
        return torch.stack(states, 1)


@pytest.mark.parametrize("compiler", ["aot_eager", "inductor"])
def test_a_module_trains(compiler):
    layer, x = Layer(), random(2, 5, requires_grad=True)

    def gradients(function):
        result = function(x)
        return result, torch.autograd.grad(result.square().sum(), [x, *layer.parameters()])

    compiled = torch.compile(layer, backend=compiler, fullgraph=True)
    # Inductor would take half a minute to try the processor's vectors and to precompile its headers.
    with torch._inductor.config.patch({"cpp.vec_isa_ok": False, "cpp_cache_precompile_headers": False}):
        torch.testing.assert_close(gradients(compiled), gradients(layer.by_loop))


COPY = lf.Kernel(
    "[](int64_t n, auto in, auto out) { if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x]; }"
)


def on_numpy(x):
    return torch.as_tensor(lf.inclusive_scan(x.numpy()))


def into_an_iterator(x):
    out = torch.zeros_like(x)
    lf.inclusive_scan(x, out=lf.ReverseIterator(out))
    return out


def with_effects(x):
    lf.for_each(x, op=lf.Op("[](double& x) { x += 1; }", result=None))
    return x


def by_kernel(x):
    out = torch.zeros_like(x)
    COPY(x, lf.Output(out), count=9, grid=1, block=32, backend="simulator")
    return out


BREAKS = {
    "numpy": on_numpy,
    "output iterator": into_an_iterator,
    "length from data": lambda x: lf.select(x, predicate=lambda item: item > 0.5),
    "effects": with_effects,
    "kernel": by_kernel,
}


@pytest.mark.parametrize("call", BREAKS.values(), ids=BREAKS)
def test_what_cannot_be_staged_runs_between_graphs(call, monkeypatch):
    def function(x):
        return call(x.sin()).cos()

    logged = []
    monkeypatch.setattr(logging.getLogger("torch._subclasses.fake_tensor"), "callHandlers", logged.append)
    breaks = torch._dynamo.utils.counters["graph_break"]
    breaks.clear()
    Compiled(function, fullgraph=False).check(random(9))
    assert len(breaks) == 1  # Dynamo meets that one again in each function that encloses it.
    assert not logged
    torch.compiler.reset()
    with pytest.raises(torch._dynamo.exc.Unsupported, match="cannot be part of a graph"):
        Compiled(function).check(random(9))


def test_an_algorithm_may_be_compiled_by_itself():
    Compiled(lf.inclusive_scan, fullgraph=False).check(np.arange(5.0))
    Compiled(lf.adjacent_difference).check(random(5))


def test_a_mistake_raises_its_own_error():
    compiled = torch.compile(lambda x: lf.transform(x, op=lambda item: str(item)), backend="aot_eager")
    with pytest.raises(lf.TraceError, match="test_torch_compile"):
        compiled(random(5))


FIRST_CALL = """
import sys, lanefold as lf
assert "torch" not in sys.modules
import torch
scan = torch.compile(lambda x: lf.inclusive_scan(x), backend="aot_eager", fullgraph=True)
assert scan(torch.ones(3)).tolist() == [1, 2, 3]
"""


def test_the_first_call_of_a_process_may_be_compiled():
    subprocess.run([sys.executable, "-c", FIRST_CALL], check=True)


@pytest.mark.gpu
def test_both_passes_replay_as_cuda_graphs():
    def model(gates, inputs):
        _, states = lf.inclusive_scan(
            (gates, inputs), op=lambda f, g: (f[0] * g[0], g[0] * f[1] + g[1]), axis=1
        )
        return lf.linear_recurrence(gates, states, axis=1)

    compiled = torch.compile(model, mode="reduce-overhead", fullgraph=True)
    skips = torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]
    for _ in range(4):  # The graphs are warmed up, recorded and then replayed.
        inputs = [torch.rand(2, 300, 64, device="cuda", requires_grad=True) for _ in range(2)]
        found, expected = (torch.autograd.grad(each(*inputs).sum(), inputs) for each in (compiled, model))
        torch.testing.assert_close(found, expected)
    assert torch._dynamo.utils.counters["inductor"]["cudagraph_skips"] == skips
