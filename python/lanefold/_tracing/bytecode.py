"""A function's code, decoded once however often it is called."""

from __future__ import annotations

import dis
import sys
from types import CodeType

_HANDLES_EXCEPTIONS = ("SETUP_FINALLY", "PUSH_EXC_INFO")


class Bytecode:
    def __init__(self, code: CodeType) -> None:
        steps = list(dis.get_instructions(code))
        self.instructions = {step.offset: step for step in steps}
        self.successors = dict(zip(self.instructions, list(self.instructions)[1:], strict=False))
        self.loop_ends = _loop_ends(steps)
        self.exception_handlers = [step.offset for step in steps if step.opname in _HANDLES_EXCEPTIONS]
        # Variables go by their slots, since one name can have two: a comprehension's own, and an outer one.
        shares_slots = sys.version_info >= (3, 11)
        cells = [name for name in code.co_cellvars if not (shares_slots and name in code.co_varnames)]
        self.slot_names = (*code.co_varnames, *cells, *code.co_freevars)
        self.first_free_slot = len(self.slot_names) - len(code.co_freevars)


def _loop_ends(instructions: list[dis.Instruction]) -> dict[int, int]:
    """For each target of a backward jump, the last offset of its loop."""
    jumps = [step for step in instructions if step.opcode in dis.hasjrel or step.opcode in dis.hasjabs]
    ends = {jump.argval: jump.offset for jump in jumps if jump.argval <= jump.offset}
    # A `while` has two starts: its test, for `continue`, and its body.
    for start in sorted(ends, reverse=True):
        ends[start] = max(end for inner, end in ends.items() if start <= inner <= ends[start])
    return ends
