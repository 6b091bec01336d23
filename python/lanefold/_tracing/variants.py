"""What has been made of functions. Those with the same code share a key, and guards tell them apart."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from .trace import Guard

_Made = TypeVar("_Made")

_MOST_KEYS = 4096
_MOST_VARIANTS = 1024  # A gradient rule is one function for all the ops and types that it serves.
_NEAR_THE_FRONT = 16

_lock = threading.RLock()
# A child would have the lock without the thread that holds it.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class Variants(Generic[_Made]):
    def __init__(self) -> None:
        # A list is replaced and never changed, so that a look-up needs no lock.
        self._lists: dict[object, list[tuple[Guard, _Made]]] = {}

    def get(self, function: object, details: object, make: Callable[[], tuple[Guard, _Made]]) -> _Made:
        key = getattr(function, "__code__", type(function)), details
        for position, variant in enumerate(self._lists.get(key, ())):
            try:
                if not variant[0](function):
                    continue
            except (AttributeError, LookupError, TypeError, ValueError):
                continue  # What the guard looks at is gone.
            if position > _NEAR_THE_FRONT:
                self._put_first(key, variant)
            return variant[1]

        with _lock:
            variant = make()
            self._put_first(key, variant)
        return variant[1]

    def _put_first(self, key: object, variant: tuple[Guard, _Made]) -> None:
        with _lock:
            others = (other for other in self._lists.get(key, ()) if other is not variant)
            self._lists[key] = [variant, *others][:_MOST_VARIANTS]
            if len(self._lists) > _MOST_KEYS:
                del self._lists[next(iter(self._lists))]
