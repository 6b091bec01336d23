"""The few calls to the CUDA driver that the package needs: devices, order between streams, and copies."""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from ctypes import byref, c_char_p, c_int, c_size_t, c_ubyte, c_uint64, c_void_p
from functools import cache

from lanefold._errors import DeviceError, UnavailableError

LEGACY_STREAM = 1

_DEVICE_MAJOR, _DEVICE_MINOR = 75, 76
_CAPTURE_MODE_RELAXED = 2
_EVENT_BLOCKING_SYNC, _EVENT_DISABLE_TIMING = 1, 2
_POINTER_DEVICE_ORDINAL = 9


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise UnavailableError(
            f"the NVIDIA driver was not found: install it, or give this container a GPU\n  {error}"
        ) from None
    if (status := library.cuInit(0)) != 0:
        raise UnavailableError(
            f"the NVIDIA driver finds no GPU: see what nvidia-smi lists, and what CUDA_VISIBLE_DEVICES hides"
            f"\n  {_explain(library, status)}"
        )
    return library


def _explain(library: ctypes.CDLL, status: int) -> str:
    reason = c_char_p()
    library.cuGetErrorString(status, byref(reason))
    return (reason.value or f"CUDA error {status}".encode()).decode()


def _call(function: str, *arguments: object) -> None:
    status = getattr(_library(), function)(*arguments)
    if status != 0:
        raise DeviceError(f"{function} failed: {_explain(_library(), status)}")


def cuda_version() -> int:
    """The newest that the driver supports, in the form of lf_version."""
    version = c_int()
    _call("cuDriverGetVersion", byref(version))
    return version.value * 10


@cache
def device_count() -> int:
    count = c_int()
    _call("cuDeviceGetCount", byref(count))
    return count.value


def describe(device: int) -> tuple[str, str, int]:
    """Its name, its architecture, and the bytes of its memory."""
    name = ctypes.create_string_buffer(256)
    major, minor, memory_bytes = c_int(), c_int(), c_size_t()
    _call("cuDeviceGetName", name, len(name), device)
    _call("cuDeviceGetAttribute", byref(major), _DEVICE_MAJOR, device)
    _call("cuDeviceGetAttribute", byref(minor), _DEVICE_MINOR, device)
    _call("cuDeviceTotalMem_v2", byref(memory_bytes), device)
    return name.value.decode(), f"sm_{major.value}{minor.value}", memory_bytes.value


def current_device() -> int | None:
    """None on a thread that has not used CUDA yet."""
    device = c_int()
    return device.value if _library().cuCtxGetDevice(byref(device)) == 0 else None


def device_of(address: int) -> int:
    device = c_int()
    _call("cuPointerGetAttribute", byref(device), _POINTER_DEVICE_ORDINAL, c_void_p(address))
    return device.value


def current(device: int | None) -> AbstractContextManager[None]:
    """Makes the device current for a while, since a default stream belongs to the current one."""
    return nullcontext() if device is None or device == current_device() else _switched_to(device)


@contextmanager
def _switched_to(device: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", _primary_context(device))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


@cache
def _primary_context(device: int) -> c_void_p:
    context = c_void_p()
    with BesideCaptures():
        _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


class BesideCaptures:
    """Lets this thread allocate and wait while a graph is captured, which by default spoils the capture."""

    def __enter__(self) -> None:
        self._mode = byref(c_int(_CAPTURE_MODE_RELAXED))
        _call("cuThreadExchangeStreamCaptureMode", self._mode)

    def __exit__(self, *_: object) -> None:
        _call("cuThreadExchangeStreamCaptureMode", self._mode)


def capture_of(stream: int) -> int | None:
    """The identity of the capture that the stream is part of, if any."""
    status, identity = c_int(), c_uint64()
    _call("cuStreamGetCaptureInfo_v2", c_void_p(stream), byref(status), byref(identity), None, None, None)
    return identity.value if status.value != 0 else None


def create_event() -> c_void_p:
    """A thread that waits for it sleeps."""
    event = c_void_p()
    _call("cuEventCreate", byref(event), _EVENT_BLOCKING_SYNC | _EVENT_DISABLE_TIMING)
    return event


def record(event: c_void_p, stream: int) -> None:
    _call("cuEventRecord", event, c_void_p(stream))


def wait_and_destroy(event: c_void_p) -> None:
    try:
        _call("cuEventSynchronize", event)
    finally:
        _call("cuEventDestroy_v2", event)


def order(earlier: int, later: int) -> None:
    """Makes new work on the stream `later` wait for what is now queued on `earlier`."""
    event = c_void_p()
    _call("cuEventCreate", byref(event), _EVENT_DISABLE_TIMING)
    try:
        record(event, earlier)
        _call("cuStreamWaitEvent", c_void_p(later), event, 0)
    finally:
        _call("cuEventDestroy_v2", event)


def clear(address: int, size: int, stream: int) -> None:
    _call("cuMemsetD8Async", c_void_p(address), c_ubyte(0), c_size_t(size), c_void_p(stream))


def write(address: int, content: bytes, stream: int) -> None:
    """The driver has taken its copy of pageable memory by the time it returns."""
    with BesideCaptures():
        _call("cuMemcpyHtoDAsync_v2", c_void_p(address), content, c_size_t(len(content)), c_void_p(stream))


def read(address: int, size: int, stream: int) -> bytes:
    """Waits for the stream."""
    content = ctypes.create_string_buffer(size)
    with BesideCaptures():
        _call("cuMemcpyDtoHAsync_v2", content, c_void_p(address), c_size_t(size), c_void_p(stream))
    synchronize(stream)
    return content.raw


def synchronize(stream: int) -> None:
    with BesideCaptures():
        _call("cuStreamSynchronize", c_void_p(stream))
