"""How to look at an array without copying it, and how to make another of its kind.

NumPy, CuPy and PyTorch are asked directly, which is several times quicker than any protocol.
"""

import importlib
import math
import sys
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from lanefold import _driver, _native
from lanefold._dtypes import DType, as_dtype, scalar_name, scalar_named
from lanefold._errors import InvalidError, UnavailableError, UnsupportedError
from lanefold._views import Axes, View


class Framework:
    """One kind of array. By itself it reads NumPy's arrays, and anything with the buffer protocol."""

    # Whether work must be over when a call returns, since the framework names no stream to order it with.
    needs_synchronize = False
    # Whether all its arrays on a device share one stream.
    has_current_stream = False

    def device_of(self, array: Any) -> int | None:
        return None

    def stream_of(self, array: Any) -> int | None:
        """The stream whose work a device array's contents may still depend on."""
        return None

    def view(self, array: Any, stream: int) -> View:
        """`stream` is where the array is about to be used."""
        if not isinstance(array, np.ndarray):
            array = np.asarray(array if hasattr(array, "__array_interface__") else _as_buffer(array))
        flags = array.flags
        strides = None if flags.c_contiguous else array.strides
        address = array.ctypes.data
        return View(array, address, array.dtype, array.shape, array.size, strides, None, not flags.writeable)

    def empty(self, like: Any, size: int, dtype: DType, device: int | None) -> Any:
        """A new flat array, which `finish` turns into the result once it is written."""
        if device is None:
            return np.empty(size, dtype)
        return _installed_gpu_framework().empty(None, size, dtype, device)

    def shortened(self, flat: Any, size: int) -> Any:
        """The start of an array from `empty`, once it is written. A view would keep the unwritten rest."""
        if not isinstance(flat, np.ndarray):
            return flat[:size].copy()
        flat.resize(size, refcheck=False)
        return flat

    def finish(self, like: Any, flat: Any, shape: tuple[int, ...], axes: Axes = None) -> Any:
        """The result takes `shape`, and is then transposed by `axes`."""
        result = flat if len(shape) == 1 else _shaped(flat, shape, axes)
        return result[()] if not shape and isinstance(result, np.ndarray) else result


def _shaped(flat: Any, shape: tuple[int, ...], axes: Axes) -> Any:
    array = flat.reshape(shape)
    if axes is None:
        return array
    return array.permute(axes) if hasattr(array, "permute") else array.transpose(axes)


def _as_buffer(array: Any) -> memoryview:
    try:
        return memoryview(array)
    except TypeError:
        raise UnsupportedError(
            f"an object of the type {type(array).__name__} is neither an iterator nor an array with DLPack, "
            "the CUDA array interface or the buffer protocol"
        ) from None


class _CuPy(Framework):
    has_current_stream = True

    def __init__(self) -> None:
        self._cupy = importlib.import_module("cupy")

    def device_of(self, array: Any) -> int | None:
        return int(array.data.device_id)

    def stream_of(self, array: Any) -> int:
        return self._cupy.cuda.get_current_stream(array.data.device_id).ptr or _driver.LEGACY_STREAM

    def view(self, array: Any, stream: int) -> View:
        strides = None if array.flags.c_contiguous else array.strides
        data = array.data
        return View(array, data.ptr, array.dtype, array.shape, array.size, strides, data.device_id)

    def empty(self, like: Any, size: int, dtype: DType, device: int | None) -> Any:
        with self._cupy.cuda.Device(device):
            return self._cupy.empty(size, dtype)


class _Torch(Framework):
    has_current_stream = True

    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self._dtype_of = cache(as_dtype)
        # The public way makes a Stream object, which takes longer than a launch.
        self._current_stream = getattr(
            self._torch._C,
            "_cuda_getCurrentRawStream",
            lambda device: self._torch.cuda.current_stream(device).cuda_stream,
        )

    def device_of(self, array: Any) -> int | None:
        if array.is_cuda:
            return int(array.get_device())
        if not array.is_cpu:
            raise UnsupportedError(f"tensors on the device {array.device} are not supported")
        return None

    def stream_of(self, array: Any) -> int:
        return self._current_stream(array.get_device()) or _driver.LEGACY_STREAM

    def view(self, array: Any, stream: int) -> View:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise InvalidError("a tensor requires gradients, which Lanefold does not record: detach it")
        if array.is_conj() or array.is_neg():
            raise InvalidError("a tensor is a lazy view: call resolve_conj() and resolve_neg() on it")
        dtype = self._dtype_of(array.dtype)
        strides = None if array.is_contiguous() else tuple(step * dtype.itemsize for step in array.stride())
        return View(
            array, array.data_ptr(), dtype, array.shape, array.numel(), strides, self.device_of(array)
        )

    def empty(self, like: Any, size: int, dtype: DType, device: int | None) -> Any:
        if dtype.names:
            raise UnsupportedError(f"PyTorch has no tensors of {dtype}: give a ZipIterator as `out`")
        item = getattr(self._torch, scalar_name(dtype))
        return self._torch.empty(size, dtype=item, device="cpu" if device is None else device)

    def shortened(self, flat: Any, size: int) -> Any:
        return flat[:size].clone()


