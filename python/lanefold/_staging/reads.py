"""What a function's code can read from outside itself: which globals, and which attributes of what."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_MOST_CODES = 4096


@dataclass(eq=False)
class Use:
    """What code does with one value."""

    attributes: dict[str, Use] = field(default_factory=dict)
    # Whether it is also called, passed on or stored, after which any code may read its attributes.
    escapes: bool = False

    def of_attribute(self, name: str) -> Use:
        return self.attributes.setdefault(name, Use())


ANY_USE = Use(escapes=True)


class Reads:
    """Those of some code, and of all the code that is defined in it."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.globals: dict[str, Use] = {}
        self.cells = [Use() for _ in code.co_freevars]
        # The use of its first parameter, which in a method is `self`.
        self.receiver = Use(escapes=code.co_argcount == 0)
        # The attributes that it reads of values that it did not find outside, and which may have escaped.
        self.loose_names: dict[str, None] = {}

        variables = dict(zip(code.co_freevars, self.cells, strict=True))
        if code.co_argcount:
            variables[code.co_varnames[0]] = self.receiver
        self._scan(code, variables)

    def _scan(self, code: CodeType, variables: dict[str, Use]) -> None:
        latest, is_loose = Use(), True
        for step, is_jump_target in _steps(code):
            if step.opname in _ATTRIBUTE_LOADS and not is_jump_target:
                latest = latest.of_attribute(step.argval)
            else:
                latest.escapes = True
                latest = self._loaded_by(step, variables)
                is_loose = step.opname != "LOAD_GLOBAL" and latest not in self.cells
            if step.opname in _ATTRIBUTE_LOADS and is_loose:
                self.loose_names[step.argval] = None

        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self._scan(inner, {name: variables[name] for name in inner.co_freevars if name in variables})

    def _loaded_by(self, step: dis.Instruction, variables: dict[str, Use]) -> Use:
        """The use of the value that the step leaves on top of the stack."""
        if step.opname == "LOAD_GLOBAL":
            return self.globals.setdefault(step.argval, Use())
        if "LOAD_FAST" not in step.opname and step.opname != "LOAD_DEREF":
            return Use()
        # From Python 3.13 on, one step can name two variables.
        *beneath, top = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        for name in beneath:
            variables.get(name, Use()).escapes = True
        return variables.get(top, Use())


def _steps(code: CodeType) -> Iterator[tuple[dis.Instruction, bool]]:
    """Each instruction, and whether a jump leads to it or to its prefix."""
    is_jump_target = False
    for step in dis.get_instructions(code):
        is_jump_target |= step.is_jump_target
        if step.opname != "EXTENDED_ARG":
            yield step, is_jump_target
            is_jump_target = False


# By identity, since code is slow to hash. Each entry keeps its code alive.
_known: dict[int, Reads] = {}


def reads_of(code: CodeType) -> Reads:
    reads = _known.get(id(code))
    if reads is None:
        if len(_known) >= _MOST_CODES:
            _known.clear()
        reads = _known[id(code)] = Reads(code)
    return reads
