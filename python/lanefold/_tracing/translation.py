"""What a Python function becomes: an op that the library can build."""

from __future__ import annotations

from abc import ABC
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

AddressOf = Callable[[Any], int]


class CppOp(ABC):  # noqa: B024
    """`lanefold.Op` registers here, since it is built on the tracer and cannot be imported by it."""


# What the source calls by a name: either the `Op` that this finds from the Python function, or an op that
# converts its argument to this type.
Callee: TypeAlias = Callable[[Any], Any] | np.dtype[Any]


def no_state(function: object, address_of: AddressOf) -> bytes:
    return b""


@dataclass(frozen=True)
class Stores:
    """The arrays that an op with stores captures."""

    arrays_of: Callable[[Any], list[Any]]  # Finds them from the function.
    are_written: tuple[bool, ...]
    reasons_to_lie_apart: tuple[str | None, ...]  # From every array that is written, itself included.


@dataclass(eq=False)
class Translation:
    """C++ for one function and one list of argument types.

    With a `state`, the op is called as entry(state, arguments...). `pack_state(function, address_of)` gives
    the state's bytes from what the function captures now, where `address_of(array)` is the address of the
    item at index zero. The fields in `state_pointers` are uint64 in `state`, and pointers in C++.
    """

    entry: str
    source: str
    result: np.dtype[Any]
    state: np.dtype[Any] | None = None
    state_pointers: dict[str, np.dtype[Any]] = field(default_factory=dict)
    pack_state: Callable[[Any, AddressOf], bytes] = no_state
    callees: dict[str, Callee] = field(default_factory=dict)
    can_report: bool = False  # Whether it checks for any bad data.
    has_loops: bool = False  # Whether it has any that are not unrolled.
    has_effects: bool = False  # Whether it stores or checks anything, for some values of what it captures.
    stores: Stores | None = None
    uses_framework: bool = False  # Whether Python would enter PyTorch or JAX to run the function.
    guard: Callable[[object], bool] = field(init=False)  # Whether it serves another function too.
