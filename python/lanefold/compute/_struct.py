"""Struct items and descriptors of types, declared as in cuda.compute."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import lanefold as lf
from lanefold._types.dtypes import DType, DTypeLike, alignment_of, as_dtype, scalar_named


def gpu_struct(
    field_dict: type | Mapping[str, Any] | np.dtype[Any], name: str = "AnonymousStruct"
) -> type[Any]:
    """Makes an item type from an annotated class, a mapping of names to types, or a structured dtype.

    The result is that of `lanefold.struct`. In a mapping or a dtype, fields may nest.

    >>> compute.gpu_struct({"x": np.float32, "y": np.float32}, "Point")(1, 2)
    Point(x=1, y=2)
    """
    if isinstance(field_dict, type):
        return lf.struct(field_dict)
    if isinstance(field_dict, np.dtype):
        field_dict = {field: field_dict[field] for field in field_dict.names or ()}
    annotations = {
        field: gpu_struct(held, f"{name}_{field}") if _has_fields(held) else held
        for field, held in field_dict.items()
    }
    return lf.struct(type(name, (), {"__annotations__": annotations}))


def _has_fields(held: object) -> bool:
    return isinstance(held, Mapping) or (isinstance(held, np.dtype) and held.names is not None)


@dataclass(frozen=True)
class TypeDescriptor:
    """A type, which serves wherever a dtype does."""

    dtype: DType

    @property
    def size(self) -> int:
        """In bytes."""
        return self.dtype.itemsize

    @property
    def alignment(self) -> int:
        """In bytes."""
        return alignment_of(self.dtype)


def from_numpy_dtype(dtype: DTypeLike) -> TypeDescriptor:
    """The descriptor of a NumPy type.

    >>> compute.types.from_numpy_dtype(np.int32) == compute.types.int32
    True
    """
    return TypeDescriptor(as_dtype(dtype))


def struct(fields: Mapping[str, TypeDescriptor], name: str = "AnonStruct") -> TypeDescriptor:
    """The descriptor of a struct, which is laid out as C would.

    >>> compute.types.struct({"tag": compute.types.int8, "weight": compute.types.float64}).size
    16
    """
    return from_numpy_dtype(gpu_struct(fields, name))


def _number(name: str) -> TypeDescriptor:
    return TypeDescriptor(scalar_named(name))


boolean = _number("bool")
int8, int16, int32, int64 = (_number(f"int{bits}") for bits in (8, 16, 32, 64))
uint8, uint16, uint32, uint64 = (_number(f"uint{bits}") for bits in (8, 16, 32, 64))
float16, float32, float64 = (_number(f"float{bits}") for bits in (16, 32, 64))
bfloat16 = _number("bfloat16")
