"""What a caller can give as a CUDA stream, and the order between a call's stream and those of its arrays."""

from typing import Any, Protocol, TypeAlias

from lanefold._errors import InvalidError
from lanefold._native import driver


class SupportsCudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Stream: TypeAlias = int | SupportsCudaStream


def is_stream_object(candidate: object) -> bool:
    return any(hasattr(type(candidate), name) for name in ("__cuda_stream__", "cuda_stream"))


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        stream = (protocol() if callable(protocol) else protocol)[1]
    elif stream is not None:
        # The streams of older releases of PyTorch and CuPy.
        stream = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if stream is not None and (not isinstance(stream, int) or not 0 <= stream < 2**64):
        raise InvalidError(f"a stream is a handle or an object with __cuda_stream__, not {stream!r}")
    return stream or driver.LEGACY_STREAM


def ordered_with(stream: int, others: set[int]) -> tuple[list[int], bool]:
    """Those of `others` that work on `stream` can wait for, and whether a graph captures that work.

    A stream joins a capture by waiting for one that is in it, and can then wait for nothing outside.
    """
    # The legacy stream is never captured, and asking it is an error while a blocking stream is.
    captures = {other: driver.capture_of(other) for other in others if other != driver.LEGACY_STREAM}
    capture = driver.capture_of(stream)
    if capture is None:
        capture = next((each for each in captures.values() if each is not None), None)
    return [other for other in others if captures.get(other) == capture], capture is not None
