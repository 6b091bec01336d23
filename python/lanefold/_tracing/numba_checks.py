"""Checks for what numba-cuda leaves unchecked: an index, and a float that becomes an integer.

Importing this needs Numba. It changes only functions whose globals hold `MARK`.
"""

from __future__ import annotations

import importlib
import math
from typing import Any

import numpy as np

MARK = "__lanefold_checked__"

_ir = importlib.import_module("numba.cuda.core.ir")
_rewrites = importlib.import_module("numba.cuda.core.rewrites")
_extending = importlib.import_module("numba.cuda.extending")
_types = importlib.import_module("numba.cuda.types")

_ROUND_TO_INT64 = (int, round, math.floor, math.ceil, math.trunc)


def _stop_unless(builder: Any, holds: Any) -> None:
    """C has no exceptions. But all is inlined into one function, which can return 0 in place of its 1."""
    returned = builder.function.ftype.return_type
    gives_status = str(returned) == "i32"  # In Numba's own convention, any status but 0 is an exception.
    with builder.if_then(builder.not_(holds), likely=False):
        builder.ret(returned(1 if gives_status else None))


def _check_axis(context: Any, builder: Any, length: Any, index: Any, index_type: Any) -> None:
    if not isinstance(index_type, _types.Integer):
        return
    position = context.cast(builder, index, index_type, _types.int64)
    if index_type.signed:
        is_negative = builder.icmp_signed("<", position, position.type(0))
        position = builder.select(is_negative, builder.add(position, length), position)
    _stop_unless(builder, builder.icmp_unsigned("<", position, length))


def _type_subscript_check(typing_context: Any, container: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lengths = []
        if isinstance(container, _types.Array):
            shape = context.make_array(container)(context, builder, values[0]).shape
            lengths = [builder.extract_value(shape, axis) for axis in range(container.ndim)]
        elif isinstance(container, _types.BaseTuple):
            lengths = [context.get_constant(_types.int64, len(container))]
        parts = [(values[1], index)]
        if isinstance(index, _types.BaseTuple):
            parts = [(builder.extract_value(values[1], place), part) for place, part in enumerate(index)]
        for length, part in zip(lengths, _for_each_axis(parts, len(lengths)), strict=False):
            _check_axis(context, builder, length, *part)
        return context.get_dummy_value()

    return _types.none(container, index), generate


def _for_each_axis(parts: list[tuple[Any, Any]], axes: int) -> list[tuple[Any, Any]]:
    """In an index, None stands for no axis, and an ellipsis for all that the others leave."""
    parts = [part for part in parts if part[1] != _types.none]
    spare = axes - len(parts)
    return [part for part in parts for _ in range(spare + 1 if part[1] == _types.ellipsis else 1)]


def _type_conversion_check(typing_context: Any, number: Any, limits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(number, _types.Float):
            real = context.cast(builder, values[0], number, _types.float64)
            lowest, end = (builder.extract_value(values[1], place) for place in range(2))
            is_above = builder.fcmp_ordered(">", builder.fsub(real, lowest), real.type(-1))
            _stop_unless(builder, builder.and_(is_above, builder.fcmp_ordered("<", real, end)))
        return context.get_dummy_value()

    return _types.none(number, limits), generate


_check_subscript = _extending.intrinsic(_type_subscript_check)
_check_conversion = _extending.intrinsic(_type_conversion_check)


def _range_given_by(function: object) -> tuple[float, float] | None:
    """For a conversion to integers, the lowest that it gives and the first above the highest."""
    if any(function is rounding for rounding in _ROUND_TO_INT64):
        function = np.int64
    if not isinstance(function, type) or not issubclass(function, np.integer):
        return None
    limits = np.iinfo(function)
    return float(limits.min), float(limits.max + 1)


class _InsertChecks:
    """Puts a check before each subscript and conversion, as Numba's rewrites do their work."""

    def __init__(self, state: Any) -> None:
        self._is_marked = MARK in state.func_ir.func_id.func.__globals__
        self._done: list[Any] = []

    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        self._function, self._block = function, block
        return self._is_marked and not any(block is done for done in self._done)

    def apply(self) -> Any:
        checked = self._block.copy()
        checked.clear()
        for statement in self._block.body:
            if isinstance(statement, _ir.Assign) and isinstance(statement.value, _ir.Expr):
                self._add_check(checked, statement.value)
            checked.append(statement)
        self._done.append(checked)
        return checked

    def _add_check(self, block: Any, step: Any) -> None:
        def variable(value: Any) -> Any:
            target = block.scope.make_temp(step.loc)
            block.append(_ir.Assign(value, target, step.loc))
            return target

        def call(check: object, *arguments: Any) -> None:
            callee = variable(_ir.Global("check", check, step.loc))
            variable(_ir.Expr.call(callee, arguments, (), step.loc))

        if step.op == "getitem":
            call(_check_subscript, step.value, step.index)
        elif step.op == "static_getitem" and step.index_var is not None:
            call(_check_subscript, step.value, step.index_var)
        elif step.op == "call" and len(step.args) == 1 and not step.kws:
            limits = _range_given_by(self._constant(step.func))
            if limits is not None:
                call(_check_conversion, step.args[0], variable(_ir.Const(limits, step.loc)))

    def _constant(self, variable: Any) -> object:
        """The global, or the attribute of one, that a variable holds. Otherwise None."""
        definitions = self._function._definitions.get(variable.name, ())
        source = definitions[0] if len(definitions) == 1 else None
        if isinstance(source, _ir.Global | _ir.FreeVar):
            return source.value
        if isinstance(source, _ir.Var):
            return self._constant(source)
        if isinstance(source, _ir.Expr) and source.op == "getattr":
            return getattr(self._constant(source.value), source.attr, None)
        return None


_rewrites.register_rewrite("before-inference")(type("InsertChecks", (_InsertChecks, _rewrites.Rewrite), {}))
