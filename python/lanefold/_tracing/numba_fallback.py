"""Functions that cannot be traced, compiled to LTO-IR by numba-cuda.

Numba freezes what a function captures, so here every captured value is guarded and a change compiles again.
"""

from __future__ import annotations

import collections
import dis
import functools
import hashlib
import importlib
import importlib.util
import re
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from lanefold._types.structs import is_struct_class

from . import faults, trail
from .captures import Captured, Captures
from .choices import Choices
from .compounds import convert
from .emit import emit
from .errors import Untraceable
from .intrinsics import is_intrinsic
from .items import assemble, dtype_of, leaves_of, parts_of
from .number_types import PYTHON_BOOL, DType, NumberType, cpp_name, field_names
from .scalars import operand
from .signatures import annotation_of, as_annotated, read_function
from .tables import is_array
from .trace import Guard, read_arguments
from .tracer import Tracer
from .translation import Translation
from .values import Expression, Value, expression, is_constant_number

_OLDEST_ARCHITECTURE = (7, 5)  # Its LTO-IR links for every later one.


def is_installed() -> bool:
    return importlib.util.find_spec("numba_cuda") is not None


@functools.cache
def _numba() -> Any:
    if "row_stack" not in vars(np):
        vars(np)["row_stack"] = np.vstack  # numba-cuda 0.30 still names what NumPy 2.5 has removed.
    importlib.import_module("numba.cuda")
    return importlib.import_module("numba")


def _checks() -> Any:
    _numba()
    return importlib.import_module(f"{__package__}.numba_checks")


def compile_with_numba(
    function: object, arguments: tuple[DType, ...], result: DType | None
) -> tuple[Guard, Translation]:
    if not isinstance(function, types.FunctionType):
        raise Untraceable("it takes only plain functions")
    captures = Captures(function)
    with trail.following(trail.Trail(Tracer(captures, Choices()).call_method)):
        translation = _compile(function, captures, arguments, result)
    return captures.guard(), translation


def _compile(
    function: types.FunctionType, captures: Captures, arguments: tuple[DType, ...], result: DType | None
) -> Translation:
    freezer = _Freezer(captures)
    device_function = freezer.freeze("f")
    declared = read_function(captures, Captured("f", function))

    def annotated(name: str, value: Value) -> Value:
        return as_annotated(captures, value, annotation_of(captures, declared, name))

    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    items = read_arguments(arguments)
    items[: len(names)] = map(annotated, names, items)
    dtypes = [dtype_of(item) for item in items]
    inputs = [
        operand(leaf, NumberType(leaf_dtype))
        for item, dtype in zip(items, dtypes, strict=True)
        for _, leaf_dtype, leaf in leaves_of(item, dtype)
    ]

    wrapper = _Wrapper(device_function, dtypes)
    returned = wrapper.infer_result()
    symbol, code, can_fail = wrapper.compile(returned)
    value = annotated("return", _call(inputs, freezer.pointers, returned, can_fail))
    if result is None:
        result = dtype_of(value)
    return emit(
        convert(value, result),
        result,
        len(arguments),
        captures,
        declarations=_declarations(symbol, [leaf.type.dtype for leaf in inputs], _leaf_dtypes(returned)),
        code=(code,),
    )


