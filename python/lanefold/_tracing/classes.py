"""The classes of structs and named tuples, and which of their methods the user wrote."""

from __future__ import annotations

import dataclasses
import inspect
import sys
from types import CodeType, FunctionType

from lanefold._types.structs import is_struct_class

from .values import Record, Value


def is_named_tuple_class(candidate: object) -> bool:
    return isinstance(candidate, type) and issubclass(candidate, tuple) and hasattr(candidate, "_fields")


def is_record_class(candidate: object) -> bool:
    return is_struct_class(candidate) or is_named_tuple_class(candidate)


def is_handwritten(cls: type, name: str) -> bool:
    owner = next((base for base in cls.__mro__ if name in vars(base)), object)
    if owner in (object, tuple):
        return False
    method = getattr(cls, name)
    if not isinstance(method, FunctionType):
        return True
    is_supplied = method.__module__ == is_struct_class.__module__ or "_tuple_new" in method.__globals__
    return not is_supplied and not _is_written_by_dataclass(method.__code__)


def _is_written_by_dataclass(code: CodeType) -> bool:
    # The file tells too little, since whatever `python -c` or `exec` defines has none either.
    if sys.version_info >= (3, 11):
        return code.co_qualname.startswith("__create_fn__.")
    # A user's method is nested only in a class in a function, and so starts on the third line or later.
    return bool(code.co_flags & inspect.CO_NESTED) and code.co_firstlineno == 2


def class_of_record(value: Value) -> type | None:
    return value.cls.held if isinstance(value, Record) and value.cls is not None else None


def has_own(value: Value, name: str) -> bool:
    cls = class_of_record(value)
    return cls is not None and is_handwritten(cls, name)


def compared_fields(record: Record) -> tuple[Value, ...]:
    cls = class_of_record(record)
    if cls is None or not dataclasses.is_dataclass(cls):
        return tuple(record.fields.values())
    return tuple(record.fields[field.name] for field in dataclasses.fields(cls) if field.compare)
