"""Limits on trees whose parts may be shared.

The library checks its limits too, but it gets each tree expanded, which can take exponential time.
"""

from typing import NamedTuple

from lanefold._errors import UnsupportedError


class Limit(NamedTuple):
    subject: str
    most: int

    def check(self, actual: int) -> None:
        if actual > self.most:
            raise UnsupportedError(f"{self.subject} is {actual}, above the limit of {self.most}")


# These are the limits of src/limits.hpp.
ITERATOR_DEPTH = Limit("the depth of an iterator tree", 32)
ITERATOR_NODES = Limit("the number of nodes in an iterator tree", 256)
OP_COUNT = Limit("the number of ops, callees or overloads", 1024)
MOST_ZIP_PARTS = 16

_MOST_TUPLE_MEMBERS = 16 << 10  # Each takes a byte or more of a kernel's parameters.


def check_tuple_size(value: object) -> None:
    if not isinstance(value, tuple):
        return
    pending, members = [value], 0
    while pending:
        current = pending.pop()
        members += len(current)
        if members > _MOST_TUPLE_MEMBERS:
            raise UnsupportedError(f"a tuple has more members than the limit of {_MOST_TUPLE_MEMBERS}")
        pending.extend(member for member in current if isinstance(member, tuple))
