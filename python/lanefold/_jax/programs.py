"""A call with the shapes and types of its arrays: what JAX traces, and what it lowers for a platform."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import jax
import numpy as np

from lanefold._arrays.frameworks import Shape
from lanefold._arrays.outlines import NeedsValueError, Outline, zone_of
from lanefold._errors import Error
from lanefold._jax.callbacks import Buffers, call_back
from lanefold._jax.launching import Launcher
from lanefold._jax.narrowing import check_fits
from lanefold._native import driver
from lanefold._staging.inference import dry_run
from lanefold._staging.trees import leaves
from lanefold._types.dtypes import DType

if TYPE_CHECKING:
    from lanefold._staging.calls import PureCall

Signature: TypeAlias = tuple[tuple[Shape, DType, bool], ...]  # With whether each is weakly typed.


class Program:
    def __init__(self, call: "PureCall", signature: Signature, is_on_gpu: bool) -> None:
        """Its results are the same on any platform, but some calls can be described for only one."""
        self.call = call
        self._signature = signature
        self._launchers: dict[bool, Launcher] = {}
        inputs = self.outlines(0 if is_on_gpu else None)
        try:
            self.work, self.results, *_ = dry_run(call, inputs)
        except NeedsValueError as error:
            error.place = inputs.index(error.outline)
            raise
        self.flat_results: list[Outline] = leaves(self.results)

    def __repr__(self) -> str:
        return self.call.name

    def outlines(self, device: int | None) -> list[Outline]:
        outlines = []
        for shape, dtype, is_weak in self._signature:
            outlines.append(Outline(shape, dtype, device=device))
            outlines[-1].weak_type = is_weak
        return outlines

    def result_types(self) -> list[DType]:
        """As JAX is now set to have them."""
        return [jax.dtypes.canonicalize_dtype(result.dtype) for result in self.flat_results]

    def may_fail(self, types: Sequence[DType]) -> bool:
        """Whether a run that was just started may yet end in an error."""
        launchers = list(self._launchers.values())
        return any(self._may_not_fit(types)) or any(launcher.may_fail() for launcher in launchers)

    def _may_not_fit(self, types: Sequence[DType]) -> list[bool]:
        """For each result, whether its integers must be checked before they take its type."""
        if all(result.dtype == dtype for result, dtype in zip(self.flat_results, types, strict=True)):
            return [False] * len(types)
        names = list(self.work.results)
        named = zip(names, self.results if len(names) > 1 else [self.results], strict=True)
        bounds = [self.work.highest.get(name) for name, result in named for _ in leaves(result)]
        return list(map(_needs_check, self.flat_results, types, bounds))

    def compile(self, is_on_gpu: bool) -> Launcher:
        if is_on_gpu not in self._launchers:
            device = jax.local_devices(backend="cuda")[0].local_hardware_id if is_on_gpu else None
            self._launchers.setdefault(is_on_gpu, Launcher(self.call, self.outlines(device)))
        return self._launchers[is_on_gpu]

    def emit(self, is_on_gpu: bool, types: Sequence[DType], *arrays: Any) -> list[Any]:
        """Traces the operations that XLA runs. JAX must allow 64 bits meanwhile."""
        launcher = self.compile(is_on_gpu)
        outputs = call_back(launcher.run, arrays, launcher.outputs)
        by_zone = dict(zip((zone_of(each.address) for each in launcher.outputs), outputs, strict=True))
        results = []
        wanted = zip(leaves(launcher.dry.results), types, self._may_not_fit(types), strict=True)
        for outline, dtype, needs_check in wanted:
            written = by_zone[zone_of(outline.address)]
            result = _checked(written, dtype) if needs_check else written.astype(dtype)
            results.append(result if outline.axes is None else result.transpose(outline.axes))
        return results


def _needs_check(result: Outline, dtype: DType, bound: int | None) -> bool:
    if result.dtype == dtype or dtype.kind not in "iu" or result.size == 0:
        return False
    return bound is None or bound > np.iinfo(dtype).max


def _checked(wide: Any, dtype: DType) -> Any:
    """The narrow integers pass through the check where they lie, so that XLA cannot leave it out."""
    narrow = wide.astype(dtype)
    extremes = jax.numpy.stack([wide.max(), wide.min()])
    return call_back(partial(_check_extremes, wide.dtype, dtype), [narrow, extremes], [narrow], {0: 0})[0]


def _check_extremes(wide: DType, narrow: DType, buffers: Buffers) -> None:
    extremes = driver.read(buffers.addresses[1], 2 * wide.itemsize, buffers.stream)
    check_fits(np.frombuffer(extremes, wide).tolist(), wide, narrow)


_program_for = lru_cache(maxsize=256)(Program)


def is_number(array: Any) -> bool:
    """Whether it is a Python number that JAX has made an array."""
    return bool(getattr(array, "weak_type", False)) and array.ndim == 0


def program_of(call: "PureCall", arrays: Sequence[Any]) -> Program:
    signature = tuple((array.shape, array.dtype, is_number(array)) for array in arrays)
    if not _may_be_on_gpu(arrays):
        return _program_for(call, signature, False)
    try:
        return _program_for(call, signature, True)
    except Error as error:
        # Tracers do not tell their platform, and on the host a call may use NumPy's arrays too.
        if not any(isinstance(array, jax.core.Tracer) for array in arrays):
            raise
        try:
            return _program_for(call, signature, False)
        except Error:
            raise error from None


def _may_be_on_gpu(arrays: Sequence[Any]) -> bool:
    if jax.default_backend() == "cpu":
        return False
    concrete = [array for array in arrays if not isinstance(array, jax.core.Tracer)]
    return not any(device.platform == "cpu" for array in concrete for device in array.devices())
