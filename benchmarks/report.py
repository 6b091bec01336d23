#!/usr/bin/env python3
"""Rewrites the tables and the plot of docs/performance.md from lanefold_bench's JSON.

Each table stands between `<!-- name -->` and `<!-- end -->`. One whose benchmarks are not in the given
files is left as it is. Where two files hold the same benchmark, the later one counts.
"""

import argparse
import json
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ALGORITHMS = ("scan", "reduce", "transform")
ROUTES = ("templates", "c_abi")
PEERS = ("CUB", "Thrust")
SMALL_SIZES = ("2^10", "2^14", "2^17", "2^20", "2^24")
TOLERATED_LAG = 1.02

SEGMENT_ALGORITHMS = ("segmented_reduce", "segmented_scan")
OTHER_ALGORITHMS = (
    "scan_by_key",
    "reduce_by_key",
    "run_length_encode",
    "select",
    "partition",
    "three_way_partition",
    "unique",
    "unique_by_key",
    "histogram",
    "lower_bound",
    "arg_min",
    "for_each",
    "future_count",
)

# Targets at 1 GiB, by a pattern of the workload's name: in percent of the copy, or as a multiple of the peer.
PERCENT_TARGETS = {
    r"segmented_\w+/(length_.+|power_law)": {"H100": 70, "H200": 60},
    r"segmented_\w+/rows_of_\d+": {"H100": 80, "H200": 70},
    r"segmented_\w+/256_columns": {"H100": 55, "H200": 50},
    r"select/half_of_i32": {"H100": 85, "H200": 75},
    r"select/half_of_u8": {"H100": 50, "H200": 40},
}
SPEED_UP_TARGETS = {
    r"histogram/u8_256_bins": 1,
    r"histogram/f32_4096_bins": 3,
    r"\w+/runs_of_\d+|three_way_partition/i32": 1.1,
    r"lower_bound/u32": 2,
}
WORKLOADS_WITHOUT_PEER = r"segmented_\w+/\d+_columns"

SORTS = ("radix_sort", "merge_sort", "arg_sort", "segmented_sort")
# As a multiple of CUB's speed, by the first pattern that matches.
SORT_TARGETS = {
    r"radix_sort/u32/2\^28": 1.7,
    r"radix_sort/u32_with_u32/2\^28": 1.25,
    r"radix_sort/u64\w*/2\^28": 2.3,
    r"radix_sort/f32_normal/2\^28": 1.3,
    r"radix_sort/f64_normal/2\^28": 1.6,
    r"radix_sort/.*": 0.95,
    r"merge_sort/.*": 0.9,
    r"segmented_sort/(short|long)/.*": 2,
}


@dataclass(frozen=True)
class Run:
    microseconds: float
    gigabytes_per_second: float


