"""A function's parameters: how arguments bind to them, and the types that annotations give them."""

from __future__ import annotations

import inspect
import sys
import typing
from inspect import Parameter
from types import FunctionType
from typing import Any

import numpy as np

from lanefold._types.structs import is_struct_class

from .captures import Captured, Captures
from .changes import may_be
from .classes import class_of_record, is_record_class
from .compounds import convert
from .errors import Untraceable
from .frame import Function
from .iteration import members_of
from .number_types import PYTHON_TYPES, is_number_class
from .scalars import cast
from .values import Record, Value, describe, type_of

if sys.version_info >= (3, 14):
    from annotationlib import Format, ForwardRef, get_annotations

_REFUSED_KINDS = inspect.CO_VARKEYWORDS | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_UNUSUAL_KINDS = _REFUSED_KINDS | inspect.CO_VARARGS


def read_function(captures: Captures, origin: Captured) -> Function:
    held, path = origin.held, origin.path
    keyword_defaults = {}
    if held.__code__.co_kwonlyargcount:
        names = list(held.__kwdefaults__ or ())
        captures.require_equal(f"list({path}.__kwdefaults__ or ())", names)
        keyword_defaults = {name: captures.read(f"{path}.__kwdefaults__[{name!r}]") for name in names}
    annotations = dict(annotations_of(held))
    if held.__code__.co_name != "<lambda>":
        captures.require_equal(f"{captures.name_for(annotations_of)}({path})", annotations)
    defaults = captures.read(f"{path}.__defaults__") or ()
    cells = range(len(held.__code__.co_freevars))
    closure = tuple(f"{path}.__closure__[{index}].cell_contents" for index in cells)
    return Function(held.__code__, origin, closure, defaults, keyword_defaults, annotations)


def annotations_of(function: FunctionType) -> dict[str, Any]:
    try:
        return function.__annotations__
    except NameError:
        if sys.version_info >= (3, 14):
            # Annotations are evaluated late there, so some may name what only a type checker imports.
            found = get_annotations(function, format=Format.FORWARDREF)
            return {name: held for name, held in found.items() if not isinstance(held, ForwardRef)}
        raise


def bind(function: Function, arguments: list[Value], keywords: dict[str, Value]) -> dict[str, Value]:
    code = function.code
    if code.co_varnames[:1] == (".0",):  # A comprehension, which is given its iterator.
        return {".0": arguments[0]}
    has_only_plain_parameters = not code.co_kwonlyargcount and not code.co_flags & _UNUSUAL_KINDS
    if has_only_plain_parameters and not keywords and len(arguments) == code.co_argcount:
        return dict(zip(code.co_varnames, arguments, strict=False))  # `inspect` takes far longer.
    try:
        bound = _signature(function).bind(*arguments, **keywords)
    except TypeError as error:
        raise Untraceable(f"{code.co_name} cannot take {len(arguments)} argument(s): {error}") from None
    bound.apply_defaults()
    return dict(bound.arguments)


def _signature(function: Function) -> inspect.Signature:
    code = function.code
    if code.co_flags & _REFUSED_KINDS:
        raise Untraceable("an op cannot be async or take **keywords")
    positional = code.co_varnames[: code.co_argcount]
    keyword_only = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    defaults = dict(zip(reversed(positional), reversed(function.defaults), strict=False))
    defaults.update(function.keyword_defaults)

    kinds: dict[str, Any] = dict.fromkeys(positional, Parameter.POSITIONAL_OR_KEYWORD)
    if code.co_flags & inspect.CO_VARARGS:
        kinds[code.co_varnames[len(positional) + len(keyword_only)]] = Parameter.VAR_POSITIONAL
    kinds.update(dict.fromkeys(keyword_only, Parameter.KEYWORD_ONLY))
    return inspect.Signature(
        [Parameter(name, kind, default=defaults.get(name, Parameter.empty)) for name, kind in kinds.items()]
    )


def annotation_of(captures: Captures, function: Function, name: str) -> Any:
    """The annotation as an object, or None."""
    annotation = function.annotations.get(name)
    if isinstance(annotation, Captured):
        return annotation.held
    if not isinstance(annotation, str):
        return annotation
    # A postponed annotation can mean something else for another function with the same code.
    resolved = resolve_annotation(function.origin.held, annotation)
    captures.require_equal(
        f"{captures.name_for(resolve_annotation)}({function.origin.path}, {annotation!r})", resolved
    )
    return resolved


_compiled_annotations: dict[str, Any] = {}


def resolve_annotation(function: Any, annotation: str) -> Any:
    if annotation not in _compiled_annotations:
        _compiled_annotations[annotation] = compile(annotation, "<annotation>", "eval")
    code = _compiled_annotations[annotation]
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    closure = {name: cell.cell_contents for name, cell in cells if name in code.co_names}
    try:
        return eval(code, function.__globals__, closure)
    except NameError:
        return None  # It names a local variable that the function did not keep, so the type is inferred.


def as_annotated(captures: Captures, value: Value, annotation: Any) -> Value:
    """The value in the type that an annotation names. One that names no item type changes nothing."""
    if value is None:
        return None
    if typing.get_origin(annotation) is tuple and ... not in typing.get_args(annotation):
        items, annotations = members_of(value), typing.get_args(annotation)
        if len(items) != len(annotations):
            raise Untraceable(f"{describe(value)} does not convert to {annotation}")
        return tuple(as_annotated(captures, *pair) for pair in zip(items, annotations, strict=True))
    if isinstance(annotation, np.dtype):
        return convert(value, annotation)
    if not isinstance(annotation, type):
        return value
    if annotation in PYTHON_TYPES:
        if annotation is int and type_of(value).kind == "f":
            raise Untraceable("a float is annotated as int: convert it with int(), or change the annotation")
        return cast(value, PYTHON_TYPES[annotation])
    if is_number_class(annotation):
        return convert(value, np.dtype(annotation))
    if is_record_class(annotation):
        return as_instance(captures, value, annotation)
    return value


def as_instance(captures: Captures, value: Value, cls: Any) -> Record:
    """The value as a struct or a named tuple of that class, by position."""
    own_class = class_of_record(value)
    if isinstance(value, Record) and own_class is not None and issubclass(own_class, cls):
        cls = own_class  # A subclass keeps its methods.
    items = members_of(value)
    declared = cls.__lanefold_struct__ if is_struct_class(cls) else dict.fromkeys(cls._fields)
    if len(items) != len(declared):
        raise Untraceable(f"{describe(value)} does not convert to {cls.__name__}")
    dtype = cls.dtype if is_struct_class(cls) else None
    fields = {}
    for (name, field_type), item in zip(declared.items(), items, strict=True):
        if is_struct_class(field_type):
            fields[name] = as_instance(captures, item, field_type)
        else:
            fields[name] = item if dtype is None else convert(item, dtype[name])
    record = Record(fields, dtype, Captured(captures.name_for(cls), cls))
    may_be(record, value)
    return record
