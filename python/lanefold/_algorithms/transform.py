"""The algorithms that map each item: transform, adjacent_difference and for_each."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from lanefold._arrays.overlap import is_read_from, may_share
from lanefold._arrays.shapes import check_flat, check_output_shape, check_paired
from lanefold._arrays.streams import Stream
from lanefold._arrays.views import View
from lanefold._errors import InvalidError, TraceError, UnsupportedError
from lanefold._operands.broadcasting import broadcast_together
from lanefold._operands.built_ins import Builtin, identity, minus
from lanefold._operands.iterators import Items, PlainNumber, as_input, stored_type_of
from lanefold._operands.numbers import bind_beside, bind_with_numbers, built_in_of
from lanefold._operands.ops import Op, Operator, bind_op, promote_operands
from lanefold._runtime.description import Node, Operand
from lanefold._runtime.hints import gives_array, gives_nothing
from lanefold._runtime.replay import algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Count, Work
from lanefold._types.dtypes import DType, is_value


@gives_array
@algorithm
def transform(
    *inputs: Items,
    op: Operator,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[i] = op(inputs[0][i], inputs[1][i], ...)`, and returns `out`.

    Without `count` the inputs are broadcast as in NumPy, numbers included, and a new `out` has their shape.
    If the op returns a tuple, a new `out` is a tuple of arrays.
    The other arguments are those of `inclusive_scan`.

    >>> lf.transform(np.array([3, 1, 4]), 10, op=lambda v, scale: v * scale)
    array([30, 10, 40])
    """
    given: Sequence[Items] = [as_input(items) for items in inputs]
    work = Work("transform", (*given, out), count, stream, backend)
    call = work.call
    call.splits_tuples = True
    if count is None:
        given = broadcast_together(given, call)
    sources, result = _describe_op(work, op, given, stored_type_of(out, call))

    has_shape = count is None and call.runs
    shape = None
    if has_shape:
        check_paired(sources, "inputs")
        shape = next((tuple(source.shape) for source in sources if source.shape is not None), None)
    output = work.write_each(out, result, result, shape)
    if has_shape and out is not None:
        for source in sources:
            check_output_shape(source, output)
    return work.complete()


def _describe_op(
    work: Work, op: Operator, inputs: Sequence[Items], stored: DType | None
) -> tuple[list[Operand], DType]:
    """Describes the inputs and the op. Gives the inputs other than Python numbers, and the result's type."""
    call = work.call
    numbers = {place: each.number for place, each in enumerate(inputs) if isinstance(each, PlainNumber)}
    sources = [work.read(None, items) for place, items in enumerate(inputs) if place not in numbers]
    nodes = [source.node for source in sources]
    built_in = built_in_of(op)
    if numbers and built_in is None and not isinstance(op, Builtin | Op):
        # What the tracer refuses may yet go through Numba, for which the numbers are inputs.
        with suppress(TraceError):
            work.members["op"], result = bind_with_numbers(op, numbers, call, _items_of(nodes), stored)
            work.members["in"] = tuple(nodes)
            return sources, result

    for place, number in numbers.items():
        if built_in is not None and len(sources) == 1:
            nodes.insert(place, bind_beside(number, sources[0].node.item, built_in, call))
        else:
            nodes.insert(place, work.read(None, inputs[place]).node)
    operands = tuple(nodes)
    if isinstance(op, Builtin) and len(operands) == 2:
        op, operands = promote_operands(op, operands)
    work.members["in"] = operands
    work.members["op"], result = bind_op(op, call, _items_of(operands), stored)
    return sources, result


def _items_of(nodes: Sequence[Node]) -> tuple[DType, ...]:
    return tuple(node.item for node in nodes)


@gives_array
@algorithm
def adjacent_difference(
    items: Items,
    *,
    op: Operator = minus,
    out: Items | None = None,
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Computes `out[0] = items[0]` and then `out[i] = op(items[i], items[i - 1])`, and returns `out`.

    `out` lies apart from the input, which has one dimension. The arguments are those of `transform`.

    >>> lf.adjacent_difference(np.array([3, 1, 4]))
    array([ 3, -2,  3])
    """
    work = Work("adjacent_difference", (items, out), count, stream, backend)
    source = work.read("in", items)
    if count is None and work.call.runs:
        check_flat(source, "the input")
    work.members["op"], result = bind_op(
        op, work.call, (source.node.item,) * 2, stored_type_of(out, work.call)
    )
    work.write_each(out, result, result)
    return work.complete()


@gives_nothing
@algorithm
def for_each(
    items: Items,
    *,
    op: Op,
    count: Count = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """Calls `op` once with a copy of each item, in any order and on many threads, and returns None.

    The op has its effects through the arrays in its state, and its result may be None. The other arguments
    are those of `inclusive_scan`.

    >>> marks = np.zeros(3, int)
    >>> mark = lf.Op("[](auto& state, auto i) { state.marks[i] = 1; }", result=None, state={"marks": marks})
    >>> lf.for_each(np.array([2, 0]), op=mark)
    >>> marks
    array([1, 0, 1])
    """
    if not isinstance(op, Op):
        raise UnsupportedError("for_each needs an Op, since built-ins and Python functions have no effects")
    state = op.state.values() if isinstance(op.state, Mapping) else ()
    arrays = [member for member in state if not is_value(member)]
    start = partial(Work, operands=(items, *arrays), count=count, stream=stream, backend=backend)
    work = start("for_each")
    source = work.read("in", items)
    work.choose_count()
    if work.call.runs and _may_overwrite_its_items(work, source.node, arrays):
        copy = _copy_of(items, start("transform"))
        work = start("for_each")
        work.read("in", work.call.stand_in(copy))
        work.choose_count()
    work.members["op"] = op._bind(work.call)
    return work.complete()


def _may_overwrite_its_items(work: Work, source: Node, arrays: list[object]) -> bool:
    """Nothing tells which arrays of its state an op writes, so it may be any that can be written."""
    call = work.call
    writable = [view for view in map(call.view, arrays) if not view.is_read_only]
    if work.future_count is not None and may_share(writable, [call.view(work.future_count)]):
        raise InvalidError("the op's state overlaps the future count: give a copy of the count")
    return is_read_from(writable, source, work.count, call)


def _copy_of(items: Items, work: Work) -> View:
    """The items as they are before any op has run."""
    call = work.call
    call.refuse_capture("the op's state overlaps its input, so it reads a copy")
    source = work.read(None, items).node
    work.members.update({"in": (source,), "op": identity})
    copy = call.temporary(work.choose_count(), source.item)
    work.write("out", copy, source.item)
    work.launch()
    return call.view(copy)
