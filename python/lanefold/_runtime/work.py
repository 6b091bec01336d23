"""What the calls of all algorithms share: their operands, count, plan and result."""

import math
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias, TypeVar

from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.overlap import refuse_overlap
from lanefold._arrays.streams import Stream
from lanefold._arrays.views import Axes
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size
from lanefold._operands.iterators import Items, Iterator, bind, first_array
from lanefold._operands.ops import Operator, bind_op
from lanefold._runtime.build import plan_for
from lanefold._runtime.call import Call, PlanOnly
from lanefold._runtime.description import AlgorithmJob, Job, Operand
from lanefold._runtime.plan import Plan
from lanefold._runtime.target import Backend, with_checks_decided
from lanefold._types.dtypes import DType, has_array_fields, is_tuple, is_value

# An integer, or a one-item array that is read when the work runs. Arrays have no common type.
Count: TypeAlias = Any

ALGORITHMS: set[Callable[..., Any]] = set()

_Function = TypeVar("_Function", bound=Callable[..., Any])


def algorithm(function: _Function) -> _Function:
    """Marks a function for `lanefold.plan`. It must return what `Work.run` does."""
    ALGORITHMS.add(function)
    return function


def plan_of(call: Call, job: Job) -> Plan:
    # Other calls stay unchecked, since the positions of a strided array's items would be checked too.
    target = with_checks_decided(call.target) if call.has_data_to_check else call.target
    return plan_for(job, target, call.device, tuple(call.type_names.items()))


