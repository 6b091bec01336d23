"""Item types as users write them, and as C++ spells them."""

import re
from collections.abc import Mapping

from lanefold._types.dtypes import DType, field_types, is_tuple, scalar_name
from lanefold._types.structs import struct_class_of

_NUMBERS = {
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "lanefold::float16": "float16",
    "lanefold::bfloat16": "bfloat16",
    "lanefold::complex<float>": "complex64",
    "lanefold::complex<double>": "complex128",
    "float": "float32",
    "double": "float64",
}
_NAME_IN_CPP = re.compile(r"lanefold::complex<\w+>|(?<!\ba )\b(?:lanefold::)?\w+")  # Not "a float".


def type_name(dtype: DType) -> str:
    """Such as `float32`, `(int32, float64)` or `Point(x: float32, y: float32)`."""
    if dtype.subdtype is not None:
        return f"{type_name(dtype.base)}[{', '.join(map(str, dtype.shape))}]"
    if dtype.names is None:
        return scalar_name(dtype) if dtype.isnative else str(dtype)
    fields = [type_name(field) for field in field_types(dtype)]
    if is_tuple(dtype):
        return f"({', '.join(fields)})"
    named = ", ".join(f"{name}: {field}" for name, field in zip(dtype.names, fields, strict=True))
    declared = struct_class_of(dtype)
    return f"{'struct' if declared is None else declared.__name__}({named})"


def number_in_cpp(dtype: DType) -> str:
    name = scalar_name(dtype)
    return next((in_cpp for in_cpp, in_python in _NUMBERS.items() if in_python == name), name)


def in_python_terms(message: str, structs: Mapping[str, DType]) -> str:
    """A message of the library's, which knows the `structs` by those names."""

    def translated(found: re.Match[str]) -> str:
        name = found[0]
        if name == "zip" and message.startswith("(", found.end()):
            return ""
        return type_name(structs[name]) if name in structs else _NUMBERS.get(name, name)

    return _NAME_IN_CPP.sub(translated, message)
