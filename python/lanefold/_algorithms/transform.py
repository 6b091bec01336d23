"""Transform and for_each."""

from collections.abc import Mapping
from typing import Any

from lanefold._builtins import Builtin
from lanefold._dtypes import is_value
from lanefold._errors import UnsupportedError
from lanefold._iterators import Items, record_of
from lanefold._ops import Op, Operator, bind_op, promote_operands
from lanefold._shapes import check_output_shape, check_paired
from lanefold._streams import Stream
from lanefold._target import Backend
from lanefold._work import Count, Work, algorithm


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

    Without `count` the bounded inputs must have one shape, and a new `out` has it too.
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

    has_shape = count is None and call.runs
    shape = None
    if has_shape:
        check_paired(sources, "inputs")
        shape = next((tuple(source.shape) for source in sources if source.shape is not None), None)
    output = work.write_each(out, result, result, shape)
    if has_shape and out is not None:
        for source in sources:
            check_output_shape(source, output)
    return work.run(None)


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
