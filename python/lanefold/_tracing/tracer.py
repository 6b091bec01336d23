"""Calls and attributes: the part of tracing that spans functions."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import arithmetic, changes, compounds, linear_algebra, maths, prelude, scalars, stores
from .assignments import append, assign_element
from .bytecode import Bytecode
from .captures import Captured, Captures
from .choices import Choices
from .classes import class_of_record, has_own, is_handwritten, is_record_class
from .enums import Member, is_enum_class
from .errors import Untraceable
from .flat import call_intrinsic
from .frame import Frame, Function
from .frameworks import FrameworkFunction, framework_function, is_of_framework, number_method
from .instructions import execute
from .intrinsics import is_intrinsic
from .items import dtype_of, leaves_in, shape_of
from .iteration import needs_loop
from .library import FOLDED_ARGUMENT, call_library, is_in_library
from .limits import check_size
from .number_types import PYTHON_INT
from .op_calls import call_op
from .raising import EXCEPTION, is_exception_class, raise_if
from .signatures import annotation_of, as_annotated, as_instance, bind, read_function
from .spans import Span
from .tables import Table
from .translation import CppOp
from .unrolling import Unrolling
from .values import Expression, List, LongSequence, Record, Value, Vector, describe, fixed, is_number, type_of

_DEEPEST_CALL = 48
_CONSTANT_MODULES = ("math", "cmath", "numpy", "torch", "jax.numpy")
_NUMBER_PARTS = {"real": scalars.real_part, "imag": scalars.imaginary_part}
_NUMBER_METHODS = {"conjugate": maths.conjugate, "conj": maths.conjugate, "bit_count": maths.bit_count}


@dataclass(frozen=True, eq=False)
class Bound:
    """A callable with its first arguments given: a method, or a `functools.partial`."""

    callee: Value
    arguments: tuple[Value, ...]
    keywords: dict[str, Value] = field(default_factory=dict)
    made_at: int = field(default_factory=changes.now)
    description = "a method"


class Tracer:
    def __init__(self, captures: Captures, choices: Choices) -> None:
        self.captures = captures
        self.unrolling = Unrolling(captures, choices)
        self._depth = 0
        self._decoded: dict[types.CodeType, Bytecode] = {}
        self._unwrapped: dict[Captured, Value] = {}

    def decode(self, code: types.CodeType) -> Bytecode:
        if code not in self._decoded:
            self._decoded[code] = Bytecode(code)
        return self._decoded[code]

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if isinstance(callee, Function):
            return self._run(callee, arguments, keywords)
        if isinstance(callee, Bound):
            first = changes.still_usable(list(callee.arguments), callee.made_at)
            return self.call(callee.callee, [*first, *arguments], callee.keywords | keywords)
        if callee is append and len(arguments) == 2:
            return callee(*arguments)
        if isinstance(callee, Captured):
            return self._call_captured(callee, arguments, keywords)
        if isinstance(callee, FrameworkFunction):
            return callee.call(arguments, keywords)
        if callee in (*_NUMBER_METHODS.values(), linear_algebra.copy) and len(arguments) == 1:
            return callee(*arguments)
        raise Untraceable(f"{describe(callee)} cannot be called in this way")

    def call_method(self, record: Record, name: str, *arguments: Value) -> Value:
        return self.call(self.attribute(record, name), list(arguments), {})

    def _class_of(self, value: Value) -> Captured:
        if class_of_record(value) is None:
            raise Untraceable(f"the class of {describe(value)} is unknown (for a struct, annotate it)")
        cls: Captured = value.cls
        return cls

    def _is_instance(self, value: Value, classes: Value) -> bool:
        if type(classes) is tuple:
            return any(self._is_instance(value, cls) for cls in classes)
        if not isinstance(classes, Captured) or not is_record_class(classes.held):
            raise Untraceable("in an op, `isinstance` can only test for a struct or a named tuple")
        if value is None or is_number(value) or isinstance(value, tuple):
            return False
        return issubclass(self._class_of(value).held, classes.held)

    def _call_captured(self, callee: Captured, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        held = callee.held
        if held is np.finfo or held is np.iinfo:
            limits = scalars.fold(held, *(getattr(value, "held", value) for value in arguments))
            return Captured(self.captures.name_for(limits), limits)
        if is_in_library(held):
            return self._call_library(held, arguments, keywords)
        if is_intrinsic(held):
            return self._call_intrinsic(held, arguments, keywords)
        if isinstance(held, CppOp):
            if keywords:
                raise Untraceable("an Op takes no keywords")
            return call_op(self, callee, arguments)
        if is_enum_class(held) and len(arguments) == 1:
            return self._member_with_value(held, *arguments)
        if is_exception_class(held):
            return EXCEPTION
        if held is type and len(arguments) == 1:
            return self._class_of(*arguments)
        if held is isinstance and len(arguments) == 2:
            self.captures.require_same(callee.path, held)
            return self._is_instance(*arguments)
        if is_record_class(held):
            return self._construct(callee, arguments, keywords)
        if callee not in self._unwrapped:
            self._unwrapped[callee] = self._unwrap(callee)
        return self.call(self._unwrapped[callee], arguments, keywords)

    def _member_with_value(self, cls: Any, value: Value) -> Value:
        matches = [compounds.compare("==", value, member.value) for member in cls]
        raise_if(scalars.logical_not(functools.reduce(scalars.either, matches, False)))
        if issubclass(cls, int):
            return scalars.cast(value, PYTHON_INT)
        place: Value = 0
        for candidate, match in enumerate(matches):
            place = compounds.choose(match, candidate, place)
        return Member(cls, place)

    def _unwrap(self, callee: Captured) -> Value:
        """The simpler callable that a captured one stands for."""
        held, path, read = callee.held, callee.path, self.captures.read
        if function := framework_function(held):
            return function
        is_foreign = is_of_framework(held) or str(getattr(held, "__module__", "")).startswith("numpy")
        if isinstance(held, types.FunctionType) and not is_foreign:
            return read_function(self.captures, callee)
        if isinstance(held, types.MethodType):
            return Bound(read(f"{path}.__func__"), (read(f"{path}.__self__"),))
        if isinstance(held, functools.partial):
            self.captures.require_equal(f"list({path}.keywords)", list(held.keywords))
            keywords = {name: read(f"{path}.keywords[{name!r}]") for name in held.keywords}
            return Bound(read(f"{path}.func"), read(f"{path}.args"), keywords)
        if hasattr(held, "py_func"):  # Decorated by Numba.
            return read(f"{path}.py_func")
        method = inspect.getattr_static(type(held), "__call__", None)
        if isinstance(method, types.FunctionType) and not is_of_framework(method):
            return Bound(read(f"type({path}).__call__"), (callee,))
        raise Untraceable(f"{callee.description} is not among the functions that an op can call")

    def _call_library(self, function: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        def as_python_function(callee: Value) -> Value:
            return lambda *values: self.call(callee, list(values), {})

        if function in (map, functools.reduce) and arguments:
            arguments = [as_python_function(arguments[0]), *arguments[1:]]
        if keywords.get("key") is not None:
            keywords = keywords | {"key": as_python_function(keywords["key"])}
        for value in (*arguments, *keywords.values()):
            if isinstance(value, Captured) and isinstance(value.held, np.dtype):
                self.captures.require_equal(value.path, value.held)
        place = FOLDED_ARGUMENT.get(function)
        if place is not None and len(arguments) > place and needs_loop(arguments[place]):
            arguments[place] = self._call_own(prelude.each, arguments[place])
        since = changes.now()
        result = call_library(function, arguments, keywords)
        if changes.now() > since and function in FOLDED_ARGUMENT and keywords.get("key") is not None:
            raise Untraceable("a key must not change a list or a struct")
        if isinstance(result, Span):
            self.unrolling.allow_length(result.count)
        return result

    def _call_own(self, function: Callable[..., Any], *arguments: Value) -> Value:
        """The package's functions never change, so they need no guards."""
        origin = Captured(self.captures.name_for(function), function)
        return self._run(Function(function.__code__, origin), list(arguments), {})

    def _call_intrinsic(self, intrinsic: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """A gradient rule runs an op several times, and each may take as many steps as the op alone."""
        steps, self.unrolling.steps = self.unrolling.steps, 0
        result = call_intrinsic(self, intrinsic, arguments, keywords)
        self.unrolling.steps = steps
        return result

    def _construct(self, cls: Captured, arguments: list[Value], keywords: dict[str, Value]) -> Record:
        if hasattr(cls.held, "__post_init__"):
            raise Untraceable(f"{cls.description} has a __post_init__, which an op cannot run")
        if any(is_handwritten(cls.held, name) for name in ("__new__", "__init__")):
            raise Untraceable(f"{cls.description} has a constructor of its own, which an op cannot run")
        signature = inspect.signature(cls.held)
        given = scalars.fold(lambda: signature.bind(*arguments, **keywords).arguments)
        names = cls.held._fields if issubclass(cls.held, tuple) else cls.held.dtype.names
        if set(names) != set(signature.parameters):
            raise Untraceable(f"the constructor of {cls.description} does not take each of its fields")
        fields = tuple(
            given[name] if name in given else self._default_of(signature.parameters[name]) for name in names
        )
        check_size(fields)
        return as_instance(self.captures, fields, cls.held)

    def _default_of(self, parameter: inspect.Parameter) -> Value:
        return self.captures.read(self.captures.name_for(parameter.default))

    def _run(self, function: Function, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        def annotated(name: str, value: Value) -> Value:
            return as_annotated(self.captures, value, annotation_of(self.captures, function, name))

        self.unrolling.count_step()
        if self._depth == _DEEPEST_CALL:
            raise Untraceable(f"calls nest more than {_DEEPEST_CALL} deep, or as deep as the data says")
        if changes.caught_up([function.defaults], 0)[0] is not function.defaults:
            raise Untraceable("a default argument has been changed")
        bound = bind(function, arguments, keywords)
        if function.code.co_flags & inspect.CO_VARARGS:
            check_size(tuple(arguments))
        bound = {name: annotated(name, value) for name, value in bound.items()}
        self._depth += 1
        try:
            result = Frame(self, execute, function, bound).run()
        finally:
            self._depth -= 1
        return annotated("return", result)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Captured):
            return self._captured_attribute(owner, name)
        if isinstance(owner, Record):
            return self._record_attribute(owner, name)
        if isinstance(owner, List) and name == "append":
            return Bound(append, (owner,))
        if isinstance(owner, Member) and name == "value":
            return compounds.subscript(tuple(member.value for member in owner.cls), owner.place)
        if is_number(owner) and name == "value" and type_of(owner) == PYTHON_INT:
            return owner  # It may be a member of an IntEnum.
        if is_number(owner) and name in _NUMBER_PARTS:
            return _NUMBER_PARTS[name](owner)
        if is_number(owner) and name in _NUMBER_METHODS:
            return Bound(_NUMBER_METHODS[name], (owner,))
        if is_number(owner) and (method := number_method(name)):
            return Bound(method, (owner,))
        if isinstance(owner, Table | Vector) and name in ("shape", "ndim", "size"):
            shape = owner.shape if isinstance(owner, Table) else shape_of(owner)
            size = functools.reduce(functools.partial(arithmetic.binary, "*"), shape)
            return {"shape": shape, "ndim": len(shape), "size": size}[name]
        if isinstance(owner, Table | Vector) and name == "dtype":
            dtype = owner.dtype if isinstance(owner, Table) else dtype_of(Vector(leaves_in(owner))).base
            return self.captures.read(self.captures.name_for(dtype))
        if is_number(owner) and name == "dtype" and not type_of(owner).weak:
            return self.captures.read(self.captures.name_for(type_of(owner).dtype))
        if isinstance(owner, Vector | Table) and name == "T":
            return linear_algebra.transpose(owner)
        if isinstance(owner, Vector) and name == "copy":
            return Bound(linear_algebra.copy, (owner,))
        raise Untraceable(f"{describe(owner)} has no attribute {name} that an op can use")

    def _captured_attribute(self, owner: Captured, name: str) -> Value:
        held = owner.held
        is_constant = isinstance(held, np.finfo | np.iinfo) or (
            isinstance(held, types.ModuleType) and held.__name__ in _CONSTANT_MODULES
        )
        if is_constant and is_number(getattr(held, name, None)):
            return getattr(held, name)
        return self.captures.read(f"{owner.path}.{name}")

    def _record_attribute(self, record: Record, name: str) -> Value:
        if name == "__class__":
            return self._class_of(record)
        if has_own(record, "__getattribute__"):
            raise Untraceable(f"{record.cls.description} has a __getattribute__, which an op cannot run")
        member = record.cls and inspect.getattr_static(record.cls.held, name, None)
        if name in record.fields and not isinstance(member, property):
            return record.fields[name]
        in_tuple = name.replace("field_", "value_", 1)  # The first is cuda.compute's name for it.
        if record.cls is None and name.startswith("field_") and in_tuple in record.fields:
            return record.fields[in_tuple]
        if record.cls is None:
            raise Untraceable(f"{describe(record)} has no field {name} (for methods, annotate its class)")
        path = f"{record.cls.path}.{name}"
        if isinstance(member, property):
            return self.call(self.captures.read(f"{path}.fget"), [record], {})
        found = self.captures.read(path)
        return Bound(found, (record,)) if isinstance(member, types.FunctionType) else found

    def store(self, container: Value, index: Value, value: Value) -> None:
        if not isinstance(container, Table):
            assign_element(container, index, value)
            return
        target = stores.part_to_write(container, index)
        if not target.shape:
            stores.store(target, value)
        elif stores.dimensions_of(value, target.dtype) < len(target.shape):
            self._call_own(prelude.fill, target, value)
        else:
            self._call_own(prelude.copy, target, value)

    def subscript(self, container: Value, index: Value) -> Value:
        if has_own(container, "__getitem__"):
            return self.call_method(container, "__getitem__", index)
        if isinstance(container, LongSequence):
            if isinstance(index, Expression) and not index.captures:
                raise Untraceable(f"{describe(container)} is too long: put its numbers in an array")
            place = fixed(index, "an index")
            return self.captures.read(f"{container.path}[{self.captures.name_for(place)}]")
        if not isinstance(container, Captured) or type(container.held) is not dict:
            return compounds.subscript(container, index)
        key = fixed(index, "a dictionary's key")
        if not isinstance(key, str) and not is_number(key):
            raise Untraceable(f"a dictionary's key must be a string or a number, not {describe(key)}")
        return self.captures.read(f"{container.path}[{self.captures.name_for(key)}]")
