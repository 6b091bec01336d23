"""Ordinary Python functions as ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .errors import TraceError
from .translation import Translation

__all__ = ["TraceError", "Translation", "translate"]


def translate(
    function: Callable[..., Any],
    argument_dtypes: Sequence[np.dtype[Any]],
    *,
    result: np.dtype[Any] | None = None,
    backend: str,
) -> Translation:
    """The op for `function` over such arguments. `backend` is "cuda", "host" or "simulator"."""
    raise TraceError("cannot trace this op")
