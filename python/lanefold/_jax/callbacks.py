"""Python code that XLA runs on its own buffers and stream. It must not use JAX, which could deadlock."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
from jax.experimental.buffer_callback import buffer_callback

from lanefold import _native
from lanefold._errors import Error
from lanefold._native import driver

_DLPACK_HOST = 1

# XLA keeps only the text of an exception, by which one of these is found again.
_recent_failures: deque[tuple[type[Exception], tuple[Any, ...], str]] = deque(maxlen=64)


class Buffers(NamedTuple):
    """What one run has. Its arrays are contiguous."""

    device: int | None
    stream: int | None
    addresses: list[int]  # Those of the inputs, and then those of the outputs.


def call_back(
    run: Callable[[Buffers], None],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    aliases: dict[int, int] | None = None,
) -> list[Any]:
    """Traces an operation that gives arrays of the shapes and types of `outputs`."""

    def callback(context: Any, written: list[Any], *read: Any) -> None:
        kind, index = written[0].__dlpack_device__()
        device = None if kind == _DLPACK_HOST else index
        stream = None if device is None else context.stream or driver.LEGACY_STREAM
        addresses = [_native.read_dlpack(buffer.__dlpack__())[0] for buffer in (*read, *written)]
        try:
            with driver.current(device):
                run(Buffers(device, stream, addresses))
        except Error as error:
            _recent_failures.appendleft((type(error), error.args, f"{type(error).__name__}: {error}"))
            raise

    shapes = [jax.ShapeDtypeStruct(output.shape, output.dtype) for output in outputs]
    return list(buffer_callback(callback, shapes, input_output_aliases=aliases)(*inputs))


def failure_behind(error: Exception) -> Exception | None:
    """Lanefold's own exception, if that is what JAX reports."""
    message = str(error)
    for kind, arguments, text in list(_recent_failures):
        if text in message:
            return kind(*arguments)
    return None
