"""The inputs and outputs of a sort."""

from typing import Any, NamedTuple

import lanefold as lf
from lanefold._operands.iterators import Items
from lanefold.compute._arguments import SortOrder


class DoubleBuffer:
    """Two arrays, of which `selector` names the one that holds the items. A sort may overwrite both."""

    def __init__(self, d_current: Any, d_alternate: Any) -> None:
        self.d_buffers = [d_current, d_alternate]
        self.selector = 0

    def current(self) -> Any:
        """The array that holds the items: before a sort its input, and afterwards its result."""
        return self.d_buffers[self.selector]

    def alternate(self) -> Any:
        """The other array."""
        return self.d_buffers[1 - self.selector]


class Sorted(NamedTuple):
    """The inputs of a sort, and its outputs by their keywords."""

    inputs: tuple[Items, ...]
    outputs: dict[str, Items]

    @property
    def has_values(self) -> bool:
        return len(self.inputs) == 2


def what_is_sorted(keys: Items, out_keys: Items | None, values: Items | None, out: Items | None) -> Sorted:
    """A `DoubleBuffer` is its own output."""
    (keys, out_keys), (values, out) = _with_output(keys, out_keys), _with_output(values, out)
    if keys is None or out_keys is None:
        raise lf.InvalidError("the keys need both an input and an output")
    if (values is None) != (out is None):
        raise lf.InvalidError("the values need both an input and an output, or neither")
    if values is None:
        return Sorted((keys,), {"out": out_keys})
    return Sorted((keys, values), {"out_keys": out_keys, "out": out})


def _with_output(source: Items | None, out: Items | None) -> tuple[Items, Items]:
    return (source.current(), source.alternate()) if isinstance(source, DoubleBuffer) else (source, out)


def select_results(*sources: Items | None) -> None:
    # By identity, so that one that serves as both keys and values turns only once.
    for buffers in {source for source in sources if isinstance(source, DoubleBuffer)}:
        buffers.selector = 1 - buffers.selector


def is_descending(order: SortOrder) -> bool:
    if not isinstance(order, SortOrder):
        raise TypeError(f"the order must be a SortOrder, not {order!r}")
    return order is SortOrder.DESCENDING
