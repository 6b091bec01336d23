"""Describes the calls of the algorithms: their types, counts and results."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lanefold._accumulators import bind_fold_op, bind_init, check_init_fits, default_init, widens
from lanefold._build import plan_for
from lanefold._builtins import COMPARISONS, NAMESAKES, Builtin, plus
from lanefold._call import Call
from lanefold._description import FoldJob, Job, Node, Operand, TransformJob
from lanefold._dtypes import (
    DType,
    DTypeLike,
    as_dtype,
    check_integers_mix,
    common_type,
    computed_type,
    is_value,
    joined_type,
    sum_type,
)
from lanefold._errors import InvalidError
from lanefold._frameworks import framework_of
from lanefold._iterators import Items, Iterator, bind, first_array, record_of
from lanefold._layouts import refuse_overlap
from lanefold._ops import Op, Operator, bind_op, converted
from lanefold._plan import Plan


@dataclass(slots=True)
class Work:
    """A call that is ready to run."""

    call: Call
    job: Job
    count: int
    out: Any = None
    new_shape: tuple[int, ...] | None = None  # If set, `out` is a new flat array that takes this shape.

    def plan(self) -> Plan:
        call = self.call
        return plan_for(self.job, call.target, call.device, tuple(call.type_names.items()))

    def run(self, scratch: object) -> Any:
        self.call.compute(self.plan()._handle, self.count, scratch)
        if self.new_shape is None:
            return self.out
        like = self.call.first_array
        return framework_of(like).finish(like, self.out, self.new_shape)


def describe_fold(
    algorithm: str,
    call: Call,
    items: Items,
    out: Items | None = None,
    op: Operator = plus,
    init: object = None,
    count: int | None = None,
    total: Items | None = None,
    accumulator: DTypeLike | None = None,
) -> Work:
    future = None if is_value(init) or isinstance(init, np.ndarray) else init
    call.locate(first_array(items, out, total, future))
    op = NAMESAKES.get(id(op), op)
    source = bind(items, call)
    chosen = None if accumulator is None else as_dtype(accumulator)

    result = _type_before_init(source.node.item, op, chosen, out, call)
    if init is None and algorithm == "exclusive_scan":
        init = default_init(op, result)
    start = None
    if init is not None:
        start, init_type = bind_init(init, result, call, is_widened=widens(op))
        result = common_type(result, init_type) if chosen is None else chosen
        if isinstance(op, Builtin) and not widens(op) and chosen is None and result != source.node.item:
            check_integers_mix(source.node.item, init_type)
            start = converted(start, result)
    function, result = bind_fold_op(op, call, result, is_fixed=chosen is not None)
    check_init_fits(init, result)

    # An output iterator's function takes the accumulator, so both must agree on its type.
    stored = computed_type(result) if widens(op) and chosen is None else result
    is_scan = algorithm != "reduce"
    new_shape = None
    if out is None:
        count = _choose_count(call, count, [source])
        new_shape = (count,) if is_scan else ()
        out = _allocate(call, count if is_scan else 1, result)
    output = bind(out, call, stored)
    count = _choose_count(call, count, [source], output if is_scan else None)
    if is_scan:
        refuse_overlap(items, out, count, call)
    whole = None if total is None else bind(total, call, stored).node
    if isinstance(op, Builtin) and stored.names is None and _hides_its_type(output.node):
        chosen = stored

    given = () if chosen is None else (chosen,)
    job = FoldJob(algorithm, source.node, output.node, function, start, whole, given)
    return Work(call, job, count, out, new_shape)


def describe_transform(
    call: Call, inputs: Sequence[Items], op: Operator, out: Items | None = None, count: int | None = None
) -> Work:
    call.locate(first_array(*inputs, out))
    sources = [bind(items, call) for items in inputs]
    nodes = tuple(source.node for source in sources)
    if isinstance(op, Builtin) and len(nodes) == 2:
        op, nodes = _promote_operands(op, nodes)
    function, result = bind_op(op, call, tuple(node.item for node in nodes), record_of(out, call))

    if count is None and call.runs:
        _refuse_broadcast(sources)
    new_shape = None
    if out is None:
        shapes = [source.shape for source in sources if source.shape is not None and count is None]
        count = _choose_count(call, count, sources)
        new_shape = tuple(shapes[0]) if shapes else (count,)
        out = _allocate(call, count, result)
    output = bind(out, call, result)
    count = _choose_count(call, count, sources, output)
    for items in inputs:
        refuse_overlap(items, out, count, call)
    return Work(call, TransformJob(nodes, output.node, function), count, out, new_shape)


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


def _promote_operands(op: Builtin, nodes: tuple[Node, ...]) -> tuple[Operator, tuple[Node, ...]]:
    """C++ computes in the type of one of the operands, where NumPy may need a third that holds both."""
    left, right = (node.item for node in nodes)
    if left.names or right.names or (common := common_type(left, right)) in (left, right):
        return op, nodes
    if op in COMPARISONS:
        return COMPARISONS[op], nodes
    check_integers_mix(left, right)
    return op, tuple(converted(node, common) for node in nodes)


def _type_before_init(item: DType, op: Operator, chosen: DType | None, out: Items, call: Call) -> DType:
    """The type of a fold's results, as far as it is known without the init."""
    if chosen is not None:
        return chosen
    if isinstance(op, Op):
        return as_dtype(op.result)
    if not widens(op):
        return item
    if out is None or isinstance(out, Iterator):
        return sum_type(item)
    return joined_type(item, call.view(out).dtype)


def _hides_its_type(output: Node) -> bool:
    """Whether the library cannot tell from this output how wide a sum must be."""
    return output.form in ("transform_output", "discard") or any(map(_hides_its_type, output.parts))


def _choose_count(call: Call, given: int | None, inputs: list[Operand], output: Operand | None = None) -> int:
    if not call.runs:
        return 0
    lengths = {source.length for source in inputs if source.length is not None}
    if given is not None:
        count = operator.index(given)
        if not 0 <= count < 2**63:
            raise InvalidError(f"the count must not be negative or past 63 bits, but it is {count}")
        if lengths and min(lengths) < count:
            raise InvalidError(
                f"an input is too short: it holds {min(lengths)} items, but the count is {count}"
            )
        return count
    if len(lengths) > 1:
        raise InvalidError(f"the inputs differ in length, {sorted(lengths)}: give `count`")
    if lengths:
        return lengths.pop()
    if output is None or output.length is None:
        raise InvalidError("the input is unbounded: give `count`")
    return output.length


def _allocate(call: Call, size: int, dtype: DType) -> Any:
    if not call.runs:
        return np.empty(0, dtype)
    return framework_of(call.first_array).empty(call.first_array, size, dtype, call.device)
