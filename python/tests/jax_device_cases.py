"""Calls on several of JAX's devices. test_jax.py runs this with two CPUs, and it takes GPUs as well."""

from functools import partial

import jax
import jax.numpy as jnp
import lanefold as lf
import numpy as np
from jax.sharding import AxisType, NamedSharding, PartitionSpec

BY_ROW, WHOLE = PartitionSpec("batch"), PartitionSpec()
STEPS = np.random.default_rng(0).uniform(-1, 1, (2 * jax.device_count(), 5)).astype(np.float32)


def by_lanefold(decay, steps, offsets):
    gated = lf.transform(steps, op=lambda step: decay * step)
    return lf.linear_recurrence(gated, steps, offsets=offsets)


def by_loop(decay, steps, offsets):
    states = []
    for time, step in enumerate(steps.T):
        states.append(step if time in (0, 2) else decay * step * states[-1] + step)
    return jnp.stack(states, axis=1)


def with_gradients(function):
    return jax.value_and_grad(lambda *arguments: (function(*arguments) ** 2).sum(), (0, 1))


def check(found, expected):
    for ours, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


def check_mesh(kind):
    decay, offsets = jnp.float32(0.7), jnp.array([0, 2, 5])
    states = jax.jit(by_loop)(decay, STEPS, offsets)
    gradients = jax.jit(with_gradients(by_loop))(decay, STEPS, offsets)
    mesh = jax.make_mesh((jax.device_count(),), ("batch",), (kind,))
    steps = jax.device_put(STEPS, NamedSharding(mesh, BY_ROW))
    check(by_lanefold(decay, steps, offsets), states)
    with jax.set_mesh(mesh):
        check(jax.jit(with_gradients(by_lanefold))(decay, steps, offsets), gradients)
        mapped = jax.shard_map(by_lanefold, in_specs=(WHOLE, BY_ROW, WHOLE), out_specs=BY_ROW)
        check(mapped(decay, steps, offsets), states)
        check(jax.jit(with_gradients(mapped))(decay, steps, offsets), gradients)
        assert "all-gather" not in jax.jit(mapped).lower(decay, steps, offsets).compile().as_text()
        ones, fives = steps.astype(int) + 1, np.full(len(STEPS), 5)
        count = jax.shard_map(partial(lf.reduce, axis=1), in_specs=BY_ROW, out_specs=BY_ROW)
        check(jax.jit(count)(ones), fives)
        check(jax.jit(jax.vmap(lf.reduce))(ones), fives)


def check_last_device():
    device = jax.devices()[-1]
    states = by_lanefold(jnp.float32(0.7), jax.device_put(STEPS, device), jnp.array([0, 2, 5]))
    assert states.device == device
    check(states, by_loop(0.7, STEPS, None))


if __name__ == "__main__":
    check_last_device()
    check_mesh(AxisType.Auto)
    check_mesh(AxisType.Explicit)
