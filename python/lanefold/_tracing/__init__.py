"""Ordinary Python functions as ops.

`trace` runs a function's bytecode on symbolic values and writes the outcome as C++. What it refuses may still
go through `numba_fallback`. A traced function gets derivatives by calling the `intrinsics`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from lanefold._errors import TraceError

from . import numba_fallback
from .choices import Choices
from .dependence import Dependencies, find_dependencies
from .errors import NUMBA_HINT, WAY_OUT, Untraceable
from .intrinsics import apply, flatten, pick, pull_back
from .number_types import DType
from .trace import Guard, trace, until_settled
from .translation import CppOp, Translation
from .variants import Variants

__all__ = ["CppOp", "Translation", "apply", "dependencies", "flatten", "pick", "pull_back", "translate"]

_translations: Variants[Translation] = Variants()
_dependencies: Variants[Dependencies] = Variants()


def translate(
    function: Callable[..., Any],
    argument_dtypes: Sequence[DType],
    *,
    result: DType | None = None,
    backend: str,
) -> Translation:
    """The op for `function` over such arguments. `backend` is "cuda", "host" or "simulator"."""
    arguments = tuple(argument_dtypes)

    def make() -> tuple[Guard, Translation]:
        guard, translation = _translate_anew(function, arguments, result, backend)
        translation.guard = guard
        return guard, translation

    # NumPy holds None to be equal to float64, so whether there is a result is a part of its own.
    return _translations.get(function, (arguments, result is None, result, backend), make)


def dependencies(function: Callable[..., Any], argument_types: Sequence[DType]) -> Dependencies:
    """What the function returns, as nested tuples in which None stays None.

    Each number becomes the frozenset of the positions of the arguments' leaves that it depends on, if only
    through a condition. Nothing is compiled, and captured arrays need to have no data.
    """
    arguments = tuple(argument_types)

    def make() -> tuple[Guard, Dependencies]:
        try:
            return until_settled(function, lambda tracer: find_dependencies(tracer, arguments), Choices())
        except Untraceable as refusal:
            raise TraceError(f"{refusal.describe()}\n{WAY_OUT}") from None

    return _dependencies.get(function, arguments, make)


def _translate_anew(
    function: Callable[..., Any], arguments: tuple[DType, ...], result: DType | None, backend: str
) -> tuple[Guard, Translation]:
    try:
        return trace(function, arguments, result)
    except Untraceable as refusal:
        message, suits_numba = refusal.describe(), refusal.suits_numba
    if not suits_numba:
        raise TraceError(f"{message}\n{WAY_OUT}")
    if backend != "cuda" or not numba_fallback.is_installed():
        raise TraceError(f"{message}\n{WAY_OUT}\n{NUMBA_HINT}")
    try:
        return numba_fallback.compile_with_numba(function, arguments, result)
    except Exception as failure:  # Numba's errors have no common base.
        raise TraceError(f"{message}\n{WAY_OUT}\nnumba-cuda cannot compile it either: {failure}") from None
