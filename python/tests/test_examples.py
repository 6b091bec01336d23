"""The example programs, each of which checks its own result."""

import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.parametrize("name", ["mean_and_variance.py", "sample_tokens.py"])
def test_example_runs_to_its_end(name, capsys):
    assert output_of(name, capsys)


@pytest.fixture
def sample_tokens():
    return runpy.run_path(str(EXAMPLES / "sample_tokens.py"))["sample_tokens"]


def test_sampling_never_draws_a_masked_token(sample_tokens):
    logits = np.full((3, 6), -np.inf)
    logits[0, [2, 5]] = np.log([1, 3])
    logits[1, 4] = 1000
    logits[2, 1:] = np.log([1, 2, 3, 4, 1])  # The last of these is not among the best four.
    uniforms = np.tile([0, 0.5, 0.8, np.nextafter(1, 0)], (3, 1))
    assert sample_tokens(logits, 4, uniforms).tolist() == [[5, 5, 2, 2], [4, 4, 4, 4], [4, 3, 2, 1]]


@pytest.mark.parametrize("row", [[-np.inf, -np.inf], [0, np.nan], [0, np.inf]])
def test_sampling_refuses_a_row_that_has_no_distribution(sample_tokens, row):
    with pytest.raises(ValueError, match="row 1"):
        sample_tokens(np.array([[0.0, 0.0], row]), 2, np.zeros((2, 1)))


@pytest.mark.usefixtures("device")  # They take a GPU if there is one, so the GPU's suite runs them too.
@pytest.mark.parametrize(("framework", "name"), [("torch", "min_gru.py"), ("jax", "advantages.py")])
def test_example_of_a_framework_runs_to_its_end(framework, name, capsys):
    pytest.importorskip(framework)
    assert output_of(name, capsys)
