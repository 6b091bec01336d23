"""Objects that have the CUDA array interface, but not the attributes by which the tracer knows an array."""

from typing import Any

from lanefold._arrays.frameworks import dtype_in_interface


def has_only_an_interface(candidate: object) -> bool:
    """It may be an attribute of the instance, which a program points at other memory between calls."""
    name = "__cuda_array_interface__"
    if name in getattr(candidate, "__dict__", ()):
        return not isinstance(candidate, type)
    cls = type(candidate)
    return hasattr(cls, name) and not hasattr(cls, "__dlpack__")


class Interface:
    """What such an object says of itself now."""

    def __init__(self, array: Any) -> None:
        interface = array.__cuda_array_interface__
        self.dtype = dtype_in_interface(interface, array)
        self.shape = interface["shape"]
        self.strides = interface.get("strides")
