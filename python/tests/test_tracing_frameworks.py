"""Ops that call PyTorch's and JAX's functions, against what the frameworks themselves give."""

import inspect
import math
import sys

import lanefold as lf
import numpy as np
import pytest
from framework_forms import integer_forms, jax_forms, torch_forms
from lanefold._tracing import pull_back, translate

F32, F64 = np.dtype(np.float32), np.dtype(np.float64)
EDGES = [
    -math.inf,
    -200,
    -30,
    -6.5,
    -3,
    -1,
    -0.3,
    0,
    1e-6,
    0.25,
    0.5,
    1,
    2.5,
    3,
    6,
    21,
    200,
    math.inf,
    math.nan,
]
CORNERS = [-800, -3, -1, -0.25, 0, 0.5, 1, 2, 3, 6, 800]
FORMS_IN_AN_OP = 64
TOLERANCES = {"float32": 1e-5, "float64": 1e-12}


@pytest.fixture
def jax(jax):
    """The references come from the CPU. On a GPU, XLA drops a rounding that a widening follows."""
    with jax.default_device(jax.devices("cpu")[0]):
        yield jax


def each_pair(numbers, dtype):
    return [grid.ravel() for grid in np.meshgrid(*[np.array(numbers, dtype)] * 2)]


def all_of(forms):
    return lambda x, y: tuple(form(x, y) for form in forms)


def assert_alike(forms, found, expected, tolerance):
    def are_alike(ours, theirs):
        are_close = np.allclose(ours, theirs, rtol=tolerance, atol=tolerance / 10, equal_nan=True)
        return are_close and ours.dtype == theirs.dtype

    outcomes = zip(forms, found, map(np.asarray, expected), strict=True)
    assert [inspect.getsource(form).strip() for form, *results in outcomes if not are_alike(*results)] == []


def run(device, forms, *inputs):
    """The result of each form. An op takes as many of them as an item has room for."""
    for first in range(0, len(forms), FORMS_IN_AN_OP):
        op = all_of(forms[first : first + FORMS_IN_AN_OP])
        results = device.numpy(lf.transform(*map(device.array, inputs), op=op))
        yield from (results[name] for name in results.dtype.names)


def traced(function, *arguments):
    return translate(function, arguments)


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_pytorchs_functions_and_methods(torch, device, dtype):
    forms, inputs = torch_forms(torch), each_pair(EDGES, dtype)
    expected = all_of(forms)(*map(torch.from_numpy, inputs))
    assert_alike(forms, run(device, forms, *inputs), expected, TOLERANCES[dtype])


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_jaxs_functions(jax, device, dtype):
    forms, inputs = jax_forms(jax), each_pair(EDGES, dtype)
    with jax.enable_x64(True):
        expected = jax.jit(all_of(forms))(*inputs)
    assert_alike(forms, run(device, forms, *inputs), expected, TOLERANCES[dtype])


def test_integers_get_each_frameworks_types(torch, jax, device):
    of_torch, of_jax = integer_forms(torch, jax)
    inputs = each_pair([-7, -2, 1, 3, 12], np.int32)
    expected = all_of(of_torch)(*map(torch.from_numpy, inputs))
    with jax.enable_x64(True):
        expected += jax.jit(all_of(of_jax))(*inputs)
    forms = of_torch + of_jax
    assert_alike(forms, run(device, forms, *inputs), expected, 1e-5)


def derivative_of(form):
    """A form for the sum of its two partial derivatives, with weights that tell them apart."""
    types = (F64, F64)

    def derivative(x, y):
        (of_x, of_y), _ = pull_back(form, types, F64, (x, y), (1.0,))
        return (0.0 if of_x is None else of_x) + (0.0 if of_y is None else 3 * of_y)

    return derivative


def assert_derivatives_alike(device, forms, inputs, gradients):
    """`gradients` are the framework's, for each form. Where it has no finite one, anything goes."""
    found = run(device, list(map(derivative_of, forms)), *inputs)
    differing = []
    for form, ours, (of_x, of_y) in zip(forms, found, gradients, strict=True):
        with np.errstate(invalid="ignore"):
            theirs = np.asarray(of_x) + 3 * np.asarray(of_y)
        counts = np.isfinite(theirs)
        if not np.allclose(ours[counts], theirs[counts], rtol=1e-6, atol=1e-9):
            differing.append(inspect.getsource(form).strip())
    assert differing == []


def test_derivatives_are_pytorchs(torch, device):
    inputs = each_pair(CORNERS, F64)
    x, y = (torch.tensor(each, requires_grad=True) for each in inputs)
    forms = [form for form in torch_forms(torch) if form(x, y).requires_grad]
    gradients = [torch.autograd.grad(form(x, y).sum(), (x, y), materialize_grads=True) for form in forms]
    assert_derivatives_alike(device, forms, inputs, gradients)


