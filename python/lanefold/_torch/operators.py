"""The operator `lanefold::call`, which stands for any algorithm in a traced graph.

A graph can hold no Python function, so the operator takes the name under which this process knows the call.
"""

import threading
from collections.abc import Sequence
from typing import Any

import torch

from lanefold._errors import InvalidError
from lanefold._staging.calls import PureCall
from lanefold._torch.staged import StagedCall, Tensors

_OPERATOR = "lanefold::call"

# Nothing tells when the last graph that names a call has gone, so they stay.
_calls: dict[str, StagedCall] = {}
_names: dict[object, str] = {}
_lock = threading.Lock()


def call_operator(call: PureCall, tensors: Tensors) -> Any:
    name = _name_of(call, tensors)
    results = torch.ops.lanefold.call(list(tensors), name)
    return _calls[name].nested(results)


def _name_of(call: PureCall, tensors: Tensors) -> str:
    """It follows from the call's source and values, since the compilers' caches outlast the process."""
    key = (call, *(tensor.dtype for tensor in tensors))  # Types can change how the results nest.
    with _lock:
        if key not in _names:
            name = f"{call.name}:{call.template.digest()}"
            while name in _calls:
                name += "'"
            _names[key], _calls[name] = name, StagedCall(call)
        return _names[key]


def _call_named(name: str) -> StagedCall:
    if name not in _calls:
        raise InvalidError(f"a graph calls {name}, which this process has not traced: trace the model again")
    return _calls[name]


def _run(tensors: Tensors, name: str) -> list[torch.Tensor]:
    with torch.no_grad():
        return _call_named(name).run(tensors)


def _fake(tensors: Tensors, name: str) -> list[torch.Tensor]:
    return _call_named(name).fake(tensors)


def _save(ctx: Any, inputs: tuple[Tensors, str], output: Tensors) -> None:
    tensors, name = inputs
    _call_named(name).save(ctx, tensors, output)


def _backward(context: Any, cotangents: Tensors) -> tuple[list[torch.Tensor | None], None]:
    return context.staged.pull_back(context, cotangents, context.needs_input_grad[0]), None


def _batch(
    info: Any, axes: tuple[Sequence[int | None], None], tensors: Tensors, name: str
) -> tuple[list[torch.Tensor], list[int]]:
    def run(member: Tensors) -> Any:
        return torch.ops.lanefold.call(member, name)

    results = _call_named(name).batched(tensors, axes[0], info.batch_size, run)
    return results, [0] * len(results)


# A result's order in memory follows that of the inputs, so the compiler must keep theirs.
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)
torch.library.define(_OPERATOR, "(Tensor[] tensors, str name) -> Tensor[]", tags=_TAGS)
torch.library.impl(_OPERATOR, ("cpu", "cuda"), _run)
torch.library.register_fake(_OPERATOR, _fake)
torch.library.register_autograd(_OPERATOR, _backward, setup_context=_save)
torch.library.register_vmap(_OPERATOR, _batch)
