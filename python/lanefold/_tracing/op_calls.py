"""Calls from a traced function to an op in C++, which becomes a callee of the generated source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from lanefold._types.dtypes import as_dtype, as_value, is_tuple, is_value
from lanefold._types.field_names import source_names

from . import trail
from .captures import Captured, Captures
from .compounds import convert
from .errors import NoDerivative, Untraceable
from .frame import Tracing
from .items import assemble, dtype_of, from_leaves, leaf_types, leaves_in, leaves_of, parts_of, read_item
from .iteration import members_of
from .number_types import PYTHON_BOOL, DType, NumberType, field_names
from .scalars import all_hold, as_data, operand
from .tables import is_array
from .terms import gradient_type
from .translation import Callee, CppOp
from .values import Expression, Record, Value, describe, expression

_MOST_ZIP_PARTS = 16


def call_op(
    tracer: Tracing, op: Captured, arguments: Sequence[Value], owner: Captured | None = None
) -> Value:
    """`owner` is the op whose state it shares, if it is a derivative."""
    captures, owner = tracer.captures, owner or op
    result = _result_type(captures, op)
    writer = _CallWriter(captures)
    state = writer.state(owner)
    first_input = len(writer.operands)
    items = [convert(argument, dtype_of(argument)) for argument in arguments]
    texts = [*state, *(writer.item(item, dtype_of(item)) for item in items)]
    inputs = tuple(writer.operands[first_input:])
    trail.current().kept_apart.update(dict.fromkeys(writer.arrays, "in the state of an Op"))

    found = captures.compile("f", op.path if owner is op else f"{op.path}.with_state({owner.path}.state)")
    call = f"{_name_for(op.path, found)}({', '.join(texts)})"
    # Unlike an expression, it may be unsafe on a branch that is not taken.
    if (is_reached := all_hold(trail.decisions())) is not True:
        call = f"py_call_if({writer.slot(operand(is_reached, PYTHON_BOOL))}, [&] {{{{ return {call}; }}}})"
    node = expression(NumberType(result), call, *writer.operands)

    value = read_item(node, result)
    outputs = tuple(leaves_in(value))
    pull = partial(_gradients, tracer, op, owner, items, node)
    trail.current().op_calls[node] = trail.OpCall(op.held.entry, inputs, outputs, tuple(writer.arrays), pull)
    trail.note_places(node)
    return value


def _result_type(captures: Captures, op: Captured) -> DType:
    if op.held.result is None:
        raise Untraceable(f"a function cannot call the Op {op.held.entry!r}, whose result is None")
    captures.require(f"{op.path}.result is not None")
    result = as_dtype(op.held.result)
    captures.require_equal(f"{captures.name_for(as_dtype)}({op.path}.result)", result)
    return result


def _name_for(key: object, callee: Callee) -> str:
    callees = trail.current().callees
    return callees.setdefault(key, (f"py_callee_{len(callees)}", callee))[0]


class _CallWriter:
    """Writes the arguments of a call as parts of a template, and gathers its operands."""

    def __init__(self, captures: Captures) -> None:
        self._captures = captures
        self.operands: list[Expression] = []
        self.arrays: list[Expression] = []  # Pointers to those in the state.

    def slot(self, node: Expression) -> str:
        self.operands.append(node)
        return f"{{{len(self.operands) - 1}}}"

    def item(self, value: Value, dtype: DType) -> str:
        parts = [part for _, part in parts_of(dtype)]
        if not parts:
            return self.slot(operand(value, NumberType(dtype)))
        if is_tuple(dtype) and len(parts) <= _MOST_ZIP_PARTS and not any(part.shape for part in parts):
            return f"py_zip_{len(parts)}({', '.join(map(self.item, members_of(value), parts))})"
        # Only the library knows a struct's name, so the item comes out of a callee that has it as its result.
        return f"{_name_for(dtype, dtype)}({_built(self._assignments(value, dtype))})"

    def state(self, op: Captured) -> list[str]:
        """The argument for it, if there is one. Its values become part of the caller's own state."""
        captures, path, state = self._captures, f"{op.path}.state", op.held.state
        captures.require_same(f"type({path})", type(state))
        if state is None:
            return []
        if not isinstance(state, Mapping):
            if is_array(state):
                self.arrays.append(captures.pointer_to(path, state))
            value, dtype = self._read_value(path)
            return [_built(self._assignments(value, dtype)) if parts_of(dtype) else self.item(value, dtype)]

        captures.require_equal(f"list({path})", list(state))
        assignments = []
        for name, spelling in zip(
            state, source_names(np.dtype([(name, bool) for name in state])), strict=True
        ):
            assignments += self._member(f"{path}[{name!r}]", f".{spelling}")
        return [_built(assignments)]

    def _member(self, path: str, access: str) -> list[str]:
        captures = self._captures
        member = captures.peek(path)
        captures.require_same(f"type({path})", type(member))
        if is_value(member):
            return self._assignments(*self._read_value(path), access)
        if not is_array(member):
            raise Untraceable(f"an Op's state holds values and arrays, not a {type(member).__name__}")
        captures.require_equal(f"{path}.dtype", member.dtype)
        self.arrays.append(captures.pointer_to(path, member))
        return [f"item{access} = {self.slot(self.arrays[-1])};"]

    def _read_value(self, path: str) -> tuple[Value, DType]:
        captures = self._captures
        item = f"{captures.name_for(as_value)}({path})"
        dtype = captures.peek(item).dtype
        captures.require_equal(f"{item}.dtype", dtype)
        return _read_by_leaves(captures, f"{item}[()]", dtype), dtype

    def _assignments(self, value: Value, dtype: DType, access: str = "") -> list[str]:
        return [
            f"item{step} = {self.item(leaf, leaf_type)};"
            for step, leaf_type, leaf in leaves_of(value, dtype, access)
        ]


