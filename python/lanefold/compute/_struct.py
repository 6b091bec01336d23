"""Struct items, declared as in cuda.compute."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import lanefold as lf


def gpu_struct(fields: type | Mapping[str, Any] | np.dtype[Any], name: str = "Struct") -> type[Any]:
    """Makes an item type from an annotated class, a mapping of names to types, or a structured dtype.

    The result is that of `lanefold.struct`. In a mapping or a dtype, fields may nest.
    """
    if isinstance(fields, type):
        return lf.struct(fields)
    if isinstance(fields, np.dtype):
        fields = {field: fields[field] for field in fields.names or ()}
    annotations = {
        field: gpu_struct(held, f"{name}_{field}") if _has_fields(held) else held
        for field, held in fields.items()
    }
    return lf.struct(type(name, (), {"__annotations__": annotations}))


def _has_fields(held: object) -> bool:
    return isinstance(held, Mapping) or (isinstance(held, np.dtype) and held.names is not None)
