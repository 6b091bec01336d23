"""Nested tuples, in which calls take and give their arrays."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

# A leaf, or a tuple of trees.
Tree: TypeAlias = Any


def leaves(tree: Tree) -> list[Any]:
    if type(tree) is not tuple:
        return [tree]
    if tuple not in map(type, tree):
        return list(tree)
    return [leaf for member in tree for leaf in leaves(member)]


def nested_like(tree: Tree, replacements: Iterable[Any]) -> Tree:
    return _nested(tree, iter(replacements))


def mapped(change: Callable[[Any], Any], tree: Tree) -> Tree:
    return nested_like(tree, map(change, leaves(tree)))


def _nested(tree: Tree, replacements: Iterator[Any]) -> Tree:
    if type(tree) is not tuple:
        return next(replacements)
    return tuple(_nested(member, replacements) for member in tree)
