"""Runs one call on the buffers that XLA has made for it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lanefold._arrays.frameworks import Shape
from lanefold._arrays.outlines import Outline, Venue, zone_of
from lanefold._errors import OutOfMemoryError
from lanefold._jax.callbacks import Buffers
from lanefold._native import driver
from lanefold._runtime.plan import Plan
from lanefold._runtime.work import plan_of
from lanefold._staging.inference import dry_run
from lanefold._types.dtypes import DType

if TYPE_CHECKING:
    from lanefold._staging.calls import PureCall

_ALIGNMENT = 256
_TRIAL_BYTES = 256 << 10  # For the few items on which an op is tried.


class _XlaVenue(Venue):
    """It has the arrays that a dry run foresaw, and spare bytes for scratch and trials."""

    is_dry = False

    def __init__(self, like: Outline, foreseen: Sequence[Outline], spare: Outline) -> None:
        super().__init__(like)
        self._foreseen = list(foreseen)
        self._spare = spare
        self._used_bytes = 0

    def allocate(self, shape: Shape, dtype: DType, device: int | None) -> Outline:
        if self._foreseen and (self._foreseen[0].shape, self._foreseen[0].dtype) == (shape, dtype):
            return self._foreseen.pop(0)
        start, size = self._used_bytes, math.prod(shape) * dtype.itemsize
        if start + size > self._spare.size:
            raise OutOfMemoryError(f"XLA has not set aside {size} more bytes for this call")
        self._used_bytes += _aligned(size)
        return Outline(shape, dtype).at(self._spare.address + start, device, self._spare.stream)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


class Launcher:
    """A call that is compiled for one platform, whose devices may run it at the same time."""

    def __init__(self, call: "PureCall", inputs: Sequence[Outline]) -> None:
        self._call = call
        self._inputs = inputs
        self.dry = dry_run(call, inputs)
        work = self.dry.work
        self._job = work.job()
        self._plans: dict[int | None, Plan] = {}
        self._scratch_bytes = self._compile()
        spare_bytes = self._scratch_bytes + (_TRIAL_BYTES if work.trials else _ALIGNMENT)
        self._spare = Outline((spare_bytes,), np.uint8)
        self.outputs = [*self.dry.allocated, self._spare]
        self._is_one_launch = len(self.dry.launched) == 1 and work.call.is_repeatable()
        self._has_run = False
        self._is_on_trial = bool(work.trials)

    def _compile(self) -> int:
        """Gives the bytes of scratch that XLA should provide."""
        scratch_bytes = 0
        for work in self.dry.launched:
            device = work.call.device
            plan = self._plan_on(device) if work is self.dry.work else work.plan()
            if device is not None:
                with driver.current(device):
                    scratch_bytes += _aligned(work.call.large_scratch_bytes(plan._handle, work.count))
        return scratch_bytes

    def _plan_on(self, device: int | None) -> Plan:
        if device not in self._plans:
            self._plans[device] = plan_of(self.dry.work.call, self._job, device)
        return self._plans[device]

    def may_fail(self) -> bool:
        """The library checks a call's sizes as it first runs. After that only its data can be at fault."""
        work, call = self.dry.work, self.dry.work.call
        if not self._has_run or self._is_on_trial:
            return True
        if call.device is not None and call.target.checked is False:
            return False
        has_checks = call.has_data_to_check or call.ops_can_report or work.future_count is not None
        return has_checks or not self._is_one_launch

    def run(self, buffers: Buffers) -> None:
        if self._is_one_launch and not self._is_on_trial:
            self._repeat(buffers)
        else:
            self._describe_and_run(buffers)
        self._has_run = True

    def _describe_and_run(self, buffers: Buffers) -> None:
        stream = buffers.stream or driver.LEGACY_STREAM
        placed = zip((*self._inputs, *self.outputs), buffers.addresses, strict=True)
        *arrays, spare = (outline.at(address, buffers.device, stream) for outline, address in placed)
        inputs, foreseen = arrays[: len(self._inputs)], arrays[len(self._inputs) :]
        with _XlaVenue(inputs[0], foreseen, spare).entered():
            work = self._call.describe(inputs)
            work.run()
        if not work.call.depends_on_data:
            self._is_on_trial = False

    def _repeat(self, buffers: Buffers) -> None:
        """Launches the work of the dry run, with real addresses in place of its outlines'."""
        work, call = self.dry.work, self.dry.work.call
        placed = zip((*self._inputs, *self.outputs), buffers.addresses, strict=True)
        shifts = {zone_of(outline.address): address - outline.address for outline, address in placed}

        def real(address: int) -> int:
            return address + shifts.get(zone_of(address), 0)

        slots = [slot if isinstance(slot, bytes) else (real(slot[0]), slot[1]) for slot in call.slots]
        if call.op_arrays:
            for index, (argument, pack) in call.packers.items():
                slots[index] = pack(argument, lambda array: real(call.view(array).address)) or slots[index]
        for address, size in call.to_clear:
            driver.clear(real(address), size, buffers.stream)
        scratch = (real(self._spare.address), self._scratch_bytes) if self._scratch_bytes else None
        plan = self._plan_on(buffers.device)._handle
        plan.compute(slots, work.count, buffers.stream or 0, scratch, None, bool(call.layouts))
