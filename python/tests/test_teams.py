"""Ops that a team of threads calls together."""

import lanefold as lf
import numpy as np
import pytest

with_teams = pytest.mark.parametrize(
    "backend", ["simulator", pytest.param("cuda", marks=pytest.mark.gpu)], indirect=True
)

INCLUDE = "#include <lanefold/collectives.hpp>\n"

SOFTMAX = lf.Op(
    "softmax",
    INCLUDE
    + """
    float softmax(float x) {
      __shared__ lanefold::fold_memory<float> memory;
      const float power = exp(x - lanefold::block_reduce(memory, x, lanefold::maximum{}));
      return power / lanefold::block_reduce(memory, power);
    }""",
    result=np.float32,
)


def softmax_of(rows):
    powers = np.exp(rows - rows.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def random_rows(*shape):
    return np.random.default_rng(5).normal(size=shape).astype(np.float32)


@with_teams
def test_each_call_has_its_own_size_of_team(backend):
    items = random_rows(768)
    for size in (32, 32, 96, 96, 256):
        found = lf.team_transform(backend.array(items), op=SOFTMAX, team_size=size)
        expected = softmax_of(items.reshape(-1, size)).ravel()
        np.testing.assert_allclose(backend.numpy(found), expected, rtol=1e-5)


@with_teams
def test_teams_go_through_a_transposed_array_in_c_order(backend):
    columns = random_rows(64, 40)
    found = lf.team_transform(backend.array(columns).T, op=SOFTMAX, team_size=64)
    np.testing.assert_allclose(backend.numpy(found), softmax_of(columns.T), rtol=1e-5)


@with_teams
def test_a_warp_for_each_row(backend):
    rows = np.arange(500).reshape(5, 100)
    sums = backend.array(np.zeros(5, int))
    source = """
    void sum_row(auto& state, int64_t index) {
      const int64_t row = index / lanefold::team_size();
      int64_t sum = 0;
      for (int column = lanefold::team_rank(); column < 100; column += 32)
        sum += state.rows[row * 100 + column];
      sum = lanefold::warp_reduce(sum);
      if (lanefold::team_rank() == 0) state.sums[row] = sum;
    }"""
    op = lf.Op("sum_row", INCLUDE + source, result=None, state={"rows": backend.array(rows), "sums": sums})
    assert lf.team_for_each(lf.CountingIterator(0), op=op, count=5 * 32) is None
    assert backend.numpy(sums).tolist() == rows.sum(axis=1).tolist()


@with_teams
def test_refusals(backend):
    items = backend.array(random_rows(128))
    for length in (32, 64, 96):  # A replay of free lengths must refuse likewise.
        lf.team_transform(items[:length], op=SOFTMAX)
    with pytest.raises(lf.InvalidError, match="100 items do not make whole teams of 32"):
        lf.team_transform(items[:100], op=SOFTMAX)
    with pytest.raises(lf.InvalidError, match="a multiple of 32 up to 256, not 16"):
        lf.team_transform(items, op=SOFTMAX, team_size=16)
    with pytest.raises(lf.InvalidError, match="overlaps"):
        lf.team_transform(items[:64], op=SOFTMAX, out=items[1:65])
    with pytest.raises(lf.UnsupportedError, match="no future count"):
        lf.team_transform(items, op=SOFTMAX, count=backend.array([64]))
    with pytest.raises(lf.UnsupportedError, match="the host back end has no teams"):
        lf.team_transform(random_rows(32), op=SOFTMAX, backend="host")
    with pytest.raises(TypeError, match="must be an Op"):
        lf.team_transform(items, op=lambda x: x)


@with_teams
def test_another_algorithm_names_the_right_call(backend):
    with pytest.raises(lf.CompileError, match="only in team_transform or team_for_each"):
        lf.transform(backend.array(random_rows(32)), op=SOFTMAX)


def test_torch_compiles_it_and_refuses_a_gradient(torch):
    def softmax(rows):
        return lf.team_transform(rows, op=SOFTMAX, backend="simulator")

    rows = torch.from_numpy(random_rows(3, 32))
    compiled = torch.compile(softmax, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(compiled(rows), rows.softmax(1))
    with pytest.raises(lf.UnsupportedError, match="team_transform"):
        softmax(rows.requires_grad_()).sum().backward()


def test_jax_stages_and_batches_it(jax):
    rows = random_rows(3, 32)
    softmax = jax.jit(jax.vmap(lambda row: lf.team_transform(row, op=SOFTMAX, backend="simulator")))
    on_cpu = jax.device_put(rows, jax.devices("cpu")[0])
    np.testing.assert_allclose(softmax(on_cpu), softmax_of(rows), rtol=1e-5)
