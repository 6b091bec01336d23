"""The parts of a template. Each is a tuple: a function that builds a value, and what it builds it from.

Tuples make a template immutable, and let Python hash and compare it without running any Python.
"""

import functools
import struct
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, MethodType
from typing import Any, TypeAlias

import numpy as np

Node: TypeAlias = tuple[Any, ...]
Members: TypeAlias = tuple[tuple[str, Node], ...]

DOUBLE = struct.Struct("d")


class Filling:
    """One use of a template. Functions and objects can lie on cycles, so they are in a table."""

    __slots__ = ("arrays", "made", "table")

    def __init__(self, table: tuple[Node, ...], arrays: Sequence[Any]) -> None:
        self.table = table
        self.arrays = arrays
        self.made: dict[int, Any] = {}

    def build(self, node: Node) -> Any:
        return node[0](node, self)

    def build_members(self, members: Members) -> dict[str, Any]:
        return {name: node[0](node, self) for name, node in members}


class Same:
    """Compares by its identity an object that may compare otherwise, or not hash."""

    def __init__(self, held: object) -> None:
        self.held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and self.held is other.held

    def __hash__(self) -> int:
        return id(self.held)


def hole(node: Node, filling: Filling) -> Any:
    return filling.arrays[node[1]]


def constant(node: Node, filling: Filling) -> Any:
    """Its type comes before it, which tells 1 from True, and None from the dtype that NumPy equates it to."""
    return node[2]


def same(node: Node, filling: Filling) -> Any:
    return node[1].held


def real(node: Node, filling: Filling) -> Any:
    """It is held as bytes, which tell zeros apart and match NaN."""
    return DOUBLE.unpack(node[1])[0]


def numpy_array(node: Node, filling: Filling) -> Any:
    """It is read-only, so that nothing is written to it in the belief that it is the original."""
    _, dtype, shape, content = node
    return np.ndarray(shape, dtype, content)


def numpy_scalar(node: Node, filling: Filling) -> Any:
    return numpy_array(node, filling)[()]


def plain_tuple(node: Node, filling: Filling) -> Any:
    return tuple([item[0](item, filling) for item in node[1]])


def named_tuple(node: Node, filling: Filling) -> Any:
    return tuple.__new__(node[2], plain_tuple(node, filling))


def plain_list(node: Node, filling: Filling) -> Any:
    return [item[0](item, filling) for item in node[1]]


def dictionary(node: Node, filling: Filling) -> Any:
    """A key that is a string stands for itself."""
    built = {}
    for key, item in node[1]:
        built[key if type(key) is str else filling.build(key)] = item[0](item, filling)
    return built


def constructed(node: Node, filling: Filling) -> Any:
    """An instance of a class that takes its parts as arguments."""
    return node[2](*plain_list(node, filling))


def partial(node: Node, filling: Filling) -> Any:
    callee, arguments, keywords = plain_list(node, filling)
    return functools.partial(callee, *arguments, **keywords)


def method(node: Node, filling: Filling) -> Any:
    return MethodType(filling.build(node[1]), filling.build(node[2]))


def record(node: Node, filling: Filling) -> Any:
    """Its constructor has checked these members before, and may not take them."""
    _, cls, members = node
    built = object.__new__(cls)
    for name, member in members:
        object.__setattr__(built, name, member[0](member, filling))
    return built


def iterator(node: Node, filling: Filling) -> Any:
    """Likewise, but faster, since its members are plain attributes. Most of them are constants."""
    _, cls, members = node
    built = object.__new__(cls)
    built.__dict__ = {
        name: each[2] if each[0] is constant else each[0](each, filling) for name, each in members
    }
    return built


def shared(node: Node, filling: Filling) -> Any:
    place = node[1]
    if place not in filling.made:
        entry = filling.table[place]
        entry[0](entry, filling, functools.partial(filling.made.__setitem__, place))
    return filling.made[place]


# The entries of the table. Each announces its object before it builds the parts, which may lead back to it.
Announce: TypeAlias = Callable[[Any], None]


def function(entry: Node, filling: Filling, announce: Announce) -> None:
    _, code, _file, module, variables, contents, defaults, keyword_defaults, annotations, attributes = entry
    names = {"__name__": module}
    cells = tuple([CellType() for _ in contents])
    built = FunctionType(code, names, None, None, cells)
    announce(built)
    for name, node in variables:
        names[name] = node[0](node, filling)
    for place, node in enumerate(contents):
        if node is not None:
            cells[place].cell_contents = node[0](node, filling)
    if defaults:
        built.__defaults__ = filling.build(defaults)
    if keyword_defaults:
        built.__kwdefaults__ = filling.build(keyword_defaults)
    if annotations:
        built.__annotations__ = filling.build_members(annotations)
    if attributes:
        vars(built).update(filling.build_members(attributes))


def mirror(entry: Node, filling: Filling, announce: Announce) -> None:
    _, cls, methods, attributes = entry
    built = cls()
    announce(built)
    built.__lanefold_methods__.update(filling.build_members(methods))
    vars(built).update(filling.build_members(attributes))
