"""Ops that are compiled already, and that take their operands and give their result through pointers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

import lanefold as lf
from lanefold._runtime.linked_code import CodeKind
from lanefold._types.dtypes import DType
from lanefold._types.names import number_in_cpp

_KINDS: dict[str, CodeKind] = {"ltoir": "lto_ir", "cpp_source": "source"}


@dataclass(frozen=True)
class DeviceCode:
    """Code for a `RawOp`: "ltoir", or "cpp_source", which serves the host too."""

    op_bytes: bytes
    kind: str = "ltoir"

    def __post_init__(self) -> None:
        if self.kind not in _KINDS:
            raise lf.InvalidError(f"the kind of the code must be one of {list(_KINDS)}, not {self.kind!r}")


class RawOp:
    """The function `extern "C" void name(void* operand, ..., void* result)`, which `ltoir` defines.

    With a `state` it first takes a pointer to those bytes. New bytes of the same length cause no compile.
    """

    def __init__(
        self,
        *,
        ltoir: bytes | DeviceCode,
        name: str,
        state: bytes = b"",
        state_alignment: int = 1,
        extra_ltoirs: Sequence[bytes | DeviceCode] | None = None,
    ) -> None:
        if not (name.isascii() and name.isidentifier()):
            raise lf.InvalidError(f"the name must be that of a C function, not {name!r}")
        if state_alignment < 1 or state_alignment & (state_alignment - 1):
            raise lf.InvalidError(f"`state_alignment` must be a power of two, not {state_alignment}")
        self._code = tuple(map(_linked, (ltoir, *(extra_ltoirs or ()))))
        self._name = name
        self._state = bytes(state)
        self._alignment = state_alignment
        self._typed: dict[tuple[int, DType, DType | None], lf.Op] = {}

    def _as_op(self, arity: int, result: DType, operands: DType | None = None) -> lf.Op:
        """Its function knows no types, so the call supplies them. The `operands` are converted to theirs."""
        key = (arity, result, operands)
        if key not in self._typed:
            named = [dtype for dtype in (result, operands) if dtype is not None]
            types = {_spelling(dtype): dtype for dtype in named if dtype.names}
            state = np.frombuffer(self._state, _state_type(len(self._state)))[0] if self._state else None
            source = self._source(arity, result, operands)
            self._typed[key] = lf.Op(
                "through_pointers{}", source, result=result, state=state, types=types, code=self._code
            )
        return self._typed[key]

    def _source(self, arity: int, result: DType, operands: DType | None) -> str:
        names = [f"operand_{place}" for place in range(arity)]
        parameters = [f"{'auto' if operands is None else _spelling(operands)} {name}" for name in names]
        copy_of_state = ""
        if self._state:
            parameters, names = ["const auto& bytes", *parameters], ["state", *names]
            copy_of_state = f"alignas({self._alignment}) auto state = bytes;"
        return f"""
            extern "C" __device__ void {self._name}({"void*, " * len(names)}void*);
            struct through_pointers {{
              auto operator()({", ".join(parameters)}) const {{
                {copy_of_state}
                {_spelling(result)} given_back{{}};
                {self._name}({"".join(f"&{name}, " for name in names)}&given_back);
                return given_back;
              }}
            }};"""


@lru_cache(maxsize=256)
def _linked(code: bytes | DeviceCode) -> lf.LinkedCode:
    """Calls are repeated only for the same object."""
    if isinstance(code, DeviceCode):
        return lf.LinkedCode(code.op_bytes, _KINDS[code.kind])
    return lf.LinkedCode(code, "lto_ir")


@lru_cache(maxsize=256)
def _state_type(size: int) -> DType:
    return np.dtype([("bytes", np.uint8, (size,))])


def _spelling(dtype: DType) -> str:
    if dtype.names:
        return f"item_{hashlib.sha256(repr(dtype.descr).encode()).hexdigest()[:16]}"
    return number_in_cpp(dtype)
