"""Binary searches, as single calls and as objects that are compiled ahead of their calls."""

from collections.abc import Callable
from typing import Any

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold.compute._bound import BoundCall
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._op import OpKind, OpLike, as_predicate


def lower_bound(
    *,
    d_data: Items,
    num_items: int,
    d_values: Items,
    num_values: int,
    d_out: Items,
    comp: OpLike | None = None,
    stream: Stream | None = None,
) -> None:
    """Sets `d_out[i]` to the first place in the sorted `d_data` at which `d_values[i]` could go.

    >>> x, places = np.array([1, 3, 3]), np.empty(3, int)
    >>> compute.lower_bound(d_data=x, num_items=3, d_values=x, num_values=3, d_out=places)
    >>> places
    array([0, 1, 1])
    """
    _bind(lf.lower_bound, d_data, num_items, d_values, num_values, d_out, _or_less(comp)).run(stream)


def upper_bound(
    *,
    d_data: Items,
    num_items: int,
    d_values: Items,
    num_values: int,
    d_out: Items,
    comp: OpLike | None = None,
    stream: Stream | None = None,
) -> None:
    """Sets `d_out[i]` to the last place in the sorted `d_data` at which `d_values[i]` could go.

    >>> x, places = np.array([1, 3, 3]), np.empty(3, int)
    >>> compute.upper_bound(d_data=x, num_items=3, d_values=x, num_values=3, d_out=places)
    >>> places
    array([1, 3, 3])
    """
    _bind(lf.upper_bound, d_data, num_items, d_values, num_values, d_out, _or_less(comp)).run(stream)


class _Search(Algorithm):
    _algorithm: Callable[..., Any]

    def __call__(
        self,
        *,
        d_data: Items,
        num_items: int,
        d_values: Items,
        num_values: int,
        d_out: Items,
        comp: OpLike | None = None,
        stream: Stream | None = None,
    ) -> None:
        algorithm = type(self)._algorithm
        _bind(algorithm, d_data, num_items, d_values, num_values, d_out, self._op(comp)).run(stream)


class LowerBound(_Search):
    """A compiled `lower_bound`."""

    _algorithm = lf.lower_bound


class UpperBound(_Search):
    """A compiled `upper_bound`."""

    _algorithm = lf.upper_bound


def make_lower_bound(
    *,
    d_data: Items,
    d_values: Items,
    d_out: Items,
    comp: OpLike | None = None,
    compute_capability: Capabilities = None,
) -> LowerBound:
    """Compiles `lower_bound` for arguments of this structure.

    >>> x, places = np.array([1, 3, 3]), np.empty(3, int)
    >>> search = compute.make_lower_bound(d_data=x, d_values=x, d_out=places)
    >>> search(d_data=x, num_items=3, d_values=x, num_values=3, d_out=places)
    >>> places
    array([0, 1, 1])
    """
    bound = _bind(lf.lower_bound, d_data, 0, d_values, 0, d_out, _or_less(comp))
    return LowerBound(_or_less(comp))._compile(compute_capability, bound)


def make_upper_bound(
    *,
    d_data: Items,
    d_values: Items,
    d_out: Items,
    comp: OpLike | None = None,
    compute_capability: Capabilities = None,
) -> UpperBound:
    """Compiles `upper_bound` for arguments of this structure.

    >>> x, places = np.array([1, 3, 3]), np.empty(3, int)
    >>> search = compute.make_upper_bound(d_data=x, d_values=x, d_out=places)
    >>> search(d_data=x, num_items=3, d_values=x, num_values=3, d_out=places)
    >>> places
    array([1, 3, 3])
    """
    bound = _bind(lf.upper_bound, d_data, 0, d_values, 0, d_out, _or_less(comp))
    return UpperBound(_or_less(comp))._compile(compute_capability, bound)


def _or_less(comp: OpLike | None) -> OpLike:
    return OpKind.LESS if comp is None else comp


def _bind(
    algorithm: Callable[..., Any],
    data: Items,
    data_count: int,
    values: Items,
    count: int,
    out: Items,
    comp: OpLike,
) -> BoundCall:
    options = {"less": as_predicate(comp, 2), "out": out, "count": count, "sorted_count": data_count}
    return BoundCall(algorithm, (data, values), options, count)
