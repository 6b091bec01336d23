"""An op's state: its layout, and the function that fills it from what a Python function captures."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from .captures import Captures
from .errors import Untraceable
from .number_types import DType
from .translation import AddressOf
from .values import Expression

_MOST_FIELDS = 512
_FORMATS = {
    **{"b1": "?", "f4": "f", "f8": "d"},
    **{"i1": "b", "i2": "h", "i4": "i", "i8": "q"},
    **{"u1": "B", "u2": "H", "u4": "I", "u8": "Q"},
}


class State:
    def __init__(self, expressions: list[Expression]) -> None:
        fields = [node for node in expressions if node.path is not None]
        if len(fields) > _MOST_FIELDS:
            raise Untraceable(f"it captures more than {_MOST_FIELDS} numbers: put them in an array")
        # The widest come first, which leaves no gaps.
        fields.sort(key=lambda node: -node.type.dtype.itemsize)
        self.names = {node: f"captured_{index}" for index, node in enumerate(fields)}

    def dtype(self) -> DType:
        return np.dtype([(name, node.type.dtype) for node, name in self.names.items()], align=True)

    def pointers(self) -> dict[str, DType]:
        return {name: node.pointee for node, name in self.names.items() if node.pointee is not None}

    def packer(self, captures: Captures) -> Callable[[Any, AddressOf], bytes]:
        dtypes = [node.type.dtype for node in self.names]
        formats = "".join(_FORMATS[f"{dtype.kind}{dtype.itemsize}"] for dtype in dtypes)
        padding = self.dtype().itemsize - sum(dtype.itemsize for dtype in dtypes)
        pack = struct.Struct(f"={formats}{padding}x").pack
        read = captures.compile("f, address_of", f"[{', '.join(str(node.path) for node in self.names)}]")

        def pack_state(function: object, address_of: AddressOf) -> bytes:
            values = read(function, address_of)
            try:
                return pack(*values)
            except struct.error:
                for value, dtype in zip(values, dtypes, strict=True):
                    if dtype.kind in "iu" and not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
                        raise OverflowError(
                            f"the op captures {value}, which does not fit in {dtype}"
                        ) from None
                raise

        return pack_state
