"""Expresses an array of any layout as an iterator over its items in C order."""

import math
import struct
from dataclasses import replace
from functools import partial

import numpy as np

from lanefold._arrays.float8 import BYTE, as_floats
from lanefold._arrays.gaps import copy_fields, field_runs, may_hold_other_data
from lanefold._arrays.regions import may_meet_itself
from lanefold._arrays.views import View, dimensions_of, span_of, strides_of
from lanefold._errors import InvalidError
from lanefold._operands.built_ins import identity
from lanefold._runtime.build import plan_for
from lanefold._runtime.call import Call
from lanefold._runtime.description import AlgorithmJob, LayoutKind, Node, Operand
from lanefold._types.dtypes import DType, alignment_of, in_native_order, is_float8


def bind_array(array: object, call: Call, is_written: bool) -> Operand:
    view = call.view_to_write(array, "the output") if is_written else call.view(array)
    item_bytes = view.dtype.itemsize
    if item_bytes == 0:
        raise InvalidError(f"the type {view.dtype} has no size")

    dimensions = dimensions_of(view)
    if is_written and dimensions and may_meet_itself(item_bytes, dimensions):
        raise InvalidError("the output overlaps itself: its items share their memory, as in a broadcast")
    is_misaligned = view.size > 0 and view.address % alignment_of(view.dtype) != 0
    is_foreign = not view.dtype.isnative and isinstance(view.owner, np.ndarray)
    if is_misaligned or is_foreign or any(stride % item_bytes for _, stride in dimensions):
        view, dimensions = _copy_on_host(view, call, is_written), []
    elif is_written and may_hold_other_data(view):
        reason = "the gaps between its output's fields may hold other data"
        view, dimensions = copy_to_write(view, call, reason), []

    if is_float8(view.dtype):
        node = as_floats(_bind_memory(replace(view, dtype=BYTE), dimensions, call), view.dtype, is_written)
    else:
        node = _bind_memory(view, dimensions, call)
    return Operand(node, view.size, view.shape)


def _bind_memory(view: View, dimensions: list[tuple[int, int]], call: Call) -> Node:
    if dimensions:
        return _bind_strided(view, call)
    return Node("buffer", view.dtype, slot=call.add((view.address, view.size * view.dtype.itemsize)))


def copy_to_write(view: View, call: Call, reason: str) -> View:
    """A contiguous copy that stands in for an output. After the work, only its fields are copied back."""
    if view.device is None:
        return _copy_on_host(view, call, is_written=True)
    call.refuse_capture(f"{reason}, so it writes a copy")
    copy = replace(call.view(call.temporary(view.size, view.dtype)), shape=view.shape)
    copy_in = partial(_copy_runs, view, copy, ((0, view.dtype.itemsize),))
    call.add_steps(copy_in, partial(_copy_runs, copy, view, field_runs(view.dtype)))
    call.copied_outputs += (view,)
    return copy


def _copy_on_host(view: View, call: Call, is_written: bool) -> View:
    original = view.owner
    if not isinstance(original, np.ndarray):
        raise InvalidError("an array is misaligned, or its strides are not whole items: copy it")
    copy = original.astype(in_native_order(original.dtype), order="C")
    if is_written:
        call.add_steps(None, lambda _: copy_fields(copy, original))
        call.copied_outputs += (view,)
    return call.view(copy)


def _copy_runs(source: View, target: View, runs: tuple[tuple[int, int], ...], stream: int) -> None:
    """Copies some runs of each item's bytes, in the widest words that they allow."""
    for begin, end in runs:
        word = np.dtype(f"u{math.gcd(begin, end, alignment_of(source.dtype), 8)}")
        call = Call("cuda", stream)
        call.device = source.device
        read = bind_array(call.stand_in(_words_of(source, begin, end, word)), call, is_written=False)
        written = bind_array(call.stand_in(_words_of(target, begin, end, word)), call, is_written=True)
        job = AlgorithmJob("transform", (("in", (read.node,)), ("op", identity), ("out", written.node)))
        call.compute(plan_for(job, call.target, call.device, ())._handle, read.length or 0, None)


def _words_of(view: View, begin: int, end: int, word: DType) -> View:
    count = (end - begin) // word.itemsize
    shape, strides = (*view.shape, count), (*strides_of(view), word.itemsize)
    return View(None, view.address + begin, word, shape, view.size * count, strides, view.device)


def _bind_strided(view: View, call: Call) -> Node:
    item = view.dtype
    dimensions = dimensions_of(view)
    inner_stride = dimensions[-1][1] // item.itemsize
    if len(dimensions) == 1 and inner_stride != 0:
        node = Node("buffer", item, slot=call.add(span_of(view)))
        if abs(inner_stride) > 1:
            node = Node("strided", item, (node,), call.add_integer(abs(inner_stride)))
        return Node("reverse", item, (node,)) if inner_stride < 0 else node
    if inner_stride == -1:
        # A layout moves packets only forwards, and a reverse turns them around in registers.
        return Node("reverse", item, (_bind_layout(_from_its_end(view), call),))
    return _bind_layout(view, call)


def _from_its_end(view: View) -> View:
    last = view.address + sum((length - 1) * stride for length, stride in dimensions_of(view))
    return replace(view, address=last, strides=tuple(-stride for stride in strides_of(view)))


def _bind_layout(view: View, call: Call) -> Node:
    item = view.dtype
    dimensions = dimensions_of(view)
    lowest, span = span_of(view)
    buffer = Node("buffer", item, slot=call.add((lowest, span)))
    call.layouts[buffer.slot] = view

    lengths = [length for length, _ in dimensions]
    strides = [stride // item.itemsize for _, stride in dimensions]
    numbers = [(view.address - lowest) // item.itemsize, *lengths, *strides]
    slot = call.add(struct.pack(f"{len(numbers)}q", *numbers))
    is_transposed = any(0 < abs(stride) < abs(strides[-1]) for stride in strides)
    return Node("layout", item, (buffer,), slot, detail=LayoutKind(len(dimensions), is_transposed))