def test_derivatives_are_jaxs(jax, device):
    forms, inputs = jax_forms(jax), each_pair(CORNERS, F64)

    def gradients_of(form):
        return jax.grad(lambda x, y: form(x, y).astype(F64).sum(), argnums=(0, 1))(*inputs)

    with jax.enable_x64(True):
        gradients = jax.jit(lambda: list(map(gradients_of, forms)))()
    assert_derivatives_alike(device, forms, inputs, gradients)


def test_tails_keep_their_precision(torch):
    functional = torch.nn.functional

    def tails(x):
        return torch.sigmoid(-x), functional.softplus(-x), -functional.logsigmoid(x), -functional.silu(-x) / x

    x = np.array([30, 80], F32)
    for tail in lf.transform(x, op=tails):
        np.testing.assert_allclose(tail, np.exp(-x), rtol=1e-5)


def test_literals_and_captured_numbers_stay_pythons(torch, jax):
    rate = 0.5

    def scaled(x):
        decay = torch.exp(-rate) * jax.nn.sigmoid(rate) + torch.clamp(rate, max=1) * jax.numpy.sqrt(4)
        return x * decay * torch.rsqrt(4.0)

    x = np.ones(1, F32)
    for rate in (0.5, 2.0):
        result = lf.transform(x, op=scaled)
        assert result.dtype == F32
        assert result[0] == pytest.approx((1 / (1 + math.exp(rate)) + 2 * min(rate, 1)) / 2)


def test_a_captured_type_or_function_is_structure(torch):
    def converting(function, dtype):
        return lambda x: function(x).to(dtype)

    variants = [(torch.exp, torch.float32), (torch.exp, torch.float64), (torch.log, torch.float64)]
    exp32, exp64, log64 = (traced(converting(*variant), F32) for variant in variants)
    assert (exp32.result, exp64.result) == (F32, F64)
    assert log64.source != exp64.source


def test_what_is_not_known_is_refused_by_its_line(torch, jax):
    layer = torch.nn.SiLU()
    refusals = {
        "cumsum is not among": lambda x: torch.cumsum(x, 0),
        "softmax is not among": lambda x: torch.nn.functional.softmax(x),
        "a SiLU is not among": lambda x: layer(x),
        "logsumexp is not among": lambda x: jax.nn.logsumexp(x),
        "nextafter is not among": lambda x: jax.numpy.nextafter(x, x),
        "relu cannot be traced with these arguments": lambda x: torch.nn.functional.relu(x, inplace=True),
        "torch.max cannot be traced with these arguments": lambda x: torch.max(x, dim=0),
        "`rounding_mode` must be": lambda x: torch.div(x, 2, rounding_mode="up"),
        "a number is needed": lambda x: torch.exp((x, x)),
        "a type is needed": lambda x: x.to(x),
        "no attribute exp_": lambda x: x.exp_(),
    }
    for reason, function in refusals.items():
        with pytest.raises(lf.TraceError, match=reason) as refusal:
            traced(function, F32)
        assert str(refusal.value).count("File ") == 1
        assert f"line {function.__code__.co_firstlineno}," in str(refusal.value)


def test_functions_as_the_ops_of_folds_are_the_built_ins(torch, jax):
    x = np.array([100, 100, -3], np.int8)
    for module in (torch, jax.numpy):
        # Only the built-in widens a sum.
        assert lf.inclusive_scan(x, op=module.add).tolist() == [100, 200, 197]
        for refused in (module.subtract, module.divide):
            with pytest.raises(lf.InvalidError, match="associative"):
                lf.reduce(x[:2], op=refused)


def test_a_function_as_the_op_of_a_transform(torch, jax):
    x = np.array([-1, 2], np.int32)
    result = lf.transform(x, 0.5, op=torch.maximum)
    assert (result.dtype, result.tolist()) == (F32, [0.5, 2])
    assert lf.transform(x, op=jax.nn.relu).tolist() == [0, 2]


def test_the_trial_never_enters_a_framework(jax):
    entered = set()

    def note_entry(frame, event, argument):
        if event == "call" and frame.f_back.f_code in (mean.__code__, squash.__code__):
            entered.add(frame.f_code.co_name)

    def mean(a, b):
        return jax.numpy.add(a, b) / 2

    def squash(x):
        return jax.nn.gelu(x)

    items = lf.TransformIterator(np.arange(20, dtype=F32), squash)
    sys.setprofile(note_entry)
    try:
        with pytest.raises(lf.InvalidError, match="not associative"):
            lf.inclusive_scan(items, op=mean)
    finally:
        sys.setprofile(None)
    assert entered == set()


def test_a_captured_array_of_a_framework_keeps_an_op_from_python(jax):
    def weighted(weights):
        return lambda a, b: a + b * weights[0]

    assert traced(weighted(jax.numpy.ones(1)), F32, F32).uses_framework
    assert not traced(weighted(np.ones(1)), F32, F32).uses_framework
