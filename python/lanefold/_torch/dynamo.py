"""Puts a call into the graph that `torch.compile` is capturing, without a look inside its ops.

Dynamo imports this when it first meets a call. The call's arguments become a template, and the graph gets one
node that fills it with tensors. When PyTorch traces that node, the algorithm stages itself as usual.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo.comptime import ComptimeContext, comptime
from torch._dynamo.eval_frame import set_code_exec_strategy
from torch._dynamo.exc import TorchRuntimeError, Unsupported
from torch._dynamo.types import FrameAction, FrameExecStrategy

from lanefold._errors import Error
from lanefold._staging.templates import Template
from lanefold._torch.stand_ins import StandIns
from lanefold._torch.variables import Variables

# A graph can hold only plain constants, so it names a template by its place here.
_templates: list[Template] = []
_places: dict[Template, int] = {}


def call_in_graph(algorithm: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Dynamo traces this, and `_add_call` reads and sets its variables."""
    call = (algorithm, arguments, options)  # noqa: F841
    result = None
    comptime(_add_call)
    return result


def call_outside_graph(function: Callable[..., Any]) -> None:
    """Dynamo traces this, and ends its graph before the call of the function."""
    comptime(_leave_out)


def _add_call(context: ComptimeContext) -> None:
    variables = Variables(context)
    call = variables.local("call")
    algorithm = variables.value(variables.local("algorithm"))
    try:
        template, holes = StandIns(variables).split(call)
        if not holes or not holes[0].is_tensor:
            _break_graph(context, algorithm, "its first array is not a tensor")
        tensors = [hole.variable for hole in holes]
        variables.set_local("result", variables.call(lanefold_call, _place_of(template), *tensors))
    except (Error, TorchRuntimeError) as refusal:
        # Run by itself, the call either succeeds or raises its own error.
        _break_graph(context, algorithm, str(refusal))
    except Unsupported:
        _hide_frames_of(algorithm)
        raise


def _leave_out(context: ComptimeContext) -> None:
    variables = Variables(context)
    _break_graph(context, variables.value(variables.local("function")), "it works on memory directly")


def _break_graph(context: ComptimeContext, function: Any, reason: str) -> None:
    _hide_frames_of(function)
    context.graph_break(f"Lanefold's {function.__qualname__} cannot be part of a graph: {reason}")


def _hide_frames_of(function: Any) -> None:
    """After a break, Dynamo would compile the function by itself, and then each function that it calls."""
    set_code_exec_strategy(function.__code__, FrameExecStrategy(FrameAction.SKIP, FrameAction.SKIP))


def _place_of(template: Template) -> int:
    if template not in _places:
        _places[template] = len(_templates)
        _templates.append(template)
    return _places[template]


def lanefold_call(place: int, *tensors: Any) -> Any:
    algorithm, arguments, options = _templates[place].fill(tensors)
    return algorithm(*arguments, **options)


torch.compiler.allow_in_graph(lanefold_call)
