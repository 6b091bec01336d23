"""Scan, reduce, transform and for_each, and `plan`, which compiles an algorithm without running it."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lanefold import _shortcut
from lanefold._axes import fold_along_axis
from lanefold._builtins import Builtin, plus
from lanefold._call import Call, PlanOnly, Stream
from lanefold._description import Operand
from lanefold._dtypes import DTypeLike, is_value
from lanefold._errors import InvalidError, UnsupportedError
from lanefold._folds import Fold
from lanefold._iterators import Items, record_of
from lanefold._jobs import ALGORITHMS, Count, Work, algorithm, plan_of
from lanefold._kernel import Kernel
from lanefold._ops import Op, Operator, bind_op, promote_operands
from lanefold._plan import Plan
from lanefold._target import Backend


@algorithm
def inclusive_scan(
    items: Items,
    *,
    axis: int | None = None,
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
    """Computes `out[i] = init op items[0] op ... op items[i]`, and returns `out`.

    Args:
        items: An array, read in C order, or an iterator.
        axis: Scans along this axis alone, so that `out` has the input's shape.
        out: An array or an output iterator. By default, a new flat array of the input's kind.
        op: An associative built-in, `Op` or Python function.
        init: A value, or a one-item array or an iterator that is read when the work runs.
        count: How many items. By default, all of the input, or of `out` if the input is unbounded.
            A one-item integer array is read when the work runs, and is cut to that default.
        total: A one-item output for the fold of `init` and every item.
        accumulator: The type of partial results.
        stream: A handle, or an object with `__cuda_stream__`. By default, the framework's current one.
        scratch: An array of at least `Plan.scratch_bytes` bytes. By default the library provides it.
        backend: "cuda", "host", "simulator" or a `Target`. By default, where the arrays live.
    """
    if _shortcut.run(
        "scan", items, out, op, (axis, init, count, total, accumulator, stream, scratch, backend)
    ):
        return out
    fold = Fold("inclusive_scan", op, init, accumulator)
    return _run_fold(fold, items, axis, out, count, total, stream, scratch, backend)


@algorithm
def exclusive_scan(
    items: Items,
    *,
    axis: int | None = None,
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
    """Computes `out[i] = init op items[0] op ... op items[i - 1]`, and returns `out`.

    `init` defaults to zero for `plus` and to one for `multiplies`; any other op needs it. The other
    arguments are those of `inclusive_scan`.
    """
    fold = Fold("exclusive_scan", op, init, accumulator)
    return _run_fold(fold, items, axis, out, count, total, stream, scratch, backend)


@algorithm
def reduce(
    items: Items,
    *,
    axis: int | None = None,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: Count = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Computes `out[0] = init op items[0] op ... op items[count - 1]`, and returns `out`.

    Without `out` the result is a NumPy scalar, or another framework's array of no dimensions. With `axis`
    it has the input's other dimensions. The other arguments are those of `inclusive_scan`.
    """
    if _shortcut.run("reduce", items, out, op, (axis, init, count, accumulator, stream, scratch, backend)):
        return out
    fold = Fold("reduce", op, init, accumulator)
    return _run_fold(fold, items, axis, out, count, None, stream, scratch, backend)


def _run_fold(
    fold: Fold,
    items: Items,
    axis: int | None,
    out: Items | None,
    count: Count,
    total: Items | None,
    stream: Stream | None,
    scratch: object,
    backend: Backend | None,
) -> Any:
    if axis is not None:
        if count is not None or total is not None:
            raise InvalidError("neither `count` nor `total` goes with `axis`")
        return fold_along_axis(fold, items, axis, out, stream, scratch, backend)

    reduces = fold.kind == "reduce"
    work = Work(
        "reduce" if reduces else "scan", (items, out, total, fold.future_init()), count, stream, backend
    )
    may_be_empty = reduces and work.future_count is not None
    fold.describe(work, work.read("in", items).node.item, out, may_be_empty)
    if reduces:
        work.choose_count()
        is_cleared = may_be_empty and not fold.has_empty_result
        output = work.write_result(out, fold.result, fold.stored, (), is_cleared=is_cleared)
    else:
        output = work.write_each(out, fold.result, fold.stored)
    if total is not None:
        work.write("total", total, fold.stored)
    fold.describe_accumulator(work, output)
    return work.run(scratch)


@algorithm
def transform(
    *inputs: Items,
    op: Operator,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Any:
    """Computes `out[i] = op(inputs[0][i], inputs[1][i], ...)`, and returns `out`.

    Without `count` the bounded inputs must be equally long, and a new `out` has the shape of the first.
    The other arguments are those of `inclusive_scan`.
    """
    work = Work("transform", (*inputs, out), count, stream, backend)
    call = work.call
    sources = [work.read(None, items) for items in inputs]
    nodes = tuple(source.node for source in sources)
    if isinstance(op, Builtin) and len(nodes) == 2:
        op, nodes = promote_operands(op, nodes)
    work.members["in"] = nodes
    work.members["op"], result = bind_op(op, call, tuple(node.item for node in nodes), record_of(out, call))

    shape = None
    if count is None and call.runs:
        _refuse_broadcast(sources)
        if out is None:
            shape = next((tuple(source.shape) for source in sources if source.shape is not None), None)
    work.write_each(out, result, result, shape)
    return work.run(None)


def _refuse_broadcast(inputs: list[Operand]) -> None:
    """A row and a column are equally long, but NumPy would pair each item of one with all of the other."""
    shapes = {tuple(source.shape) for source in inputs if source.shape is not None}
    if len(shapes) < 2:
        return
    try:
        size = math.prod(np.broadcast_shapes(*shapes))
    except ValueError:
        return
    if all(size > math.prod(shape) for shape in shapes):
        raise InvalidError(f"inputs of the shapes {sorted(shapes)} are not broadcast: use broadcast_arrays")


@algorithm
def for_each(
    items: Items,
    *,
    op: Op,
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Any:
    """Calls `op` once with a copy of each item, in any order and on many threads, and returns None.

    The op has its effects through the arrays in its state, and its result may be None. The other arguments
    are those of `inclusive_scan`.
    """
    if not isinstance(op, Op):
        raise UnsupportedError("for_each needs an Op, since built-ins and Python functions have no effects")
    state = op.state.values() if isinstance(op.state, Mapping) else ()
    arrays = [member for member in state if not is_value(member)]
    work = Work("for_each", (items, *arrays), count, stream, backend)
    work.read("in", items)
    work.members["op"] = op._bind(work.call)
    work.choose_count()
    return work.run(None)


def plan(
    algorithm: Callable[..., Any],
    /,
    *arguments: Any,
    stream: Stream | None = None,
    backend: Backend | None = None,
    **options: Any,
) -> Plan:
    """Compiles the plan of `algorithm(*arguments, **options)`, for an algorithm or a `Kernel`.

    Only the structure of the arguments matters, so nothing is allocated, read or written, no count is
    needed, and NumPy arrays can stand for those of a GPU. Later calls of that structure use this plan.
    """
    if isinstance(algorithm, Kernel):
        call = Call(backend, stream, runs=False)
        return plan_of(call, algorithm._describe(call, arguments))
    if algorithm not in ALGORITHMS:
        raise TypeError(f"{algorithm!r} is neither one of Lanefold's algorithms nor a Kernel")
    options.pop("scratch", None)
    planned: Plan = algorithm(*arguments, stream=stream, backend=PlanOnly(backend), **options)
    return planned