def _built(assignments: list[str]) -> str:
    return f"py_built([&](auto& item) {{{{ {' '.join(assignments)} }}}})"


def _read_by_leaves(captures: Captures, path: str, dtype: DType) -> Value:
    """Read whole, an array inside the item would be taken for a captured one."""
    keys = range(dtype.shape[0]) if dtype.shape else field_names(dtype)
    if not keys:
        return captures.read(path)
    pairs = zip(keys, parts_of(dtype), strict=True)
    return assemble(dtype, [_read_by_leaves(captures, f"{path}[{key!r}]", part) for key, (_, part) in pairs])


def _gradients(
    tracer: Tracing,
    op: Captured,
    owner: Captured,
    arguments: list[Value],
    call: Expression,
    cotangents: Sequence[Value],
) -> list[Value]:
    """One for each leaf of the arguments, from the op's own derivative. None is zero."""
    entry = op.held.entry
    derivative = tracer.captures.read(f"{op.path}.derivative")
    if derivative is None:
        raise NoDerivative(f"the Op {entry!r} needs a `derivative`", trail.places_of(call))

    widened = _widened(call.type.dtype)
    pairs = zip(cotangents, leaf_types(widened), strict=True)
    cotangent = from_leaves(widened, (as_data(*pair) for pair in pairs))
    if isinstance(derivative.held, CppOp):
        returned = call_op(tracer, derivative, [*arguments, cotangent], owner)
    else:
        returned = tracer.call(derivative, [*arguments, cotangent], {})

    def mistake(needed: str, found: Value) -> Untraceable:
        reason = f"the derivative of the Op {entry!r} must give {needed}, not {describe(found)}"
        return NoDerivative(reason, trail.places_of(call))

    gradients = (returned,) if len(arguments) == 1 else returned
    if not isinstance(gradients, Record | tuple) or len(members_of(gradients)) != len(arguments):
        raise mistake(f"a gradient for each of {len(arguments)} arguments", returned)
    leaves: list[Value] = []
    for argument, gradient in zip(arguments, members_of(gradients), strict=True):
        count = len(list(leaves_in(argument)))
        found = [None] * count if gradient is None else list(leaves_in(gradient))
        if len(found) != count:
            raise mistake(f"{count} number(s) for {describe(argument)}", gradient)
        leaves += found
    return leaves


def _widened(dtype: DType) -> DType:
    """The type of an item's cotangent. It stays the same if it can, since the source may know it by name."""
    if dtype.shape:
        return np.dtype((_widened(dtype.base), dtype.shape))
    if not dtype.names:
        return gradient_type(dtype).dtype
    fields = [(name, _widened(dtype[name])) for name in dtype.names]
    return dtype if all(dtype[name] == field for name, field in fields) else np.dtype(fields, align=True)
