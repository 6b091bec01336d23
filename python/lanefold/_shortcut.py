"""The quick way through the commonest call: a built-in op from one contiguous array to another.

A small call's time is all overhead, and describing its structure costs more than its launch.
"""

from typing import Any

from lanefold import _driver, _native
from lanefold._build import plan_for
from lanefold._builtins import Builtin
from lanefold._description import AlgorithmJob, Node
from lanefold._frameworks import framework_of
from lanefold._target import target_for

_plans: dict[tuple[object, ...], _native.Plan] = {}


def run(algorithm: str, items: Any, out: Any, op: object, options: tuple[object, ...]) -> bool:
    """Runs a scan or reduce on a GPU and returns True, or returns False and leaves it to the general way."""
    if type(op) is not Builtin or type(items) is not type(out):
        return False
    for option in options:
        if option is not None:
            return False
    framework = framework_of(items)
    if not framework.has_current_stream:
        return False
    source = framework.view(items, _driver.LEGACY_STREAM)
    result = framework.view(out, _driver.LEGACY_STREAM)
    device = source.device
    if device is None or device != result.device or source.strides or result.strides:
        return False
    if _driver.device_count() > 1 and device != _driver.current_device():
        return False

    key = (algorithm, op, source.dtype, result.dtype, device)
    plan = _plans.get(key)
    if plan is None:
        items_node, out_node = Node("buffer", source.dtype, slot=0), Node("buffer", result.dtype, slot=1)
        job = AlgorithmJob(algorithm, (("in", items_node), ("op", op), ("out", out_node)))
        plan = _plans[key] = plan_for(job, target_for(device), device, ())._handle
    read = (source.address, source.size * source.dtype.itemsize)
    written = (result.address, result.size * result.dtype.itemsize)
    plan.compute([read, written], source.size, framework.stream_of(items) or 0, None, None)
    return True
