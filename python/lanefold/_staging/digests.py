"""Names for templates that mean the same in another process, where identities and hashes differ."""

import enum
import hashlib
import typing
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from lanefold._runtime.linked_code import LinkedCode
from lanefold._staging import nodes
from lanefold._staging.kinds import methods_of_record
from lanefold._staging.nodes import Node
from lanefold._tracing.classes import is_record_class

_LENGTH = 8


def digest_of(root: Node, table: tuple[Node, ...]) -> str:
    entries = tuple(map(_without_place, table))
    described = repr(_described((root, entries)))
    return hashlib.blake2b(described.encode(), digest_size=_LENGTH).hexdigest()


def _without_place(entry: Node) -> Node:
    """A function's file and module depend on where the program lies, and on how it was started."""
    if entry[0] is not nodes.function:
        return entry
    _, code, _file, _module, *parts = entry
    return (code, *parts)


def _described(part: Any) -> Any:
    """The part in terms whose `repr` holds no address, and follows no order of hashes."""
    if isinstance(part, nodes.Same):
        return _described(part.held)
    if type(part) is tuple:
        return [_described(member) for member in part]
    if isinstance(part, frozenset):
        return sorted(repr(_described(member)) for member in part)
    if isinstance(part, bytes):
        return hashlib.blake2b(part).digest()
    if isinstance(part, CodeType):
        return _described(_essence(part))
    if isinstance(part, LinkedCode):
        return _described(part._pieces)
    if isinstance(part, ModuleType):
        return part.__name__
    if typing.get_origin(part) is not None:
        return _described((typing.get_origin(part), *typing.get_args(part)))
    if is_record_class(part):
        return [_name(part), _described(_record_definition(part))]
    if isinstance(part, enum.Enum):
        return [part.name, _described(part.value)]
    if isinstance(part, np.finfo | np.iinfo):
        return [_name(type(part)), repr(part.dtype)]
    if hasattr(part, "__name__"):
        return _name(part)
    text = repr(part)
    return _name(type(part)) if " at 0x" in text and not isinstance(part, str) else text


def _name(held: Any) -> str:
    return f"{getattr(held, '__module__', '')}.{getattr(held, '__qualname__', held.__name__)}"


def _essence(code: CodeType) -> tuple[Any, ...]:
    counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    return (code.co_code, code.co_consts, counts, names)


def _record_definition(cls: Any) -> tuple[Any, ...]:
    """A class may be defined again under its name, as in a notebook."""
    methods = tuple((name, function.__code__) for name, function in methods_of_record(cls))
    return (cls._fields if issubclass(cls, tuple) else cls.dtype, methods)
