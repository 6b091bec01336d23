"""Puts a call into the graph that `torch.compile` is capturing, without a look inside its ops.

Dynamo imports this when it first meets a call. The call's arguments become a template, and the graph gets one
node that fills it with tensors. When PyTorch traces that node, the algorithm stages itself as usual.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch._dynamo.comptime import ComptimeContext, comptime
from torch._dynamo.eval_frame import set_code_exec_strategy
from torch._dynamo.exc import TorchRuntimeError, Unsupported
from torch._dynamo.types import FrameAction, FrameExecStrategy

from lanefold._errors import Error, UnsupportedError
from lanefold._staging.templates import Template
from lanefold._torch.stand_ins import StandIns
from lanefold._torch.variables import Variables

_Result = TypeVar("_Result")

# A graph can hold only plain constants, so it names a template by its place here.
_templates: list[Template] = []
_places: dict[Template, int] = {}


def call_in_graph(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Dynamo traces this, and `_add_call` reads and sets its variables. It runs only after a graph break."""
    if not torch.compiler.is_dynamo_compiling():
        return function(*arguments, **options)
    call = (function, arguments, options)  # noqa: F841
    result = None
    comptime(_add_call)
    return result


def call_outside_graph(
    function: Callable[..., _Result], arguments: tuple[Any, ...], options: dict[str, Any]
) -> _Result:
    """Likewise, for a function that no graph can hold."""
    comptime(_leave_out)
    return function(*arguments, **options)


def _add_call(context: ComptimeContext) -> None:
    variables = Variables(context)
    try:
        template, holes = StandIns(variables).split(variables.local("call"))
        if not holes or not holes[0].is_tensor:
            raise UnsupportedError("its first array is not a tensor")
        tensors = [hole.variable for hole in holes]
        with _without_logging_refusals():
            variables.set_local("result", variables.call(lanefold_call, _place_of(template), *tensors))
    except (Error, TorchRuntimeError, Unsupported) as refusal:
        # Run by itself, the call either succeeds or raises its own error.
        _break_graph(context, refusal)


def _leave_out(context: ComptimeContext) -> None:
    _break_graph(context, "it works on memory directly")


def _break_graph(context: ComptimeContext, reason: object) -> None:
    variables = Variables(context)
    function = variables.value(variables.local("function"))
    _hide_frames_of(function)
    context.graph_break(f"Lanefold's {function.__qualname__} cannot be part of a graph: {reason}")


def _hide_frames_of(function: Any) -> None:
    """After a break, Dynamo would compile the function by itself, and then each function that it calls.

    It still traces the function as a part of its callers.
    """
    set_code_exec_strategy(function.__code__, FrameExecStrategy(FrameAction.SKIP, FrameAction.SKIP))


@contextmanager
def _without_logging_refusals() -> Iterator[None]:
    """PyTorch logs a traceback for whatever a fake operator raises, though here it only ends the graph."""

    def is_news(record: logging.LogRecord) -> bool:
        return not record.exc_info or not isinstance(record.exc_info[1], Error)

    logger = logging.getLogger("torch._subclasses.fake_tensor")
    logger.addFilter(is_news)
    try:
        yield
    finally:
        logger.removeFilter(is_news)


def _place_of(template: Template) -> int:
    if template not in _places:
        _places[template] = len(_templates)
        _templates.append(template)
    return _places[template]


def lanefold_call(place: int, *tensors: Any) -> Any:
    algorithm, arguments, options = _templates[place].fill(tensors)
    return algorithm(*arguments, **options)


torch.compiler.allow_in_graph(lanefold_call)
_hide_frames_of(call_in_graph)
_hide_frames_of(call_outside_graph)
