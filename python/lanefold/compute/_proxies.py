"""Stand-ins for arrays and values, with which a `make_` form compiles where there is no data."""

import numpy as np

import lanefold as lf
from lanefold._arrays.frameworks import Framework, register
from lanefold._arrays.outlines import Outline
from lanefold._arrays.views import View
from lanefold._native import driver
from lanefold._types.dtypes import DTypeLike, as_dtype


class ProxyArray:
    """Stands for a contiguous array of that type on the GPU, or on the host if there is no GPU."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = as_dtype(dtype)

    def __repr__(self) -> str:
        return f"ProxyArray(dtype={self.dtype})"


class ProxyValue:
    """Stands for an init or a level of that type."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = as_dtype(dtype)

    def __repr__(self) -> str:
        return f"ProxyValue(dtype={self.dtype})"


def with_some_value(given: object, number: int = 0) -> object:
    """What serves a `make_` form in place of a `ProxyValue`."""
    return np.full(1, number).astype(given.dtype) if isinstance(given, ProxyValue) else given


class _Proxies(Framework):
    def device_of(self, array: object) -> int | None:
        return (driver.current_device() or 0) if lf.is_available("cuda") else None

    def view(self, array: object, stream: int) -> View:
        raise lf.InvalidError(f"a {type(array).__name__} has no data, so it serves only a make_ form")

    def outline(self, array: ProxyArray, stream: int) -> View:
        return View(array, Outline((1,), array.dtype).address, array.dtype, (1,), 1, None, None)


register(ProxyArray, _Proxies())
register(ProxyValue, _Proxies())
