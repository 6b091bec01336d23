"""Times folds of groups on the current GPU, each beside its peer, and prints a Markdown table.

python benchmarks/python_groups.py [WORD]

With a word, it runs only the rows whose names have it.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import lanefold as lf
from tensors.cases import Call, Tensor, bytes_of, torch
from tensors.measuring import all_agree, copy_bytes_per_second, median_seconds

COUNT = 2**26
# A call that checks its indices waits for the GPU, which PyTorch's calls do not.
UNCHECKED = lf.Target("cuda", checked=False)


class Race(NamedTuple):
    ours: Call
    expected: Call
    peer_name: str
    peer: Call
    input_bytes: int


def random_indices(size: int, is_skewed: bool = False) -> Tensor:
    indices = torch.randint(size, (COUNT,), dtype=torch.int32, device="cuda")
    return indices.masked_fill(torch.rand(COUNT, device="cuda") < 0.5, size // 3) if is_skewed else indices


def sums_by_index(size: int, is_skewed: bool = False, binades: int = 0) -> Race:
    """With `binades`, the groups differ that much in scale."""
    indices, items = random_indices(size, is_skewed), torch.randn(COUNT, device="cuda")
    items *= torch.exp2(-(indices % (binades + 1)).float())
    out = torch.empty(size, device="cuda")
    return Race(
        lambda: lf.scatter_reduce(indices, items, size, out=out, backend=UNCHECKED),
        lambda: torch.zeros_like(out, dtype=torch.float64).index_add_(0, indices, items.double()).float(),
        "`index_add_`",
        lambda: out.zero_().index_add_(0, indices, items),
        bytes_of(indices, items),
    )


def maxima_by_index(size: int) -> Race:
    indices, items = random_indices(size), torch.randn(COUNT, device="cuda")
    wide_indices, lowest = indices.long(), torch.full((size,), -torch.inf, device="cuda")
    peer = partial(lowest.scatter_reduce, 0, wide_indices, items, "amax")
    ours = partial(lf.scatter_reduce, indices, items, size, op=lf.maximum, backend=UNCHECKED)
    return Race(ours, peer, "`scatter_reduce`", peer, bytes_of(indices, items))


def sums_by_key(distinct: int, spacing: int = 1) -> Race:
    keys, items = random_indices(distinct) * spacing - 12345, torch.randn(COUNT, device="cuda")
    count = torch.empty(1, dtype=torch.int64, device="cuda")

    def into_new_outputs(fold: Callable[..., object]) -> Call:
        out_keys, out = keys.new_empty(distinct), items.new_empty(distinct)
        return partial(fold, out_keys=out_keys, out=out, out_count=count, backend=UNCHECKED)

    peer = into_new_outputs(lambda **outputs: lf.reduce_by_key(*lf.sort_by_key(keys, items), **outputs))
    ours = into_new_outputs(partial(lf.group_by, keys, items))
    return Race(ours, peer, "`sort_by_key`, `reduce_by_key`", peer, bytes_of(keys, items))


def weighted_histogram(bins: int) -> Race:
    samples, weights = random_indices(bins), torch.randn(COUNT, device="cuda")
    return Race(
        lambda: lf.histogram(samples, bins, range=(0, bins), weights=weights, backend=UNCHECKED),
        lambda: torch.bincount(samples, weights.double()).float(),
        "`bincount`",
        lambda: torch.bincount(samples, weights),
        bytes_of(samples, weights),
    )


def histogram_of_colours() -> Race:
    image = torch.randint(256, (COUNT, 3), dtype=torch.uint8, device="cuda")

    def by_channel() -> Tensor:
        return torch.stack([lf.histogram(image[:, each], 256, range=(0, 256)) for each in range(3)])

    ours = partial(lf.histogram, image, 256, range=(0, 256), channels=3, backend=UNCHECKED)
    return Race(ours, by_channel, "A `histogram` for each", by_channel, bytes_of(image))


def rows() -> Iterator[tuple[str, Callable[[], Race]]]:
    for size in (100, 4000, 100_000, 10_000_000):
        yield f"`scatter_reduce`, {size:,} groups", partial(sums_by_index, size)
        yield f"`scatter_reduce`, {size:,} groups, half on one", partial(sums_by_index, size, True)
    yield "`scatter_reduce`, 100,000 groups, scales 2^80 apart", partial(sums_by_index, 100_000, binades=80)
    yield "`scatter_reduce`, 100,000 groups, maximum", partial(maxima_by_index, 100_000)
    for distinct in (100, 100_000):
        yield f"`group_by`, {distinct:,} keys", partial(sums_by_key, distinct)
        yield f"`group_by`, {distinct:,} keys far apart", partial(sums_by_key, distinct, 2**30 // distinct)
    yield "`histogram`, 256 weighted bins", partial(weighted_histogram, 256)
    yield "`histogram`, 3 channels of bytes", histogram_of_colours


def main(word: str = "") -> None:
    copy_rate = copy_bytes_per_second("cuda")
    print(f"{torch.cuda.get_device_name()}, {COUNT:,} items.\n")
    print("| Work | ms | Percent of a copy | Peer | Its ms | Speed-up |\n|---|--:|--:|---|--:|--:|")
    for name, prepare in rows():
        if word not in name:
            continue
        race = prepare()
        if not all_agree(race.ours(), race.expected()):
            sys.exit(f"{name}: the results are wrong")
        race.peer()
        ours, peer = median_seconds(race.ours, "cuda"), median_seconds(race.peer, "cuda")
        percent = 100 * race.input_bytes / copy_rate / ours
        of_peer = f"{race.peer_name} | {1e3 * peer:.3f} | {peer / ours:.2f}"
        print(f"| {name} | {1e3 * ours:.3f} | {percent:.0f} | {of_peer} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
