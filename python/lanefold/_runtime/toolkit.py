"""Finds NVRTC in NVIDIA's wheels, where liblanefold does not look by itself."""

import os
import sys
from functools import cache
from pathlib import Path

_WHEEL_FILES = ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
_USUAL_PLACES = ""  # As an entry of LANEFOLD_NVRTC.


@cache
def find_nvrtc() -> None:
    """Lists the wheels' copies in LANEFOLD_NVRTC, unless it is set. The first that suits is used."""
    wheels = [str(library) for library in nvrtc_in_wheels()]
    if os.environ.get("LANEFOLD_NVRTC") or not wheels:
        return
    # Without a toolkit, what the loader finds is some other package's copy, which may lack CUDA's headers.
    places = [_USUAL_PLACES, *wheels] if _toolkit_has_nvrtc() else wheels
    os.environ["LANEFOLD_NVRTC"] = ":".join(places)


def nvrtc_in_wheels() -> list[Path]:
    candidates = (Path(folder, file) for file in _WHEEL_FILES for folder in sys.path if folder)
    return [library for library in candidates if library.is_file()]


def _toolkit_has_nvrtc() -> bool:
    toolkits = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    return any(any(Path(toolkit).glob("lib*/libnvrtc.so*")) for toolkit in toolkits if toolkit)
