"""How to look at an array without copying it, and how to make another of its kind.

NumPy, CuPy and PyTorch are asked directly, which is several times quicker than any protocol.
"""

import importlib
import math
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np

from lanefold import _native
from lanefold._arrays.views import Axes, View
from lanefold._errors import InvalidError, UnavailableError, UnsupportedError
from lanefold._native import driver
from lanefold._types.dtypes import DType, as_dtype, scalar_name, scalar_named

Shape: TypeAlias = tuple[int, ...]
Allocator: TypeAlias = Callable[[], Any]


class Framework:
    """One kind of array. By itself it reads NumPy's arrays, and anything with the buffer protocol."""

    # Whether work must be over when a call returns, even if the caller names a stream.
    needs_synchronize = False
    # Whether it keeps a pool of the GPU's memory, which nothing else can use.
    has_pool = False

    def device_of(self, array: Any) -> int | None:
        return None

    def stream_of(self, array: Any) -> int | None:
        """The stream whose work a device array's contents may still depend on, if it is known."""
        return None

    def view(self, array: Any, stream: int) -> View:
        """`stream` is where the array is about to be used."""
        if not isinstance(array, np.ndarray):
            array = np.asarray(array if hasattr(array, "__array_interface__") else _as_buffer(array))
        flags = array.flags
        strides = None if flags.c_contiguous else array.strides
        address = array.ctypes.data
        return View(array, address, array.dtype, array.shape, array.size, strides, None, not flags.writeable)

    def reader(self, cls: type) -> _native.ArrayReader | None:
        """How the extension looks at arrays of that class, if it can."""
        return _native.ArrayReader(cls, None, [], None) if issubclass(cls, np.ndarray) else None

    def note_write(self, array: Any) -> None:
        """Tells the framework that the array's items are about to change."""

    def was_made_of(self, array: Any) -> bool:
        """Whether the array's memory is known to have been allocated for items of its type."""
        if not isinstance(array, np.ndarray):
            return False
        if array.base is None:
            return array.flags.owndata
        return self.was_made_of(array.base) and array.base.dtype == array.dtype

    def allocator(self, like: Any, shape: Shape, dtype: DType, device: int | None) -> Allocator:
        """It makes a new array, which `finish` turns into the result once it is written."""
        if device is None:
            return partial(np.empty, shape, dtype)
        return _installed_gpu_framework().allocator(None, shape, dtype, device)

    def shortened(self, flat: Any, size: int) -> Any:
        """The start of a new flat array, once it is written. A view would keep the unwritten rest."""
        flat.resize(size, refcheck=False)
        return flat

    def reshaped(self, flat: Any, shape: Shape) -> Any:
        """A view of a new flat array."""
        return flat.reshape(shape)

    def finish(self, like: Any, array: Any, axes: Axes) -> Any:
        """The result is transposed by `axes`."""
        if axes is not None:
            return array.permute(axes) if hasattr(array, "permute") else array.transpose(axes)
        return array[()] if type(array) is np.ndarray and array.ndim == 0 else array


def _as_buffer(array: Any) -> memoryview:
    try:
        return memoryview(array)
    except TypeError:
        raise UnsupportedError(
            f"an object of the type {type(array).__name__} is neither an iterator nor an array with DLPack, "
            "the CUDA array interface or the buffer protocol"
        ) from None


class _CuPy(Framework):
    has_pool = True

    def __init__(self) -> None:
        self._cupy = importlib.import_module("cupy")

    def device_of(self, array: Any) -> int | None:
        return int(array.data.device_id)

    def stream_of(self, array: Any) -> int:
        return self._cupy.cuda.get_current_stream(array.data.device_id).ptr or driver.LEGACY_STREAM

    def view(self, array: Any, stream: int) -> View:
        strides = None if array.flags.c_contiguous else array.strides
        data = array.data
        return View(array, data.ptr, array.dtype, array.shape, array.size, strides, data.device_id)

    def reader(self, cls: type) -> _native.ArrayReader:
        layout = attrgetter("data.ptr", "data.device_id", "dtype", "shape", "strides")
        return _native.ArrayReader(cls, layout, [], None)

    def was_made_of(self, array: Any) -> bool:
        return array.base is None or bool(array.base.dtype == array.dtype)

    def allocator(self, like: Any, shape: Shape, dtype: DType, device: int | None) -> Allocator:
        def allocate() -> Any:
            with self._cupy.cuda.Device(device):
                return self._cupy.empty(shape, dtype)

        return allocate

    def shortened(self, flat: Any, size: int) -> Any:
        with flat.device:
            return flat[:size].copy()


