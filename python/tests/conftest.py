"""Fixtures that run a test on each back end, and the mark of the tests that need PyTorch or JAX."""

import os
import re
from functools import partial
from types import ModuleType

import lanefold as lf
import numpy as np
import pytest

# Tests count compiles, so they must not find those of an earlier run.
os.environ["LANEFOLD_CACHE"] = "0"
os.environ.pop("LANEFOLD_BACKEND", None)
# JAX would take most of the GPU's memory, in every worker.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

FRAMEWORKS = {"torch", "jax"}


def needs_a_framework(item):
    """Whether one is named by a fixture, a parameter, a string in the test, or an import of its file."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    imports = [held.__name__ for held in vars(item.module).values() if isinstance(held, ModuleType)]
    names = [*item.fixturenames, *parameters, *item.function.__code__.co_consts, *imports]
    return any(isinstance(name, str) and name.partition(".")[0] in FRAMEWORKS for name in names)


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses by the marks.
def pytest_collection_modifyitems(items):
    for item in filter(needs_a_framework, items):
        item.add_marker("frameworks")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Without its mark, a test that is skipped for want of a framework would run nowhere in CI."""
    report = yield
    lacks_framework = report.skipped and re.search("could not import '(torch|jax)", str(report.longrepr))
    if lacks_framework and not item.get_closest_marker("frameworks"):
        report.outcome = "failed"
        report.longrepr = "This test needs PyTorch or JAX, so it must take the fixture `torch` or `jax`."
    return report


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not lf.is_available("cuda"):
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="session")
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def capturing(torch):
    """Captures a graph. In the default mode, the thread with which JAX polls its stream would spoil both."""
    return partial(torch.cuda.graph, capture_error_mode="thread_local")


class Backend(str):
    """A back end's name, which can also move arrays to where that back end needs them, and back."""

    def array(self, values, dtype=None):
        """A copy of the values, with their shape and type."""
        host = np.array(values, dtype)
        if self != "cuda":
            return host
        cupy = pytest.importorskip("cupy")
        # By bytes, since CuPy converts no structured arrays.
        memory = cupy.asarray(np.frombuffer(host.tobytes(), np.uint8)).data
        return cupy.ndarray(host.shape, host.dtype, memory)

    def numpy(self, array):
        """A tuple of arrays becomes one array of tuples."""
        if isinstance(array, tuple):
            fields = {f"value_{place}": self.numpy(member) for place, member in enumerate(array)}
            joined = np.empty(fields["value_0"].shape, [(name, each.dtype) for name, each in fields.items()])
            for name, each in fields.items():
                joined[name] = each
            return joined
        if self != "cuda":
            return np.asarray(array)
        # A call without arrays gives its results in whichever framework has been imported.
        return np.asarray(array.get() if hasattr(array, "get") else array.cpu())


@pytest.fixture(params=["host", "simulator", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request, monkeypatch):
    """Each back end in turn. Arrays from `backend.array` select it, so a test need not pass it on."""
    if request.param == "simulator":
        monkeypatch.setenv("LANEFOLD_BACKEND", "simulator")
    return Backend(request.param)


@pytest.fixture(params=["host", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Like `backend`, for tests to which the simulator would add only the time of its compiles."""
    return Backend(request.param)


@pytest.fixture
def place(device):
    """PyTorch's name for the device."""
    return "cuda" if device == "cuda" else "cpu"


@pytest.fixture
def variable(torch, place):
    """Makes tensors that require gradients."""
    return lambda values: torch.tensor(values, dtype=torch.float64, device=place, requires_grad=True)


@pytest.fixture
def normal(torch, place):
    """Likewise, of seeded random numbers."""
    generator = torch.Generator().manual_seed(0)

    def make(*shape, dtype=torch.float64):
        return torch.randn(shape, dtype=dtype, generator=generator).to(place).requires_grad_()

    return make
