"""Lets a forked process, such as a worker of `multiprocessing`, use the host back end."""

import contextlib
import ctypes
import os

_OMP_PAUSE_SOFT = 1


def stop_host_threads() -> None:
    """GCC's OpenMP would wait for ever for threads that a child lacks. The next call starts new ones."""
    with contextlib.suppress(OSError, AttributeError):  # It is not loaded, or older than GCC 9.
        ctypes.CDLL("libgomp.so.1", os.RTLD_NOLOAD).omp_pause_resource_all(_OMP_PAUSE_SOFT)
