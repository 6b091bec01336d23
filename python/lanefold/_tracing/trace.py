"""Traces a function, as often as it takes to learn which captured numbers are structure, and the like."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from lanefold._runtime.description import NO_RESULT

from . import trail
from .captures import Captures
from .choices import Choices, NeedsOrder, NeedsRolling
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

_CANNOT_BE_FIXED = "a number that must be fixed cannot be"


def trace(function: object, arguments: tuple[DType, ...], result: DType | None) -> tuple[Guard, Translation]:
    first = Choices(has_stores=result is NO_RESULT)
    return until_settled(function, lambda tracer: _trace_once(tracer, arguments, result), first)


def until_settled(
    function: object, attempt: Callable[[Tracer], _Outcome], choices: Choices
) -> tuple[Guard, _Outcome]:
    while True:
        tracer = Tracer(Captures(function, choices.constants), choices)
        unrolling = tracer.unrolling
        try:
            with trail.following(trail.Trail(tracer.call_method, choices.has_stores)):
                outcome = attempt(tracer)
            if unrolling.rolled == choices.rolled:
                return tracer.captures.guard(), outcome
        except NeedsOrder:
            choices = Choices(has_stores=True)
            continue
        except NeedsRolling as need:
            unrolling.rolled.add(need.loop)
        except NeedsConstants as need:
            choices = _with_fixed(need.paths, choices, function, Untraceable(_CANNOT_BE_FIXED))
            continue
        except Untraceable as error:
            if unrolling.rolled == choices.rolled:
                choices = _with_fixed(unrolling.suspected_structure(), choices, function, error)
                continue
        except RecursionError:
            raise _placed(Untraceable("its values or its iterators nest too deeply"), function) from None
        choices = choices._replace(rolled=frozenset(unrolling.rolled))


def _with_fixed(numbers: frozenset[str], choices: Choices, function: object, failure: Untraceable) -> Choices:
    """With those fixed, a rolled loop may yet be unrolled. If they already are, tracing has failed."""
    if numbers <= choices.constants:
        raise _placed(failure, function)
    return Choices(choices.constants | numbers, has_stores=choices.has_stores)


def _placed(failure: Untraceable, function: object) -> Untraceable:
    if not failure.places and (code := getattr(function, "__code__", None)):
        failure.places.append((code.co_filename, code.co_firstlineno, code.co_name))
    return failure


def read_arguments(dtypes: tuple[DType, ...]) -> list[Value]:
    return [
        read_item(Expression(NumberType(dtype), argument_name(index), (), None), dtype)
        for index, dtype in enumerate(dtypes)
    ]


def _trace_once(tracer: Tracer, arguments: tuple[DType, ...], result: DType | None) -> Translation:
    value = tracer.call(tracer.captures.read("f"), read_arguments(arguments), {})
    if result is None:
        result = dtype_of(value)
    value = None if result is NO_RESULT else convert(value, result)
    translation = emit(value, result, len(arguments), tracer.captures)
    translation.uses_framework = tracer.captures.uses_framework
    return translation
