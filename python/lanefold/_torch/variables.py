"""Reads Dynamo's variables: the symbolic values of the program that it is tracing.

PyTorch has no public way to see what a function captures there, so all use of Dynamo's classes is here. Where
it can, this has Dynamo trace a small function that does the reading. Dynamo then adds the guards itself, and
takes into account what the program has assigned so far.
"""

from functools import cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from torch import SymFloat, SymInt, as_tensor
from torch._dynamo import variables as kinds
from torch._dynamo.comptime import ComptimeContext
from torch._dynamo.guards import GuardBuilder, install_guard
from torch._dynamo.source import AttrSource, NumpyTensorSource
from torch.fx import Node, map_arg

from lanefold._errors import UnsupportedError
from lanefold._staging.splitting import specialised
from lanefold._tracing.signatures import annotations_of

Variable: TypeAlias = Any


class _NotFixedError(Exception):
    """A value depends on an array, or on chance."""


class Definition(NamedTuple):
    """A function, but for what it captures."""

    code: CodeType
    globals: dict[str, Any]
    annotations: dict[str, Any]
    defaults: Variable | None
    keyword_defaults: Variable | None


class Variables:
    def __init__(self, context: ComptimeContext) -> None:
        self._context = context
        self._translator = context._i_will_not_complain_if_bc_breaks_InstructionTranslator()

    def local(self, name: str) -> Variable:
        return self._context.get_local(name)._i_will_not_complain_if_bc_breaks_VariableTracker().realize()

    def set_local(self, name: str, variable: Variable) -> None:
        self._translator.symbolic_locals[name] = variable

    def call(self, function: Any, *arguments: Any) -> Variable:
        """Traces a call. The function and each argument may be a variable or a constant."""
        callee, *given = map(self._as_variable, (function, *arguments))
        return callee.call_function(self._translator, given, {}).realize()

    def _as_variable(self, value: Any) -> Variable:
        if isinstance(value, kinds.base.VariableTracker):
            return value
        return kinds.base.VariableTracker.build(self._translator, value)

    # Any value

    def type_of(self, variable: Variable) -> type:
        try:
            cls: type = variable.python_type()
        except NotImplementedError:
            return type(self.existing(variable))
        return cls

    def existing(self, variable: Variable) -> Any:
        """The object itself, or None if it will exist only when the program runs."""
        if isinstance(variable, kinds.UserDefinedObjectVariable):
            return None if variable.source is None else variable.value
        if isinstance(variable, kinds.NestedUserFunctionVariable | kinds.UserMethodVariable):
            return None
        return variable.as_python_constant() if variable.is_python_constant() else None

    def value(self, variable: Variable) -> Any:
        """The object itself, which later calls must have too."""
        if isinstance(variable, kinds.SymNodeVariable):
            return _specialised(variable.sym_num)
        if isinstance(variable, kinds.ConstantVariable):
            return variable.as_python_constant()
        held = self.existing(variable)
        if held is None:
            raise UnsupportedError(f"torch.compile does not know the value of {variable}")
        if variable.source is not None:
            install_guard(variable.source.make_guard(GuardBuilder.ID_MATCH))
        return held

    def items(self, variable: Variable) -> list[Variable]:
        return [item.realize() for item in self.call(_items, variable).items]

    def pairs(self, variable: Variable) -> list[list[Variable]]:
        return list(map(self.items, self.items(self.call(_pairs, variable))))

    def attribute(self, variable: Variable, name: str) -> Variable | None:
        return next(iter(self.items(self.call(_attribute, variable, name))), None)

    def attribute_names(self, instance: Variable) -> list[str]:
        """Those in its `__dict__`, which older releases cannot list."""
        assigned = self._translator.output.side_effects.store_attr_mutations.get(instance, {})
        return list(vars(instance.value) | assigned)

    # Arrays

    def is_tensor(self, variable: Variable) -> bool:
        return isinstance(variable, kinds.TensorVariable) and not self.is_numpy(variable)

    def is_numpy(self, variable: Variable) -> bool:
        """Dynamo holds NumPy's arrays and scalars as tensors."""
        return isinstance(variable, kinds.NumpyNdarrayVariable)

    def numpy_scalar(self, variable: Variable) -> Any:
        """Its value, which later calls must have too. None if it is an array, or depends on one."""
        try:
            return self._evaluate(variable.as_proxy().node).cpu().numpy()[()]
        except _NotFixedError:
            return None

    def _evaluate(self, node: Node) -> Any:
        example = node.meta.get("example_value")
        if isinstance(example, SymInt | SymFloat):
            return _specialised(example)
        if getattr(example, "ndim", None) != 0:
            raise _NotFixedError
        if node.op == "placeholder":
            return as_tensor(self._numpy_input(node.meta["grapharg"].source))
        if not _is_pure_numpy(node.target):
            raise _NotFixedError
        arguments, keywords = map_arg((node.args, node.kwargs), self._evaluate)
        return node.target(*arguments, **keywords)

    def _numpy_input(self, source: Any) -> Any:
        if not isinstance(source, NumpyTensorSource):
            raise _NotFixedError
        output = self._translator.output
        scalar = eval(source.base.name, {"L": output.local_scope, "G": output.global_scope})
        if not isinstance(scalar, np.generic):
            raise _NotFixedError
        install_guard(source.base.make_guard(GuardBuilder.EQUALS_MATCH))
        return scalar

    # Functions

    def is_function(self, variable: Variable) -> bool:
        return type(variable) in (kinds.UserFunctionVariable, kinds.NestedUserFunctionVariable)

    def parts_of_method(self, method: Variable) -> tuple[Variable, Variable]:
        if not isinstance(method, kinds.UserMethodVariable):
            return self.attribute(method, "__func__"), self.attribute(method, "__self__")
        source = method.source_fn
        if source is None and method.source is not None:
            source = AttrSource(method.source, "__func__")
        return kinds.UserFunctionVariable(method.fn, source=source), method.obj.realize()

    def definition(self, function: Variable) -> Definition:
        if isinstance(function, kinds.NestedUserFunctionVariable):
            annotations = self._annotations(function)
            defaults, keyword_defaults = function.defaults, function.kwdefaults
        else:
            annotations = annotations_of(function.fn)
            defaults = function.fn.__defaults__ and self.attribute(function, "__defaults__")
            keyword_defaults = function.fn.__kwdefaults__ and self.attribute(function, "__kwdefaults__")
        return Definition(
            function.get_code(),
            function.get_globals(),
            annotations,
            defaults or None,
            keyword_defaults or None,
        )

    def _annotations(self, function: Variable) -> dict[str, Any]:
        """Of a function that the program defines. Before Python 3.14 its names and values may alternate."""
        if hasattr(function, "annotations"):
            found = function.annotations
        else:
            found = self.attribute(function, "__annotations__")
        if found is None:
            return {}
        listed = found.as_python_constant()
        return listed if isinstance(listed, dict) else dict(zip(listed[::2], listed[1::2], strict=True))

    def captured(self, function: Variable, name: str) -> Variable:
        """What the name means in the function: a variable of its closure, or a global."""
        code = _reader(name, function.get_code().co_freevars)
        if isinstance(function, kinds.NestedUserFunctionVariable):
            constant = kinds.ConstantVariable.create
            reader = kinds.NestedUserFunctionVariable(
                fn_name=constant(code.co_name),
                code=constant(code),
                f_globals=function.f_globals,
                defaults=None,
                kwdefaults=None,
                closure=function.closure,
                **({"annotations": None} if hasattr(function, "annotations") else {}),
            )
        else:
            twin = FunctionType(code, function.fn.__globals__, closure=function.fn.__closure__)
            reader = kinds.UserFunctionVariable(twin, source=function.source)
        return self.call(reader)


