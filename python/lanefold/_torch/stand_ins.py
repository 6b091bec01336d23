"""Ordinary values that stand for Dynamo's variables, so that a template can be made of them.

What an op can reach is for `split` to find. So an object's attributes are read only when it asks for them.
"""

import dataclasses
import functools
import inspect
from collections.abc import Mapping
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from torch._dynamo.exc import TorchDynamoException

from lanefold._errors import UnsupportedError
from lanefold._operands.iterators import Iterator
from lanefold._operands.ops import Op
from lanefold._runtime.target import Target
from lanefold._staging.kinds import Kind, field_names, is_library_function, keeps_identity, kind_of
from lanefold._staging.mirrors import CALL, mirror_class
from lanefold._staging.reads import reads_of
from lanefold._staging.splitting import MOST_PARTS, TOO_LARGE
from lanefold._staging.templates import Template, split
from lanefold._torch.variables import Variable, Variables


@dataclasses.dataclass(frozen=True, eq=False)
class Hole:
    """A tensor, or an array of NumPy's that the graph holds as one."""

    variable: Variable
    is_tensor: bool


class _Object:
    """An instance, a class or a module."""

    __slots__ = ("__lanefold_read__",)
    __lanefold_read__: Any

    def __getattr__(self, name: str) -> Any:
        return self.__lanefold_read__(name)


class StandIns:
    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._parts_left = MOST_PARTS
        # By identity. Each entry keeps its key alive.
        self._made: dict[int, tuple[object, Any]] = {}
        # `split` takes an attribute that cannot be read for a missing one, but here the graph must break.
        self._failure: Exception | None = None

    def split(self, variable: Variable) -> tuple[Template, list[Hole]]:
        parts = split(self.of(variable), lambda part: isinstance(part, Hole))
        if self._failure is not None:
            raise self._failure
        return parts

    def of(self, variable: Variable) -> Any:
        if id(variable) in self._made:
            return self._made[id(variable)][1]
        return self._note(variable, self._make(variable))

    def _note(self, key: object, made: Any) -> Any:
        self._made[id(key)] = (key, made)
        return made

    def _make(self, variable: Variable) -> Any:
        variables = self._variables
        if variables.is_tensor(variable):
            return Hole(variable, is_tensor=True)
        if variables.is_numpy(variable):
            scalar = variables.numpy_scalar(variable)
            return Hole(variable, is_tensor=False) if scalar is None else scalar
        if variables.is_function(variable):
            return self._function(variable)

        cls = variables.type_of(variable)
        if cls is MethodType:
            return MethodType(*map(self.of, variables.parts_of_method(variable)))
        if cls is list:
            return self._items(variable)
        if cls is dict:
            return self._dictionary(variable)
        return self._by_kind(variable, cls)

    def _by_kind(self, variable: Variable, cls: type) -> Any:
        match Kind.RECORD if cls is Target else kind_of(cls):
            case Kind.TUPLE:
                return tuple(self._items(variable))
            case Kind.NAMED_TUPLE:
                return tuple.__new__(cls, self._items(variable))
            case Kind.PARTIAL:
                callee, arguments, keywords = (self._attribute(variable, name) for name in _OF_PARTIAL)
                return functools.partial(callee, *arguments, **keywords)
            case Kind.RECORD:
                return self._record(variable, cls)
            case Kind.OBJECT if cls is not type(None):
                return self._object(variable, cls)
        return self._variables.value(variable)

    def _spend(self, variable: Variable) -> None:
        self._parts_left -= self.of(self._variables.call(len, variable))
        if self._parts_left < 0:
            raise UnsupportedError(TOO_LARGE)

    def _items(self, variable: Variable) -> list[Any]:
        self._spend(variable)
        return list(map(self.of, self._variables.items(variable)))

    def _dictionary(self, variable: Variable) -> dict[Any, Any]:
        self._spend(variable)
        return {self.of(key): self.of(item) for key, item in self._variables.pairs(variable)}

    def _attribute(self, variable: Variable, name: str) -> Any:
        found = self._variables.attribute(variable, name)
        if found is None:
            raise AttributeError(name)
        return self.of(found)

    def _record(self, variable: Variable, cls: type) -> Any:
        record: Any = object.__new__(cls)
        is_iterator = issubclass(cls, Iterator)
        for name in self._variables.attribute_names(variable) if is_iterator else field_names(cls):
            object.__setattr__(record, name, self._field(variable, cls, name))
        return record

    def _field(self, record: Variable, cls: type, name: str) -> Any:
        field = self._variables.attribute(record, name)
        is_mapping = issubclass(cls, Op) and issubclass(self._variables.type_of(field), Mapping)
        return self._dictionary(field) if is_mapping else self.of(field)

    def _function(self, variable: Variable) -> Any:
        variables = self._variables
        original = variables.existing(variable)
        if original is not None and is_library_function(original):
            return variables.value(variable)
        if original is not None and id(original) in self._made:
            return self._made[id(original)][1]  # It is recursive, and Dynamo names it anew at each level.

        definition = variables.definition(variable)
        code = definition.code
        # Postponed annotations may name any global.
        names = dict(definition.globals)
        cells = {name: CellType() for name in code.co_freevars}
        function = self._note(variable, FunctionType(code, names, closure=tuple(cells.values())))
        self._note(original, function)
        for name in reads_of(code).globals:
            if name in names:
                names[name] = self.of(variables.captured(variable, name))
        for name, cell in cells.items():
            cell.cell_contents = self.of(variables.captured(variable, name))
        if definition.defaults is not None:
            function.__defaults__ = self.of(definition.defaults)
        if definition.keyword_defaults is not None:
            function.__kwdefaults__ = self.of(definition.keyword_defaults)
        function.__annotations__ = definition.annotations
        for name in getattr(original, "__dict__", ()):
            setattr(function, name, self._attribute(variable, name))
        self._made.pop(id(original), None)
        return function

    def _object(self, variable: Variable, cls: type) -> Any:
        original = self._variables.existing(variable)
        if original is not None and keeps_identity(original):
            return self._variables.value(variable)
        is_named = isinstance(original, type | ModuleType)
        is_callable = not is_named and inspect.getattr_static(cls, "__call__", None) is not None
        stand_in = mirror_class(original.__name__ if is_named else cls.__name__, is_callable, _Object)()
        stand_in.__lanefold_read__ = functools.partial(self._read, variable)
        return stand_in

    def _read(self, variable: Variable, name: str) -> Any:
        if name == "__name__" or self._failure is not None:
            raise AttributeError(name)
        try:
            if name == CALL and self._variables.attribute(variable, CALL) is None:
                return self._attribute(variable, "__call__")
            return self._attribute(variable, name)
        except (TorchDynamoException, UnsupportedError) as error:
            self._failure = error
            raise


_OF_PARTIAL = ("func", "args", "keywords")
