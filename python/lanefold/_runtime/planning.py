"""Compiles an algorithm or a kernel without running it."""

from collections.abc import Callable
from typing import Any

from lanefold._arrays.streams import Stream
from lanefold._runtime.call import Call, PlanOnly
from lanefold._runtime.compiling import outside_graphs
from lanefold._runtime.kernel import Kernel
from lanefold._runtime.plan import Plan
from lanefold._runtime.replay import DESCRIBERS
from lanefold._runtime.target import Backend
from lanefold._runtime.work import plan_of

_LAUNCH_OPTIONS = {"count", "grid", "block", "shared_bytes"}


@outside_graphs
def plan(
    algorithm: Callable[..., Any],
    /,
    *arguments: Any,
    stream: Stream | None = None,
    backend: Backend | None = None,
    **options: Any,
) -> Plan:
    """Compiles the plan of `algorithm(*arguments, **options)`, for an algorithm or a `Kernel`.

    Only the structure of the arguments matters, so nothing is allocated, read or written, no count is
    needed, and NumPy arrays can stand for those of a GPU. Later calls of that structure use this plan.

    >>> lf.plan(lf.inclusive_scan, np.empty(1, int)).target.backend
    'host'
    """
    if isinstance(algorithm, Kernel):
        if unknown := options.keys() - _LAUNCH_OPTIONS:
            raise TypeError(f"a Kernel takes no {sorted(unknown)}")
        call = Call(backend, stream, runs=False)
        return plan_of(call, algorithm._describe(call, arguments))
    if algorithm not in DESCRIBERS:
        raise TypeError(f"{algorithm!r} is neither one of Lanefold's algorithms nor a Kernel")
    options.pop("scratch", None)
    return DESCRIBERS[algorithm](*arguments, stream=stream, backend=PlanOnly(backend), **options).plan()
