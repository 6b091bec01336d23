"""What Lanefold finds on this machine, as text. What is missing comes with its remedy."""

import os
import platform
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np

from lanefold import _native
from lanefold._errors import Error
from lanefold._native import driver
from lanefold._runtime import cache
from lanefold._runtime.target import BACKENDS, is_available, target_for
from lanefold._runtime.toolkit import find_nvrtc
from lanefold._tracing.instructions import NEWEST_PYTHON
from lanefold._types.enumerators import enumerator

_Rows: TypeAlias = Iterator[tuple[str, str]]

# The enumerators of lanefold.h.

_OLDEST_CUDA = 120000

_LABEL_WIDTH = 17
_TEXT_WIDTH = 80
_WHEELS_ADVICE = "Installing this package with the extra [cu13] or [cu12] brings it too."
_CACHE_ADVICE = "Every process compiles anew. Set LANEFOLD_CACHE_DIR to a folder that only you can write."


def report() -> str:
    # First, since finding NVRTC may set a variable.
    settings = sorted((name, value) for name, value in os.environ.items() if name.startswith("LANEFOLD_"))
    find_nvrtc()
    sections = {
        f"Lanefold {_native.version()}": _package(),
        "Back ends": _backends(),
        "Devices": _devices(),
        "Compilers": _compilers(),
        "Cache": _disk_cache(),
    }
    if settings:
        sections["Environment"] = iter(settings)
    return "\n\n".join(_section(title, rows) for title, rows in sections.items())


def _section(title: str, rows: _Rows) -> str:
    lines = [title]
    for label, text in rows:
        for line in _wrapped(text):
            lines.append(f"  {label:{_LABEL_WIDTH}} {line}".rstrip())
            label = ""
    return "\n".join(lines)


def _wrapped(text: str) -> Iterator[str]:
    """Paths stay whole."""
    for line in text.split("\n"):
        yield from textwrap.wrap(line, _TEXT_WIDTH, break_long_words=False, break_on_hyphens=False) or [""]


def _missing(error: Error, *advice: str) -> str:
    reason, *attempts = str(error).split("\n")
    # Of the many places that were tried, only those with a file that does not load say something.
    faults = [attempt.strip() for attempt in attempts if "No such file" not in attempt]
    return "\n".join([f"missing: {reason}", *faults, *advice])


def _dotted(version: int) -> str:
    return f"{version // 10000}.{version // 100 % 100}"


def _package() -> _Rows:
    yield "Package", str(Path(__file__).parents[1])
    yield "Python", platform.python_version()
    yield "NumPy", np.__version__
    if sys.version_info[:2] > NEWEST_PYTHON:
        newest = ".".join(map(str, NEWEST_PYTHON))
        yield "Python ops", f"missing: tracing needs Python {newest} or earlier. Give ops as C++, with Op."


def _backends() -> _Rows:
    for name in BACKENDS:
        needs = "a GPU and NVRTC" if name == "cuda" else "a host compiler"
        yield name, "available" if is_available(name) else f"missing: it needs {needs}; see below"
    try:
        yield "Host arrays use", target_for(None).backend
    except Error as error:
        yield "Host arrays use", f"nothing: {error}"


def _devices() -> _Rows:
    try:
        version = driver.cuda_version()
        remedy = "" if version >= _OLDEST_CUDA else f"\nUpdate it: CUDA {_dotted(_OLDEST_CUDA)} is needed."
        yield "Driver", f"for CUDA {_dotted(version)}{remedy}"
        for index in range(driver.device_count()):
            name, arch, memory_bytes = driver.describe(index)
            yield f"GPU {index}", f"{name}, {arch}, {memory_bytes / 2**30:.0f} GiB"
    except Error as error:
        yield "GPU", _missing(error)


def _compilers() -> _Rows:
    yield "Host compiler", _host_compiler()
    yield "NVRTC", _tool("nvrtc", _WHEELS_ADVICE)
    try:
        nvrtc_version = _native.query_tool(enumerator("tool_nvrtc"))[1]
    except Error:
        yield "nvJitLink", "missing: it is sought beside NVRTC"
        yield "CUB's headers", "missing: they are sought beside NVRTC"
    else:
        yield from _driver_too_old_for(nvrtc_version)
        yield "nvJitLink", _tool("nvjitlink", _WHEELS_ADVICE)
        yield "CUB's headers", _tool("cub_headers")
    yield "nvdisasm", _tool("nvdisasm")


def _tool(tool: str, *advice: str) -> str:
    try:
        path, version = _native.query_tool(enumerator(f"tool_{tool}"))
    except Error as error:
        return _missing(error, *advice)
    return f"{path} ({_dotted(version)})" if version else path


def _host_compiler() -> str:
    try:
        path = _native.query_tool(enumerator("tool_host_compiler"))[0]
        answer = subprocess.run(
            [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=30
        )
    except Error as error:
        return _missing(error)
    except (OSError, subprocess.SubprocessError) as error:
        return f"missing: {path} does not run. Set LANEFOLD_CXX to g++ or clang++.\n{error}"
    return "\n".join([path, *answer.stdout.decode(errors="replace").splitlines()[:1]])


def _driver_too_old_for(nvrtc_version: int) -> _Rows:
    try:
        driver_major = driver.cuda_version() // 10000
    except Error:
        return
    if _OLDEST_CUDA // 10000 <= driver_major < nvrtc_version // 10000:
        remedy = f"Update the driver, or set LANEFOLD_NVRTC to an NVRTC {driver_major}."
        yield "", f"It is too new for the driver, which cannot load its code. {remedy}"


def _disk_cache() -> _Rows:
    try:
        info = cache.info()
    except Error as error:
        yield "Folder", _missing(error, _CACHE_ADVICE)
        return
    if info.folder is None:
        yield "Folder", f"missing: HOME is not set.\n{_CACHE_ADVICE}"
    elif not info.enabled:
        yield "Folder", f"{info.folder}\nIt is turned off, by LANEFOLD_CACHE=0."
    elif not _can_write(info.folder):
        yield "Folder", f"missing: {info.folder} cannot be written.\n{_CACHE_ADVICE}"
    else:
        yield "Folder", str(info.folder)
        yield (
            "Entries",
            f"{info.entry_count}, in {info.bytes / 2**20:.1f} of {info.max_bytes / 2**20:g} MiB",
        )


def _can_write(folder: Path) -> bool:
    """A folder that does not exist yet is made in its nearest ancestor that does."""
    folder = folder.absolute()
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError:
        return False
    return True
