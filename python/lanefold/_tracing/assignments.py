"""Assignments to the fields and elements of an op's own structs, lists and small arrays."""

from __future__ import annotations

import inspect

import numpy as np

from lanefold._types.structs import is_struct_class

from . import compounds, scalars
from .changes import change, may_be, with_members
from .classes import class_of_record, has_own
from .compounds import choose, convert
from .errors import Untraceable
from .items import dtype_of, leaves_in, shape_of
from .iteration import items_of
from .limits import check_size
from .small_arrays import as_nest, broadcast, from_numbers
from .stores import as_numpy_stores
from .tables import Table, locate
from .values import List, Record, Value, Vector, describe, is_number, type_of


def assign_field(record: Value, name: str, value: Value) -> None:
    cls = class_of_record(record)
    if not isinstance(record, Record) or not (cls is None or is_struct_class(cls)):
        raise Untraceable(
            f"an op can assign only to the fields of a struct, not to those of {describe(record)}"
        )
    if name not in record.fields:
        raise Untraceable(f"{describe(record)} has no field {name}")
    if has_own(record, "__setattr__") or isinstance(inspect.getattr_static(cls, name, None), property):
        raise Untraceable(f"{record.cls.description} has its own way to set {name}, which an op cannot run")
    if record.dtype is not None:
        value = convert(value, record.dtype[name])
    change(record, with_members(record, list((record.fields | {name: value}).values())))


def assign_element(container: Value, index: Value, value: Value) -> None:
    if isinstance(container, Record) and container.cls is None and isinstance(index, str):
        assign_field(container, index, value)
    elif isinstance(container, Vector):
        _change_array(container, _with_element(container, index if type(index) is tuple else (index,), value))
    elif isinstance(container, List):
        change(container, _with_element(container, (index,), value))
    else:
        raise Untraceable(f"an op cannot assign to an element of {describe(container)} of this kind")


def _with_element(container: Value, indices: tuple[Value, ...], value: Value) -> Value:
    if not indices:
        return value
    index, *others = indices
    if not isinstance(container, List | Vector) or not container:
        raise Untraceable(f"{describe(container)} has no element to assign to")
    if not is_number(index) or type_of(index).kind not in "iu":
        raise Untraceable(f"only a captured array takes {describe(index)} as the target of an assignment")
    position, _ = locate(index, len(container))
    if scalars.are_constants(index):
        position = index % len(container)

    members = list(container)
    for place, member in enumerate(container):
        is_chosen = scalars.compare("==", position, place)
        if scalars.are_constants(is_chosen) and not is_chosen:
            continue
        new = _with_element(member, tuple(others), value)
        if isinstance(container, Vector) and not others:
            new = _stored_as(member, new)
        members[place] = choose(is_chosen, new, member)
    return type(container)(members)


def _stored_as(old: Value, value: Value) -> Value:
    """The value with the shape and the type of a part of an array."""
    if not isinstance(old, Vector):
        return as_numpy_stores(value, dtype_of(old))
    array, shape = as_nest(value), shape_of(old)
    numbers = scalars.fold(lambda: list(broadcast(array, shape)))
    return from_numbers(list(map(_stored_as, leaves_in(old), numbers)), shape, type(old))


def _change_array(old: Vector, new: Vector) -> Value:
    """Its rows are views, so they change too."""
    change(old, new)
    for row, new_row in zip(old, new, strict=True):
        if isinstance(row, Vector) and row is not new_row:
            _change_array(row, new_row)
    return may_be(new, old)


def append(items: Value, item: Value) -> None:
    check_size((*items, item))
    change(items, List((*items, item)))


def in_place(symbol: str, target: List | Vector | Table, other: Value) -> Value:
    """`target += other` and the like."""
    if isinstance(target, Table):
        raise Untraceable(f"a captured array takes {symbol}= only for one item: write a[i] = a[i] {symbol} b")
    if isinstance(target, List):
        return change(
            target, compounds.binary(symbol, target, List(items_of(other)) if symbol == "+" else other)
        )
    result = compounds.binary(symbol, target, other)
    source, item = (dtype_of(next(leaves_in(array))) for array in (result, target))
    if not np.can_cast(source, item, "same_kind"):
        raise Untraceable(f"it raises TypeError: an array of {item} cannot take results of {source} in place")
    return _change_array(target, _stored_as(target, result))
