"""What a case of the benchmark is, and the data and references that cases share."""

import importlib
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

# Imported by name, so that this file type-checks alike with and without it.
try:
    torch = importlib.import_module("torch")
except ImportError as error:
    sys.exit(f"This benchmark needs PyTorch: {error}")

Tensor: TypeAlias = Any
Call: TypeAlias = Callable[[], Any]  # It gives a tensor, or a tuple of them.
Shape: TypeAlias = tuple[int, ...]

TYPES = {"f32": torch.float32, "bf16": torch.bfloat16, "i32": torch.int32, "u8": torch.uint8}


@dataclass(frozen=True)
class Race:
    """Calls that give the same result."""

    input_bytes: int  # With the bytes of the result, these are the fewest that the work must move.
    expected: Call
    ours: Call
    pytorch: Call
    triton: Call | None = None
    # A small part of PyTorch's work. If even that is far slower than ours, the whole is not worth the wait.
    pytorch_part: Call | None = None


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[[str], Race]  # Given the device.


def fitted(shape: Shape, device: str) -> Shape:
    """The CPU only checks that the cases work, for which tiny shapes will do."""
    return shape if device != "cpu" else tuple(min(length, 8 + length % 13) for length in shape)


def normal(shape: Shape, device: str, type_name: str = "f32") -> Tensor:
    return torch.randn(fitted(shape, device), device=device, dtype=TYPES[type_name])


def small_integers(shape: Shape, device: str, type_name: str) -> Tensor:
    """Their sums are exact in float32, whatever the order."""
    lowest = 0 if type_name == "u8" else -3
    return torch.randint(lowest, 4, fitted(shape, device), device=device, dtype=TYPES[type_name])


def bytes_of(*tensors: Tensor) -> int:
    return sum(math.prod(tensor.shape) * tensor.element_size() for tensor in tensors)


def running_sums(integers: Tensor, axis: int) -> Tensor:
    """By one flat scan, since PyTorch takes seconds to scan a few long columns."""
    rows = integers.movedim(axis, -1).to(torch.int64, memory_format=torch.contiguous_format)
    sums = rows.reshape(-1).cumsum(0).reshape(rows.shape)
    before = sums[..., :1] - rows[..., :1]
    return (sums - before).movedim(-1, axis)
