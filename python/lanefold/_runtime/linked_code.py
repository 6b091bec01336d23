"""Code that ops and kernels declare, and that is defined elsewhere."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from lanefold._errors import InvalidError
from lanefold._native import Module
from lanefold._operands.arguments import check_text, check_types

CodeKind: TypeAlias = Literal["source", "ptx", "cubin", "fatbin", "object", "archive", "lto_ir"]

# In the order of lanefold.h's enumerators, from LF_CODE_SOURCE.
KINDS: tuple[CodeKind, ...] = ("source", "ptx", "cubin", "fatbin", "object", "archive", "lto_ir")

_KIND_BY_SUFFIX: dict[str, CodeKind] = {
    ".cu": "source",
    ".cpp": "source",
    ".ptx": "ptx",
    ".cubin": "cubin",
    ".fatbin": "fatbin",
    ".o": "object",
    ".a": "archive",
    ".ltoir": "lto_ir",
}


class LinkedCode:
    """Source or compiled code to link into every plan that needs it.

    Args:
        content: Text or bytes, or a `pathlib.Path`, which is read at once.
        kind: By default "source", or what the path's suffix says.
        name: For messages and debuggers.
        code: Other code that this code needs.
        cooperative: It synchronises the grid, so only a `Kernel` can link it.
        set_up: Called with the plan's `Module` before its first work on each device.
        tear_down: Called with the same module when the plan is destroyed.
    """

    def __init__(
        self,
        content: str | bytes | os.PathLike[str],
        kind: CodeKind | None = None,
        *,
        name: str | None = None,
        code: Sequence["LinkedCode"] = (),
        cooperative: bool = False,
        set_up: Callable[[Module], object] | None = None,
        tear_down: Callable[[Module], object] | None = None,
    ) -> None:
        if isinstance(content, os.PathLike):
            path = Path(content)
            content = path.read_bytes()
            kind = kind or _KIND_BY_SUFFIX.get(path.suffix)
            name = name or str(path)
        else:
            kind = kind or "source"
        if kind is None or kind not in KINDS:
            raise InvalidError(f"the kind of {name or 'linked code'} must be one of {KINDS}")
        check_text(name, "`name`")

        self.content = content.encode() if isinstance(content, str) else bytes(memoryview(content))
        self.kind = kind
        self.name = name
        self.code = tuple(code)
        check_types(self.code, (LinkedCode,), "each of `code`")
        self.cooperative = cooperative
        self.set_up = set_up
        self.tear_down = tear_down

        # Each piece is listed once, since a walk of needs that are shared can take exponential time.
        own = (self.content, kind, name, cooperative, set_up, tear_down)
        needed = dict.fromkeys(piece for other in self.code for piece in other._pieces)
        self._pieces: tuple[object, ...] = (*needed, own)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LinkedCode) and self._pieces == other._pieces

    def __hash__(self) -> int:
        return hash(self._pieces)
