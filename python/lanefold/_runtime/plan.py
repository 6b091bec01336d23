"""Compiled plans: running, inspecting, saving and loading them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from lanefold import _native
from lanefold._arrays.streams import Stream, stream_handle
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size, as_texts
from lanefold._operands.limits import check_tuple_size
from lanefold._runtime.call import Call
from lanefold._runtime.compiling import outside_graphs
from lanefold._runtime.target import BACKENDS, Backend, Target, as_target, backend_number, create_builder
from lanefold._runtime.toolkit import find_nvrtc
from lanefold._types.dtypes import DType, as_value, is_value
from lanefold._types.enumerators import enumerator
from lanefold._types.native_types import NativeTypes

# The size of a grid or block, in up to three dimensions.
Extent: TypeAlias = int | Sequence[int]


class Resources(NamedTuple):
    """What a CUDA kernel uses."""

    registers: int
    shared_bytes: int
    local_bytes: int
    spill_store_bytes: int
    spill_load_bytes: int


class HeapCounts(NamedTuple):
    """How a plan's work has used the device runtime's heap."""

    allocations: int
    frees: int
    failures: int


def launch_shape(grid: Extent, block: Extent, shared_bytes: int) -> _native.Launch:
    shared_bytes = as_size(shared_bytes, "`shared_bytes`", bits=32)
    return _native.Launch(_three_dimensions(grid), _three_dimensions(block), shared_bytes)


def _three_dimensions(extent: Extent) -> list[int]:
    sizes = list(extent) if isinstance(extent, Sequence) else [extent]
    if not 1 <= len(sizes) <= 3:
        raise InvalidError(f"a grid or block has one to three sizes, unlike {extent}")
    return [as_size(size, "a size of a grid or block", bits=32) for size in sizes] + [1] * (3 - len(sizes))


class Plan:
    """Compiled code for one structure of call. It comes from `lanefold.plan` or `Plan.load`."""

    def __init__(self, handle: _native.Plan, target: Target) -> None:
        self._handle = handle
        self._target = target
        self._checked_slots: set[tuple[int, str, DType]] = set()

    @property
    def target(self) -> Target:
        """What it was built or loaded for."""
        return self._target

    def scratch_bytes(self, count: int, *, sizes: Sequence[int] = (), stream: Stream | None = None) -> int:
        """The scratch that suffices for `count` items or fewer.

        `sizes` are what the call has in its first slots: the number of segments, bins or sorted items, a
        range of bits, or the segments' length and then, for columns, their width.
        """
        checked = [as_size(size, "each of `sizes`") for size in sizes]
        return self._handle.scratch_bytes(as_size(count, "the count"), stream_handle(stream), checked)

    @outside_graphs
    def compute(
        self,
        *slots: object,
        count: int,
        stream: Stream | None = None,
        scratch: object = None,
        grid: Extent | None = None,
        block: Extent = 1,
        shared_bytes: int = 0,
    ) -> None:
        """Runs the plan as the C ABI does, on one contiguous array or NumPy scalar for each slot.

        Each must have the type that the plan was built for. A kernel needs `grid` and `block`.
        """
        call = Call(self.target, stream)
        call.locate(next((slot for slot in slots if not is_value(slot)), None))
        for index, slot in enumerate(slots):
            self._fill_slot(call, index, slot)
        launch = None if grid is None else launch_shape(grid, block, shared_bytes)
        call.compute(self._handle, count, scratch, launch)

    def _fill_slot(self, call: Call, index: int, given: object) -> None:
        if is_value(given):
            check_tuple_size(given)
            value = as_value(given)
            self._check_slot(index, "slot_value", value.dtype)
            call.add(value.tobytes())
            return
        view = call.view(given)
        self._check_slot(index, "slot_read_only_buffer" if view.is_read_only else "slot_buffer", view.dtype)
        call.add(call.memory_of(given, self._handle.slot_kind(index) == enumerator("slot_buffer")))

    def _check_slot(self, index: int, kind: str, dtype: DType) -> None:
        if (index, kind, dtype) not in self._checked_slots:
            builder = create_builder(as_target("host"))
            builder.check_slot(
                self._handle, index, enumerator(kind), NativeTypes(builder, {}).handle_of(dtype)
            )
            self._checked_slots.add((index, kind, dtype))

    @property
    def source(self) -> str:
        """The generated C++."""
        return self._handle.inspect(enumerator("inspect_source"))

    @property
    def ptx(self) -> str:
        """The PTX before linking, in which linked functions are still calls."""
        return self._handle.inspect(enumerator("inspect_ptx"))

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return self._handle.inspect(enumerator("inspect_log"))

    @property
    def linked_ptx(self) -> str:
        """The PTX after link-time optimisation."""
        return self._handle.inspect(enumerator("inspect_linked_ptx"))

    @property
    def sass(self) -> str:
        """The machine code. It needs nvdisasm."""
        return self._handle.inspect(enumerator("inspect_sass"))

    @property
    def resources(self) -> Resources:
        """The registers and memory that the kernel uses."""
        return Resources(*self._handle.resources())

    def heap_counts(self, *, stream: Stream | None = None) -> HeapCounts:
        """Waits for `stream`, and counts. The plan's `Target` must have `count_allocations`."""
        return HeapCounts(*self._handle.heap_counts(stream_handle(stream)))

    def resident_blocks(self, block: Extent, *, shared_bytes: int = 0, stream: Stream | None = None) -> int:
        """How many blocks of a custom kernel fit on the GPU at once: the largest cooperative grid."""
        return self._handle.resident_blocks(launch_shape(1, block, shared_bytes), stream_handle(stream))

    def save(self, archs: Sequence[str] = ()) -> bytes:
        """The plan as bytes that C can load too, with code for its own architecture and for `archs`."""
        return self._handle.save(list(as_texts(archs, "`archs`")))

    @classmethod
    def load(cls, data: bytes, backend: Backend | None = None) -> "Plan":
        """Loads a saved plan. It is code: load only what you would run.

        If `backend` is given the plan must be for it, and a `Target` with an `arch` needs no GPU.
        """
        target = None if backend is None else as_target(backend)
        find_nvrtc()
        handle = _native.Plan.load(bytes(memoryview(data)), None if target is None else target.arch)
        saved_for = next(name for name in BACKENDS if backend_number(name) == handle.backend())
        if target is not None and target.backend != saved_for:
            raise InvalidError(f"the plan was saved for the {saved_for} back end, not for {target.backend}")
        return cls(handle, target or as_target(saved_for))
