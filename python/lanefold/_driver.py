"""The few calls to the CUDA driver that arrays need: their device, order between streams, and copies."""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from ctypes import byref, c_char_p, c_int, c_size_t, c_ubyte, c_void_p
from functools import cache

from lanefold._errors import DeviceError, UnavailableError

LEGACY_STREAM = 1

_EVENT_DISABLE_TIMING = 2
_POINTER_DEVICE_ORDINAL = 9


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise UnavailableError(f"the CUDA driver was not found: {error}") from None
    if library.cuInit(0) != 0:
        raise UnavailableError("the CUDA driver finds no GPU")
    return library


def _call(function: str, *arguments: object) -> None:
    status = getattr(_library(), function)(*arguments)
    if status != 0:
        reason = c_char_p()
        _library().cuGetErrorString(status, byref(reason))
        raise DeviceError(f"{function} failed: {(reason.value or b'unknown error').decode()}")


@cache
def has_one_device() -> bool:
    count = c_int()
    _call("cuDeviceGetCount", byref(count))
    return count.value == 1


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
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


def is_capturing(stream: int) -> bool:
    status = c_int()
    _call("cuStreamIsCapturing", c_void_p(stream), byref(status))
    return status.value != 0


def order(earlier: int, later: int) -> None:
    """Makes new work on the stream `later` wait for what is now queued on `earlier`."""
    event = c_void_p()
    _call("cuEventCreate", byref(event), _EVENT_DISABLE_TIMING)
    try:
        _call("cuEventRecord", event, c_void_p(earlier))
        _call("cuStreamWaitEvent", c_void_p(later), event, 0)
    finally:
        _call("cuEventDestroy_v2", event)


def clear(address: int, size: int, stream: int) -> None:
    _call("cuMemsetD8Async", c_void_p(address), c_ubyte(0), c_size_t(size), c_void_p(stream))


def write(address: int, content: bytes, stream: int) -> None:
    """The driver has taken its copy of pageable memory by the time it returns."""
    _call("cuMemcpyHtoDAsync_v2", c_void_p(address), content, c_size_t(len(content)), c_void_p(stream))


def read(address: int, size: int, stream: int) -> bytes:
    """Waits for the stream."""
    content = ctypes.create_string_buffer(size)
    _call("cuMemcpyDtoHAsync_v2", content, c_void_p(address), c_size_t(size), c_void_p(stream))
    synchronize(stream)
    return content.raw


def synchronize(stream: int) -> None:
    _call("cuStreamSynchronize", c_void_p(stream))
