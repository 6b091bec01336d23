"""Scan and reduce over the runs of equal keys."""

import operator
from functools import partial
from itertools import compress

import numpy as np

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.parts import Parts, read_runs
from lanefold._algorithms.runs_of_rows import Runs, describe_reduce_of_runs, describe_scan_of_runs
from lanefold._arrays.streams import Stream
from lanefold._operands.built_ins import plus
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Operator
from lanefold._runtime.hints import gives_array, gives_two_arrays
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._trial import Sampler
from lanefold._types.dtypes import INT64, DType, DTypeLike


@gives_array
@algorithm
def inclusive_scan_by_key(
    keys: Items,
    items: Items,
    *,
    axis: int | None = None,
    reverse: bool = False,
    equal: Operator | None = None,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """An `inclusive_scan` that starts from `init` again in each run of equal keys. Returns `out`.

    `equal` replaces `==`, and gets each pair of neighbouring keys. With `axis` there is a key for each
    position along it. The other arguments are those of `inclusive_scan`.

    >>> lf.inclusive_scan_by_key(np.array([7, 7, 2]), np.array([3, 1, 4]))
    array([3, 4, 4])
    """
    fold = Fold("inclusive_scan", op, init, accumulator, reverse=reverse)
    return _scan(fold, keys, items, axis, equal, out, count, stream, backend).complete(scratch)


@gives_array
@algorithm
def exclusive_scan_by_key(
    keys: Items,
    items: Items,
    *,
    axis: int | None = None,
    reverse: bool = False,
    equal: Operator | None = None,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """An `exclusive_scan` of each run of equal keys, with the arguments of `inclusive_scan_by_key`.

    >>> lf.exclusive_scan_by_key(np.array([7, 7, 2]), np.array([3, 1, 4]))
    array([0, 3, 0])
    """
    fold = Fold("exclusive_scan", op, init, accumulator, reverse=reverse)
    return _scan(fold, keys, items, axis, equal, out, count, stream, backend).complete(scratch)


@gives_two_arrays
@algorithm
def reduce_by_key(
    keys: Items,
    items: Items,
    *,
    axis: int | None = None,
    equal: Operator | None = None,
    out_keys: Items | None = None,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Writes the first key and the `reduce` of each run of equal keys. Returns `(out_keys, out)`.

    `out_count` is that of `select`, and the other arguments are those of `inclusive_scan_by_key`.

    >>> lf.reduce_by_key(np.array([7, 7, 2]), np.array([3, 1, 5]))
    (array([7, 2]), array([4, 5]))
    """
    fold = Fold("reduce", op, init, accumulator)
    operands = (keys, items, out_keys, out, out_count, *fold.operands())
    work = Work("reduce_by_key" if axis is None else "segmented_reduce", operands, count, stream, backend)
    if axis is not None:
        outputs = (out_keys, out, None if out_count is False else out_count)
        describe_reduce_of_runs(work, fold, items, Runs(keys, equal, axis), outputs)
        return work.complete(scratch)
    key = _describe_runs(work, fold, keys, items, equal, out, count)
    parts = Parts(work, out_count)
    parts.add("out_keys", out_keys, key)
    fold.describe_accumulator(work, parts.add("out", out, fold.result, fold.stored))
    fold.try_op(work, items, partial(_some_runs, keys, equal))
    return parts.complete(scratch)


@gives_two_arrays
@algorithm
def run_length_encode(
    items: Items,
    *,
    equal: Operator | None = None,
    out: Items | None = None,
    out_lengths: Items | None = None,
    out_count: Items | bool | None = None,
    count: Count = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Writes the first item and the length of each run of equal items. Returns `(out, out_lengths)`.

    The other arguments are those of `unique`.

    >>> lf.run_length_encode(np.array([7, 7, 2]))
    (array([7, 2]), array([2, 1]))
    """
    work = Work("run_length_encode", (items, out, out_lengths, out_count), count, stream, backend)
    (item,) = read_runs(work, {"in": items}, count)
    work.add_equality(equal, item)
    parts = Parts(work, out_count)
    parts.add("out", out, item)
    parts.add("out_lengths", out_lengths, INT64)
    work.highest["out_lengths"] = work.count
    return parts.complete(scratch)


def _scan(
    fold: Fold,
    keys: Items,
    items: Items,
    axis: int | None,
    equal: Operator | None,
    out: Items | None,
    count: Count,
    stream: Stream | None,
    backend: Backend | None,
) -> Work:
    name = "scan_by_key" if axis is None else "segmented_scan"
    work = Work(name, (keys, items, out, *fold.operands()), count, stream, backend)
    if axis is not None:
        describe_scan_of_runs(work, fold, items, Runs(keys, equal, axis), out)
        return work
    _describe_runs(work, fold, keys, items, equal, out, count)
    fold.describe_accumulator(work, work.write_each(out, fold.result, fold.stored))
    fold.try_op(work, items, partial(_some_runs, keys, equal))
    return work


def _describe_runs(
    work: Work, fold: Fold, keys: Items, items: Items, equal: Operator | None, out: Items | None, count: Count
) -> DType:
    """Gives the keys' type."""
    key, item = read_runs(work, {"keys": keys, "in": items}, count)
    fold.describe(work, item, out)
    work.add_equality(equal, key)
    return key


def _some_runs(keys: Items, equal: Operator | None, sampler: Sampler, count: int) -> list[range]:
    """Triples of indices whose keys are equal."""
    triples = sampler.triples_of([range(count)])
    if not triples:
        return []
    first, second, third = (sampler.items_at(keys, column) for column in zip(*triples, strict=True))
    compare = operator.eq if equal is None else partial(sampler.apply, equal, np.dtype(np.bool_))
    return list(compress(triples, compare(first, second) & compare(second, third)))
