"""Struct items, declared as classes."""

from __future__ import annotations

import dataclasses
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from lanefold._types.dtypes import check_may_be_read

Class = TypeVar("Class")

_MARK = "__lanefold_struct__"

_classes: WeakValueDictionary[np.dtype[Any], type] = WeakValueDictionary()


def struct_class_of(dtype: np.dtype[Any]) -> type | None:
    """The latest that was declared with that layout."""
    return _classes.get(dtype)


def is_struct_class(candidate: object) -> bool:
    return isinstance(candidate, type) and hasattr(candidate, _MARK)


def _make_struct(cls: type[Any], names_in_scope: Mapping[str, Any]) -> type[Any]:
    field_types = {
        name: eval(annotation, dict(names_in_scope)) if isinstance(annotation, str) else annotation
        for name, annotation in inspect.get_annotations(cls).items()
    }
    field_types = {**getattr(cls, _MARK, {}), **field_types}
    if not field_types:
        raise TypeError(f"the struct {cls.__name__} needs at least one annotated field")
    if "dtype" in field_types:
        raise TypeError(f"the struct {cls.__name__} cannot have a field called dtype")

    fields = [(name, _field_dtype(cls, name, declared)) for name, declared in field_types.items()]
    setattr(cls, _MARK, field_types)
    cls.dtype = np.dtype(fields, align=True)
    _classes[cls.dtype] = cls
    for name, method in (("__array__", _to_array), ("__iter__", _fields), ("__getitem__", _field)):
        if name not in vars(cls):
            setattr(cls, name, method)
    return dataclasses.dataclass(cls)


def _field_dtype(cls: type, name: str, declared: Any) -> np.dtype[Any]:
    dtype: np.dtype[Any] = declared.dtype if is_struct_class(declared) else np.dtype(declared)
    if dtype.hasobject or dtype.base.kind not in "biufcmMV":
        raise TypeError(f"{cls.__name__}.{name} must be a number, a struct or an array, not {declared!r}")
    return dtype


def _fields(self: Any) -> Iterator[Any]:
    return (getattr(self, name) for name in self.dtype.names)


def _field(self: Any, key: int | str) -> Any:
    return getattr(self, key if isinstance(key, str) else self.dtype.names[key])


def _as_tuples(value: Any) -> Any:
    if is_struct_class(type(value)):
        return tuple(_as_tuples(field) for field in _fields(value))
    if isinstance(value, tuple):
        return tuple(_as_tuples(item) for item in value)
    if isinstance(value, list):
        return [_as_tuples(item) for item in value]
    return value


def _to_array(self: Any, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
    if copy is False:
        raise ValueError("a struct cannot become an array without a copy")
    array = np.zeros((), self.dtype)  # Zeros, so that equal structs have equal padding.
    members = _as_tuples(self)
    check_may_be_read(members)
    array[()] = members
    return array if dtype is None else array.astype(dtype)


if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform():
        return lambda decorator: decorator


@dataclass_transform()
def struct(cls: type[Class]) -> type[Class]:
    """Makes a class with annotated fields into an item type, laid out as C would.

    A field's type is a NumPy scalar type, a dtype or another struct. The class becomes a dataclass with a
    `dtype`; its instances can be indexed and unpacked, and `np.asarray` converts them.

    >>> @lf.struct
    ... class Point:
    ...     x: np.float32
    ...     y: np.float32
    >>> Point.dtype.itemsize
    8
    """
    # Postponed annotations may name what is local to the function that defines the class.
    scope = sys._getframe(1)
    while scope.f_back is not None and scope.f_globals.get("__name__") != cls.__module__:
        scope = scope.f_back
    return _make_struct(cls, {"np": np, **scope.f_globals, **scope.f_locals})
