"""Starts the ranks that run mpi_cases.py."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import lanefold as lf
import lanefold.mpi
import numpy as np
import pytest

TESTS = Path(__file__).parent

needs_mpi = pytest.mark.skipif(
    shutil.which("mpirun") is None or importlib.util.find_spec("mpi4py") is None,
    reason="needs mpirun and mpi4py",
)


def run_cases(ranks, *selection):
    # A rank that fails stops at once, and mpirun then ends those that wait for it.
    options = ["-q", "--exitfirst", "-p", "no:cacheprovider", *selection]
    launcher = [TESTS.parents[1] / "scripts" / "run-ranks", str(ranks)]
    command = [*launcher, sys.executable, "-m", "mpi4py", "-m", "pytest", *options, TESTS / "mpi_cases.py"]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "MPIEXEC_TIMEOUT": "600"}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.count(" passed") == ranks, run.stdout


@needs_mpi
def test_two_ranks_on_the_host():
    run_cases(2, "-m", "not gpu", "-k", "TestQuick")


@needs_mpi
@pytest.mark.skipif("LANEFOLD_TEST_LONG" not in os.environ, reason="runs in make test-long")
def test_four_ranks_on_the_host():
    run_cases(4, "-m", "not gpu")


@needs_mpi
@pytest.mark.gpu
def test_two_ranks_on_one_gpu():
    pytest.importorskip("cupy")
    run_cases(2, "-m", "gpu")


def test_importing_needs_no_mpi4py():
    program = "import sys; sys.modules['mpi4py'] = None; import lanefold, lanefold.mpi"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_refuses_what_is_no_communicator():
    with pytest.raises(lf.UnsupportedError, match="must be an mpi4py communicator, not a ndarray"):
        lf.mpi.reduce(np.arange(3), np.arange(3))