def _specialised(symbol: Any) -> Any:
    """Its present value, to which the graph is then tied."""
    if not symbol.node.has_hint():
        raise UnsupportedError("it uses a number that was read from a tensor: give the tensor instead")
    return specialised(symbol)


def _is_pure_numpy(target: Any) -> bool:
    name = getattr(target, "__name__", "") if isinstance(target, FunctionType) else type(target).__name__
    home = getattr(getattr(target, "f", None), "__module__", "")
    return name.startswith("numpy_") and not home.endswith("random")


@cache
def _reader(name: str, free_names: tuple[str, ...]) -> CodeType:
    """Code that returns one variable, and fits a closure with these names."""
    listed = ", ".join(free_names)
    declaration = f"nonlocal {listed}" if free_names else "pass"
    source = f"def outer({listed}):\n def read_captured():\n  {declaration}\n  return {name}"
    outer = _first_code_in(compile(source, __file__, "exec"))
    return _first_code_in(outer)


def _first_code_in(code: CodeType) -> CodeType:
    return next(constant for constant in code.co_consts if isinstance(constant, CodeType))


# Dynamo traces these.


def _items(sequence: Any) -> list[Any]:
    return [*sequence]


def _pairs(mapping: Any) -> list[Any]:
    return [*mapping.items()]


def _attribute(owner: Any, name: str) -> list[Any]:
    try:
        return [getattr(owner, name)]
    except Exception:
        return []
