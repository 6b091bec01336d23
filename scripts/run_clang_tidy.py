"""Runs clang-tidy, in parallel, over the C, C++ and CUDA sources of a configured build folder.

clang-tidy cannot read nvcc's command lines, so each is rewritten for clang. CUDA sources are parsed
once, for the host: that pass sees kernels and device functions too, but not what `__CUDA_ARCH__` guards.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent

# Headers that clang asks for and that may be absent; an empty file serves for each.
#   texture_fetch_functions.h  Included by clang's CUDA prelude, and removed in CUDA 13.
#   curand_mtgp32_kernel.h     Likewise included, and a separate package.
OPTIONAL_HEADERS = ["texture_fetch_functions.h", "curand_mtgp32_kernel.h"]

# The linter comes without omp.h, and cannot parse GCC's.
OPENMP_HEADER = """
extern "C" {
int omp_get_max_threads();
int omp_get_num_threads();
int omp_get_thread_num();
void omp_set_num_threads(int);
}
"""


def preprocessor_flags(command: list[str]) -> list[str]:
    """The flags that decide what a source file means, which every compiler spells alike."""
    flags = []
    words = iter(command)
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-D", "-I", "-std=")):
            flags.append(word)
    return flags


def cuda_flags(nvcc: Path) -> list[str]:
    toolkit = nvcc.resolve().parent.parent
    return [
        "-xcuda",
        "--cuda-host-only",
        f"--cuda-path={toolkit}",
        "-nocudalib",
        "-Wno-unknown-cuda-version",
        f"-isystem{toolkit}/include/cccl",
    ]


def joined_sources(unit: Path) -> set[Path]:
    """The sources that a generated unit includes, by absolute paths or from tests/."""
    names = re.findall(r'#include "(.+\.c(?:pp|u)?)"', unit.read_text()) if unit.exists() else []
    return {(PROJECT / "tests" / name).resolve() for name in names}


def read_sources(build: Path, stand_ins: Path) -> dict[Path, list[str]]:
    """Units that cover each of the project's own sources, with their flags.

    Most of the time goes to the headers, so sources that the build joins are checked together.
    """
    entries = json.loads((build / "compile_commands.json").read_text())
    entries.sort(key=lambda entry: not Path(entry["file"]).is_relative_to(build))
    sources: dict[Path, list[str]] = {}
    covered: set[Path] = set()
    for entry in entries:
        source = Path(entry["file"]).resolve()
        parts = joined_sources(source) if source.is_relative_to(build) else {source}
        if parts <= covered:
            continue
        covered |= parts
        command = shlex.split(entry["command"])
        sources[source] = [*preprocessor_flags(command), f"-idirafter{stand_ins}"]
        if Path(command[0]).name == "nvcc":
            sources[source] += cuda_flags(Path(command[0]))
    return sources


def is_clean(source: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    passed = result.returncode == 0
    details = "" if passed else f"\n{result.stdout}{result.stderr}"
    print(f"{'ok    ' if passed else 'FAILED'} {os.path.relpath(source, PROJECT)}{details}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that holds compile_commands.json")
    parser.add_argument("only", type=Path, nargs="*", default=[PROJECT], help="files or folders to check")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as stand_ins, ThreadPoolExecutor(arguments.jobs) as pool:
        for header in OPTIONAL_HEADERS:
            Path(stand_ins, header).touch()
        Path(stand_ins, "omp.h").write_text(OPENMP_HEADER)
        sources = read_sources(arguments.build.resolve(), Path(stand_ins))
        checks = [
            pool.submit(is_clean, source, flags)
            for source, flags in sources.items()
            if any(source.is_relative_to(path.resolve()) for path in arguments.only)
        ]
        failures = sum(not check.result() for check in checks)

    print(f"{len(checks)} files checked, {failures} failed")
    return 0 if checks and failures == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
