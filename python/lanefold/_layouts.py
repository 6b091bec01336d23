"""Expresses an array of any layout as an iterator over its items in C order."""

import contextlib
from typing import Any

import numpy as np

from lanefold._call import Call
from lanefold._description import Node, Operand, SourceOp, State
from lanefold._dtypes import INT64, alignment_of, has_gaps
from lanefold._errors import InvalidError
from lanefold._views import View, dimensions_of

_MOST_OVERLAP_WORK: Any = 10_000  # NumPy's annotations allow only 0 and -1.

# By this entry the library knows an array's own layout, whose positions need no check.
_POSITION_ENTRY = "lanefold::detail::position_in_layout"
_POSITION_SOURCE = """
// An op has a namespace of its own, in which these two would hide the library's.
namespace lanefold { using namespace ::lanefold; }
namespace lanefold::detail {
using namespace ::lanefold::detail;
int64_t position_in_layout(const auto& layout, int64_t index) {
  int64_t position = layout.first;
  for (int axis = sizeof layout.lengths / sizeof(int64_t) - 1; axis >= 0; --axis) {
    position += index % layout.lengths[axis] * layout.strides[axis];
    index /= layout.lengths[axis];
  }
  return position;
}
}
"""


def bind_array(array: object, call: Call, is_written: bool) -> Operand:
    view = call.view(array)
    if is_written and view.is_read_only:
        raise InvalidError("the output is read-only")
    item_bytes = view.dtype.itemsize
    if item_bytes == 0:
        raise InvalidError(f"the type {view.dtype} has no size")

    dimensions = dimensions_of(view)
    if is_written and any(stride == 0 for _, stride in dimensions):
        raise InvalidError("the output is a broadcast array, whose items share their memory")
    is_misaligned = view.size > 0 and view.address % alignment_of(view.dtype) != 0
    would_clobber = is_written and _may_hide_fields(view)
    if is_misaligned or would_clobber or any(stride % item_bytes for _, stride in dimensions):
        view, dimensions = call.aligned_copy(view, is_written), []

    if dimensions:
        node = _bind_strided(view, [(length, stride // item_bytes) for length, stride in dimensions], call)
    else:
        node = Node("buffer", view.dtype, slot=call.add((view.address, view.size * item_bytes)))
    return Operand(node, view.size, view.shape)


def refuse_overlap(items: object, out: object, count: int, call: Call) -> None:
    """The library sees overlap only in simple layouts, and not in `transform(a.T, out=a)`."""
    if not (isinstance(items, np.ndarray) and isinstance(out, np.ndarray)):
        return
    read, written = call.view(items), call.view(out)
    if not (read.strides or written.strides) or not count == read.size == written.size:
        return
    places = [(view.address, view.dtype.itemsize, dimensions_of(view)) for view in (read, written)]
    # The exact answer can take exponential time.
    with contextlib.suppress(np.exceptions.TooHardError):
        if places[0] != places[1] and np.shares_memory(items, out, _MOST_OVERLAP_WORK):
            raise InvalidError("the output overlaps the input without being exactly the same items")


def _may_hide_fields(view: View) -> bool:
    """Items are stored whole, but the gaps in a view such as `rows[["a", "c"]]` hold the other fields."""
    if not has_gaps(view.dtype) or not isinstance(view.owner, np.ndarray):
        return False
    base = view.owner.base
    return base is not None and not (isinstance(base, np.ndarray) and base.dtype == view.dtype)


def _bind_strided(view: View, dimensions: list[tuple[int, int]], call: Call) -> Node:
    """The strides count items."""
    reaches = [(length - 1) * stride for length, stride in dimensions]
    first = -sum(reach for reach in reaches if reach < 0)
    span = sum(map(abs, reaches)) + 1
    item = view.dtype
    node = Node("buffer", item, slot=call.add((view.address - first * item.itemsize, span * item.itemsize)))

    stride = dimensions[0][1]
    if len(dimensions) > 1 or stride == 0:
        return Node("permutation", item, (node, _bind_positions(view.size, first, dimensions, call)))
    if abs(stride) > 1:
        node = Node("strided", item, (node,), call.add_integer(abs(stride)))
    return Node("reverse", item, (node,)) if stride < 0 else node


def _bind_positions(size: int, first: int, dimensions: list[tuple[int, int]], call: Call) -> Node:
    rank = (len(dimensions),)
    layout = np.dtype([("first", INT64), ("lengths", INT64, rank), ("strides", INT64, rank)])
    lengths, strides = zip(*dimensions, strict=True)
    state = State(layout, (), call.add(np.array((first, lengths, strides), layout).tobytes()))
    positions = Node("generate", INT64, op=SourceOp(_POSITION_ENTRY, _POSITION_SOURCE, INT64, state))
    return Node("take", INT64, (positions,), call.add_integer(size))