class _Freezer:
    """Makes what a function captures into something that Numba can compile, and guards all of it."""

    def __init__(self, captures: Captures) -> None:
        self.pointers: list[Expression] = []  # To the device arrays, whose addresses Numba freezes too.
        self._captures = captures
        self._callers: list[types.FunctionType] = []

    def freeze(self, path: str) -> Any:
        captures = self._captures
        held = captures.peek(path)
        if is_intrinsic(held):
            raise Untraceable("only what can be traced has a gradient")
        captures.require_same(f"type({path})", type(held))
        if is_constant_number(held):
            captures.require_same_number(path, held)
        elif isinstance(held, types.FunctionType) and not str(held.__module__).startswith("numpy"):
            return self._function(path, held)
        elif type(held) is tuple:
            captures.require(f"len({path}) == {len(held)}")
            return tuple(self.freeze(f"{path}[{index}]") for index in range(len(held)))
        elif isinstance(held, np.ndarray | np.void):
            for part in ("dtype", "shape", "tobytes()"):
                captures.require_equal(f"{path}.{part}", captures.peek(f"{path}.{part}"))
            return held.copy()
        elif is_array(held):
            captures.require_equal(f"{path}.__cuda_array_interface__", held.__cuda_array_interface__)
            self.pointers.append(captures.pointer_to(path, held))
        else:
            captures.require_same(path, held)
        return _named_tuple(held.dtype.names) if is_struct_class(held) else held

    def _function(self, path: str, function: types.FunctionType) -> Any:
        if function in self._callers:
            raise Untraceable("the function is recursive")
        code = function.__code__
        self._captures.require_equal(f"{path}.__code__", code)
        steps = list(_instructions(code))
        if any(step.opname == "RAISE_VARARGS" for step in steps):
            raise Untraceable("an exception that an op raised would go unnoticed")

        self._callers.append(function)
        paths = [f"{path}.__closure__[{index}].cell_contents" for index in range(len(code.co_freevars))]
        cells = tuple(types.CellType(self._variable(cell, steps)) for cell in paths)
        names: dict[str, Any] = {"__name__": __name__, _checks().MARK: True}
        for name in sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"}):
            names[name] = self._variable(self._captures.global_path(Captured(path, function), name), steps)
        copy = types.FunctionType(code, names, "python_function", self.freeze(f"{path}.__defaults__"), cells)
        self._callers.pop()
        # A function that is not inlined is compiled for the current device, and there may be none.
        return _numba().cuda.jit(device=True, inline="always")(copy)

    def _variable(self, path: str, steps: list[dis.Instruction]) -> Any:
        frozen = self.freeze(path)
        if isinstance(frozen, types.ModuleType):
            for step in steps:
                held = vars(frozen).get(step.argval) if step.opname == "LOAD_ATTR" else None
                if is_constant_number(held) or is_array(held) or type(held) is tuple:
                    self.freeze(f"{path}.{step.argval}")
        return frozen


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


@functools.cache
def _named_tuple(fields: tuple[str, ...]) -> type:
    """Structs reach Numba as named tuples, which can be built, indexed and unpacked as well."""
    return collections.namedtuple("Struct", fields)


class _Wrapper:
    """Python around the function that takes a pointer for each number, in and out: an ABI with no doubts."""

    def __init__(self, device_function: Any, arguments: list[DType]) -> None:
        self._names = {"__name__": __name__, "function": device_function}
        self._inputs: list[DType] = []
        self._call = f"function({', '.join(map(self._read, arguments))})"

    def _read(self, dtype: DType) -> str:
        parts = "".join(f"{self._read(part)}, " for _, part in parts_of(dtype))
        if not parts:
            self._inputs.append(dtype)
            return f"pointer_{len(self._inputs) - 1}[0]"
        if dtype.shape:
            return f"({parts})"
        name = f"struct_{len(self._names)}"
        self._names[name] = _named_tuple(field_names(dtype))
        return f"{name}({parts})"

    def infer_result(self) -> DType:
        _, returned = self._compile([f"return {self._call}"], self._inputs, "probe", "ptx")
        return _dtype_from_numba(returned)

    def compile(self, returned: DType) -> tuple[str, bytes, bool]:
        """The symbol, its code, and whether a check in it can fail. It returns 1, or 0 if one does."""
        stores = [
            f"pointer_{index}[0] = value{access}"
            for index, access in enumerate(_positions(returned), len(self._inputs))
        ]
        lines, pointees = (
            [f"value = {self._call}", *stores, "return 1"],
            self._inputs + _leaf_dtypes(returned),
        )
        # The symbol is named after the code, so that different ops can share a plan.
        ptx, _ = self._compile(lines, pointees, "probe", "ptx")
        symbol = f"lanefold_numba_{hashlib.sha256(_without_names(ptx).encode()).hexdigest()[:24]}"
        code, _ = self._compile(lines, pointees, symbol, "ltoir")
        return symbol, bytes(code), not _always_returns_one(ptx)

    def _compile(self, lines: list[str], pointees: list[DType], symbol: str, output: str) -> Any:
        numba = _numba()
        parameters = ", ".join(f"pointer_{index}" for index in range(len(pointees)))
        exec("\n    ".join([f"def wrapper({parameters}):", *lines]), self._names)
        signature = tuple(numba.types.CPointer(numba.from_dtype(dtype)) for dtype in pointees)
        return numba.cuda.compile(
            self._names["wrapper"],
            signature,
            device=True,
            abi="c",
            abi_info={"abi_name": symbol},
            cc=_OLDEST_ARCHITECTURE,
            output=output,
        )


