"""Applies an op to a few items that are on the host."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from lanefold._errors import InvalidError, TraceError
from lanefold._operands.built_ins import Builtin, identity
from lanefold._operands.iterators import Items, PermutationIterator
from lanefold._operands.ops import Op, Operator, bind_op, bind_translation, trace
from lanefold._runtime.call import Call
from lanefold._runtime.work import Work
from lanefold._tracing import translate
from lanefold._types.dtypes import DType, scalar_name
from lanefold._types.structs import is_struct_class

Values: TypeAlias = npt.NDArray[Any]


class NeedsCompilingError(Exception):
    """The interpreter cannot stand in for the compiled op."""


class _Record(tuple[Any, ...]):
    """A struct or a zip's item, as an op reads it: by position, by name or by attribute."""

    def __getitem__(self, key: Any) -> Any:
        return vars(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __setattr__(self, name: str, value: Any) -> None:
        raise NeedsCompilingError  # The item at that position would not follow.


def uses_framework(op: Operator, *columns: Values) -> bool:
    """Python must not run such an op: a trial may be inside a callback of XLA's, where JAX would deadlock."""
    if isinstance(op, Builtin | Op):
        return False
    try:
        return translate(op, [column.dtype for column in columns]).uses_framework
    except TraceError:
        return True


def evaluate_in_python(op: Operator, result: DType, *columns: Values) -> Values:
    if isinstance(op, Builtin | Op):
        raise NeedsCompilingError
    results = np.zeros(len(columns[0]), result)
    try:
        with np.errstate(all="ignore"):
            for index, arguments in enumerate(zip(*columns, strict=True)):
                results[index] = _as_tuples(op(*map(_as_argument, arguments)))
    except Exception as error:  # An op may divide by zero, call a struct's method, or index a GPU's array.
        raise NeedsCompilingError from error
    return results


def evaluate_compiled(like: Call, op: Operator, result: DType, *columns: Values) -> Values:
    """Runs a transform on the device and the stream of the call `like`, and waits for it."""
    work = _transform_like(like, len(columns[0]))
    call = work.call
    work.members["in"] = tuple(work.read(None, call.on_device(column)).node for column in columns)
    arguments = tuple(column.dtype for column in columns)
    if isinstance(op, Builtin | Op):
        work.members["op"] = bind_op(op, call, arguments)[0]
    else:
        work.members["op"] = bind_translation(op, trace(op, call, arguments, result), call)
    return _results_of(work, len(columns[0]), result)


def gather_compiled(like: Call, items: Items, item: DType, indices: Sequence[int]) -> Values:
    """Likewise reads some items of any iterator."""
    work = _transform_like(like, len(indices))
    picked = PermutationIterator(items, work.call.on_device(np.array(indices, np.int64)))
    work.members.update({"in": (work.read(None, picked).node,), "op": identity})
    return _results_of(work, len(indices), item)


def _transform_like(like: Call, size: int) -> Work:
    return Work("transform", (like.first_array,), size, like.stream, replace(like.target, checked=None))


def _results_of(work: Work, size: int, result: DType) -> Values:
    call = work.call
    results = call.temporary(size, result)
    work.write("out", results, result)
    work.choose_count()
    work.launch()
    return np.frombuffer(call.read(call.memory_of(results)), result).copy()


def as_type(values: Values, dtype: DType) -> Values:
    """Converts them field by field, to a type with no `bfloat16`."""
    converted = np.zeros(values.shape, dtype)
    with np.errstate(all="ignore"):
        _assign(converted, values)
    return converted


def _assign(target: Values, source: Values) -> None:
    names, source_names = target.dtype.names or (), source.dtype.names or ()
    loses_imaginary = source.dtype.kind == "c" and target.dtype.kind != "c"
    if len(names) != len(source_names) or target.shape != source.shape or loses_imaginary:
        raise InvalidError(f"{source.dtype} does not convert to {target.dtype}")
    for name, source_name in zip(names, source_names, strict=True):
        _assign(target[name], source[source_name])
    if scalar_name(source.dtype) == "bfloat16":
        # NumPy alone does not know the type, which is the upper half of a float32.
        target[...] = (source.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    elif not names:
        target[...] = source


def _as_argument(item: Any) -> Any:
    if isinstance(item, np.ndarray):
        return tuple(map(_as_argument, item))
    if item.dtype.names is None:
        return item
    fields = {name: _as_argument(item[name]) for name in item.dtype.names}
    record = _Record(fields.values())
    vars(record).update(fields)
    return record


def _as_tuples(value: Any) -> Any:
    is_compound = isinstance(value, tuple | list) or is_struct_class(type(value))
    return tuple(map(_as_tuples, value)) if is_compound else value
