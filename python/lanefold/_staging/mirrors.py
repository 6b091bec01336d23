"""Stand-ins for the objects, classes and modules whose attributes an op reads."""

from functools import cache
from types import MethodType
from typing import Any

# The tracer calls an object through this attribute if it has one, as Numba's functions do.
CALL = "py_func"


class Mirror:
    """It has only the attributes that were asked for."""

    # Methods are bound when they are read. Kept bound, they would hold the arrays in a cycle.
    __slots__ = ("__dict__", "__lanefold_methods__")
    __lanefold_methods__: dict[str, Any]

    def __init__(self) -> None:
        self.__lanefold_methods__ = {}

    def __getattr__(self, name: str) -> Any:
        methods = object.__getattribute__(self, "__lanefold_methods__")
        if name not in methods:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return MethodType(methods[name], self)


def _call(mirror: Mirror, *arguments: Any, **keywords: Any) -> Any:
    return getattr(mirror, CALL)(*arguments, **keywords)


@cache
def mirror_class(name: str, is_callable: bool, base: type = Mirror) -> type:
    """It has the original's name, for messages. The tracer's guards need the same class each time."""
    members = {"__call__": _call} if is_callable else {}
    return type(name, (base,), members)
