"""A call sees whole arrays, or under shard_map one device's blocks. JAX's types must say so."""

from collections.abc import Sequence
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec

from lanefold._arrays.frameworks import Shape
from lanefold._types.dtypes import DType


def gathered(array: Any) -> Any:
    """XLA gathers arrays by itself, unless their types say how they are sharded."""
    sharding = jax.typeof(array).sharding
    if all(axis is None for axis in sharding.spec.partitions):
        return array
    if isinstance(array, jax.core.Tracer):
        return jax.sharding.reshard(array, NamedSharding(sharding.mesh, PartitionSpec()))
    return jax.sharding.reshard(array, NamedSharding(array.sharding.mesh, PartitionSpec()))


def varying_like(array: Any, others: Sequence[Any]) -> Any:
    """It differs between the devices wherever one of the others does. Its gradient is summed over those."""
    missing = frozenset().union(*map(_varying_axes, others)) - _varying_axes(array)
    return jax.lax.pcast(array, tuple(missing), to="varying") if missing else array


def _varying_axes(array: Any) -> frozenset[Any]:
    return frozenset(jax.typeof(array).manual_axis_type.varying)


def replicated_like(inputs: Sequence[Any], shape: Shape, dtype: DType) -> Any:
    """The type of a result, given those of the inputs."""
    like = next((each for each in inputs if not each.sharding.mesh.empty), inputs[0])
    sharding = NamedSharding(like.sharding.mesh, PartitionSpec())
    return like.update(shape=shape, dtype=dtype, weak_type=False, sharding=sharding)
