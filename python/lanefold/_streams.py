"""What a caller can give as a CUDA stream."""

from typing import Any, Protocol, TypeAlias

from lanefold import _driver
from lanefold._errors import InvalidError


class SupportsCudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Stream: TypeAlias = int | SupportsCudaStream


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        stream = (protocol() if callable(protocol) else protocol)[1]
    elif stream is not None:
        # The streams of older releases of PyTorch and CuPy.
        stream = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if stream is not None and (not isinstance(stream, int) or not 0 <= stream < 2**64):
        raise InvalidError(f"a stream is a handle or an object with __cuda_stream__, not {stream!r}")
    return stream or _driver.LEGACY_STREAM
