"""What a variable can hold while a function is traced.

Whatever is known at tracing time stands for itself: literal numbers, None, strings, ranges and tuples.
"""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from .errors import NeedsConstants, Untraceable
from .number_types import PYTHON_TYPES, DType, NumberType, is_number_class

Value: TypeAlias = Any
Bounds: TypeAlias = tuple[int, int]


class Recipe(NamedTuple):
    function: Callable[..., Any]
    inputs: tuple[Value, ...]


class PythonPart(NamedTuple):
    """The condition under which an integer of NumPy's type is one of Python's, and its bounds there."""

    holds: Value
    bounds: Bounds


@dataclass(frozen=True, eq=False)
class Expression:
    """A value that is computed when the op runs. It has no effects and cannot fail, so that both sides of a
    branch may be computed."""

    type: NumberType
    template: str  # C++, in which {0}, {1}, ... appear at most once and stand for the operands.
    operands: tuple[Expression, ...]
    captures: frozenset[str] | None  # The captured numbers that decide it, or None if data does too.
    path: str | None = None  # For a field of the state: the Python expression that gives its value.
    pointee: DType | None = None
    recipe: Recipe | None = None  # For a field of the state that Python computes from other ones.
    bounds: Bounds | None = None  # For an integer, if they are narrower than its type's.
    python: PythonPart | None = None  # For a mixed integer, whose only operand is the same but unmarked.
    is_variable: bool = False  # Whether statements assign to it.

    def __bool__(self) -> bool:
        raise AssertionError("an expression has no truth value at tracing time")


# The conditions that lead along one way through a function, each with its outcome.
Decisions: TypeAlias = tuple[tuple[Expression, bool], ...]

# Equal expressions are one object, so that they are computed once and branches on them can be matched up.
_expressions: weakref.WeakValueDictionary[object, Expression] = weakref.WeakValueDictionary()


def interned(key: object, made: Expression) -> Expression:
    return _expressions.setdefault((key, made.bounds), made)


def expression(
    number_type: NumberType, template: str, *operands: Expression, bounds: Bounds | None = None
) -> Expression:
    captures: frozenset[str] | None = frozenset()
    for operand in operands:
        captures = None if captures is None or operand.captures is None else captures | operand.captures
    made = Expression(number_type, template, operands, captures, bounds=bounds)
    return interned((number_type, template, tuple(map(id, operands))), made)


def variable(number_type: NumberType, bounds: Bounds | None = None) -> Expression:
    """It is zero until something is assigned to it, so its bounds must allow that."""
    return Expression(number_type, "", (), None, bounds=bounds, is_variable=True)


def state_field(
    number_type: NumberType, path: str, *, origin: str | None = None, bounds: Bounds | None = None
) -> Expression:
    """`origin` is the captured number that `path` is a part of, if it is not the whole."""
    made = Expression(number_type, "", (), frozenset([origin or path]), path, bounds=bounds)
    return interned((number_type, path, origin), made)


def in_order_of_need(
    outputs: list[Expression], needs: Callable[[Expression], Sequence[Expression]]
) -> list[Expression]:
    """Each after what it needs. The order depends on structure alone, so equal ops get equal source."""
    ordered: dict[Expression, None] = {}
    pending = outputs[::-1]
    while pending:
        missing = [needed for needed in needs(pending[-1]) if needed not in ordered]
        if missing:
            pending.extend(reversed(missing))
        else:
            ordered.setdefault(pending.pop())
    return list(ordered)


@dataclass(frozen=True)
class Record:
    """A struct, a zip's item or a named tuple. Only the last has no dtype."""

    fields: dict[str, Value]
    dtype: DType | None
    cls: Value = None


class List(tuple[Value, ...]):
    """A list. See `changes.py` for how it changes."""


class Vector(tuple[Value, ...]):
    """An array inside an item. Arithmetic applies to each element."""


class Matrix(Vector):
    """An array of any number of dimensions that is an item by itself, or that the op has made."""


@dataclass(frozen=True, eq=False)
class LongSequence:
    """A captured list or tuple that is too long to take apart. It has a length, and items at fixed places."""

    path: str
    length: int

    @property
    def description(self) -> str:
        return f"a captured sequence of {self.length}"


@dataclass(frozen=True, eq=False)
class Indexed:
    """A sequence whose items can be found by a position that is known only when the op runs."""

    count: Value
    at: Callable[[Value], Value]


# It gives the fold so far with one more item in it, and whether the fold is complete.
FoldStep: TypeAlias = Callable[[Value, Value], tuple[Value, Value]]

serial_numbers = itertools.count()


@dataclass(frozen=True, eq=False)
class Cursor:
    """An iterator at one point of its life. A step leaves it as it is, and gives the one that follows."""

    step: Callable[[], Step]
    # Only a new iterator has these two: the sequence of its items, and a way to fold them from a start.
    indexed: Indexed | None = None
    fold: Callable[[Value, FoldStep], Value] | None = None
    sources: tuple[Cursor, ...] = ()  # The iterators from which `indexed` takes its items.
    calls_a_function: bool = False  # Whether finding an item may store or raise.
    uses: list[Decisions] = field(default_factory=list)
    serial_number: int = field(default_factory=serial_numbers.__next__)
    description = "an iterator"


Step: TypeAlias = tuple[Value, Cursor] | None


@dataclass(frozen=True, eq=False)
class Walk:
    """The iterator of a rolled `for` loop."""

    sequence: Indexed
    position: Value
    description = "an iterator"


@dataclass(frozen=True)
class Unusable:
    """A variable with no single value. That is an error only if it is read."""

    reason: str


UNASSIGNED = Unusable("it may not have been assigned")
NOTHING_YET = object()  # A fold before its first item. Where routes meet, any other value will do for it.


def is_constant_number(value: Value) -> bool:
    return type(value) in PYTHON_TYPES or is_number_class(type(value))


def is_number(value: Value) -> bool:
    return isinstance(value, Expression) or is_constant_number(value)


def is_mixed(value: Value) -> bool:
    return isinstance(value, Expression) and value.python is not None


def type_of(value: Value) -> NumberType:
    if isinstance(value, Expression):
        return value.type
    if not is_constant_number(value):
        raise Untraceable(f"a number is needed here, not {describe(value)}")
    return PYTHON_TYPES.get(type(value)) or NumberType(value.dtype)


def fixed(value: Value, role: str) -> Value:
    """The value, which must be known at tracing time."""
    if not isinstance(value, Expression):
        return value
    if value.captures:
        raise NeedsConstants(value.captures)
    raise Untraceable(f"{role} depends on the data")


def describe(value: Value) -> str:
    if value is None:
        return "None"
    if is_number(value):
        return "a number"
    if isinstance(value, Record):
        return f"a struct with the fields {', '.join(value.fields)}"
    if isinstance(value, tuple):
        return f"a sequence of {len(value)}"
    return str(getattr(value, "description", f"a {type(value).__name__}"))
