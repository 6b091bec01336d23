"""The exceptions, one for each status of the C ABI."""

import numpy as np


class Error(Exception):
    """The base of the library's exceptions."""


class InvalidError(Error, ValueError):
    """An argument is wrong."""


class AxisError(InvalidError, np.exceptions.AxisError):
    """An axis is out of range. Callers catch it as either of its bases."""


class UnsupportedError(Error, TypeError):
    """A type or feature that the library lacks, or something past a stated limit."""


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
    1: InvalidError,
    2: UnsupportedError,
    3: UnavailableError,
    4: CompileError,
    5: LinkError,
    6: OutOfMemoryError,
    7: DeviceError,
    8: IncompatibleError,
}
