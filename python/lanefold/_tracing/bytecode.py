"""A function's code, decoded once however often it is called."""

from __future__ import annotations

import dis
import sys
from collections import defaultdict
from functools import cached_property
from types import CodeType

_HANDLES_EXCEPTIONS = ("SETUP_FINALLY", "PUSH_EXC_INFO")
_NEVER_FALL_THROUGH = (
    *("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD_NO_INTERRUPT"),
    *("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS"),
)


class Bytecode:
    def __init__(self, code: CodeType) -> None:
        steps = list(dis.get_instructions(code))
        self.instructions = {step.offset: step for step in steps}
        self.successors = dict(zip(self.instructions, list(self.instructions)[1:], strict=False))
        self.loop_ends = _loop_ends(steps)
        self.for_loops = _for_loops(steps)
        self.loop_starts = self.for_loops.union(self.loop_ends)
        self.exception_handlers = [step.offset for step in steps if step.opname in _HANDLES_EXCEPTIONS]
        # Variables go by their slots, since one name can have two: a comprehension's own, and an outer one.
        shares_slots = sys.version_info >= (3, 11)
        cells = [name for name in code.co_cellvars if not (shares_slots and name in code.co_varnames)]
        self.slot_names = (*code.co_varnames, *cells, *code.co_freevars)
        self.first_free_slot = len(self.slot_names) - len(code.co_freevars)

    @cached_property
    def loops_left_at(self) -> dict[int, list[int]]:
        """For each branch, the starts of the loops that one of its sides leaves for good."""
        sources = defaultdict(list)
        for offset in self.instructions:
            for target in self._targets_of(offset):
                sources[target].append(offset)

        left = defaultdict(list)
        for start, end in self.loop_ends.items():
            inside, pending = {start}, [start]
            while pending:
                found = {offset for offset in sources[pending.pop()] if start <= offset <= end} - inside
                inside |= found
                pending += found
            for offset in inside:
                if not inside.issuperset(self._targets_of(offset)):
                    left[offset].append(start)
        return left

    def _targets_of(self, offset: int) -> list[int]:
        step = self.instructions[offset]
        falls_through = step.opname not in _NEVER_FALL_THROUGH and offset in self.successors
        return ([step.argval] if _jumps(step) else []) + ([self.successors[offset]] if falls_through else [])


def _jumps(step: dis.Instruction) -> bool:
    return step.opcode in dis.hasjrel or step.opcode in dis.hasjabs


def _loop_ends(instructions: list[dis.Instruction]) -> dict[int, int]:
    """For each target of a backward jump, the last offset of its loop."""
    ends = {jump.argval: jump.offset for jump in filter(_jumps, instructions) if jump.argval <= jump.offset}
    # A `while` has two starts: its test, for `continue`, and its body.
    for start in sorted(ends, reverse=True):
        ends[start] = max(end for inner, end in ends.items() if start <= inner <= ends[start])
    return ends


def _for_loops(instructions: list[dis.Instruction]) -> set[int]:
    """Where each `for` asks for an item, which is at the instruction's prefix if it has one."""
    starts = set()
    start = None
    for step in instructions:
        start = step.offset if start is None else start
        if step.opname == "FOR_ITER":
            starts.add(start)
        if step.opname != "EXTENDED_ARG":
            start = None
    return starts
