"""Takes a value apart into the nodes of a template and its arrays."""

from __future__ import annotations

import inspect
import types
import typing
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from lanefold._errors import UnsupportedError
from lanefold._operands.iterators import Iterator
from lanefold._operands.ops import Op
from lanefold._staging import nodes
from lanefold._staging.kinds import (
    Kind,
    is_library_function,
    keeps_identity,
    kind_of,
    members_of_record,
    methods_of_record,
)
from lanefold._staging.mirrors import CALL, mirror_class
from lanefold._staging.nodes import Members, Node
from lanefold._staging.reads import ANY_USE, Use, reads_of
from lanefold._tracing.classes import is_record_class
from lanefold._tracing.limits import MOST_VALUES
from lanefold._tracing.signatures import annotations_of, resolve_annotation
from lanefold._types.dtypes import check_may_be_read
from lanefold._types.structs import is_struct_class

MOST_PARTS = 4 * MOST_VALUES
TOO_LARGE = (
    f"the arguments of a call that is differentiated or compiled, with all that its ops capture, hold more "
    f"than {MOST_PARTS} values or contain themselves: put numbers in an array"
)

_MISSING: Any = object()
_LAZY_IMPORT = getattr(types, "LazyImportType", None)
_PLAIN = frozenset({type(None), bool, int, str})


class _Entry:
    """A function or an object in the table. It gains attributes as code is found that reads them."""

    __slots__ = ("attributes", "head", "held", "methods", "node", "read", "uses")

    def __init__(self, held: Any, place: int) -> None:
        self.held = held
        self.node: Node = (nodes.shared, place)
        self.head: Node = ()
        self.attributes: dict[str, Node] = {}
        self.methods: dict[str, Node] = {}
        self.read: dict[str, Any] = {}
        self.uses: set[Use] = set()

    def finished(self) -> Node:
        attributes = tuple(self.attributes.items())
        if type(self.held) is FunctionType:
            return (*self.head, attributes)
        return (*self.head, tuple(self.methods.items()), attributes)


