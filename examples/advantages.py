"""Generalised advantage estimation (GAE) in JAX, under `jit`, `vmap` and `grad`.

An advantage is a discounted sum of the errors that follow it, up to the end of its episode. That is a linear
recurrence from the last step to the first, whose gate is zero where an episode ends.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import lanefold as lf
import numpy as np

ENVIRONMENTS, STEPS = 64, 512
DISCOUNT, TRACE_DECAY = 0.99, 0.95
END_RATE = 0.02

Estimator = Callable[[jax.Array, jax.Array, jax.Array], jax.Array]


def advantages(rewards: jax.Array, values: jax.Array, ends: jax.Array) -> jax.Array:
    """For one environment. `values` has one more, for the state after the last step."""
    discounts = DISCOUNT * (1 - ends)
    errors = rewards + discounts * values[1:] - values[:-1]
    return lf.linear_recurrence(TRACE_DECAY * discounts, errors, reverse=True)


def advantages_by_loop(rewards: jax.Array, values: jax.Array, ends: jax.Array) -> jax.Array:
    def step(later: jax.Array, time: jax.Array) -> tuple[jax.Array, jax.Array]:
        future = DISCOUNT * (values[time + 1] + TRACE_DECAY * later)
        advantage = rewards[time] + jnp.where(ends[time], 0, future) - values[time]
        return advantage, advantage

    return jax.lax.scan(step, 0.0, jnp.arange(STEPS), reverse=True)[1]


def estimate(
    estimator: Estimator, rewards: jax.Array, values: jax.Array, ends: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The advantages in all environments, and the gradient of a critic's loss in the values."""

    def loss(values: jax.Array) -> tuple[jax.Array, jax.Array]:
        found = jax.vmap(estimator)(rewards, values, ends)
        return jnp.sum(found**2) / 2, found

    gradient, found = jax.grad(loss, has_aux=True)(values)
    return found, gradient


def main() -> None:
    random = np.random.default_rng(0)
    rewards = random.standard_normal((ENVIRONMENTS, STEPS), np.float32)
    values = random.standard_normal((ENVIRONMENTS, STEPS + 1), np.float32)
    ends = random.random((ENVIRONMENTS, STEPS)) < END_RATE

    compiled = jax.jit(estimate, static_argnums=0)
    found, gradient = compiled(advantages, rewards, values, ends)
    expected, expected_gradient = compiled(advantages_by_loop, rewards, values, ends)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(gradient, expected_gradient, rtol=1e-4, atol=1e-3)

    print(
        f"Over {ends.sum()} episodes on the device {found.device}, advantages deviate by {found.std():.2f}."
    )


if __name__ == "__main__":
    main()
