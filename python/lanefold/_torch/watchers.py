"""Whether anything but autograd follows what is done with a tensor. The public ways to ask are far slower."""

import sys
from collections.abc import Iterable
from typing import Any

import torch
from torch.autograd import forward_ad

from lanefold._errors import UnsupportedError

are_transforms_active = torch._C._are_functorch_transforms_active


def may_be_watched() -> bool:
    return bool(
        forward_ad._current_level >= 0
        or torch._C._len_torch_dispatch_stack()
        or torch._C._is_torch_function_mode_enabled()
        or are_transforms_active()
        or torch._C._is_tracing()
    )


def has_memory(cls: Any) -> bool:
    """A class of tensor that takes over PyTorch's operations, as the fake one does, need hold no items."""
    return cls.__torch_dispatch__ is torch.Tensor.__torch_dispatch__


def is_watched(tensor: Any) -> bool:
    """If so, a direct call would find no items, or be seen to allocate its results but not to write them."""
    if tensor.is_meta or not has_memory(type(tensor)):
        return True
    return may_be_watched() and (are_transforms_active() or has_tangent(tensor) or _is_tracing())


def is_lazy(tensor: Any) -> bool:
    """Its memory holds the conjugates or the negatives of its items."""
    return bool(tensor.is_conj() or tensor.is_neg())


def check_has_items(tensor: Any) -> None:
    if torch._C._functorch.is_legacy_batchedtensor(tensor):
        raise UnsupportedError(
            "`is_grads_batched` and `vectorize` use a batching that takes no rules: "
            "use torch.func.jacrev or vmap"
        )


def has_tangent(tensor: Any) -> bool:
    return forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None


def is_functionalizing() -> bool:
    """Whether the innermost transform is the one that takes operators alone."""
    functorch = torch._C._functorch
    return bool(functorch.peek_interpreter_stack().key() == functorch.TransformType.Functionalize)


def _is_tracing() -> bool:
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    is_in_make_fx = proxies is not None and proxies.get_innermost_proxy_mode() is not None
    is_faking = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FAKE) is not None
    return bool(is_in_make_fx or is_faking or torch.jit.is_tracing())


def sizes_of(sizes: Iterable[Any]) -> tuple[int, ...]:
    """A symbol gives the size with which it is being traced, and stays free to take others."""
    return tuple(size.node.hint or 2 if isinstance(size, torch.SymInt) else int(size) for size in sizes)
