"""Keeps arrays alive until the work on a stream is done with them.

A framework hands freed memory out again at once, which is safe only for work on the stream that it knows.
"""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

from lanefold._errors import DeviceError
from lanefold._native import driver

# The calls of this long share one event for each stream, and one wait.
_BATCH_SECONDS = 0.002


class _Batch(NamedTuple):
    device: int
    event: int
    held: list[object]


class _Keeper:
    """Its thread runs only while something is held, and the interpreter waits for it before it exits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._batches: dict[tuple[int, int, int], _Batch] = {}
        self._is_running = False

    def keep(self, held: object, device: int, stream: int) -> None:
        """Holds `held` until the stream's work so far is done. The device must be current."""
        # The per-thread default stream has one handle, but is another stream in each thread.
        key = (device, stream, threading.get_ident())
        with self._lock:
            if not (self._is_running or self._start()):
                driver.synchronize(stream)
                return
            if key not in self._batches:
                self._batches[key] = _Batch(device, driver.create_event(), [])
            batch = self._batches[key]
            batch.held.append(held)
            driver.record(batch.event, stream)

    def _start(self) -> bool:
        """False once the interpreter is exiting, when no thread can start."""
        with suppress(RuntimeError):
            threading.Thread(target=self._run, name="lanefold-keeper", daemon=False).start()
            self._is_running = True
        return self._is_running

    def _run(self) -> None:
        # Neither a wait nor a framework's freeing of memory may spoil another thread's capture.
        with driver.beside_captures():
            while batches := self._next_batches():
                while batches:
                    _wait_for(batches.pop())

    def _next_batches(self) -> list[_Batch]:
        time.sleep(_BATCH_SECONDS)
        with self._lock:
            batches = list(self._batches.values())
            self._batches.clear()
            self._is_running = bool(batches)
        return batches


def _wait_for(batch: _Batch) -> None:
    # Failed work is over too, and the next call on its stream reports it.
    with suppress(DeviceError), driver.current(batch.device):
        driver.wait_and_destroy(batch.event)


keep_until_done = _Keeper().keep
