"""Processes for the cases. A fault on a GPU ruins a process, and JAX never gives memory back."""

import multiprocessing
import time
from collections.abc import Callable
from typing import Any, TypeVar

from tensors.measuring import describe

Result = TypeVar("Result")


def _attempt(function: Callable[..., Result], *arguments: Any) -> Result | str:
    try:
        return function(*arguments)
    except Exception as error:
        return describe(error)


class Worker:
    """One process. It keeps what it has compiled from one task to the next."""

    def __init__(self, seconds_for_a_task: float) -> None:
        self._pool = multiprocessing.get_context("fork").Pool(1)
        self._seconds = seconds_for_a_task
        self._failure: str | None = None

    def start(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._deadline = time.monotonic() + self._seconds
        self._task = self._pool.apply_async(_attempt, (function, *arguments))

    def wait(self) -> Any:
        """The task's result, or what went wrong."""
        try:
            return self._task.get(max(self._deadline - time.monotonic(), 0))
        except multiprocessing.TimeoutError:
            self.stop()
            self._failure = f"no result within {self._seconds:.0f} s"
            return self._failure

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result | str:
        if self._failure is not None:
            return self._failure
        self.start(function, *arguments)
        outcome: Result | str = self.wait()
        return outcome

    def stop(self) -> None:
        self._pool.terminate()