class _CudaArrayInterface(Framework):
    def device_of(self, array: Any) -> int | None:
        address = array.__cuda_array_interface__["data"][0]
        return _driver.device_of(address) if address else _driver.current_device() or 0

    def stream_of(self, array: Any) -> int | None:
        stream: int | None = array.__cuda_array_interface__.get("stream")
        if stream == 0:
            raise InvalidError("the CUDA array interface forbids the stream 0")
        return stream

    def view(self, array: Any, stream: int) -> View:
        interface = array.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise UnsupportedError("masked arrays are not supported")
        dtype = np.dtype(interface["typestr"])
        if dtype.kind == "V":
            dtype = _structured_dtype(interface["descr"]) if "descr" in interface else as_dtype(array.dtype)
        address, is_read_only = interface["data"]
        shape = tuple(interface["shape"])
        strides = interface.get("strides")
        device = self.device_of(array)
        return View(array, address, dtype, shape, math.prod(shape), strides, device, is_read_only)


def _structured_dtype(description: Any) -> DType:
    """Unlike `np.dtype`, this takes unnamed fields for padding."""
    parse: Any = np.lib.format.descr_to_dtype
    return as_dtype(parse(description))


class _DLPack(Framework):
    _HOST_DEVICES = (1, 3)  # Ordinary and pinned memory.
    _CUDA_DEVICES = (2, 13)  # Ordinary and managed memory.
    _TYPE_NAMES = ("int", "uint", "float", "handle", "bfloat", "complex", "bool")

    def device_of(self, array: Any) -> int | None:
        kind, index = array.__dlpack_device__()
        if kind not in self._HOST_DEVICES + self._CUDA_DEVICES:
            raise UnsupportedError(f"arrays on DLPack's device type {kind} are not supported")
        return int(index) if kind in self._CUDA_DEVICES else None

    def view(self, array: Any, stream: int) -> View:
        device = self.device_of(array)
        consumer = None if device is None else stream
        try:
            capsule = array.__dlpack__(stream=consumer, max_version=(1, 0))
        except TypeError:  # A producer from before DLPack 1.0.
            capsule = array.__dlpack__(stream=consumer)
        address, item, shape, steps, is_read_only = _native.read_dlpack(capsule)
        dtype = self._dtype(*item)
        strides = None if steps is None else tuple(step * dtype.itemsize for step in steps)
        return View(capsule, address, dtype, tuple(shape), math.prod(shape), strides, device, is_read_only)

    def _dtype(self, code: int, bits: int, lanes: int) -> DType:
        if code >= len(self._TYPE_NAMES) or lanes != 1:
            raise UnsupportedError(
                f"DLPack's type {code}, of {bits} bits and {lanes} lanes, is not supported"
            )
        name = self._TYPE_NAMES[code]
        return scalar_named(name if name == "bool" else f"{name}{bits}")

    def finish(self, like: Any, flat: Any, shape: tuple[int, ...], axes: Axes = None) -> Any:
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(_shaped(flat, shape, axes))
        return super().finish(like, flat, shape, axes)


class _Jax(_DLPack):
    needs_synchronize = True

    def view(self, array: Any, stream: int) -> View:
        if isinstance(array, _UnwrittenJaxArray):
            return super().view(array.held, stream)
        view = super().view(array, stream)
        view.is_read_only = True
        return view

    def device_of(self, array: Any) -> int | None:
        return super().device_of(array.held if isinstance(array, _UnwrittenJaxArray) else array)

    def empty(self, like: Any, size: int, dtype: DType, device: int | None) -> Any:
        if dtype.names:
            raise UnsupportedError(f"JAX has no arrays of {dtype}: give `out`")
        jax = sys.modules["jax"]
        # JAX narrows 64-bit types unless it is configured to have them.
        held = jax.numpy.zeros(size, jax.dtypes.canonicalize_dtype(dtype), device=like.device)
        return _UnwrittenJaxArray(held.block_until_ready())

    def shortened(self, flat: Any, size: int) -> Any:
        return _UnwrittenJaxArray(flat.held[:size])

    def finish(self, like: Any, flat: Any, shape: tuple[int, ...], axes: Axes = None) -> Any:
        return _shaped(flat.held, shape, axes)


@dataclass
class _UnwrittenJaxArray:
    """JAX's arrays are immutable, but one that nobody else has seen can be written."""

    held: Any


def _installed_gpu_framework() -> Framework:
    """CuPy or PyTorch, preferring one that the program already uses."""
    candidates: dict[str, type[Framework]] = {"cupy": _CuPy, "torch": _Torch}
    for module in sorted(candidates, key=lambda name: name not in sys.modules):
        try:
            return candidates[module]()
        except ImportError:
            continue
    raise UnavailableError("a new array on the GPU needs CuPy or PyTorch: install one, or give `out`")


HOST = Framework()
_BY_TYPE: dict[type, Framework] = {np.ndarray: HOST, type(None): HOST}


def framework_of(array: Any) -> Framework:
    return _BY_TYPE.get(type(array)) or _recognize(array)


def _recognize(array: Any) -> Framework:
    if isinstance(array, np.ma.MaskedArray):
        raise UnsupportedError("masked arrays are not supported")
    if isinstance(array, np.ndarray):
        return HOST
    known = (("cupy", "ndarray", _CuPy), ("torch", "Tensor", _Torch), ("jax", "Array", _Jax))
    for module, name, framework in known:
        if isinstance(array, getattr(sys.modules.get(module), name, ())):
            return _BY_TYPE.setdefault(type(array), framework())
    if isinstance(array, _UnwrittenJaxArray):
        return _Jax()
    # Unlike DLPack, the CUDA array interface has structured types and names the producer's stream.
    if hasattr(array, "__cuda_array_interface__"):
        return _CudaArrayInterface()
    return _DLPack() if hasattr(array, "__dlpack__") else HOST