class Results:
    """Runs by name, such as scan/i32/1GiB/CUB. Asking for one that is missing raises KeyError."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.runs: dict[str, Run] = {}
        self.context: dict[str, str] = {}
        for path in paths:
            report = json.loads(path.read_text())
            self.context |= report["context"]
            for entry in report["benchmarks"]:
                name = entry["name"].split("/iterations:")[0]
                if entry.get("error_occurred"):
                    raise ValueError(f"{name} failed: {entry['error_message']}")
                self.runs[name] = Run(entry["real_time"], entry.get("GB/s", 0.0))

    def cases(self, prefix: str, size: str | None = None) -> list[str]:
        """The names under `prefix` without their contender, in the order that they ran."""
        cases = (name.rsplit("/", 1)[0] for name in self.runs if name.startswith(prefix))
        found = [case for case in dict.fromkeys(cases) if size is None or case.endswith(f"/{size}")]
        if not found:
            raise KeyError(prefix)
        return found

    def device_cases(self, size: str) -> list[str]:
        return [case for algorithm in ALGORITHMS for case in self.cases(f"{algorithm}/", size)]

    def ours(self, case: str) -> list[Run]:
        return [self.runs[f"{case}/{route}"] for route in ROUTES]

    def best_peer(self, case: str) -> Run:
        runs = [self.runs[f"{case}/{peer}"] for peer in PEERS if f"{case}/{peer}" in self.runs]
        if not runs:
            raise KeyError(f"{case}/{PEERS[0]}")
        return min(runs, key=lambda run: run.microseconds)

    def copy(self, size: str) -> Run:
        return self.runs[f"copy/i32/{size}/cudaMemcpyAsync"]

    def percent(self, case: str, run: Run) -> float:
        return 100 * run.gigabytes_per_second / self.copy(case.rsplit("/", 1)[1]).gigabytes_per_second

    def percent_of_copy(self, case: str) -> list[float]:
        """For each of our routes, and then for the peer."""
        return [self.percent(case, run) for run in (*self.ours(case), self.best_peer(case))]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def describe_run(results: Results) -> str:
    return (
        f"{results.context['gpu']}, CUB {results.context['cub']}. "
        f"The copy moved {results.copy('1GiB').gigabytes_per_second:,.0f} GB/s."
    )


def large_inputs(results: Results) -> str:
    cases = results.device_cases("1GiB") + results.device_cases("10GiB")
    rows = [[case, *(f"{percent:.1f}" for percent in results.percent_of_copy(case))] for case in cases]
    scans = [results.percent_of_copy(case) for case in results.cases("scan/", "1GiB")]
    speed_up = statistics.geometric_mean(min(ours) / peer for *ours, peer in scans)
    summary = (
        f"{describe_run(results)} "
        f"By the slower of our two routes, the scan rows' geometric mean is {speed_up:.2f} times CUB's."
    )
    return f"{summary}\n\n{table(['Percent of the copy', 'Templates', 'C ABI', 'CUB'], rows)}"


def target_of(results: Results, case: str) -> float | None:
    """In percent of the copy, if the workload has a target on this card."""
    workload = case.rsplit("/", 1)[0]
    for pattern, speed_up in SPEED_UP_TARGETS.items():
        if re.fullmatch(pattern, workload):
            return speed_up * results.percent(case, results.best_peer(case))
    for pattern, by_card in PERCENT_TARGETS.items():
        for card, percent in by_card.items():
            if re.fullmatch(pattern, workload) and card in results.context["gpu"].split():
                return percent
    return None


def row_with_target(results: Results, case: str) -> list[str]:
    workload = case.rsplit("/", 1)[0]
    ours = [results.percent(case, run) for run in results.ours(case)]
    has_peer = not re.fullmatch(WORKLOADS_WITHOUT_PEER, workload)
    peer = f"{results.percent(case, results.best_peer(case)):.1f}" if has_peer else "no peer"

    target = target_of(results, case)
    verdict = "" if target is None else f"{target:.1f}, {'met' if min(ours) >= target else '**missed**'}"
    return [workload, *(f"{percent:.1f}" for percent in ours), peer, verdict]


def table_with_targets(results: Results, algorithms: Sequence[str]) -> str:
    cases = [case for algorithm in algorithms for case in results.cases(f"{algorithm}/", "1GiB")]
    rows = [row_with_target(results, case) for case in cases]
    header = ["Percent of the copy, 1 GiB", "Templates", "C ABI", "CUB", "Target"]
    return f"{describe_run(results)}\n\n{table(header, rows)}"


def segments(results: Results) -> str:
    return table_with_targets(results, SEGMENT_ALGORITHMS)


def other_algorithms(results: Results) -> str:
    return table_with_targets(results, OTHER_ALGORITHMS)


def sort_row(results: Results, case: str, microseconds_per_unit: int) -> list[str]:
    ours, peer = results.ours(case), results.best_peer(case)
    speed_up = peer.microseconds / max(run.microseconds for run in ours)
    target = next((times for pattern, times in SORT_TARGETS.items() if re.fullmatch(pattern, case)), None)
    verdict = "" if target is None else f"{target}, {'met' if speed_up >= target else '**missed**'}"
    times = [f"{run.microseconds / microseconds_per_unit:.2f}" for run in (*ours, peer)]
    return [case.removesuffix("/2^28"), *times, f"{speed_up:.2f}", verdict]


def sorts(results: Results) -> str:
    large = [case for algorithm in SORTS for case in results.cases(f"{algorithm}/", "2^28")]
    swept = [case.removesuffix("2^10") for case in results.cases("radix_sort/", "2^10")]
    columns = ["Templates", "C ABI", "CUB", "Times CUB's speed", "Target"]
    return "\n\n".join(
        [
            describe_run(results),
            table(["ms for 2^28 items", *columns], (sort_row(results, case, 1000) for case in large)),
            table(
                ["µs a call", *columns],
                (sort_row(results, workload + size, 1) for workload in swept for size in SMALL_SIZES),
            ),
        ]
    )


def timing_row(results: Results, case: str) -> list[str]:
    return [case, *(f"{run.microseconds:.2f}" for run in (*results.ours(case), results.best_peer(case)))]


def small_inputs(results: Results) -> str:
    cases = [f"{job}/{size}" for job in ("scan/i32", "reduce/i32", "transform/f32") for size in SMALL_SIZES]
    return table(["µs a call", "Templates", "C ABI", "CUB"], [timing_row(results, case) for case in cases])


def losing_rows(results: Results) -> str:
    def loses(case: str) -> bool:
        slower_route = max(run.microseconds for run in results.ours(case))
        return slower_route > TOLERATED_LAG * results.best_peer(case).microseconds

    cases = [case for size in (*SMALL_SIZES, "1GiB", "10GiB") for case in results.device_cases(size)]
    rows = [timing_row(results, case) for case in cases if loses(case)]
    summary = f"In {len(rows)} of {len(cases)} cases, one of our routes is more than 2% behind CUB."
    return f"{summary}\n\n{table(['µs a call', 'Templates', 'C ABI', 'CUB'], rows)}" if rows else summary


def single_times(results: Results, prefix: str, heading: str, format_time: Callable[[float], str]) -> str:
    rows = [
        [name, format_time(run.microseconds)] for name, run in results.runs.items() if name.startswith(prefix)
    ]
    if not rows:
        raise KeyError(prefix)
    return table(["", heading], rows)


def call_costs(results: Results) -> str:
    return single_times(results, "call/", "µs on the host", lambda time: f"{time:.2f}")


def build_times(results: Results) -> str:
    return single_times(results, "build/", "ms", lambda time: f"{time / 1000:,.0f}")


def host_times(results: Results) -> str:
    rows = []
    for case in results.cases("host/"):
        ours = results.runs[f"{case}/templates"].microseconds
        peer = results.runs[f"{case}/{'oneTBB' if 'scan' in case else 'OpenMP'}"].microseconds
        rows.append([case, f"{ours:,.1f}", f"{peer:,.1f}", f"{peer / ours:.2f}"])
    return table(["µs a call", "Lanefold", "Peer", "Speed-up"], rows)


TABLES = (
    large_inputs,
    small_inputs,
    losing_rows,
    segments,
    other_algorithms,
    sorts,
    call_costs,
    build_times,
    host_times,
)


def draw_plot(results: Results, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    cases = results.device_cases("1GiB")
    percents = [results.percent_of_copy(case) for case in cases]
    positions = range(len(cases))

    figure = Figure(figsize=(8, 9), layout="constrained")
    axes = figure.subplots()
    ours = [min(routes) for *routes, _ in percents]
    axes.barh([at - 0.2 for at in positions], ours, height=0.4, color="#1f6feb", label="Lanefold")
    peers = [row[-1] for row in percents]
    axes.barh([at + 0.2 for at in positions], peers, height=0.4, color="#aab1ba", label="CUB")
    axes.axvline(100, color="black", linewidth=0.8)
    axes.set_yticks(positions, [case.removesuffix("/1GiB") for case in cases])
    axes.set_ylim(len(cases) - 0.5, -0.5)
    axes.set_xlabel(f"Percent of a device copy's speed, 1 GiB, {results.context['gpu']}")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "lanefold"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def with_table(page: str, name: str, text: str) -> str:
    page, places = re.subn(
        rf"(<!-- {name} -->\n).*?(<!-- end -->)",
        lambda match: f"{match[1]}{text}\n{match[2]}",
        page,
        flags=re.DOTALL,
    )
    if places != 1:
        raise ValueError(f"the page needs exactly one place marked <!-- {name} -->")
    return page


def update_page(results: Results, page_path: Path) -> None:
    page = page_path.read_text(encoding="utf-8")
    for make_table in TABLES:
        if f"<!-- {make_table.__name__} -->" not in page:
            print(f"Leaving out {make_table.__name__}: the page has no place for it")
            continue
        try:
            page = with_table(page, make_table.__name__, make_table(results))
            if make_table is large_inputs:
                draw_plot(results, page_path.with_suffix(".svg"))
        except KeyError as missing:
            print(f"Leaving {make_table.__name__} as it is: there is no result for {missing}")
    page_path.write_text(page, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files written by --benchmark_out")
    parser.add_argument("--page", type=Path, default=DOCS / "performance.md")
    arguments = parser.parse_args()
    try:
        update_page(Results(arguments.results), arguments.page)
    except (OSError, ValueError, ImportError) as failure:
        sys.exit(f"report.py: {failure}")


if __name__ == "__main__":
    main()
