"""The primitive that runs a program, with its rules for batches and gradients."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import jax
from jax.custom_derivatives import SymbolicZero
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from lanefold._jax.callbacks import failure_behind
from lanefold._jax.programs import Program
from lanefold._jax.sharding import gathered, replicated_like, sharded_like_batch, varying_like
from lanefold._staging.trees import leaves, nested_like

_primitive = Primitive("lanefold")
_primitive.multiple_results = True


def apply(program: Program, arrays: Sequence[Any]) -> Sequence[Any]:
    """Gives the flat results."""
    results: Sequence[Any]
    if not any(isinstance(array, jax.core.Tracer) for array in arrays):
        results = _run(program, *arrays)
    elif not any(map(is_inexact, program.flat_results)):
        results = _run(program, *map(jax.lax.stop_gradient, arrays))
    elif jax.sharding.get_abstract_mesh().manual_axes:
        # Outside jit, shard_map does not take a rule that has symbolic zeros.
        results = _compiled(program, *arrays)
    else:
        results = _differentiable(program, *arrays)
    return results


def is_inexact(array: Any) -> bool:
    return bool(jax.dtypes.issubdtype(array.dtype, jax.numpy.inexact))


def _run(program: Program, *arrays: Any) -> list[Any]:
    return list(_primitive.bind(*arrays, program=program))


@lru_cache(maxsize=256)
def _executable(program: Program) -> Any:
    """JAX's own cache for primitives would keep thousands, and each new Python number makes one."""
    return jax.jit(partial(_run, program))


def _evaluate(*arrays: Any, program: Program) -> Any:
    """Outside jit, a call waits if it may fail, so that it raises its own error."""
    try:
        with jax.disable_jit(False):
            results = _executable(program)(*arrays)
        if program.may_fail([result.dtype for result in results]):
            jax.block_until_ready(results)
    except (RuntimeError, ValueError) as error:
        if (failure := failure_behind(error)) is None:
            raise
        raise failure from None
    return results


def _types_of_results(*arrays: Any, program: Program) -> list[Any]:
    typed = zip(program.flat_results, program.result_types(), strict=True)
    return [replicated_like(arrays, result.shape, dtype) for result, dtype in typed]


def _lower(is_on_gpu: bool, context: Any, *operands: Any, program: Program) -> Any:
    emit = partial(program.emit, is_on_gpu, [result.dtype for result in context.avals_out])
    with jax.enable_x64(True):
        return mlir.lower_fun(emit)(context, *operands)


def _as_arrays(values: Sequence[Any]) -> list[Any]:
    """JAX hands a rule the caller's own numbers and NumPy arrays, which a call would take for constants."""
    return [jax.numpy.asarray(value) for value in values]


def _batch(arrays: Sequence[Any], axes: Sequence[int | None], *, program: Program) -> Any:
    arrays = _as_arrays(arrays)
    whole = list(map(gathered, arrays))
    batched = program.call.batched(whole, axes)
    results = _run_each(program, whole, axes) if batched is None else leaves(batched)
    array, axis = next((each, axis) for each, axis in zip(arrays, axes, strict=True) if axis is not None)
    return [sharded_like_batch(result, array, axis) for result in results], [0] * len(results)


def _run_each(program: Program, arrays: Sequence[Any], axes: Sequence[int | None]) -> Any:
    varying = {
        place: jax.numpy.moveaxis(arrays[place], axis, 0)
        for place, axis in enumerate(axes)
        if axis is not None
    }

    def run_member(members: dict[int, Any]) -> list[Any]:
        return _run(program, *(members.get(place, array) for place, array in enumerate(arrays)))

    return jax.lax.map(run_member, varying)


def _forward(program: Program, *primals: Any) -> Any:
    arrays = _as_arrays([primal.value for primal in primals])
    results = _differentiable(program, *arrays)
    wanted = [place for place, array in enumerate(arrays) if primals[place].perturbed and is_inexact(array)]
    # The keys of a dictionary are structure, so they reach the backward pass as they are.
    return results, (arrays, results, dict.fromkeys(wanted))


def _backward(program: Program, saved: Any, cotangents: Sequence[Any]) -> tuple[Any, ...]:
    """JAX's cotangents of complex numbers are the conjugates of those that the rules take and give."""
    arrays, results, wanted = saved
    arrays, results = _as_arrays(arrays), _as_arrays(results)
    given = [None if _is_zero(cotangent) else jax.numpy.conj(cotangent) for cotangent in cotangents]
    is_wanted = [place in wanted for place in range(len(arrays))]
    gradients = program.call.pull_back(arrays, nested_like(program.results, results), given, is_wanted)
    return tuple(
        None if gradient is None else varying_like(gradient.conj(), [array])
        for gradient, array in zip(gradients, arrays, strict=True)
    )


def _is_zero(cotangent: Any) -> bool:
    return isinstance(cotangent, SymbolicZero) or jax.typeof(cotangent).dtype == jax.dtypes.float0


_primitive.def_impl(_evaluate)
_primitive.def_abstract_eval(_types_of_results)
mlir.register_lowering(_primitive, partial(_lower, False), platform="cpu")
mlir.register_lowering(_primitive, partial(_lower, True), platform="cuda")
batching.primitive_batchers[_primitive] = _batch

_differentiable = jax.custom_vjp(_run, nondiff_argnums=(0,))
_differentiable.defvjp(_forward, _backward, symbolic_zeros=True)
_compiled = jax.jit(_differentiable, static_argnums=0)
