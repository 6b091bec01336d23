"""Times the Python package beside PyTorch and CuPy on the current GPU, and prints a Markdown table.

python benchmarks/python_speed.py
"""

import importlib
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import lanefold as lf
import numpy as np

# Imported by name, so that this file type-checks alike with and without them.
try:
    torch = importlib.import_module("torch")
    cupy = importlib.import_module("cupy")
except ImportError as error:
    sys.exit(f"This benchmark needs PyTorch and CuPy: {error}")

Tensor: TypeAlias = Any
Call: TypeAlias = Callable[[], object]

LARGE_COUNT = 2**28  # 1 GiB of float32.
SMALL_COUNT = 1024
SAMPLES = 15
# Some peers take half a second a call. Where a call takes longer than this, the fewest will do.
SLOW_MILLISECONDS = 50
FEWEST_SAMPLES = 3


@dataclass
class Race:
    """Calls that each write the same function of one input to `out`."""

    work: str
    out: Tensor
    expected: Tensor
    ours: Call
    peers: dict[str, Call]


def log_add_exp(a: np.float32, b: np.float32) -> np.float32:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


def sum_race(work: str, count: int) -> Race:
    x = torch.rand(count, device="cuda")
    out = torch.empty_like(x)
    cupy_x, cupy_out = cupy.from_dlpack(x), cupy.from_dlpack(out)
    return Race(
        work,
        out,
        expected=torch.cumsum(x.double(), 0),
        ours=lambda: lf.inclusive_scan(x, out=out),
        peers={
            "torch.cumsum": lambda: torch.cumsum(x, 0, out=out),
            "cupy.cumsum": lambda: cupy.cumsum(cupy_x, out=cupy_out),
        },
    )


def axis_race(work: str, width: int, axis: int) -> Race:
    x = torch.rand(LARGE_COUNT // width, width, device="cuda")
    out = torch.empty_like(x)
    return Race(
        work,
        out,
        expected=torch.cumsum(x.double(), axis),
        ours=lambda: lf.inclusive_scan(x, out=out, axis=axis),
        peers={"torch.cumsum": lambda: torch.cumsum(x, axis, out=out)},
    )


def log_add_exp_race(work: str, count: int) -> Race:
    x = torch.rand(count, device="cuda")
    out = torch.empty_like(x)
    return Race(
        work,
        out,
        expected=torch.cumsum(x.double().exp(), 0).log(),
        ours=lambda: lf.inclusive_scan(x, out=out, op=log_add_exp),
        peers={"torch.logcumsumexp": lambda: torch.logcumsumexp(x, 0, out=out)},
    )


def relative_error(race: Race, call: Call) -> float:
    race.out.fill_(math.nan)
    call()
    return float(((race.out - race.expected).abs() / race.expected.abs().clamp(min=1)).max())


def microseconds_per_call(race: Race, call: Call) -> float:
    start = torch.cuda.Event(enable_timing=True)
    end = torch.cuda.Event(enable_timing=True)
    milliseconds = []
    for _ in range(SAMPLES):
        # With work in the queue, a large call's time on the host is hidden, as it is in a real program.
        call()
        start.record()
        call()
        end.record()
        end.synchronize()
        milliseconds.append(float(start.elapsed_time(end)))
        if len(milliseconds) >= FEWEST_SAMPLES and min(milliseconds) > SLOW_MILLISECONDS:
            break
    return 1000 * statistics.median(milliseconds)


def report(race: Race) -> None:
    calls = {"lanefold": race.ours, **race.peers}
    errors = {name: relative_error(race, call) for name, call in calls.items()}
    if not errors["lanefold"] < 1e-4:
        sys.exit(f"{race.work}: Lanefold's result is wrong, by a relative error of {errors['lanefold']}.")

    times = {name: microseconds_per_call(race, call) for name, call in calls.items()}
    moved_bytes = 2 * race.out.nbytes
    for name, microseconds in times.items():
        rate = moved_bytes / microseconds / 1000
        ratio = microseconds / times["lanefold"]
        print(
            f"| {race.work} | {name} | {microseconds:.1f} | {rate:.1f} | {ratio:.2f} | {errors[name]:.0e} |"
        )


def seconds_for_a_new_lambda() -> float:
    x = torch.rand(SMALL_COUNT, device="cuda")
    compiles_before = lf.compile_count()
    start = time.perf_counter()
    result = lf.inclusive_scan(x, op=lambda a, b: a if a > b else b)
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start

    if lf.compile_count() == compiles_before:
        sys.exit("The new lambda came from a cache.")
    if not torch.equal(result, torch.cummax(x, 0).values):
        sys.exit("The new lambda's result is wrong.")
    return seconds


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs an NVIDIA GPU.")
    os.environ["LANEFOLD_CACHE"] = "0"
    torch.manual_seed(0)

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}\n")
    print("| Scan of float32 | Call | Microseconds | GB/s | Time over ours | Relative error |")
    print("|---|---|--:|--:|--:|--:|")
    report(sum_race("Sum, 1 GiB", LARGE_COUNT))
    report(log_add_exp_race("Log-add-exp, 1 GiB", LARGE_COUNT))
    report(axis_race("Sum along rows of 16, 1 GiB", width=16, axis=1))
    report(axis_race("Sum along rows of 4096, 1 GiB", width=4096, axis=1))
    report(axis_race("Sum down 256 columns, 1 GiB", width=256, axis=0))
    print(f"\nThe first call with a new lambda took {seconds_for_a_new_lambda():.2f} s, with no disk cache.")


if __name__ == "__main__":
    main()
