"""A call's arguments without their arrays, so that it can be made again with others in their places."""

from collections.abc import Callable, Sequence
from typing import Any

from lanefold._errors import UnsupportedError
from lanefold._staging.digests import digest_of
from lanefold._staging.nodes import Filling, Node
from lanefold._staging.splitting import TOO_LARGE, Splitter


class Template:
    """A snapshot of a value, and of all that its functions can read, with holes where the arrays were.

    Templates are equal when they would compute the same from the same arrays.
    """

    __slots__ = ("_hash", "_root", "_table")

    def __init__(self, root: Node, table: tuple[Node, ...]) -> None:
        self._root = root
        self._table = table
        self._hash: int | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and self._root == other._root and self._table == other._table

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((self._root, self._table))
        return self._hash

    def __repr__(self) -> str:
        return f"<Template {self.digest()}>"

    def fill(self, arrays: Sequence[Any]) -> Any:
        """A new value, with these objects in the holes."""
        root = self._root
        return root[0](root, Filling(self._table, arrays))

    def digest(self) -> str:
        """A short name, which is the same in any process for the same source and values."""
        return digest_of(self._root, self._table)


def split(value: Any, is_array: Callable[[Any], bool]) -> tuple[Template, list[Any]]:
    """The value's template, and the distinct objects in it that `is_array` accepts, one for each hole.

    `is_array` is not asked about Python's own numbers, strings, containers and functions.
    """
    splitter = Splitter(is_array)
    try:
        root = splitter.visit(value)
        return Template(root, splitter.table()), splitter.arrays
    except RecursionError:
        raise UnsupportedError(TOO_LARGE) from None
