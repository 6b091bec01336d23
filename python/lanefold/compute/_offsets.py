"""Starts and ends of segments, as Lanefold's segmented calls take them."""

import lanefold as lf
from lanefold._arrays.frameworks import framework_of
from lanefold._arrays.streams import Stream, stream_handle
from lanefold._arrays.views import dimensions_of
from lanefold._operands.iterators import Items, JoinedOffsets
from lanefold.compute._proxies import ProxyArray

# The options of a call that give its segments.
Segments = dict[str, Items]


def segments_of(starts: Items, ends: Items, stream: Stream | None, may_join: bool = True) -> Segments:
    """Work on adjacent segments takes fewer launches."""
    if may_join and _are_adjacent(starts, ends, stream):
        return {"offsets": JoinedOffsets(starts, ends)}
    return {"begins": starts, "ends": ends}


def segments_to_compile(starts: Items, ends: Items, may_join: bool = True) -> list[Segments]:
    """Proxies do not tell whether the arrays will be adjacent."""
    if not (isinstance(starts, ProxyArray) or isinstance(ends, ProxyArray)):
        return [segments_of(starts, ends, None, may_join)]
    apart = segments_of(starts, ends, None, may_join=False)
    are_alike = isinstance(starts, ProxyArray) and isinstance(ends, ProxyArray) and starts.dtype == ends.dtype
    return [apart, {"offsets": starts}] if may_join and are_alike else [apart]


def _are_adjacent(starts: Items, ends: Items, stream: Stream | None) -> bool:
    """Whether they are `offsets[:-1]` and `offsets[1:]` of one array."""
    if isinstance(starts, lf.Iterator) or isinstance(ends, lf.Iterator):
        return False
    first, second = (framework_of(array).view(array, stream_handle(stream)) for array in (starts, ends))
    if first.dtype != second.dtype or first.dtype.kind not in "iu":
        return False
    if first.size == 0 or second.size == 0 or dimensions_of(first) or dimensions_of(second):
        return False
    item_bytes = first.dtype.itemsize
    return second.address - first.address == item_bytes and first.address % item_bytes == 0
