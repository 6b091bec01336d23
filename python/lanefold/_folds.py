"""The op, init and accumulator that every kind of scan and reduce has."""

from typing import Literal, TypeAlias

import numpy as np

from lanefold._accumulators import bind_fold_op, bind_init, check_init_fits, default_init, identity_of, widens
from lanefold._builtins import NAMESAKES, Builtin, plus
from lanefold._call import Call
from lanefold._description import Node, Operand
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
from lanefold._iterators import Items, Iterator
from lanefold._limits import check_tuple_size
from lanefold._ops import Op, Operator, converted
from lanefold._work import Work

FoldKind: TypeAlias = Literal["inclusive_scan", "exclusive_scan", "reduce"]

_SCAN_EXCLUSIVE = 1


class Fold:
    """A scan or reduce as its caller gave it. `describe` works out its types."""

    result: DType  # Of a new output.
    stored: DType  # What an output is given.
    has_empty_result = False  # Whether the work writes a result for no items.

    def __init__(self, kind: FoldKind, op: Operator, init: object, accumulator: DTypeLike | None) -> None:
        check_tuple_size(init)
        self.kind = kind
        self.op = NAMESAKES.get(id(op), op)
        self.init = init
        self._chosen = None if accumulator is None else as_dtype(accumulator)

    def future_init(self) -> Items | None:
        init = self.init
        return None if init is None or is_value(init) or isinstance(init, np.ndarray) else init

    def describe(self, work: Work, item: DType, out: Items | None, may_be_empty: bool = False) -> None:
        """Adds the init and the op. A reduce that `may_be_empty` starts from a built-in's identity."""
        call, members = work.call, work.members
        op, init, chosen = self.op, self.init, self._chosen
        result = _type_before_init(item, op, chosen, out, call)
        if self.kind == "exclusive_scan":
            members["flags"] = _SCAN_EXCLUSIVE
            init = default_init(op, result) if init is None else init
        if may_be_empty:
            # The library knows a sum's zero by itself.
            is_sum = op is plus and result.names is None
            init = identity_of(op, result) if init is None and not is_sum else init
            self.has_empty_result = is_sum or init is not None

        if init is not None:
            start, init_type = bind_init(init, result, call, is_widened=widens(op))
            result = common_type(result, init_type) if chosen is None else chosen
            if isinstance(op, Builtin) and not widens(op) and chosen is None and result != item:
                check_integers_mix(item, init_type)
                start = converted(start, result)
            members["init"] = start
        members["op"], result = bind_fold_op(op, call, result, is_fixed=chosen is not None)
        check_init_fits(init, result)

        self.result = result
        # An output iterator's function takes the accumulator, so both must agree on its type.
        self.stored = computed_type(result) if widens(op) and chosen is None else result

    def describe_accumulator(self, work: Work, output: Operand) -> None:
        if isinstance(self.op, Builtin) and self.stored.names is None and _hides_its_type(output.node):
            work.members["accumulator"] = self.stored
        elif self._chosen is not None:
            work.members["accumulator"] = self._chosen


def _type_before_init(item: DType, op: Operator, chosen: DType | None, out: Items, call: Call) -> DType:
    """The type of a fold's results, as far as it is known without the init."""
    if chosen is not None:
        return chosen
    if isinstance(op, Op):
        return op._result_type()
    if not widens(op):
        return item
    if out is None or isinstance(out, Iterator):
        return sum_type(item)
    return joined_type(item, call.view(out).dtype)


def _hides_its_type(output: Node) -> bool:
    """Whether the library cannot tell from this output how wide a sum must be."""
    return output.form in ("transform_output", "discard") or any(map(_hides_its_type, output.parts))