class Work:
    """One call of an algorithm. Its slots are numbered in the order in which its members are described."""

    count = 0  # With a future count, this is the bound.
    future_count: Any = None
    out: Any = None
    _new_shape: tuple[int, ...] | None = None  # If set, `out` is a new flat array that takes this shape.
    _new_axes: Axes = None

    def __init__(
        self,
        algorithm: str,
        operands: tuple[Items, ...],
        count: Count,
        stream: Stream | None,
        backend: Backend | PlanOnly | None,
    ) -> None:
        """`algorithm` is its name in lanefold.h. The first array among `operands` decides where it runs."""
        self.algorithm = algorithm
        self.members: dict[str, Hashable] = {}
        self.call = Call(backend, stream)
        self.inputs: list[Items] = []
        self._lengths: set[int] = set()
        self._result_counts: dict[str, int] = {}
        self._given_count = count
        self.call.is_flat = count is not None
        if count is None or type(count) is int or not _is_array(count):
            self.call.locate(first_array(*operands))
        else:
            self.call.locate(first_array(*operands, count))
            self._take_future_count(count)

    def _take_future_count(self, count: Count) -> None:
        call = self.call
        # A GPU cannot read the host's memory later, but the host can read it now.
        is_known = call.runs and call.device is not None and framework_of(count).device_of(count) is None
        reader = Call(None, None) if is_known else call
        view = reader.view(count)
        if view.size != 1 or view.dtype.kind not in "iu":
            raise InvalidError(f"an array as `count` must hold one integer, not {view.size} of {view.dtype}")
        if is_known:
            self._given_count = reader.read_integers(count, 1)[0]
        else:
            self._given_count, self.future_count = None, count

    def read(self, name: str | None, items: Items) -> Operand:
        """An input that the count counts. Without a name, the caller makes it a member."""
        source = bind(items, self.call)
        self.inputs.append(items)
        if source.length is not None:
            self._lengths.add(source.length)
        if name is not None:
            self.members[name] = source.node
        return source

    def add_op(self, name: str, op: Operator | None, *arguments: DType) -> None:
        if op is not None:
            self.members[name] = bind_op(op, self.call, arguments)[0]

    def add_equality(self, equal: Operator | None, key: DType) -> None:
        # C++ has no `==` for a struct, where NumPy compares its fields.
        if equal is None and key.names and not is_tuple(key):
            if has_array_fields(key):
                raise InvalidError(f"the type {key} has an array among its fields, so it needs `equal`")
            equal = _are_equal
        self.add_op("equal", equal, key, key)

    def write(self, name: str, out: Items, stored: DType) -> Operand:
        output = bind(out, self.call, stored)
        self.members[name] = output.node
        return output

    def write_each(
        self,
        out: Items | None,
        dtype: DType,
        stored: DType,
        shape: tuple[int, ...] | None = None,
        axes: Axes = None,
        is_cleared: bool = False,
    ) -> Operand:
        """The call's result, with one item for each of the input's. A new one is flat without a `shape`."""
        if out is None:
            count = self.choose_count()
            is_cleared = is_cleared or self.future_count is not None
            shape = (count,) if shape is None else shape
            return self.write_result(None, dtype, stored, shape, axes, is_cleared)
        self.out = out
        output = self.write("out", out, stored)
        self.choose_count(output)
        return output

    def write_result(
        self,
        out: Items | None,
        dtype: DType,
        stored: DType,
        shape: tuple[int, ...],
        axes: Axes = None,
        is_cleared: bool = False,
        name: str = "out",
    ) -> Operand:
        """The call's result, which is given `stored` items. A new one has `dtype`, `shape` and `axes`."""
        self._result_counts = {name: math.prod(shape)}
        self.out = self.new_result(dtype, shape, axes, is_cleared) if out is None else out
        return self.write(name, self.out, stored)

    def new_result(self, dtype: DType, shape: tuple[int, ...], axes: Axes, is_cleared: bool) -> Any:
        self._new_shape, self._new_axes = shape, axes
        self.out = self.call.allocate(math.prod(shape), dtype, is_cleared)
        return self.out

    def has_count(self) -> bool:
        """Whether the inputs or the caller have said how many items there are."""
        return self._given_count is not None or bool(self._lengths)

    def assume_count(self, count: int) -> None:
        self._given_count = count

    def choose_count(self, output: Operand | None = None) -> int:
        if self.call.runs:
            self.count = self._count_from(output)
        return self.count

    def _count_from(self, output: Operand | None) -> int:
        lengths = self._lengths
        if self._given_count is not None:
            count = as_size(self._given_count, "the count")
            if lengths and min(lengths) < count:
                raise InvalidError(
                    f"an input is too short: it holds {min(lengths)} items, but the count is {count}"
                )
            return count
        if len(lengths) > 1 and self.future_count is None:
            raise InvalidError(f"the inputs differ in length, {sorted(lengths)}: give `count`")
        if lengths:
            return min(lengths)
        if output is not None and output.length is not None:
            return output.length
        if self.future_count is not None:
            raise InvalidError("a future count needs a bound, but the input is unbounded: use a TakeIterator")
        raise InvalidError("the input is unbounded: give `count`")

    def plan(self) -> Plan:
        """Completes the description."""
        if self.future_count is not None:
            self.members["future_count"] = bind(self.future_count, self.call).node
        return plan_of(self.call, AlgorithmJob(self.algorithm, tuple(self.members.items())))

    def refuse_overlap(self, scratch: object, checks_all: bool = False) -> None:
        counts = {"in": self.count, **self._result_counts}
        refuse_overlap(self.call, self.algorithm, self.members, counts, scratch, checks_all)

    def run(self, scratch: object) -> Any:
        """The call's result, or its plan if it is not to run."""
        call = self.call
        plan = self.plan()
        if not call.runs:
            return plan
        has_hidden_memory = call.layouts or call.op_arrays or call.copied_outputs
        if has_hidden_memory and (call.written or scratch is not None):
            self.refuse_overlap(scratch)
        if self.algorithm == "for_each":
            call.let_ops_write()
        call.compute(plan._handle, self.count, scratch)
        if self._new_shape is None:
            return self.out
        like = call.first_array
        return framework_of(like).finish(like, self.out, self._new_shape, self._new_axes)


def _are_equal(left: Any, right: Any) -> Any:
    return left == right


def _is_array(count: Count) -> bool:
    if isinstance(count, Iterator):
        raise InvalidError("`count` is an integer or a one-item array, not an iterator")
    return not is_value(count) and (hasattr(count, "__dlpack__") or not hasattr(count, "__index__"))
