"""What the library would refuse only as it runs, when other ranks may have written their outputs."""

from itertools import combinations
from typing import NamedTuple

from lanefold._call import Call
from lanefold._description import Operand
from lanefold._errors import InvalidError
from lanefold._iterators import Items, Iterator
from lanefold._views import dimensions_of


class _Span(NamedTuple):
    name: str
    begin: int
    end: int


def check_holds(name: str, output: Operand, count: int) -> None:
    if output.length is not None and output.length < count:
        raise InvalidError(f"{name} is too short: it holds {output.length} items, but needs {count}")


def check_apart(call: Call, used: dict[str, tuple[Items | None, int]], is_scan: bool) -> None:
    """`used` has each operand with the number of its items in use. Only contiguous arrays are compared."""
    spans = []
    for name, (items, count) in used.items():
        if items is None or isinstance(items, Iterator) or count == 0:
            continue
        view = call.view(items)
        if not dimensions_of(view):
            spans.append(_Span(name, view.address, view.address + count * view.dtype.itemsize))

    for first, second in combinations(spans, 2):
        if first.begin >= second.end or second.begin >= first.end:
            continue
        if (first.name, second.name) != ("the input", "the output"):
            raise InvalidError(f"{second.name} overlaps {first.name}")
        # A single result may replace the first item.
        if first.begin != second.begin or (is_scan and used[first.name][1] > 1 and first.end != second.end):
            raise InvalidError("the output overlaps the input without being exactly the same items")
