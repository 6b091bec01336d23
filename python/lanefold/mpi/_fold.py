"""A scan or reduce across ranks. Only its last step writes to the caller's memory."""

from itertools import pairwise

from lanefold._algorithms.folds import FoldKind
from lanefold._errors import InvalidError
from lanefold.mpi._rank_work import Arguments, RankWork, Summary
from lanefold.mpi._ranks import Communicator, check_communicator, on_every_rank


def fold_across(comm: Communicator, kind: FoldKind, given: Arguments) -> object:
    check_communicator(comm)
    rank = comm.Get_rank()
    work = RankWork(kind, given, is_first=rank == 0)

    summaries = on_every_rank(comm, work.fold_items)
    _check_calls_agree(summaries)
    # The op has no identity, so what is absent is left out.
    totals = [summary.total for summary in summaries if summary.total is not None]
    if kind == "reduce" and not totals and not any(summary.has_future_count for summary in summaries):
        raise InvalidError("a reduce of no items needs an init, and no rank has any items")

    # One rank combines the totals for all, since two kinds of back end may round differently.
    prefixes = on_every_rank(comm, lambda: work.scan_totals(totals) if rank == 0 else [])[0]
    earlier = sum(summary.total is not None for summary in summaries[:rank])
    prefix = prefixes[earlier - 1] if earlier else None

    on_every_rank(comm, lambda: work.prepare_results(prefix, prefixes[-1] if prefixes else None))
    on_every_rank(comm, work.write_results)
    return work.result


def _check_calls_agree(summaries: list[Summary]) -> None:
    first = summaries[0]
    for rank, other in enumerate(summaries):
        if other.kind != first.kind:
            raise InvalidError(f"rank {rank} calls {other.kind}, but rank 0 calls {first.kind}")
        if other.accumulator != first.accumulator:
            raise InvalidError(
                f"rank {rank} accumulates in {other.accumulator}, but rank 0 in {first.accumulator}"
            )
        if other.has_init != first.has_init:
            difference = "an init, but rank 0 has none" if other.has_init else "no init, but rank 0 has one"
            raise InvalidError(f"rank {rank} has {difference}")
    built_ins = [(rank, summary.built_in) for rank, summary in enumerate(summaries) if summary.built_in]
    for (earlier, expected), (rank, name) in pairwise(built_ins):
        if name != expected:
            raise InvalidError(f"rank {rank} has the op {name}, but rank {earlier} has {expected}")
