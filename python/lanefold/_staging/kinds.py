"""Which values a template keeps as they are, and how it takes the others apart."""

import array
import dataclasses
import enum
import functools
import sys
import types
from typing import Any

import numpy as np

from lanefold._arrays.streams import is_stream_object
from lanefold._operands.built_ins import Builtin
from lanefold._operands.iterators import Iterator
from lanefold._runtime.linked_code import LinkedCode
from lanefold._runtime.target import Target
from lanefold._tracing.classes import is_handwritten, is_named_tuple_class, is_record_class
from lanefold._types.structs import is_struct_class

# None of their functions reads a user's values, and the tracer knows many of them by identity.
_LIBRARIES = sys.stdlib_module_names | {"jax", "jaxlib", "ml_dtypes", "numba", "numpy", "torch"}
_OWN_LIBRARIES = ("lanefold._tracing", "lanefold._runtime")

_CONSTANTS = (int, str, bytes, range, enum.Enum, np.dtype, np.ufunc, Builtin, LinkedCode, Target)
_NAMED_CONSTANTS = frozenset(
    {"torch.dtype", "torch.device", "builtins.ellipsis", "builtins.NotImplementedType"}
)
_SYMBOLS = frozenset({"torch.SymInt", "torch.SymFloat", "torch.SymBool"})


class Kind(enum.Enum):
    CONSTANT = enum.auto()
    SYMBOL = enum.auto()
    NUMPY_SCALAR = enum.auto()
    HOST_ARRAY = enum.auto()
    FOREIGN_ARRAY = enum.auto()
    REAL = enum.auto()
    COMPLEX = enum.auto()
    NAMED_TUPLE = enum.auto()
    TUPLE = enum.auto()
    PARTIAL = enum.auto()
    RECORD = enum.auto()
    OBJECT = enum.auto()


@functools.lru_cache(maxsize=1024)
def kind_of(cls: type) -> Kind:
    name = f"{cls.__module__}.{cls.__qualname__}"
    is_array = hasattr(cls, "__dlpack__") or hasattr(cls, "__cuda_array_interface__")
    tests = {
        Kind.NUMPY_SCALAR: issubclass(cls, np.generic),
        Kind.CONSTANT: issubclass(cls, _CONSTANTS) or name in _NAMED_CONSTANTS,
        Kind.SYMBOL: name in _SYMBOLS,
        Kind.HOST_ARRAY: issubclass(cls, np.ndarray | array.array | bytearray | memoryview),
        Kind.FOREIGN_ARRAY: is_array or hasattr(cls, "__array_interface__"),
        Kind.REAL: issubclass(cls, float),
        Kind.COMPLEX: issubclass(cls, complex),
        Kind.NAMED_TUPLE: is_named_tuple_class(cls),
        Kind.TUPLE: issubclass(cls, tuple),
        Kind.PARTIAL: issubclass(cls, functools.partial),
        Kind.RECORD: issubclass(cls, Iterator)
        or is_struct_class(cls)
        or any(_is_own_dataclass(base) for base in cls.__mro__),
    }
    return next((kind for kind, holds in tests.items() if holds), Kind.OBJECT)


def _is_own_dataclass(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) and cls.__module__.startswith("lanefold.")


def members_of_record(record: Any) -> dict[str, Any]:
    """Of a dataclass only the fields count, since it may have cached other things."""
    if isinstance(record, Iterator):
        return vars(record)
    return {name: getattr(record, name) for name in field_names(record.__class__)}


@functools.lru_cache(maxsize=1024)
def field_names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls))


@functools.lru_cache(maxsize=1024)
def methods_of_record(cls: type) -> tuple[tuple[str, types.FunctionType], ...]:
    """The methods and properties that the user wrote, also for the structs among its fields."""
    methods = []
    for base in cls.__mro__:
        for name, member in vars(base).items():
            function = getattr(member, "fget", None) or getattr(member, "__func__", member)
            if isinstance(function, types.FunctionType) and is_handwritten(cls, name):
                methods.append((name, function))
    for field_type in filter(is_struct_class, getattr(cls, "__lanefold_struct__", {}).values()):
        methods.extend(methods_of_record(field_type))
    return tuple(methods)


@functools.lru_cache(maxsize=1024)
def is_library(module: object) -> bool:
    name = str(module)
    return name.partition(".")[0] in _LIBRARIES or name.startswith(_OWN_LIBRARIES)


def is_library_function(function: types.FunctionType) -> bool:
    module = function.__globals__.get("__name__")
    if not is_library(module):
        return False
    # A closure that Lanefold makes may hold a user's op.
    return not (str(module).startswith("lanefold.") and "<locals>" in function.__qualname__)


def keeps_identity(held: Any) -> bool:
    """For a module, a class, or any other value of the kind `OBJECT`."""
    if isinstance(held, types.ModuleType):
        return is_library(held.__name__)
    if isinstance(held, type):
        is_own = str(held.__module__).partition(".")[0] == "lanefold"
        return is_own or is_library(held.__module__) or is_record_class(held)
    if isinstance(held, types.BuiltinFunctionType):
        return isinstance(held.__self__, types.ModuleType | type | None)
    if isinstance(held, np.finfo | np.iinfo) or is_stream_object(held):
        return True
    # Of a library's instances only functions count. A layer of a network has no name, and has parameters.
    is_function = callable(held) and hasattr(held, "__name__")
    return is_function and is_library(getattr(held, "__module__", type(held).__module__))
