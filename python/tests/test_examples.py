"""The example programs, each of which checks its own result."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.parametrize("name", ["mean_and_variance.py", "sample_tokens.py"])
def test_example_runs_to_its_end(name, capsys):
    assert output_of(name, capsys)


@pytest.mark.usefixtures("device")  # They take a GPU if there is one, so the GPU's suite runs them too.
@pytest.mark.parametrize(("framework", "name"), [("torch", "min_gru.py"), ("jax", "advantages.py")])
def test_example_of_a_framework_runs_to_its_end(framework, name, capsys):
    pytest.importorskip(framework)
    assert output_of(name, capsys)
