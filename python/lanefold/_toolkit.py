"""Finds NVRTC in NVIDIA's wheels, where liblanefold does not look by itself."""

import os
import sys
from functools import cache
from pathlib import Path

_WHEEL_FILES = ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")


@cache
def find_nvrtc() -> None:
    """Sets LANEFOLD_NVRTC to a wheel's copy, unless it is set or a toolkit has one."""
    if os.environ.get("LANEFOLD_NVRTC") or _toolkit_has_nvrtc():
        return
    if (library := nvrtc_in_wheels()) is not None:
        os.environ["LANEFOLD_NVRTC"] = str(library)


def nvrtc_in_wheels() -> Path | None:
    candidates = (Path(folder, file) for file in _WHEEL_FILES for folder in sys.path if folder)
    return next((library for library in candidates if library.is_file()), None)


def _toolkit_has_nvrtc() -> bool:
    toolkits = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    return any(any(Path(toolkit).glob("lib*/libnvrtc.so*")) for toolkit in toolkits if toolkit)
