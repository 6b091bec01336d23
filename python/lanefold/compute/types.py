"""Descriptors of item types."""

from lanefold.compute._struct import (
    TypeDescriptor,
    bfloat16,
    boolean,
    float16,
    float32,
    float64,
    from_numpy_dtype,
    int8,
    int16,
    int32,
    int64,
    struct,
    uint8,
    uint16,
    uint32,
    uint64,
)

__all__ = [
    "TypeDescriptor",
    "bfloat16",
    "boolean",
    "float16",
    "float32",
    "float64",
    "from_numpy_dtype",
    "int8",
    "int16",
    "int32",
    "int64",
    "struct",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
