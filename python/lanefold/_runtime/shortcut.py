"""The quick way through the commonest call: a built-in op from one contiguous array to another.

A small call's time is all overhead, and describing its structure costs more than its launch.
"""

from typing import Any

from lanefold import _native
from lanefold._arrays.frameworks import framework_of
from lanefold._operands.built_ins import Builtin
from lanefold._runtime import driver
from lanefold._runtime.build import plan_for
from lanefold._runtime.call import Memory
from lanefold._runtime.description import AlgorithmJob, Node
from lanefold._runtime.target import target_for
from lanefold._types.dtypes import has_gaps

# A larger call needs enough scratch for the general way to take it from the framework.
_MOST_BYTES = 1 << 30

_plans: dict[tuple[object, ...], _native.Plan] = {}


def run(algorithm: str, items: Any, out: Any, op: object, options: tuple[object, ...]) -> bool:
    """Runs a scan or reduce on a GPU and returns True, or returns False and leaves it to the general way."""
    if type(op) is not Builtin or type(items) is not type(out):
        return False
    for option in options:
        if option is not None:
            return False
    framework = framework_of(items)
    if (source := framework.plain(items)) is None or (result := framework.plain(out)) is None:
        return False
    address, count, item, device = source
    out_address, room, out_item, out_device = result
    size_in_bytes = count * item.itemsize
    if device != out_device or size_in_bytes > _MOST_BYTES:
        return False
    if driver.device_count() > 1 and device != driver.current_device():
        return False

    key = (algorithm, op, item, out_item, device)
    plan = _plans.get(key)
    if plan is None:
        if has_gaps(out_item):
            return False
        items_node, out_node = Node("buffer", item, slot=0), Node("buffer", out_item, slot=1)
        job = AlgorithmJob(algorithm, (("in", items_node), ("op", op), ("out", out_node)))
        plan = _plans[key] = plan_for(job, target_for(device), device, ())._handle
    framework.note_write(out)
    slots: list[bytes | Memory] = [(address, size_in_bytes), (out_address, room * out_item.itemsize)]
    plan.compute(slots, count, framework.stream_of(items) or 0, None, None)
    return True
