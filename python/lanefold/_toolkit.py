"""Finds NVRTC in NVIDIA's wheels, where liblanefold does not look by itself."""

import os
import re
import sys
from functools import cache
from pathlib import Path

_WHEEL_FILES = ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
_OLDEST_VERSION = (12, 6)  # liblanefold refuses earlier ones.


@cache
def find_nvrtc() -> None:
    """Sets LANEFOLD_NVRTC to a wheel's copy, unless it is set or a toolkit has one that is new enough."""
    if os.environ.get("LANEFOLD_NVRTC") or _toolkit_has_nvrtc():
        return
    if (library := nvrtc_in_wheels()) is not None:
        os.environ["LANEFOLD_NVRTC"] = str(library)


def nvrtc_in_wheels() -> Path | None:
    candidates = (Path(folder, file) for file in _WHEEL_FILES for folder in sys.path if folder)
    return next((library for library in candidates if library.is_file()), None)


def _toolkit_has_nvrtc() -> bool:
    toolkits = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    for toolkit in filter(None, toolkits):
        if libraries := list(Path(toolkit).glob("lib*/libnvrtc.so*")):
            return not any(map(_is_too_old, libraries))  # The library takes the first that it finds.
    return False


def _is_too_old(library: Path) -> bool:
    version = re.fullmatch(r"libnvrtc\.so\.(\d+)\.(\d+)\.\d+", library.name)
    return version is not None and (int(version[1]), int(version[2])) < _OLDEST_VERSION
