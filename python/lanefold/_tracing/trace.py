"""Traces a function, as often as it takes to learn which captured numbers are structure."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from . import trail
from .captures import Captures
from .compounds import convert
from .emit import argument_name, emit
from .errors import NeedsConstants, Untraceable
from .items import dtype_of, read_item
from .number_types import DType, NumberType
from .tracer import Tracer
from .translation import Translation
from .values import Expression, Value

Guard = Callable[[object], bool]
_Outcome = TypeVar("_Outcome")


def trace(function: object, arguments: tuple[DType, ...], result: DType | None) -> tuple[Guard, Translation]:
    return until_settled(function, lambda tracer: _trace_once(tracer, arguments, result))


def until_settled(function: object, attempt: Callable[[Tracer], _Outcome]) -> tuple[Guard, _Outcome]:
    constants: frozenset[str] = frozenset()
    while True:
        tracer = Tracer(Captures(function, constants))
        try:
            with trail.following(trail.Trail(tracer.call_method)):
                outcome = attempt(tracer)
            return tracer.captures.guard(), outcome
        except NeedsConstants as need:
            found = need.paths
            failure = Untraceable("a number that must be fixed cannot be")
        except Untraceable as error:
            found = tracer.suspected_structure()
            failure = error
        except RecursionError:
            found = frozenset()
            failure = Untraceable("its values or its iterators nest too deeply")
        if found <= constants:
            if not failure.places and (code := getattr(function, "__code__", None)):
                failure.places.append((code.co_filename, code.co_firstlineno, code.co_name))
            raise failure
        constants |= found


def read_arguments(dtypes: tuple[DType, ...]) -> list[Value]:
    return [
        read_item(Expression(NumberType(dtype), argument_name(index), (), None), dtype)
        for index, dtype in enumerate(dtypes)
    ]


def _trace_once(tracer: Tracer, arguments: tuple[DType, ...], result: DType | None) -> Translation:
    value = tracer.call(tracer.captures.read("f"), read_arguments(arguments), {})
    if result is None:
        result = dtype_of(value)
    translation = emit(convert(value, result), result, len(arguments), tracer.captures)
    translation.uses_framework = tracer.captures.uses_framework
    return translation
