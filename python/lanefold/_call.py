"""The state of one call: where it runs, its stream, and what fills its slots."""

import ctypes
import os
import struct
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from lanefold import _driver, _fork, _native
from lanefold._arguments import as_size
from lanefold._dtypes import DType, DTypeLike, alignment_of, as_dtype
from lanefold._errors import InvalidError
from lanefold._frameworks import framework_of
from lanefold._streams import Stream, stream_handle
from lanefold._target import Backend, as_target, target_for
from lanefold._views import View, dimensions_of

Memory: TypeAlias = tuple[int, int]  # An address, and a size in bytes.

os.register_at_fork(before=_fork.stop_host_threads)


class PlanOnly(NamedTuple):
    """Given to an algorithm as its back end, it makes the algorithm return its plan instead of running."""

    backend: Backend | None


def _place(device: int | None) -> str:
    return "the host" if device is None else f"GPU {device}"


def _copy_fields(source: npt.NDArray[Any], target: npt.NDArray[Any]) -> None:
    """Leaves the bytes between fields alone."""
    if target.dtype.names is None:
        target[...] = source
    for name in target.dtype.names or ():
        _copy_fields(source[name], target[name])


class Call:
    """Collects a call's state while its structure is described. Unless it `runs`, only structure counts."""

    # Whether there are indices, offsets or edges of the caller's, which the checked mode would look through.
    has_data_to_check = False
    _has_temporaries = False
    _preparations: tuple[Callable[[int], None], ...] = ()  # To enqueue ahead of the work, given the stream.

    def __init__(self, backend: Backend | PlanOnly | None, stream: Stream | None, runs: bool = True) -> None:
        if isinstance(backend, PlanOnly):
            backend, runs = backend.backend, False
        self.runs = runs
        self.target = as_target("host" if backend is None else backend)
        self.device: int | None = None
        self.first_array: Any = None
        self.type_names: dict[DType, str] = {}
        self._has_backend = backend is not None
        self._has_stream = stream is not None
        self._stream = stream_handle(stream)
        self._slots: list[bytes | Memory] = []
        self._views: dict[int, tuple[object, View]] = {}
        self._other_streams: set[int] = set()
        self._needs_synchronize = False
        self._copies: list[tuple[npt.NDArray[Any], npt.NDArray[Any]]] = []

    def locate(self, first_array: Any) -> None:
        """Takes the device, the back end and the stream from the call's first array, which may be None."""
        self.first_array = first_array
        framework = framework_of(first_array)
        self.device = framework.device_of(first_array)
        if (
            first_array is None
            and self.runs
            and (self._is_on_gpu() if self._has_backend else self._has_stream)
        ):
            self.device = _driver.current_device() or 0

        if not self._has_backend:
            self.target = target_for(self.device)
        elif self.runs and self._is_on_gpu() != (self.device is not None):
            raise InvalidError(
                f"the {self.target.backend} back end cannot use arrays on {_place(self.device)}"
            )
        if self.device is not None and not self._has_stream:
            self._stream = framework.stream_of(first_array) or _driver.LEGACY_STREAM

    @property
    def stream(self) -> int | None:
        """For another call whose work must be in order with this one's."""
        return None if self.device is None else self._stream

    def _is_on_gpu(self) -> bool:
        return self.target.backend == "cuda"

    def view(self, array: object) -> View:
        if id(array) in self._views:
            return self._views[id(array)][1]
        framework = framework_of(array)
        view = framework.view(array, self._stream)
        self._views[id(array)] = (array, view)
        if self.runs and view.device != self.device:
            raise InvalidError(
                f"the arrays of a call must be on one device, but it has {_place(self.device)} "
                f"and {_place(view.device)}"
            )
        if view.device is not None:
            self._needs_synchronize |= framework.needs_synchronize
            stream = framework.stream_of(array)
            if stream is not None and stream != self._stream:
                self._other_streams.add(stream)
        return view

    def stand_in(self, view: View) -> object:
        """What serves this call as an array, for another view of memory that the call has seen."""
        self._views[id(view)] = (view, view)
        return view

    def memory_of(self, array: object) -> Memory:
        view = self.view(array)
        if dimensions_of(view):
            raise InvalidError("an array that serves as scratch, as op state or as a slot must be contiguous")
        return view.address, view.size * view.dtype.itemsize

    def address_of(self, array: object) -> int:
        """Of the first item of an array that an op reaches through its state."""
        view = self.view(array)
        if view.address % alignment_of(view.dtype):
            raise InvalidError("an array that serves as op state must be aligned")
        return view.address

    def pointer_to(self, array: object) -> int:
        """Likewise, for an op that is not told the array's strides."""
        self.memory_of(array)
        return self.address_of(array)

    def aligned_copy(self, view: View, is_written: bool) -> View:
        """Stands in for a host array whose items no pointer can reach, such as a packed struct's field."""
        original = view.owner
        if not isinstance(original, np.ndarray):
            raise InvalidError("an array is misaligned, or its strides are not whole items: copy it")
        copy = original.copy(order="C")
        if is_written:
            self._copies.append((original, copy))
        return self.view(copy)

    def allocate(self, size: int, dtype: DType, is_cleared: bool = False) -> Any:
        """A new flat array for a result. It must be cleared if the work may leave some of it unwritten."""
        if not self.runs:
            return np.empty(0, dtype)
        array = framework_of(self.first_array).empty(self.first_array, size, dtype, self.device)
        if is_cleared and size > 0:
            address, size_in_bytes = self.memory_of(array)
            if self.device is None:
                ctypes.memset(address, 0, size_in_bytes)
            else:
                self._preparations += (partial(_driver.clear, address, size_in_bytes),)
        return array

    def temporary(self, size: int, dtype: DType) -> object:
        """A new array that only this call sees."""
        if self.device is None or not self.runs:
            return np.empty(size, dtype)
        self._has_temporaries = True
        # As bytes, since JAX would narrow the type.
        memory = self.view(self.allocate(size * dtype.itemsize, np.dtype(np.uint8)))
        return self.stand_in(replace(memory, dtype=dtype, shape=(size,), size=size, strides=None))

    def on_device(self, values: npt.NDArray[Any]) -> object:
        """The values where the call runs."""
        if self.device is None or not self.runs:
            return values
        copy = self.temporary(values.size, values.dtype)
        self._preparations += (partial(_driver.write, self.view(copy).address, values.tobytes()),)
        return copy

    def refuse_capture(self, reason: str) -> None:
        if self.device is None or not self.runs:
            return
        with _driver.current(self.device):
            if _driver.is_capturing(self._stream):
                raise InvalidError(f"a CUDA graph cannot capture this call: {reason}")

    def read_integers(self, array: object, count: int) -> list[int]:
        """The first items of a contiguous array, as they are after the work. On a GPU this waits."""
        view = self.view(array)
        size = count * view.dtype.itemsize
        if self.device is None:
            content = ctypes.string_at(view.address, size)
        else:
            with _driver.current(self.device):
                content = _driver.read(view.address, size, self._stream)
        return [int(value) for value in np.frombuffer(content, view.dtype)]

    def shortened(self, flat: Any, size: int) -> Any:
        """The start of an array from `allocate`, once the work is known to be done."""
        view = self.view(flat)
        if size == view.size:
            return flat
        framework = framework_of(flat)
        start = framework.shortened(flat, size)
        # The framework copies on its own stream, which a caller who names another does not expect.
        if self.device is not None and self._has_stream and (stream := framework.stream_of(flat)):
            with _driver.current(self.device):
                _driver.synchronize(stream)
        return start

    def add(self, content: bytes | Memory) -> int:
        """Fills the next slot, and returns its index."""
        self._slots.append(content)
        return len(self._slots) - 1

    def add_integer(self, value: int) -> int:
        return self.add(struct.pack("q", value))

    def set_integer(self, slot: int, value: int) -> None:
        self._slots[slot] = struct.pack("q", value)

    def name_types(self, types: Mapping[str, DTypeLike]) -> None:
        for name, like in types.items():
            known_as = self.type_names.setdefault(as_dtype(like), name)
            if known_as != name:
                raise InvalidError(f"one type has two names, {known_as} and {name}")

    def compute(
        self, plan: _native.Plan, count: int, scratch: object, launch: _native.Launch | None = None
    ) -> None:
        count = as_size(count, "the count")
        if scratch is not None and self.view(scratch).is_read_only:
            raise InvalidError("the scratch is read-only")
        memory = None if scratch is None else self.memory_of(scratch)
        if self.device is None:
            plan.compute(self._slots, count, 0, memory, launch)
            for original, copy in self._copies:
                _copy_fields(copy, original)
            return

        with _driver.current(self.device):
            # A graph cannot depend on work outside it.
            if self._other_streams and _driver.is_capturing(self._stream):
                self._other_streams.clear()
            for stream in self._other_streams:
                _driver.order(stream, self._stream)
            for prepare in self._preparations:
                prepare(self._stream)
            plan.compute(self._slots, count, self._stream, memory, launch)
            # A caller who names a stream orders later work too, and may want it to overlap. But the memory
            # of a temporary goes back to its framework's stream at once.
            if not self._has_stream or self._has_temporaries:
                for stream in self._other_streams:
                    _driver.order(self._stream, stream)
            if self._needs_synchronize:
                _driver.synchronize(self._stream)
