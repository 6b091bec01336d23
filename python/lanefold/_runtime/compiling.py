"""Notices that `torch.compile` is tracing a call. It imports PyTorch only then."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def is_dynamo_tracing() -> bool:
    return "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def give_own_code(wrapper: Any) -> None:
    """Dynamo keeps its graphs and its verdicts with a function's code, which wrappers would share."""
    wrapper.__code__ = wrapper.__code__.replace(co_name=wrapper.__name__)


def outside_graphs(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Makes a function cost one graph break, rather than one for each step that Dynamo cannot follow."""

    @wraps(function)
    def run(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if is_dynamo_tracing():
            from lanefold._torch.dynamo import call_outside_graph

            return call_outside_graph(run, arguments, options)
        return function(*arguments, **options)

    give_own_code(run)
    return run
