"""Python ops that store into the arrays that they capture: where they may, and what they must not overlap."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from lanefold._arrays.overlap import may_share
from lanefold._arrays.views import View
from lanefold._errors import InvalidError, UnsupportedError
from lanefold._runtime.call import Call
from lanefold._tracing import Translation

_NAME = "an array that the op stores into"


@dataclass
class Stored:
    """What the op of a transform or a for_each writes."""

    arrays: list[Any] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    own_arrays: range = range(0)  # Where all that it captures is among the arrays of the call's ops.


_allowed: ContextVar[Stored | None] = ContextVar("allowed", default=None)
_is_staged: ContextVar[bool] = ContextVar("is_staged", default=False)


@contextmanager
def allowing_stores(call: Call) -> Iterator[Stored]:
    """For the binding of an op that will run exactly once for each item."""
    stored = Stored()
    first, token = len(call.op_arrays), _allowed.set(stored)
    try:
        yield stored
    finally:
        stored.own_arrays = range(first, len(call.op_arrays))
        _allowed.reset(token)


def as_pure_function(run: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """For a call that a framework may differentiate, repeat or drop."""
    token = _is_staged.set(True)
    try:
        return run(*arguments, **options)
    finally:
        _is_staged.reset(token)


def _is_not_staged(argument: object) -> bool:
    return not _is_staged.get()


def check_may_store(function: object, call: Call) -> None:
    if _allowed.get() is None:
        raise UnsupportedError(
            "only the op of for_each or transform can store into an array: "
            "elsewhere an op may run any number of times for an item"
        )
    refuse_staging(call, "an op cannot store into an array", function)


def refuse_staging(call: Call, refusal: str, argument: object) -> None:
    """The argument that it concerns gets a guard, so that a replay of the call refuses too."""
    call.traced.append((argument, _is_not_staged))
    if _is_staged.get() or call.venue is not None:
        raise UnsupportedError(
            f"{refusal} in a call that has gradients, is being traced, or has JAX's arrays"
        )


def bind_stores(function: object, translation: Translation, call: Call) -> None:
    stores, stored = translation.stores, _allowed.get()
    assert stores is not None and stored is not None, "tracing has checked this"
    arrays = stores.arrays_of(function)
    stored.arrays = [
        array for array, is_written in zip(arrays, stores.are_written, strict=True) if is_written
    ]
    if not call.runs:
        return
    stored.views = [call.view_to_write(array, _NAME) for array in stored.arrays]
    for array, reason in zip(arrays, stores.reasons_to_lie_apart, strict=True):
        view = call.view(array)
        # C++ takes it that a store changes no item of another type.
        rivals = [written for written in stored.views if reason or written.dtype != view.dtype]
        if may_share(rivals, [view]):
            raise InvalidError(f"{_NAME} overlaps a captured array {reason or 'of another type'}: use a copy")
