"""A call sees whole arrays, or under shard_map one device's blocks. JAX's types must say so."""

from collections.abc import Sequence
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec

from lanefold._arrays.frameworks import Shape
from lanefold._types.dtypes import DType


def gathered(array: Any) -> Any:
    """XLA gathers arrays by itself, unless their types say how they are sharded."""
    is_whole = all(part is None for part in _parts_of(array))
    return array if is_whole else _resharded(array, array, PartitionSpec())


def sharded_like_batch(result: Any, array: Any, axis: int) -> Any:
    """The result's first axis is the batch, which `vmap` expects to be sharded as that of the array is."""
    part = _parts_of(array)[axis]
    return result if part is None else _resharded(result, array, PartitionSpec(part))


def _parts_of(array: Any) -> Sequence[Any]:
    """For each axis, the axes of the mesh over which its type says it is sharded."""
    return tuple(jax.typeof(array).sharding.spec.partitions)


def _resharded(array: Any, like: Any, spec: Any) -> Any:
    sharding = jax.typeof(like).sharding if isinstance(like, jax.core.Tracer) else like.sharding
    return jax.sharding.reshard(array, NamedSharding(sharding.mesh, spec))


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
