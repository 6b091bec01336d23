"""Ordinary Python functions as ops.

`trace` runs a function's bytecode on symbolic values and writes the outcome as C++. What it refuses may still
go through `numba_fallback`.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

from lanefold._errors import TraceError

from . import numba_fallback
from .errors import NUMBA_HINT, WAY_OUT, Untraceable
from .number_types import DType
from .trace import Guard, trace
from .translation import Translation

__all__ = ["Translation", "translate"]

_MOST_FUNCTIONS = 4096
_MOST_VARIANTS = 64

# Functions with the same code share an entry. Guards tell apart those that capture different structure.
_variants: dict[object, list[Translation]] = {}
_lock = threading.RLock()
# A child would have the lock without the thread that holds it.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def translate(
    function: Callable[..., Any],
    argument_dtypes: Sequence[DType],
    *,
    result: DType | None = None,
    backend: str,
) -> Translation:
    """The op for `function` over such arguments. `backend` is "cuda", "host" or "simulator"."""
    arguments = tuple(argument_dtypes)
    # NumPy holds None to be equal to float64, so whether there is a result is a part of its own.
    key = (getattr(function, "__code__", type(function)), arguments, result is None, result, backend)
    for translation in _variants.get(key, ()):
        try:
            if translation.guard(function):
                return translation
        except (AttributeError, LookupError, TypeError, ValueError):
            continue  # What the guard looks at is gone.

    with _lock:
        guard, translation = _translate_anew(function, arguments, result, backend)
        translation.guard = guard
        _variants[key] = [translation, *_variants.get(key, ())][:_MOST_VARIANTS]
        if len(_variants) > _MOST_FUNCTIONS:
            del _variants[next(iter(_variants))]
    return translation


def _translate_anew(
    function: Callable[..., Any], arguments: tuple[DType, ...], result: DType | None, backend: str
) -> tuple[Guard, Translation]:
    try:
        return trace(function, arguments, result)
    except Untraceable as refusal:
        message = refusal.describe()
    if backend != "cuda" or not numba_fallback.is_installed():
        raise TraceError(f"{message}\n{WAY_OUT}\n{NUMBA_HINT}")
    try:
        return numba_fallback.compile_with_numba(function, arguments, result)
    except Exception as failure:  # Numba's errors have no common base.
        raise TraceError(f"{message}\n{WAY_OUT}\nnumba-cuda cannot compile it either: {failure}") from None
