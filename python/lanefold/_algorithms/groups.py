"""Folds of items that belong together but do not lie together."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from lanefold._algorithms.axes import Arrangement
from lanefold._algorithms.folds import Fold
from lanefold._algorithms.parts import Parts, read_runs
from lanefold._algorithms.segments import choose_inits
from lanefold._algorithms.time_ranks import rank_times
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Operator
from lanefold._runtime.hints import gives_array, gives_two_arrays
from lanefold._runtime.replay import algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work
from lanefold._trial import Sampler
from lanefold._types.dtypes import DTypeLike

MOST_GROUPS = 2**31 - 1
_SAMPLED_KEYS = (2**10, 2**14, 2**18)
_ENOUGH_TRIPLES = 32


@gives_array
@algorithm
def scatter_reduce(
    indices: Items,
    items: Items,
    size: int,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Sets `out[g]` to the `reduce` of the items whose index is `g`, in their order. Returns `out`.

    Args:
        indices: An integer for each item. One that is negative or not below `size` is bad data.
        size: The number of results.
        init: One value, or an array with one for each result, which may be `out`. A result without items is
            its init, or else a built-in op's identity. With neither it is an error.

    The other arguments are those of `reduce`.

    >>> lf.scatter_reduce(np.array([1, 0, 1]), np.array([3, 1, 4]), 2)
    array([1, 7])
    """
    size = as_size(size, "the size")
    if size > MOST_GROUPS:
        raise InvalidError(f"the size can be at most 2^31 - 1, not {size}")
    fold = Fold("reduce", op, init, accumulator)
    work = Work("scatter_reduce", (indices, items, out, *fold.operands()), count, stream, backend)
    refuse_future_count(work)
    work.members["size"] = work.call.add_integer(size)
    _, item = read_runs(work, {"indices": indices, "in": items}, count)
    work.call.has_data_to_check = True
    choose_inits(fold, out, Arrangement((size,), [0]), work)
    fold.describe(work, item, out, may_be_empty=True)
    work.choose_count()
    fold.describe_accumulator(work, work.result("out", out, fold.stored, NewArray(fold.result, (size,))))
    fold.try_op(work, items, partial(_some_groups, indices))
    return work.complete(scratch)


@gives_two_arrays
@algorithm
def group_by(
    keys: Items,
    items: Items,
    *,
    out_keys: Items | None = None,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Writes the distinct keys, sorted, and the `reduce` of each one's items. Returns `(out_keys, out)`.

    The keys are real numbers, times or tuples of those, in any order. Each one's items are folded in their
    order. The other arguments are those of `reduce_by_key`.

    >>> lf.group_by(np.array([9, 2, 9]), np.array([3, 1, 4]))
    (array([2, 9]), array([1, 7]))
    """
    fold = Fold("reduce", op, init, accumulator)
    work = Work("group_by", (keys, items, out_keys, out, out_count, *fold.operands()), count, stream, backend)
    refuse_future_count(work)
    key, item = read_runs(work, {"keys": keys, "in": items}, count)
    fold.describe(work, item, out)
    parts = Parts(work, out_count)
    parts.add("out_keys", out_keys, key)
    rank_times(work.members, "keys", "out_keys")
    fold.describe_accumulator(work, parts.add("out", out, fold.result, fold.stored))
    fold.try_op(work, items, partial(_some_groups, keys))
    return parts.complete(scratch)


def refuse_future_count(work: Work) -> None:
    if work.future_count is not None:
        raise InvalidError(f"a {work.algorithm} takes no future count")


def _some_groups(keys: Items, sampler: Sampler, count: int) -> list[Sequence[int]]:
    """The positions of each key among the first, since an op never sees the items of two groups together."""
    # The more groups there are, the more keys it takes to meet one three times.
    for most in _SAMPLED_KEYS:
        positions = defaultdict(list)
        for position, key in enumerate(sampler.items_at(keys, range(min(count, most))).tolist()):
            positions[key].append(position)
        groups: list[Sequence[int]] = [group for group in positions.values() if len(group) >= 3]
        has_enough = sum(len(group) - 2 for group in groups) >= _ENOUGH_TRIPLES
        if has_enough or count <= most or not sampler.reads_at_once(keys):
            break
    return groups