def _always_returns_one(ptx: str) -> bool:
    returned = re.findall(r"st\.param\.\w+\s+\[func_retval0(?:\+0)?\], (\S+);", ptx)
    if len(returned) != 1:
        return False
    sources = re.findall(rf"\s(\S+)\s+{re.escape(returned[0])}, (.*);", ptx)
    return returned == ["1"] or [(name[:3], source) for name, source in sources] == [("mov", "1")]


def _without_names(ptx: str) -> str:
    """Numba's mangled names count its compiles."""
    return re.sub(r"_Z\w+", "", ptx)


def _dtype_from_numba(numba_type: Any) -> DType:
    if not hasattr(numba_type, "types"):
        name = str(getattr(numba_type, "literal_type", numba_type))
        if name not in np.sctypeDict:
            raise Untraceable(f"an op must return a number, a tuple or a struct, not {numba_type}")
        return np.dtype(name)
    parts = [_dtype_from_numba(part) for part in numba_type.types]
    names = getattr(numba_type, "fields", [f"value_{index}" for index in range(len(parts))])
    return np.dtype(list(zip(names, parts, strict=True)), align=True)


def _positions(dtype: DType) -> list[str]:
    parts = enumerate(parts_of(dtype))
    return [f"[{index}]{inner}" for index, (_, part) in parts for inner in _positions(part)] or [""]


def _leaf_dtypes(dtype: DType) -> list[DType]:
    return [leaf for _, part in parts_of(dtype) for leaf in _leaf_dtypes(part)] or [dtype]


def _call(inputs: list[Expression], pointers: list[Expression], returned: DType, can_fail: bool) -> Value:
    # The pointers go unused, but as state their arrays get the checks and the stream rules of any other.
    operands = ", ".join(f"{{{index}}}" for index in range(len(inputs)))
    outputs = expression(NumberType(returned), f"call_numba({operands})", *inputs, *pointers)
    if can_fail:
        trail.report_if(expression(PYTHON_BOOL, "{0}.has_failed", outputs), faults.FAILED_IN_NUMBA)
    indices = iter(range(len(_leaf_dtypes(returned))))

    def gather(dtype: DType) -> Value:
        if parts := parts_of(dtype):
            return assemble(dtype, [gather(part) for _, part in parts])
        return expression(NumberType(dtype), f"{{0}}.output_{next(indices)}", outputs)

    return gather(returned)


def _declarations(symbol: str, inputs: list[DType], outputs: list[DType]) -> str:
    pointers = ", ".join(f"{cpp_name(dtype)}*" for dtype in inputs + outputs)
    parameters = ", ".join(f"{cpp_name(dtype)} input_{index}" for index, dtype in enumerate(inputs))
    addresses = [f"&input_{index}" for index in range(len(inputs))]
    addresses += [f"&outputs.output_{index}" for index in range(len(outputs))]
    lines = [
        f'extern "C" __device__ int64_t {symbol}({pointers});',
        "struct numba_outputs {",
        "  bool has_failed;",
        *(f"  {cpp_name(dtype)} output_{index};" for index, dtype in enumerate(outputs)),
        "};",
        f"inline numba_outputs call_numba({parameters}) {{",
        "  numba_outputs outputs{};",
        f"  outputs.has_failed = {symbol}({', '.join(addresses)}) == 0;",
        "  return outputs;",
        "}",
    ]
    return "\n".join(lines) + "\n\n"