class Splitter:
    __slots__ = ("_entries", "_holes", "_is_array", "_loose_names", "_methods", "_parts_left", "arrays")

    def __init__(self, is_array: Callable[[Any], bool]) -> None:
        self.arrays: list[Any] = []
        self._is_array = is_array
        self._holes: dict[int, Node] = {}
        self._entries: dict[int, _Entry] = {}
        self._loose_names: dict[str, None] = {}
        self._methods: dict[FunctionType, str] = {}  # Those of record classes, with their names.
        self._parts_left = MOST_PARTS

    def visit(self, value: Any, use: Use = ANY_USE) -> Node:
        """The commonest types come first, since every call with gradients passes here."""
        cls: type = type(value)
        if cls in _PLAIN:
            return (nodes.constant, cls, value)
        if cls is tuple:
            return (nodes.plain_tuple, self._items(value))
        if cls is dict:
            return self._dictionary(value)
        if cls is float:
            return (nodes.real, nodes.DOUBLE.pack(value))
        if cls is FunctionType:
            return self._function(value, use)
        if cls is list:
            return (nodes.plain_list, self._items(value))
        if self._is_array(value):
            return self._holes.get(id(value)) or self._new_hole(value)
        if cls is MethodType:
            return (nodes.method, self.visit(value.__func__), self._receiver(value))
        return self._by_kind(value, kind_of(cls), use)

    def table(self) -> tuple[Node, ...]:
        """Completes the functions and objects that `visit` has met."""
        if not self._entries:
            return ()
        self._complete()
        if self._methods:
            self._refuse_arrays_in_methods()
        return tuple([entry.finished() for entry in self._entries.values()])

    def _complete(self) -> None:
        while self._loose_names and self._read_loose_names():
            pass

    def _by_kind(self, value: Any, kind: Kind, use: Use) -> Node:
        match kind:
            case Kind.OBJECT:
                return self._object(value, use)
            case Kind.CONSTANT:
                return (nodes.constant, type(value), value)
            case Kind.RECORD:
                return self._record(value)
            case Kind.NUMPY_SCALAR:
                return (nodes.numpy_scalar, value.dtype, (), np.asarray(value).tobytes())
            case Kind.NAMED_TUPLE:
                self._note_methods(type(value))
                return (nodes.named_tuple, self._items(tuple.__getitem__(value, slice(None))), type(value))
            case Kind.TUPLE:
                return self.visit(tuple(value))
            case Kind.REAL:
                return self.visit(float(value))
            case Kind.COMPLEX:
                return (nodes.constructed, self._items((value.real, value.imag)), complex)
            case Kind.PARTIAL:
                return (nodes.partial, self._items((value.func, value.args, value.keywords)))
            case Kind.SYMBOL:
                return self.visit(specialised(value))
            case Kind.HOST_ARRAY if not isinstance(value, np.ma.MaskedArray):
                return _host_array(np.asarray(value))
        raise UnsupportedError(
            f"a call that is differentiated or compiled cannot also use an array of the type "
            f"{type(value).__module__}.{type(value).__name__}: convert it to the framework of the others"
        )

    def _spend(self, parts: int) -> None:
        self._parts_left -= parts
        if self._parts_left < 0:
            raise UnsupportedError(TOO_LARGE)

    def _new_hole(self, array: Any) -> Node:
        node = self._holes[id(array)] = (nodes.hole, len(self.arrays))
        self.arrays.append(array)
        return node

    def _items(self, items: Collection[Any]) -> tuple[Node, ...]:
        self._spend(len(items))
        return tuple(map(self.visit, items))

    def _dictionary(self, mapping: Mapping[Any, Any]) -> Node:
        self._spend(len(mapping))
        pairs = []
        for key, item in mapping.items():
            pairs.append((key if type(key) is str else self.visit(key), self.visit(item)))
        return (nodes.dictionary, tuple(pairs))

    def _record(self, record: Any) -> Node:
        self._note_methods(type(record))
        members = members_of_record(record)
        self._spend(len(members))
        if is_struct_class(type(record)):
            check_may_be_read(tuple(members.values()))
        takes_mappings = isinstance(record, Op)
        visited = []
        for name, member in members.items():
            is_mapping = takes_mappings and isinstance(member, Mapping)
            visited.append((name, self._dictionary(member) if is_mapping else self.visit(member)))
        return (
            nodes.iterator if isinstance(record, Iterator) else nodes.record,
            type(record),
            tuple(visited),
        )

    # Record classes keep their identity, and so their methods keep what they capture.

    def _note_methods(self, candidate: Any) -> None:
        if is_record_class(candidate):
            self._methods.update((method, name) for name, method in methods_of_record(candidate))

    def _refuse_arrays_in_methods(self) -> None:
        """Such an array could be no hole, so it would silently get no gradient."""
        probe = Splitter(self._is_array)
        probe._methods, probe._loose_names = dict(self._methods), dict(self._loose_names)
        while (method := probe._unvisited_method()) is not None:
            probe.visit(method)
            probe._complete()
            if probe.arrays:
                raise UnsupportedError(
                    f"{method.__qualname__} captures an array, which in a call that is differentiated or "
                    "compiled no method of a struct or a named tuple can: pass the array to it"
                )

    def _unvisited_method(self) -> FunctionType | None:
        for method, name in self._methods.items():
            is_operator = name.startswith("__") and name not in ("__repr__", "__str__")
            is_new = id(method) not in self._entries and not is_library_function(method)
            if is_new and (is_operator or name in self._loose_names):
                return method
        return None

    # Functions

    def _function(self, function: FunctionType, use: Use) -> Node:
        entry = self._entries.get(id(function))
        if entry is None:
            if is_library_function(function):
                return (nodes.constant, FunctionType, function)
            entry = self._new_entry(function)
            entry.head = self._definition(function)
        if function.__dict__:
            self._apply(entry, use)
        return entry.node

    def _definition(self, function: FunctionType) -> Node:
        code, names = function.__code__, function.__globals__
        reads = reads_of(code)
        self._loose_names.update(reads.loose_names)
        variables = []
        for name, use in reads.globals.items():
            if name in names:
                variables.append((name, self.visit(_global(names, name), use)))
        contents = tuple(map(self._cell, function.__closure__ or (), reads.cells))
        defaults, keyword_defaults = function.__defaults__, function.__kwdefaults__
        return (
            nodes.function,
            code,
            code.co_filename,  # Code from different files can be equal.
            names.get("__name__"),
            tuple(variables),
            contents,
            self.visit(defaults) if defaults else None,
            self.visit(keyword_defaults) if keyword_defaults else None,
            self._item_annotations(function),
        )

    def _item_annotations(self, function: FunctionType) -> Members:
        """Those that give a type. Postponed ones are resolved now, as the names in them may change."""
        kept = []
        for name, annotation in annotations_of(function).items():
            with suppress(Exception):
                resolved = (
                    resolve_annotation(function, annotation) if isinstance(annotation, str) else annotation
                )
                if isinstance(resolved, type | np.dtype) or typing.get_origin(resolved) is tuple:
                    hash(resolved)
                    kept.append((name, (nodes.constant, type(resolved), resolved)))
                    for part in (resolved, *typing.get_args(resolved)):
                        self._note_methods(part)
        return tuple(kept)

    def _cell(self, cell: types.CellType, use: Use) -> Node | None:
        try:
            content = cell.cell_contents
        except ValueError:
            return None  # The variable has no value yet.
        return self.visit(content, use)

    def _receiver(self, method: MethodType) -> Node:
        function = method.__func__
        use = reads_of(function.__code__).receiver if type(function) is FunctionType else ANY_USE
        return self.visit(method.__self__, use)

    # Objects

    def _object(self, held: Any, use: Use) -> Node:
        entry = self._entries.get(id(held))
        if entry is None:
            if _keeps_identity(held):
                self._note_methods(held)
                return (nodes.same, nodes.Same(held))
            if callable(held) and type(compiled := _attribute(held, CALL)) is FunctionType:
                return self.visit(compiled, use)
            entry = self._new_entry(held)
            name = held.__name__ if isinstance(held, type | types.ModuleType) else type(held).__name__
            entry.head = (nodes.mirror, mirror_class(name, _call_of(held) is not _MISSING))
        self._apply(entry, use)
        return entry.node

    def _new_entry(self, held: Any) -> _Entry:
        self._spend(1)
        entry = self._entries[id(held)] = _Entry(held, len(self._entries))
        return entry

    def _apply(self, entry: _Entry, use: Use) -> None:
        if use in entry.uses:
            return
        entry.uses.add(use)
        for name, use_of_attribute in use.attributes.items():
            self._read(entry, name, use_of_attribute)
        if use.escapes and callable(entry.held):
            self._read(entry, CALL, ANY_USE)

    def _read(self, entry: _Entry, name: str, use: Use) -> None:
        owner = entry.held
        if name not in entry.read:
            entry.read[name] = _call_of(owner) if name == CALL else _attribute(owner, name)
        found = entry.read[name]
        if found is _MISSING:
            return
        if type(found) is MethodType and found.__self__ is owner and type(owner) is not FunctionType:
            entry.methods[name] = self.visit(found.__func__)
            self._receiver(found)
        else:
            entry.attributes[name] = self.visit(found, use)

    def _read_loose_names(self) -> bool:
        """Any code may be handed an object that has escaped. Gives whether there was anything new to read."""
        settled = self._progress()
        pending = list(self._entries.values())
        for entry in pending:
            if any(use.escapes for use in entry.uses):
                for name in list(self._loose_names):
                    self._read_loosely(entry, name, pending)
        return self._progress() != settled

    def _read_loosely(self, entry: _Entry, name: str, pending: list[_Entry]) -> None:
        """Follows a long chain of objects in one round, and without recursion."""
        count = len(self._entries)
        self._read(entry, name, ANY_USE)
        if len(self._entries) > count and id(entry.read[name]) in self._entries:
            pending.append(self._entries[id(entry.read[name])])

    def _progress(self) -> tuple[int, int]:
        return len(self._loose_names), sum(len(entry.uses) for entry in self._entries.values())


