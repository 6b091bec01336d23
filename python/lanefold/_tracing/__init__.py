"""Ordinary Python functions as ops.

`trace` runs a function's bytecode on symbolic values and writes the outcome as C++. A traced function gets
derivatives by calling the `intrinsics`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lanefold._errors import TraceError

from .choices import Choices
from .dependence import Dependencies, find_dependencies
from .errors import WAY_OUT, Untraceable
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
) -> Translation:
    """The op for `function` over such arguments."""
    arguments = tuple(argument_dtypes)

    def make() -> tuple[Guard, Translation]:
        with _as_trace_error():
            guard, translation = trace(function, arguments, result)
        translation.guard = guard
        return guard, translation

    # NumPy holds None to be equal to float64, so whether there is a result is a part of its own.
    return _translations.get(function, (arguments, result is None, result), make)


def dependencies(function: Callable[..., Any], argument_types: Sequence[DType]) -> Dependencies:
    """What the function returns, as nested tuples in which None stays None.

    Each number becomes the frozenset of the positions of the arguments' leaves that it depends on, if only
    through a condition. Nothing is compiled, and captured arrays need to have no data.
    """
    arguments = tuple(argument_types)

    def make() -> tuple[Guard, Dependencies]:
        with _as_trace_error():
            return until_settled(function, lambda tracer: find_dependencies(tracer, arguments), Choices())

    return _dependencies.get(function, arguments, make)


@contextmanager
def _as_trace_error() -> Iterator[None]:
    try:
        yield
    except Untraceable as refusal:
        raise TraceError(f"{refusal.describe()}\n{WAY_OUT}") from None
