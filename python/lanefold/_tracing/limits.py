"""How large an op may grow. The compiler's time grows with inlined calls and unrolled loops."""

from __future__ import annotations

from .errors import Untraceable
from .values import Record, Value

MOST_STEPS = 2048
MOST_VALUES = 4096  # In one sequence or item, and among all that an op captures.
MOST_STATE_FIELDS = 512

TOO_LONG = f"it takes more than {MOST_STEPS} loop steps and calls, or a loop's length depends on the data"
TOO_MANY_CAPTURES = f"it captures more than {MOST_STATE_FIELDS} numbers: put them in an array"


def check_size(value: Value, copies: int = 1) -> None:
    """Stops counting at the limit, since tuples that share their parts can stand for billions of values."""
    count = 0
    pending = [value]
    while pending:
        held = pending.pop()
        parts = held.fields.values() if isinstance(held, Record) else held if isinstance(held, tuple) else ()
        count += len(parts) * copies
        if count > MOST_VALUES:
            raise Untraceable(f"a sequence or a struct holds more than {MOST_VALUES} values")
        pending.extend(parts)
