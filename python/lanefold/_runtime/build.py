"""Turns a description into a plan, by way of the C ABI's builder."""

from typing import cast

import numpy as np

from lanefold import _native
from lanefold._native import driver
from lanefold._operands.built_ins import Builtin
from lanefold._runtime.description import (
    NO_RESULT,
    AlgorithmJob,
    Job,
    KernelJob,
    LayoutKind,
    Member,
    Node,
    OpNode,
    Parameter,
    SourceOp,
)
from lanefold._runtime.linked_code import LinkedCode
from lanefold._runtime.offered_plans import load_offered
from lanefold._runtime.plan import Plan
from lanefold._runtime.plan_cache import keeps_plans
from lanefold._runtime.target import Target, create_builder
from lanefold._types.dtypes import DType
from lanefold._types.enumerators import enumerator
from lanefold._types.native_types import NativeTypes

_NULL = 0


@keeps_plans
def plan_for(job: Job, target: Target, device: int | None, type_names: tuple[tuple[DType, str], ...]) -> Plan:
    with driver.current(device):
        built = load_offered(job, target, type_names) or _Builder(target, dict(type_names)).build(job)
    built.waits_for_faults = target.checked is not False
    return Plan(built, target)


class _Builder:
    def __init__(self, target: Target, type_names: dict[DType, str]) -> None:
        self._native = create_builder(target)
        self._types = NativeTypes(self._native, type_names)
        self._linked: dict[LinkedCode, int] = {}

    def build(self, job: Job) -> _native.Plan:
        with self._types.naming_as_in_python():
            return self._build(job)

    def _build(self, job: Job) -> _native.Plan:
        if isinstance(job, AlgorithmJob):
            members = [each for name, given in job.members for each in self._members(name, given)]
            return self._native.build(job.algorithm, members)
        parameters = [self._parameter(parameter) for parameter in job.parameters]
        return self._native.kernel_build(self._body(job), parameters, job.cooperative)

    def _members(self, name: str, given: Member) -> list[tuple[str, int, int, int, int]]:
        """Each as its name, iterator, op, type and slot."""
        match given:
            case Node():
                return [(name, self._iterator(given), _NULL, _NULL, 0)]
            case Builtin() | SourceOp():
                return [(name, _NULL, self._op(given), _NULL, 0)]
            case np.dtype():
                return [(name, _NULL, _NULL, self._types.handle_of(given), 0)]
            case tuple():
                return [each for node in given for each in self._members(name, node)]
            case _:
                return [(name, _NULL, _NULL, _NULL, given or 0)]

    def _parameter(self, parameter: Parameter) -> tuple[int, bool, int, int, int, int]:
        kind = enumerator(f"parameter_{parameter.role}")
        items = self._iterator(parameter.items)
        dtype = _NULL if parameter.dtype is None else self._types.handle_of(parameter.dtype)
        return kind, parameter.any_length, items, self._op(parameter.op), dtype, parameter.slot

    def _code(self, code: LinkedCode) -> int:
        if code not in self._linked:
            kind = enumerator(f"code_{code.kind}")
            needed = [self._code(other) for other in code.code]
            self._linked[code] = self._native.code_create(
                code.content, kind, code.name, needed, code.cooperative, code.set_up, code.tear_down
            )
        return self._linked[code]

    def _body(self, function: SourceOp | KernelJob) -> _native.Body:
        code = [self._code(each) for each in function.code]
        callees = [(name, self._op(callee)) for name, callee in function.callees]
        return _native.Body(function.entry, function.source, function.name, code, callees)

    def _op(self, op: OpNode | None) -> int:
        if op is None:
            return _NULL
        if isinstance(op, Builtin):
            return self._native.op_builtin(enumerator(op.name))
        state, slot = _NULL, 0
        if op.state is not None:
            state, slot = self._types.handle_of(op.state.dtype, op.state.pointers), op.state.slot
        result = _NULL if op.result is NO_RESULT else self._types.handle_of(op.result)
        handle = self._native.op_create(self._body(op), result, state, slot, op.commutative)
        for target, overload in op.overloads:
            handle = self._native.op_overload(handle, target, self._op(overload))
        return handle

    def _iterator(self, node: Node | None) -> int:
        if node is None:
            return _NULL
        parts = [self._iterator(part) for part in node.parts]
        arguments: list[object]
        match node.form:
            case "buffer" | "constant" | "counting":
                arguments = [self._types.handle_of(node.item), node.slot]
            case "discard":
                arguments = [self._types.handle_of(node.item)]
            case "take" | "strided" | "shifted" | "shuffle":
                arguments = [*parts, node.slot]
            case "layout":
                rank, is_transposed = cast(LayoutKind, node.detail)
                arguments = [*parts, rank, enumerator("layout_transposed") if is_transposed else 0, node.slot]
            case "generate" | "transform" | "transform_output" | "combine_output":
                arguments = [*parts, self._op(node.op)]
            case "zip":
                arguments = [self._types.handle_of(node.item) if node.detail else _NULL, parts]
            case "permutation" if node.detail:
                arguments = [parts[0], self._native.iter_distinct(parts[1])]
            case "cache_modified":
                arguments = [*parts, enumerator(f"load_{node.detail}")]
            case _:
                arguments = [*parts]
        handle: int = getattr(self._native, f"iter_{node.form}")(*arguments)
        return handle