class _Torch(Framework):
    has_pool = True

    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self._forward_mode = importlib.import_module("torch.autograd.forward_ad")
        self._increment_version = self._torch.autograd.graph.increment_version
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
        return self._current_stream(array.get_device()) or driver.LEGACY_STREAM

    def view(self, array: Any, stream: int) -> View:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise InvalidError("a tensor requires gradients, which Lanefold does not record: detach it")
        if array.is_conj() or array.is_neg():
            raise InvalidError("a tensor is a lazy view: call resolve_conj() and resolve_neg() on it")
        if self._may_be_recorded():
            self._refuse_recording(array)
        dtype = self._dtype_of(array.dtype)
        strides = None if array.is_contiguous() else tuple(step * dtype.itemsize for step in array.stride())
        return View(
            array, array.data_ptr(), dtype, array.shape, array.numel(), strides, self.device_of(array)
        )

    def reader(self, cls: type) -> _native.ArrayReader:
        tensor = self._torch.Tensor
        traits = [attrgetter("requires_grad"), tensor.is_conj, tensor.is_neg]
        return _native.ArrayReader(cls, self._layout, traits, self._mode)

    def _layout(self, array: Any) -> tuple[int, int, DType, Shape, Shape]:
        """For releases without DLPack's C exchange API."""
        dtype = self._dtype_of(array.dtype)
        strides = tuple(step * dtype.itemsize for step in array.stride())
        device = self.device_of(array)
        return array.data_ptr(), -1 if device is None else device, dtype, array.shape, strides

    def _mode(self) -> bool | None:
        return None if self._may_be_recorded() else bool(self._torch.is_grad_enabled())

    def _may_be_recorded(self) -> bool:
        """Whether anything watches PyTorch's operations. The public ways to ask are several times slower."""
        core = self._torch._C
        return bool(
            self._forward_mode._current_level >= 0
            or core._len_torch_dispatch_stack()
            or core._is_torch_function_mode_enabled()
            or core._are_functorch_transforms_active()
            or core._is_tracing()
        )

    def _refuse_recording(self, array: Any) -> None:
        """PyTorch would see a result being allocated, but not being written."""
        if self._torch._C._functorch.is_functorch_wrapped_tensor(array):
            raise UnsupportedError("a tensor is inside a transform of torch.func, which cannot see this call")
        if self._forward_mode.unpack_dual(array).tangent is not None:
            raise InvalidError("a tensor has a forward-mode tangent, which Lanefold would drop: detach it")
        proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
        is_in_make_fx = proxies is not None and proxies.get_innermost_proxy_mode() is not None
        if is_in_make_fx or self._torch.jit.is_tracing():
            raise UnsupportedError(
                "PyTorch is tracing, and would not record this call: wrap it in torch.library.custom_op"
            )

    def note_write(self, array: Any) -> None:
        # An inference tensor has no version, which older releases take for an error.
        if not array.is_inference():
            self._increment_version(array)

    def allocator(self, like: Any, shape: Shape, dtype: DType, device: int | None) -> Allocator:
        if dtype.names:
            raise UnsupportedError(f"PyTorch has no tensors of {dtype}: give a ZipIterator as `out`")
        item = getattr(self._torch, scalar_name(dtype))
        place = self._torch.device("cpu") if device is None else self._torch.device("cuda", device)
        return partial(self._torch.empty, shape, dtype=item, device=place)

    def shortened(self, flat: Any, size: int) -> Any:
        return flat[:size].clone()


