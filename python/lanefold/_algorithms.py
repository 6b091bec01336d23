"""The four algorithms, and `plan`, which compiles one without running it."""

from collections.abc import Callable
from typing import Any

from lanefold import _shortcut
from lanefold._builtins import plus
from lanefold._call import Call, Stream
from lanefold._dtypes import DTypeLike
from lanefold._iterators import Items
from lanefold._jobs import Work, describe_fold, describe_transform
from lanefold._kernel import Kernel
from lanefold._ops import Operator
from lanefold._plan import Plan
from lanefold._target import Backend


def inclusive_scan(
    items: Items,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    total: Items | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Computes `out[i] = init op items[0] op ... op items[i]`, and returns `out`.

    Args:
        items: An array, read in C order, or an iterator.
        out: An array or an output iterator. By default, a new flat array of the input's kind.
        op: An associative built-in, `Op` or Python function.
        init: A value, or a one-item array or an iterator that is read when the work runs.
        count: How many items. By default, all of the input, or of `out` if the input is unbounded.
        total: A one-item output for the fold of `init` and every item.
        accumulator: The type of partial results.
        stream: A handle, or an object with `__cuda_stream__`. By default, the framework's current one.
        scratch: An array of at least `Plan.scratch_bytes` bytes. By default the library provides it.
        backend: "cuda", "host", "simulator" or a `Target`. By default, where the arrays live.
    """
    if _shortcut.run(
        "inclusive_scan", items, out, op, (init, count, total, accumulator, stream, scratch, backend)
    ):
        return out
    call = Call(backend, stream)
    work = describe_fold("inclusive_scan", call, items, out, op, init, count, total, accumulator)
    return work.run(scratch)


def exclusive_scan(
    items: Items,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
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
    call = Call(backend, stream)
    work = describe_fold("exclusive_scan", call, items, out, op, init, count, total, accumulator)
    return work.run(scratch)


def reduce(
    items: Items,
    *,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    accumulator: DTypeLike | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Any:
    """Computes `out[0] = init op items[0] op ... op items[count - 1]`, and returns `out`.

    Without `out` the result is a NumPy scalar, or another framework's array of no dimensions. The other
    arguments are those of `inclusive_scan`.
    """
    if _shortcut.run("reduce", items, out, op, (init, count, accumulator, stream, scratch, backend)):
        return out
    call = Call(backend, stream)
    work = describe_fold("reduce", call, items, out, op, init, count, None, accumulator)
    return work.run(scratch)


def transform(
    *inputs: Items,
    op: Operator,
    out: Items | None = None,
    count: int | None = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Any:
    """Computes `out[i] = op(inputs[0][i], inputs[1][i], ...)`, and returns `out`.

    Without `count` the bounded inputs must be equally long, and a new `out` has the shape of the first.
    The other arguments are those of `inclusive_scan`.
    """
    return describe_transform(Call(backend, stream), inputs, op, out, count).run(None)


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
    call = Call(backend, stream, runs=False)
    options.pop("scratch", None)
    work: Work
    if isinstance(algorithm, Kernel):
        work = algorithm._describe(call, arguments, count=0)
    elif algorithm is transform:
        work = describe_transform(call, arguments, **options)
    elif algorithm in (inclusive_scan, exclusive_scan, reduce):
        work = describe_fold(algorithm.__name__, call, *arguments, **options)
    else:
        raise TypeError(f"{algorithm!r} is neither one of Lanefold's algorithms nor a Kernel")
    return work.plan()
