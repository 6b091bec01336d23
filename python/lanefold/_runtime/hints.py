"""What type checkers learn of an algorithm's results. Each decorator leaves its function as it is.

A new result is of the first input's kind. A NumPy array's type names its dtype, which a result need not keep,
and the type of an iterator or a tuple does not tell which framework its arrays are of.
"""

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeAlias, TypeVar, cast, overload

import numpy as np
import numpy.typing as npt

from lanefold._operands.iterators import Iterator


class _Tensor(Protocol):
    """An array of PyTorch, CuPy or JAX."""

    def __dlpack_device__(self) -> Any: ...


_NumPy: TypeAlias = npt.NDArray[Any]
_Array = TypeVar("_Array", bound=_Tensor)
_Out = TypeVar("_Out", bound=Iterator | tuple[Any, ...])
_Yes: TypeAlias = Literal[True]
_Rest = ParamSpec("_Rest")

# The overloads of each protocol overlap, and the first that fits is the right one.
# mypy: disable-error-code="overload-overlap"


class GivesArray(Protocol[_Rest]):
    """`total=True` or `out_count=True` adds a result."""

    @overload
    def __call__(self, first: Any, /, *rest: Any, total: _Yes, **options: Any) -> tuple[Any, Any]: ...
    @overload
    def __call__(self, first: Any, /, *rest: Any, out_count: _Yes, **options: Any) -> tuple[Any, Any]: ...
    @overload
    def __call__(self, first: Any, /, *rest: Any, out: _Out, **options: Any) -> _Out: ...
    @overload
    def __call__(self, first: _NumPy, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _NumPy: ...
    @overload
    def __call__(self, first: _Array, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Array: ...
    @overload
    def __call__(self, first: Any, /, *rest: _Rest.args, **options: _Rest.kwargs) -> Any: ...
    @overload
    def __call__(self, /, **options: Any) -> Any: ...


class GivesNumber(Protocol[_Rest]):
    """Without an axis, NumPy's result is a scalar. One that is no number, such as a struct, is `Any`."""

    @overload
    def __call__(self, first: Any, /, *, out: _Out, **options: Any) -> _Out: ...
    @overload
    def __call__(self, first: _NumPy, /, *, out: _NumPy, **options: Any) -> _NumPy: ...
    @overload
    def __call__(self, first: _NumPy, /, *, keepdims: _Yes, **options: Any) -> _NumPy: ...
    @overload
    def __call__(self, first: _NumPy, /, *, axis: int | Sequence[int], **options: Any) -> _NumPy: ...
    @overload
    def __call__(
        self, first: _NumPy, /, *rest: _Rest.args, **options: _Rest.kwargs
    ) -> np.number[Any] | Any: ...
    @overload
    def __call__(self, first: _Array, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Array: ...
    @overload
    def __call__(self, first: Any, /, *rest: _Rest.args, **options: _Rest.kwargs) -> Any: ...
    @overload
    def __call__(self, /, **options: Any) -> Any: ...


_Two: TypeAlias = tuple[_Array, _Array]
_Three: TypeAlias = tuple[_Array, _Array, _Array]


class GivesTwoArrays(Protocol[_Rest]):
    """`out_count=True` adds a result."""

    @overload
    def __call__(self, first: Any, /, *rest: Any, out_count: _Yes, **options: Any) -> _Three[Any]: ...
    @overload
    def __call__(self, first: _NumPy, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Two[_NumPy]: ...
    @overload
    def __call__(self, first: _Array, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Two[_Array]: ...
    @overload
    def __call__(self, first: Any, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Two[Any]: ...
    @overload
    def __call__(self, /, **options: Any) -> Any: ...


class GivesThreeArrays(Protocol[_Rest]):
    """`out_counts=True` adds a result."""

    @overload
    def __call__(self, first: Any, /, *, out_counts: _Yes, **options: Any) -> tuple[Any, Any, Any, Any]: ...
    @overload
    def __call__(self, first: _NumPy, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Three[_NumPy]: ...
    @overload
    def __call__(self, first: _Array, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Three[_Array]: ...
    @overload
    def __call__(self, first: Any, /, *rest: _Rest.args, **options: _Rest.kwargs) -> _Three[Any]: ...
    @overload
    def __call__(self, /, **options: Any) -> Any: ...


def gives_array(run: Callable[Concatenate[Any, _Rest], Any]) -> GivesArray[_Rest]:
    return cast("GivesArray[_Rest]", run)


def gives_number(run: Callable[Concatenate[Any, _Rest], Any]) -> GivesNumber[_Rest]:
    return cast("GivesNumber[_Rest]", run)


def gives_two_arrays(run: Callable[Concatenate[Any, _Rest], Any]) -> GivesTwoArrays[_Rest]:
    return cast("GivesTwoArrays[_Rest]", run)


def gives_three_arrays(run: Callable[Concatenate[Any, _Rest], Any]) -> GivesThreeArrays[_Rest]:
    return cast("GivesThreeArrays[_Rest]", run)


def gives_nothing(run: Callable[_Rest, Any]) -> Callable[_Rest, None]:
    return run
