"""The functions of `lanefold.mpi`."""

from typing import Any

from lanefold._arrays.streams import Stream
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Operator
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count
from lanefold._types.dtypes import DTypeLike
from lanefold.mpi._fold import fold_across
from lanefold.mpi._rank_work import Arguments
from lanefold.mpi._ranks import Communicator


def inclusive_scan(
    comm: Communicator,
    items: Items,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    total: Items | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Returns this rank's part of the inclusive scan of all ranks' items.

    The init is rank 0's, and every rank gets the same `total`. The other arguments are this rank's own, and
    mean what they do for `lanefold.inclusive_scan`.
    """
    given = Arguments(items, out, op, init, count, total, accumulator, stream, scratch, backend)
    return fold_across(comm, "inclusive_scan", given)


def exclusive_scan(
    comm: Communicator,
    items: Items,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    total: Items | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Returns this rank's part of the exclusive scan of all ranks' items.

    `init` defaults to zero for `plus` and to one for `multiplies`; any other op needs it. The other
    arguments are those of `inclusive_scan`.
    """
    given = Arguments(items, out, op, init, count, total, accumulator, stream, scratch, backend)
    return fold_across(comm, "exclusive_scan", given)


def reduce(
    comm: Communicator,
    items: Items,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Returns the fold of rank 0's init and all ranks' items, the same on every rank.

    The arguments are those of `inclusive_scan`, and the result is of the kind that `lanefold.reduce` gives.
    """
    given = Arguments(items, out, op, init, count, None, accumulator, stream, scratch, backend)
    return fold_across(comm, "reduce", given)
