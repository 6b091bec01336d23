"""The bytecode instructions that make functions and call them."""

from __future__ import annotations

from dataclasses import replace
from dis import Instruction

from .errors import Untraceable
from .frame import Frame, Function
from .handlers import EMPTY_SLOT, PYTHON, count_of, handles
from .iteration import items_of
from .values import Value

_DEFAULTS, _KEYWORD_DEFAULTS, _ANNOTATIONS, _CLOSURE = 1, 2, 4, 8
_ANNOTATIONS_AS_VALUES = 1  # annotationlib.Format.VALUE


@handles("KW_NAMES")
def _name_keywords(frame: Frame, step: Instruction) -> None:
    frame.keyword_names = frame.function.code.co_consts[count_of(step)]


@handles("CALL", "CALL_KW", "CALL_METHOD", "CALL_FUNCTION", "CALL_FUNCTION_KW")
def _call(frame: Frame, step: Instruction) -> None:
    names = frame.pop() if step.opname.endswith("_KW") else frame.keyword_names
    frame.keyword_names = ()
    keywords = dict(zip(names, frame.pop_many(len(names)), strict=True))
    _finish_call(frame, step, frame.pop_many(count_of(step) - len(names)), keywords)


@handles("CALL_FUNCTION_EX")
def _call_with_star(frame: Frame, step: Instruction) -> None:
    has_keywords = frame.pop() is not EMPTY_SLOT if PYTHON >= (3, 14) else count_of(step) & 1
    if has_keywords:
        raise Untraceable("an op cannot pass **keywords")
    _finish_call(frame, step, list(items_of(frame.pop())), {})


def _finish_call(frame: Frame, step: Instruction, arguments: list[Value], keywords: dict[str, Value]) -> None:
    slots = frame.pop_many(2 if PYTHON >= (3, 11) or step.opname == "CALL_METHOD" else 1)
    callee, *leading = (slot for slot in slots if slot is not EMPTY_SLOT)
    frame.push(frame.tracer.call(callee, [*leading, *arguments], keywords))


@handles("MAKE_FUNCTION")
def _make_function(frame: Frame, step: Instruction) -> None:
    if PYTHON == (3, 10):
        frame.pop()  # Its qualified name.
    function = Function(frame.pop(), frame.function.origin)
    for flag in (_CLOSURE, _ANNOTATIONS, _KEYWORD_DEFAULTS, _DEFAULTS):
        if count_of(step) & flag:
            function = _with_attribute(function, flag, frame.pop())
    frame.push(function)


@handles("SET_FUNCTION_ATTRIBUTE")
def _set_function_attribute(frame: Frame, step: Instruction) -> None:
    value, function = frame.pop_many(2)
    if step.argrepr == "annotate":
        annotations = frame.tracer.call(value, [_ANNOTATIONS_AS_VALUES], {})
        frame.push(_with_attribute(function, _ANNOTATIONS, annotations))
    else:
        frame.push(_with_attribute(function, count_of(step), value))


@handles("BUILD_MAP")
def _gather_annotations(frame: Frame, step: Instruction) -> None:
    if frame.function.code.co_name != "__annotate__":
        raise Untraceable("an op cannot build a dictionary, or pass **keywords")
    frame.push(tuple(frame.pop_many(2 * count_of(step))))


def _with_attribute(function: Function, flag: int, value: Value) -> Function:
    if flag == _DEFAULTS:
        return replace(function, defaults=value)
    if flag == _ANNOTATIONS:
        return replace(function, annotations=dict(zip(value[::2], value[1::2], strict=True)))
    if flag == _CLOSURE:
        return replace(function, closure=value)
    raise Untraceable("ops do not support this kind of inner function")
