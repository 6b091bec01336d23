"""The table of what each bytecode instruction does, and what its entries share."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dis import Instruction

from .frame import Handler
from .values import Unusable

PYTHON = sys.version_info[:2]
HANDLERS: dict[str, Handler] = {}
EMPTY_SLOT = Unusable("it is no value")  # Such as one of the two under a call's arguments.


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


def count_of(step: Instruction) -> int:
    return step.arg or 0
