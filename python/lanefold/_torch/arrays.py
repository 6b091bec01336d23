"""How to look at PyTorch's tensors, and make new ones."""

import importlib
import sys
from functools import cache, partial
from operator import attrgetter
from typing import Any

from lanefold import _native
from lanefold._arrays.frameworks import Allocator, Framework, Shape
from lanefold._arrays.views import View
from lanefold._errors import InvalidError, UnsupportedError
from lanefold._native import driver
from lanefold._types.dtypes import DType, as_dtype, scalar_name


class Torch(Framework):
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
