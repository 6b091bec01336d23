"""The exceptions: one for each status of the C ABI, and two narrower ones."""

import numpy as np

from lanefold._types.enumerators import enumerator


class Error(Exception):
    """The base of the library's exceptions."""

    # Tracebacks and pickles then have the name by which users know the class.
    __module__ = "lanefold"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__ == __name__:
            cls.__module__ = "lanefold"


class InvalidError(Error, ValueError):
    """An argument is wrong."""


class AxisError(InvalidError, np.exceptions.AxisError):
    """An axis is out of range."""


class UnsupportedError(Error, TypeError):
    """A type or feature that the library lacks, or something past a stated limit."""


class TraceError(UnsupportedError):
    """A Python function cannot be turned into an op. The message names the line."""


class UnavailableError(Error, RuntimeError):
    """There is no GPU, driver, NVRTC or host compiler."""


class CompileError(Error):
    """Source did not compile. The message holds the compiler's log."""


class LinkError(Error):
    """A symbol is undefined, defined twice, or declared with another signature."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""


class DeviceError(Error, RuntimeError):
    """The CUDA driver reported a failure."""


class IncompatibleError(Error):
    """A plan or linked code was built for another architecture."""


# The extension raises these.
BY_STATUS: dict[int, type[Error]] = {
    enumerator("invalid"): InvalidError,
    enumerator("unsupported"): UnsupportedError,
    enumerator("unavailable"): UnavailableError,
    enumerator("compile_failed"): CompileError,
    enumerator("link_failed"): LinkError,
    enumerator("out_of_memory"): OutOfMemoryError,
    enumerator("device_failed"): DeviceError,
    enumerator("incompatible"): IncompatibleError,
}
