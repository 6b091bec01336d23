"""What a call returns: new arrays, whose shapes and types are known before they are allocated."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from lanefold._arrays.frameworks import Framework
from lanefold._arrays.views import Axes
from lanefold._errors import UnsupportedError
from lanefold._operands.iterators import Items, ItemTuple, Iterator
from lanefold._operands.limits import MOST_ZIP_PARTS
from lanefold._runtime.call import Call
from lanefold._runtime.description import Node, Operand
from lanefold._types.dtypes import DType, field_types, has_array_fields, is_tuple, tuple_dtype
from lanefold._types.subarrays import is_subarray

# Given the outputs and the bytes of their counts, it gives the outputs at their true lengths.
Cut: TypeAlias = Callable[[Sequence[Any], bytes], list[Any]]

# The place of an array among a call's outputs, or for a tuple those of its members.
Nesting: TypeAlias = int | tuple["Nesting", ...]

# A call gives these only when it is asked to, after its other results.
OPTIONAL_OUTPUTS = ("total", "out_count", "out_counts")


class NewArray(Iterator):
    """An output that the call will allocate. `axes` transpose its `shape`, which is that of its memory."""

    array: Any = None
    fields: tuple["NewArray", ...] = ()  # They take its place where the result is a tuple of arrays.
    _slot: int

    def __init__(
        self, item: DType, shape: tuple[int, ...], axes: Axes = None, is_cleared: bool = False
    ) -> None:
        """It must be cleared if the work may leave some of it unwritten."""
        self.item = item
        self._shape = shape
        self.axes = axes
        self._is_cleared = is_cleared

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def _bind(self, call: Call, stored: DType | None) -> Operand:
        size = math.prod(self._shape)
        if _is_split(self.item, call):
            types = field_types(self.item)
            self.fields = tuple(NewArray(each, self.shape, self.axes, self._is_cleared) for each in types)
            parts = tuple(field._bind(call, field.item).node for field in self.fields)
            is_struct = not is_tuple(self.item)
            item = self.item if is_struct else tuple_dtype(types)
            return Operand(Node("zip", item, parts, detail=is_struct), size, (size,))
        self._slot = call.add((0, 0))
        return Operand(Node("buffer", self.item, slot=self._slot), size, (size,))

    def allocate(self, call: Call) -> None:
        for field in self.fields:
            field.allocate(call)
        if self.array is None and not self.fields:
            held = self.item[0] if is_subarray(self.item) else self.item
            self.array = call.allocate((*self.shape, *held.shape), held.base, self._is_cleared)
            call.slots[self._slot] = call.memory_of(self.array)


def _is_split(item: DType, call: Call) -> bool:
    if not item.names or is_subarray(item) or not (call.splits_records or call.splits_tuples):
        return False
    if call.splits_records:
        _check_splits(item)
        return True
    return is_tuple(item) and not has_array_fields(item) and _member_count(item) <= MOST_ZIP_PARTS


def _check_splits(item: DType) -> None:
    if has_array_fields(item) or len(field_types(item)) > MOST_ZIP_PARTS:
        raise UnsupportedError(
            f"the framework has no arrays of {item}, and a new result becomes a tuple of arrays only if it "
            f"has at most {MOST_ZIP_PARTS} fields, none of which is an array: give `out`"
        )


def _member_count(item: DType) -> int:
    return sum(map(_member_count, field_types(item))) if is_tuple(item) else 1


def names_an_output(parameter: str) -> bool:
    return parameter.startswith(("out", "total"))


@cache
def output_names(algorithm: Callable[..., Any]) -> list[str]:
    """In the order of the results."""
    parameters = inspect.signature(algorithm).parameters
    names = [name for name in parameters if names_an_output(name) and name != "out_value"]
    return sorted(names, key=OPTIONAL_OUTPUTS.__contains__)


def list_outputs(result: Items, outputs: list[Any]) -> Nesting:
    """Appends a result's arrays and iterators to `outputs`."""
    if isinstance(result, ItemTuple):
        return tuple(list_outputs(member, outputs) for member in result._bases)
    if isinstance(result, NewArray) and result.fields:
        return tuple(list_outputs(field, outputs) for field in result.fields)
    outputs.append(result.array if isinstance(result, NewArray) else result)
    return len(outputs) - 1


@dataclass(frozen=True, slots=True)
class Finish:
    """Makes a call's result of its outputs. It holds none of them, so replays can share it."""

    framework: Framework
    nestings: tuple[Nesting, ...]  # One for each result.
    new_axes: dict[int, Axes]  # By the places of the new ones among the results.
    cut: Cut | None

    def __call__(self, outputs: list[Any], counts: bytes | None, like: Any = None) -> Any:
        """Gives None, the only result, or a tuple of them."""
        results = [_nested(outputs, nesting) for nesting in self.nestings]
        if self.cut is not None and counts is not None:
            results = self.cut(results, counts)
        for place, axes in self.new_axes.items():
            results[place] = self._finished(results[place], axes, like)
        return results[0] if len(results) == 1 else tuple(results) or None

    def _finished(self, new: Any, axes: Axes, like: Any) -> Any:
        if type(new) is tuple:
            return tuple(self._finished(member, axes, like) for member in new)
        if axes is not None:
            axes = (*axes, *range(len(axes), len(new.shape)))  # Those of a subarray stay last.
        return self.framework.finish(like, new, axes)


def _nested(outputs: list[Any], nesting: Nesting) -> Any:
    if isinstance(nesting, int):
        return outputs[nesting]
    return tuple(_nested(outputs, member) for member in nesting)