def _global(names: dict[str, Any], name: str) -> Any:
    """Only a read by name completes a `lazy import`."""
    held = names[name]
    return eval(name, names) if type(held) is _LAZY_IMPORT else held


def _attribute(owner: object, name: str) -> Any:
    """The op may never read it, so a failure is left for the tracer to find."""
    try:
        return getattr(owner, name)
    except Exception:
        return _MISSING


def _keeps_identity(held: object) -> bool:
    try:
        return keeps_identity(held)
    except Exception:  # Its `__getattr__` may raise anything for a name that it does not know.
        return False


def _call_of(held: object) -> Any:
    """The method that calls an instance."""
    if not callable(held) or isinstance(held, type | FunctionType):
        return _MISSING
    if type(method := _attribute(held, CALL)) is MethodType:
        return method
    function = inspect.getattr_static(type(held), "__call__", None)
    return MethodType(function, held) if type(function) is FunctionType else _MISSING


def specialised(symbol: Any) -> bool | int | float:
    """One of PyTorch's symbolic numbers, which notes that the graph now depends on its value."""
    convert: Any = {"SymBool": bool, "SymInt": int, "SymFloat": float}[type(symbol).__name__]
    number: bool | int | float = convert(symbol)
    return number


def _host_array(array: np.ndarray[Any, Any]) -> Node:
    if array.dtype.hasobject:
        raise UnsupportedError("arrays of Python objects are not supported")
    return (nodes.numpy_array, array.dtype, array.shape, array.tobytes())
