"""Calls on JAX's arrays and tracers: eagerly, compiled, batched, differentiated and sharded."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import lanefold as lf
import numpy as np
import pytest

jax = pytest.importorskip("jax", minversion="0.10")
jnp, lax = jax.numpy, jax.lax

# Once JAX dispatches a function from C++, it raises the second.
RUN_TIME_ERRORS = (jax.errors.JaxRuntimeError, ValueError)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def place(request):
    """New arrays go to each kind of device in turn."""
    try:
        chosen = jax.devices(request.param)[0]
    except RuntimeError:
        pytest.skip("needs JAX's CUDA plugin")
    with jax.default_device(chosen):
        yield chosen


def random(*shape, seed=0, dtype=np.float32):
    real, imaginary = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    return jnp.asarray(real + 1j * imaginary if dtype is np.complex64 else real, dtype)


def assert_close(found, expected, tolerance=1e-4):
    assert jax.tree.structure(found) == jax.tree.structure(expected)
    for ours, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        assert isinstance(ours, jax.Array)
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def listed(results):
    return jax.tree.map(lambda array: array.tolist(), results)


def compose(f, g):
    return f[0] * g[0], g[0] * f[1] + g[1]


def by_jax(a, b):
    return lax.associative_scan(compose, (a, b), axis=a.ndim - 1)[1]


def by_function(a, b):
    return lf.inclusive_scan((a, b), op=compose, axis=-1)[1]


def loss_of(recurrence):
    return lambda a, b: (jnp.abs(recurrence(a, b) + 2) ** 3).sum()


RECURRENCES = pytest.mark.parametrize("recurrence", [lf.linear_recurrence, by_function])


@RECURRENCES
def test_values_and_gradients(place, recurrence):
    a, b = random(3, 5), random(3, 5, seed=1)
    assert_close(recurrence(a, b), jax.jit(by_jax)(a, b))
    expected = jax.jit(jax.value_and_grad(loss_of(by_jax), (0, 1)))(a, b)
    both = jax.value_and_grad(loss_of(recurrence), (0, 1))
    assert_close(both(a, b), expected)
    assert_close(jax.jit(both)(a, b), expected)
    assert_close(jax.jit(jax.grad(jax.checkpoint(loss_of(recurrence)), 1))(a, b), expected[1][1])


@RECURRENCES
def test_gradient_of_a_gradient(recurrence):
    def curvature(scan):
        return jax.jit(jax.grad(lambda a, b: (jax.grad(loss_of(scan))(a, b) ** 2).sum(), (0, 1)))

    a, b = random(3, 5), random(3, 5, seed=1)
    assert_close(curvature(recurrence)(a, b), curvature(by_jax)(a, b), 1e-3)


def test_complex_gradients_follow_jax():
    a, b = random(3, 5, dtype=np.complex64), random(3, 5, seed=1, dtype=np.complex64)
    ours, theirs = (jax.jit(jax.grad(loss_of(each), (0, 1))) for each in (lf.linear_recurrence, by_jax))
    assert_close(ours(a, b), theirs(a, b))


def test_captured_tracers_get_their_new_values_and_gradients(place):
    @jax.jit
    def scaled(x, scales):
        return jax.value_and_grad(lambda s: lf.transform(x, op=lambda v: v * s[1]).sum())(scales)

    for factor in (2.0, 5.0):
        assert listed(scaled(jnp.arange(4.0), jnp.array([0, factor]))) == (6 * factor, [0, 6])


def test_only_the_inputs_and_the_result_are_saved():
    a, b = random(3, 5), random(3, 5, seed=1)
    states, pull_back = jax.vjp(lf.linear_recurrence, a, b)
    saved = {array.unsafe_buffer_pointer() for array in jax.tree.leaves(pull_back)}
    assert saved and saved <= {array.unsafe_buffer_pointer() for array in (a, b, states)}


def test_what_has_no_derivative_is_refused_or_is_an_integer():
    x = random(5)
    with pytest.raises(TypeError, match="forward-mode"):
        jax.jvp(lf.inclusive_scan, (x,), (x,))
    opaque = lf.Op("[](float v) { return v; }", result=np.float32)
    with pytest.raises(lf.UnsupportedError):
        jax.make_jaxpr(jax.grad(lambda x: lf.transform(x, op=opaque).sum()))(x)
    assert jax.jvp(lambda x: x[lf.arg_max(x)], (x,), (2 * x,))[1] == 2 * x.max()


def test_batches_take_one_call_or_a_loop(place):
    a, b = random(5), random(5, 3, seed=1)
    batched = jax.vmap(lf.linear_recurrence, (None, 1))
    assert_close(batched(a, b), jax.jit(jax.vmap(by_jax, (None, 1)))(a, b))
    assert "scan[" not in str(jax.make_jaxpr(batched)(a, b))
    ours, theirs = (jax.vmap(jax.grad(loss_of(each)), (None, 1)) for each in (lf.linear_recurrence, by_jax))
    assert_close(jax.jit(ours)(a, b), jax.jit(theirs)(a, b))

    offsets = jnp.array([[0, 2, 5], [1, 1, 3]])
    sums = jax.vmap(partial(lf.segmented_reduce, jnp.arange(5.0)))(offsets)
    assert sums.tolist() == [[1, 9], [0, 3]]


def test_chunks_inside_a_scan_carry_their_state(place):
    def in_chunks(a, b):
        def step(state, chunk):
            states, last = lf.linear_recurrence(*chunk, init=state, total=True)
            return last, states

        chunks = [jnp.stack(jnp.split(each, 2, axis=1)) for each in (a, b)]
        return jnp.concatenate(lax.scan(step, jnp.zeros(3), chunks)[1], axis=1)

    a, b = random(3, 8), random(3, 8, seed=1)
    ours, theirs = (jax.jit(jax.value_and_grad(loss_of(each), (0, 1))) for each in (in_chunks, by_jax))
    assert_close(ours(a, b), theirs(a, b))


def test_results_that_are_transposed_or_partly_written(place):
    table = random(4, 3)
    assert_close(lf.arg_sort(table, axis=0), jnp.argsort(table, axis=0))
    scan = jax.jit(lambda x: lf.segmented_inclusive_scan(x + 1, jnp.array([1, 3])))
    assert [scan(jnp.arange(4.0)).tolist() for _ in range(3)] == [[0, 2, 5, 0]] * 3
    assert lf.inclusive_scan(jnp.zeros(0)).shape == (0,)


def test_selections_are_cut_eagerly_and_counted_under_jit(place):
    x, flags = jnp.arange(5.0), jnp.array([1, 0, 0, 1, 1], bool)
    assert listed(lf.partition(x, flags)) == ([0, 3, 4], [1, 2])
    assert listed(lf.partition(x, flags, count=jnp.array(4))) == ([0, 3], [1, 2])
    kept, rest, count = jax.jit(partial(lf.partition, out_count=True))(x, flags)
    assert listed((kept, rest, count)) == ([0, 3, 4, 0, 0], [1, 2, 0, 0, 0], 3)
    with pytest.raises(lf.UnsupportedError, match="`out_count=True`"):
        jax.jit(lf.partition)(x, flags)
    assert jax.grad(lambda x: (lf.partition(x, flags)[1] ** 2).sum())(x).tolist() == [0, 2, 4, 0, 0]


def test_keys_along_an_axis(place):
    keys, table = jnp.array([7, 7, 9]), jnp.arange(6.0).reshape(2, 3)
    assert jax.jit(partial(lf.inclusive_scan_by_key, axis=1))(keys, table).tolist() == [[0, 1, 2], [3, 7, 5]]
    assert listed(lf.reduce_by_key(keys, table, axis=1)) == ([7, 9], [[1, 2], [7, 5]])


def test_bad_data_is_our_error_eagerly_and_jaxs_under_jit(place):
    x, good, bad = jnp.arange(5.0), jnp.array([0, 2, 5]), jnp.array([0, 2, 9])
    assert lf.segmented_reduce(x, good).tolist() == [1, 9]
    with pytest.raises(lf.InvalidError, match="9") as eager:
        lf.segmented_reduce(x, bad)
    with pytest.raises(RUN_TIME_ERRORS) as compiled:
        jax.jit(lf.segmented_reduce)(x, bad).block_until_ready()
    assert str(eager.value) in str(compiled.value)


def test_a_call_that_ran_well_still_waits_for_an_op_that_can_report(place, monkeypatch):
    table, waits = jnp.arange(3.0), []
    look_up = partial(lf.transform, op=lambda index: table[index])
    look_up(jnp.array([0, 2]))
    with pytest.raises(lf.InvalidError, match="out of range"):
        look_up(jnp.array([0, 3]))
    # On a CPU the error comes with the dispatch, so only this tells whether the call would wait.
    monkeypatch.setattr(jax, "block_until_ready", waits.append)
    assert (look_up(jnp.array([2, 1])).tolist(), len(waits)) == ([2, 1], 1)


def test_mistakes_have_our_types(place):
    x = random(64)
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.inclusive_scan(x, op=lambda a, b: a - b)
    with pytest.raises(lf.CompileError, match="undeclared"):
        jax.jit(partial(lf.transform, op=lf.Op("undeclared", result=np.float32)))(x)
    with pytest.raises(lf.AxisError):
        jax.eval_shape(partial(lf.reduce, axis=1), x)
    with pytest.raises(lf.UnsupportedError, match="given an output"):
        jax.jit(partial(lf.inclusive_scan, out=np.empty(64, np.float32)))(x)


def test_integers_that_do_not_fit_fail_under_jit_too(place):
    total = jax.jit(lf.reduce)
    assert total(jnp.array([-(2**30), -(2**30)])) == -(2**31)
    with pytest.raises(RUN_TIME_ERRORS, match=r"-2147483649 does not fit.*jax_enable_x64"):
        total(jnp.array([-(2**31), -1])).block_until_ready()
    with jax.enable_x64(True):
        assert total(jnp.array([-(2**31), -1], np.int32)).tolist() == -(2**31) - 1


def test_indices_and_sums_of_flags_need_no_check_of_their_range():
    for algorithm, items in ((lf.arg_max, random(5)), (lf.reduce, random(5) > 0)):
        assert jax.jit(algorithm).lower(items).as_text().count("custom_call") == 1


def test_weak_scalars_have_no_more_say_than_python_numbers():
    ones = jnp.ones(512, jnp.bfloat16)
    states = jax.jit(lf.linear_recurrence)(0.999, ones)
    assert states.dtype == jnp.bfloat16
    assert float(states[-1]) == pytest.approx((1 - 0.999**512) / 0.001, rel=0.01)
    assert jax.eval_shape(lf.linear_recurrence, jnp.float32(0.999), ones).dtype == np.float32


WITH_A_NUMBER = {
    "captured": lambda x, t: lf.select(x, predicate=lambda v: v > t, out_count=True)[1],
    "an input of a function": lambda x, t: lf.transform(x, t, op=lambda v, bar: v > bar),
    "an input of a built-in": lambda x, t: lf.transform(x, t, op=lf.greater),
}


@pytest.mark.parametrize("call", WITH_A_NUMBER.values(), ids=WITH_A_NUMBER)
def test_jit_does_not_change_how_a_number_compares(call):
    items = jnp.array([0.1, 0.2], jnp.bfloat16)
    assert jax.jit(call)(items, 0.1).sum() == call(items, 0.1).sum() == (items > 0.1).sum()


def test_jit_does_not_wrap_an_integer_beside_a_built_in():
    def beside(op):
        return jax.jit(lambda number: lf.transform(jnp.array([10, 200], jnp.uint8), number, op=op))

    assert beside(lf.less)(300).all()
    assert beside(lf.greater)(-1).all()
    assert_close(beside(lf.plus)(3), jnp.array([13, 203], jnp.uint8))
    with pytest.raises(RUN_TIME_ERRORS, match="does not fit"):
        beside(lf.maximum)(300).block_until_ready()


def test_a_number_among_the_inputs_has_gradients_and_batches():
    def loss(scale):
        return lf.transform(jnp.arange(3.0), scale, op=lambda v, s: v * s * s).sum()

    assert jax.jit(jax.grad(loss))(2.0) == 12
    assert jax.vmap(jax.grad(loss))(jnp.full(2, 2.0)).tolist() == [12, 12]


def by_plain_loop(gate, items, state=0.0):
    states = []
    for item in items:
        state = gate * state + item
        states.append(state)
    return jnp.stack(states)


ITEMS = np.arange(1.0, 4.0, dtype=np.float32)
USES_OF_A_VARIABLE = {
    "gate": (lambda x, t: lf.linear_recurrence(t, x), lambda x, t: by_plain_loop(t, x)),
    "input": (
        lambda x, t: lf.linear_recurrence(x[0] / 2, t + 0 * x),
        lambda x, t: by_plain_loop(0.5, t + 0 * x),
    ),
    "state": (lambda x, t: lf.linear_recurrence(0.5, x, init=t), lambda x, t: by_plain_loop(0.5, x, t)),
    "init": (lambda x, t: lf.reduce(x, op=lf.multiplies, init=t), lambda x, t: x.prod() * t),
    "broadcast": (lambda x, t: lf.transform(x, t, op=lf.multiplies), lambda x, t: x * t),
    "argument": (lambda x, t: lf.transform(x, t, op=lambda v, s: v * s * s), lambda x, t: x * t * t),
    "captured": (lambda x, t: lf.transform(x, op=lambda v: v * t * t), lambda x, t: x * t * t),
    "in a tuple": (lambda x, t: by_function(t, x), lambda x, t: by_plain_loop(t, x)),
}
DERIVATIVES = {
    "eager": jax.grad,
    "compiled": lambda loss: jax.jit(jax.grad(loss)),
    "of a compiled loss": lambda loss: jax.grad(jax.jit(loss)),
    "second": lambda loss: jax.grad(jax.grad(loss)),
}


@pytest.mark.parametrize("derive", DERIVATIVES.values(), ids=DERIVATIVES)
@pytest.mark.parametrize("use", USES_OF_A_VARIABLE.values(), ids=USES_OF_A_VARIABLE)
def test_a_variable_that_is_no_jax_array_gets_its_gradient(use, derive):
    def derivative(call):
        return derive(lambda variable: (call(jnp.asarray(ITEMS), variable) ** 2).sum())

    ours, plain = map(derivative, use)
    for variable in (0.5, np.float32(0.5), np.array(0.5, np.float32)):
        assert float(ours(variable)) == pytest.approx(float(plain(variable)), rel=1e-5)


@pytest.mark.parametrize("call", [lf.inclusive_scan, lf.sort, partial(lf.linear_recurrence, 1.0)])
def test_numpy_arrays_serve_as_variables_batches_and_cotangents(call):
    expected = jax.vjp(call, jnp.asarray(ITEMS))[1](jnp.asarray(ITEMS))
    assert expected[0].all()
    assert_close(jax.vjp(call, ITEMS)[1](ITEMS), expected)
    assert_close(jax.vmap(call)(ITEMS[None]), call(jnp.asarray(ITEMS))[None])


def test_arrays_serve_as_options_unless_they_are_traced(place):
    x = jnp.arange(6.0)
    assert lf.segmented_reduce(x, length=jnp.array(3)).tolist() == [3, 12]
    assert lf.inclusive_scan(x, reverse=jnp.array(False))[-1] == 15
    with pytest.raises(lf.UnsupportedError, match="a value must be known"):
        jax.jit(lambda length: lf.segmented_reduce(x, length=length))(3)


def test_calls_with_effects_read_the_arrays_memory():
    with jax.default_device(jax.devices("cpu")[0]):
        x, total, seen = jnp.arange(4.0), np.zeros(1, np.float32), np.zeros(4, np.bool_)
    scanned = lf.inclusive_scan(x, total=total)
    assert (isinstance(scanned, jax.Array), scanned.tolist(), total[0]) == (True, [0, 1, 3, 6], 6)
    mark = lf.Op("[](auto s, float at) { s.seen[int(at)] = true; }", result=None, state={"seen": seen})
    lf.for_each(x[:2], op=mark)
    assert seen.tolist() == [1, 1, 0, 0]


def test_tracers_have_a_structure():
    def inspect(x):
        assert lf.TransformIterator(x, lambda v: v > 0).dtype == np.bool_
        assert "float" in lf.plan(lf.inclusive_scan, x, backend="host").source

    jax.eval_shape(inspect, random(5))


SUMS = {
    "by position": lf.inclusive_scan,
    "by keyword": lambda x: lf.inclusive_scan(items=x),
    "after a number": lambda x: lf.linear_recurrence(1.0, x),
}


@pytest.mark.parametrize("running_sum", SUMS.values(), ids=SUMS)
def test_a_call_with_nothing_to_check_is_neither_described_again_nor_awaited(place, monkeypatch, running_sum):
    x = random(5)
    running_sum(x)
    monkeypatch.setattr(jax, "block_until_ready", None)
    monkeypatch.setattr("lanefold._runtime.work.Work.__init__", None)
    assert_close(running_sum(2 * x), jnp.cumsum(2 * x))


@pytest.mark.gpu
def test_large_scratch_is_xlas():
    items = jnp.arange(1 << 22)[::-1]
    if items.device.platform == "cpu":
        pytest.skip("needs JAX's CUDA plugin")
    sort = jax.jit(lf.radix_sort).lower(items).compile()
    assert sort.memory_analysis().temp_size_in_bytes >= items.nbytes
    assert (sort(items) == items[::-1]).all()


def test_several_devices():
    settings = {**os.environ, "JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"}
    script = Path(__file__).with_name("jax_device_cases.py")
    done = subprocess.run([sys.executable, script], env=settings, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
