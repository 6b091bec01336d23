"""Keeps the plans of recent calls. One that is dropped, and that nothing else holds, unloads its code."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import ParamSpec, cast
from weakref import WeakValueDictionary

from lanefold._runtime.plan import Plan

_MOST_PLANS = 256

build_count = 0

_Structure = ParamSpec("_Structure")


@dataclass(slots=True)
class _Entry:
    plan: Plan | None


def keeps_plans(build: Callable[_Structure, Plan]) -> Callable[_Structure, Plan]:
    """Gives equal arguments the same plan, until a header or another file that it was built from changes."""
    untyped_build = cast("Callable[..., Plan]", build)
    # A plan that the program holds has state, such as its heap counts, so later calls must find that one.
    held: WeakValueDictionary[tuple[Hashable, ...], Plan] = WeakValueDictionary()

    @lru_cache(maxsize=_MOST_PLANS)
    def entry_for(*structure: Hashable) -> _Entry:
        return _Entry(held.get(structure))

    @wraps(build)
    def plan_for(*structure: Hashable) -> Plan:
        global build_count
        entry = entry_for(*structure)
        if entry.plan is None or entry.plan._handle.is_stale():
            entry.plan = held[structure] = untyped_build(*structure)
            build_count += 1
        return entry.plan

    return cast("Callable[_Structure, Plan]", plan_for)
