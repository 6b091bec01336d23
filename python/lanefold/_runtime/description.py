"""The structure of a call, without its addresses and values. Equal descriptions share a plan."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

import numpy as np

from lanefold._operands.built_ins import Builtin
from lanefold._runtime.linked_code import LinkedCode
from lanefold._types.dtypes import DType

# A structured dtype's fields that hold addresses, with the types that they point to.
Pointers: TypeAlias = tuple[tuple[str, DType], ...]
Callees: TypeAlias = tuple[tuple[str, "OpNode"], ...]

# The result type of an op that has none. NumPy would take None to equal float64.
NO_RESULT = np.dtype(np.void)


class State(NamedTuple):
    dtype: DType
    pointers: Pointers
    slot: int


class SourceOp(NamedTuple):
    entry: str
    source: str
    result: DType
    state: State | None = None
    code: tuple[LinkedCode, ...] = ()
    callees: Callees = ()
    commutative: bool = False
    name: str | None = None
    overloads: tuple[tuple[str, "SourceOp"], ...] = ()


OpNode: TypeAlias = Builtin | SourceOp


class Node(NamedTuple):
    """An iterator. Its form is the name of its constructor in lanefold.h, less `lf_iter_`."""

    form: str
    item: DType
    parts: tuple["Node", ...] = ()
    slot: int = 0
    op: OpNode | None = None
    detail: Hashable = None  # Whatever else sets it apart, such as a load hint.


class LayoutKind(NamedTuple):
    """The detail of a layout's node."""

    rank: int
    is_transposed: bool


# The iterators whose items are those of their first part.
REARRANGING_FORMS = ("take", "reverse", "strided", "permutation", "layout")

# The outputs that give their items to an op.
COMPUTING_FORMS = ("transform_output", "combine_output")


def structs_in(node: Node) -> list[DType]:
    """The structs among its items. A plain zip's item is none: the library compares and converts that."""
    if node.form == "zip" and not node.detail:
        return [struct for part in node.parts for struct in structs_in(part)]
    if node.form in REARRANGING_FORMS:
        return structs_in(node.parts[0])
    return [node.item] if node.item.names else []


def stored_as(output: Node) -> DType | None:
    """The type that an output converts its items to, or None if it drops them or gives them to an op."""
    if output.form in (*COMPUTING_FORMS, "discard"):
        return None
    return output.item if output.form in ("buffer", "zip") else stored_as(output.parts[0])


class Operand(NamedTuple):
    """An iterator in one call. Its length is None if it is unbounded."""

    node: Node
    length: int | None
    shape: tuple[int, ...] | None = None
    flattened: tuple[int, ...] | None = None  # The shape of arrays whose dimensions the iterator drops.


# An iterator or several, an op, a type, a slot, or None for a flag that is on.
Member: TypeAlias = Node | tuple[Node, ...] | OpNode | DType | int | None


class AlgorithmJob(NamedTuple):
    """A call of `lf_build`, with the members of the algorithm's signature by name."""

    algorithm: str
    members: tuple[tuple[str, Member], ...]


class Parameter(NamedTuple):
    role: str
    items: Node | None = None
    op: OpNode | None = None
    dtype: DType | None = None
    slot: int = 0
    any_length: bool = False


class KernelJob(NamedTuple):
    entry: str
    source: str
    parameters: tuple[Parameter, ...]
    code: tuple[LinkedCode, ...]
    callees: Callees
    cooperative: bool
    name: str | None


Job: TypeAlias = AlgorithmJob | KernelJob