class _CudaArrayInterface(Framework):
    def device_of(self, array: Any) -> int | None:
        address = array.__cuda_array_interface__["data"][0]
        return driver.device_of(address) if address else driver.current_device() or 0

    def stream_of(self, array: Any) -> int | None:
        stream: int | None = array.__cuda_array_interface__.get("stream")
        if stream == 0:
            raise InvalidError("the CUDA array interface forbids the stream 0")
        # Numba names no stream for an array on the default one.
        return stream or driver.LEGACY_STREAM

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
    _READ_ONLY, _IS_COPIED = 1, 2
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
        address, item, shape, steps, flags = _native.read_dlpack(capsule)
        dtype = self._dtype(*item)
        strides = None if steps is None else tuple(step * dtype.itemsize for step in steps)
        view = View(capsule, address, dtype, tuple(shape), math.prod(shape), strides, device)
        view.is_read_only, view.is_copy = bool(flags & self._READ_ONLY), bool(flags & self._IS_COPIED)
        return view

    def _dtype(self, code: int, bits: int, lanes: int) -> DType:
        if code >= len(self._TYPE_NAMES) or lanes != 1:
            raise UnsupportedError(
                f"DLPack's type {code}, of {bits} bits and {lanes} lanes, is not supported"
            )
        name = self._TYPE_NAMES[code]
        return scalar_named(name if name == "bool" else f"{name}{bits}")

    def finish(self, like: Any, array: Any, axes: Axes) -> Any:
        if not hasattr(like, "__array_namespace__"):
            return super().finish(like, array, axes)
        return like.__array_namespace__().from_dlpack(
            array if axes is None else super().finish(like, array, axes)
        )


class _Jax(_DLPack):
    needs_synchronize = True
    has_pool = True

    def view(self, array: Any, stream: int) -> View:
        if isinstance(array, _UnwrittenJaxArray):
            return super().view(array.held, stream)
        view = super().view(array, stream)
        view.is_read_only = True
        return view

    def device_of(self, array: Any) -> int | None:
        return super().device_of(array.held if isinstance(array, _UnwrittenJaxArray) else array)

    def allocator(self, like: Any, shape: Shape, dtype: DType, device: int | None) -> Allocator:
        if dtype.names:
            raise UnsupportedError(f"JAX has no arrays of {dtype}: give `out`")

        def allocate() -> _UnwrittenJaxArray:
            with _with_64_bits():
                held = sys.modules["jax"].numpy.zeros(math.prod(shape), dtype, device=like.device)
            return _UnwrittenJaxArray(held.block_until_ready(), shape)

        return allocate

    def shortened(self, flat: Any, size: int) -> Any:
        with _with_64_bits():
            return _UnwrittenJaxArray(flat.held[:size], (size,))

    def reshaped(self, flat: Any, shape: Shape) -> Any:
        return _UnwrittenJaxArray(flat.held, shape)

    def finish(self, like: Any, array: Any, axes: Axes) -> Any:
        held = array.held
        allowed = sys.modules["jax"].dtypes.canonicalize_dtype(held.dtype)
        with _with_64_bits():
            # JAX's next operation would wrap an integer that it does not allow, but only round a float.
            if held.dtype.kind in "iu" and allowed != held.dtype:
                held = _narrowed(held, allowed)
            shaped = held.reshape(array.shape)
            return shaped if axes is None else shaped.transpose(axes)


def _with_64_bits() -> AbstractContextManager[None]:
    jax = sys.modules["jax"]
    # Before release 0.8 the switch was experimental.
    owner = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    switch: AbstractContextManager[None] = owner.enable_x64(True)
    return switch


def _narrowed(wide: Any, dtype: DType) -> Any:
    narrow = wide.astype(dtype)
    is_changed = narrow != wide
    if is_changed.any():
        raise InvalidError(
            f"the result {wide[is_changed.argmax()]} does not fit in {dtype}, and JAX is set to have no "
            f"{wide.dtype}: turn on its option jax_enable_x64"
        )
    return narrow


@dataclass
class _UnwrittenJaxArray:
    """JAX's arrays are immutable, but one that nobody else has seen can be written."""

    held: Any  # It is flat.
    shape: Shape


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


def _refuse_placeholder(array: Any) -> None:
    """JAX's tracers hold no items. Nor need a tensor that takes over PyTorch's operations, as a fake does."""
    is_placeholder = isinstance(array, getattr(sys.modules.get("jax.core"), "Tracer", ()))
    tensor = getattr(sys.modules.get("torch"), "Tensor", None)
    if tensor is not None and isinstance(array, tensor):
        is_placeholder = type(array).__torch_dispatch__ is not tensor.__torch_dispatch__
    if is_placeholder:
        raise UnsupportedError(f"a {type(array).__name__} only stands for its items: give a plain array")


def _recognize(array: Any) -> Framework:
    if isinstance(array, np.ma.MaskedArray):
        raise UnsupportedError("masked arrays are not supported")
    if isinstance(array, np.ndarray):
        return HOST
    _refuse_placeholder(array)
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
