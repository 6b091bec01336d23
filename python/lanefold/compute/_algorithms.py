"""Scan, reduce and transform, as single calls and as objects that are compiled ahead of their calls.

An init that is a NumPy array or a struct is a value. One that is a device array is read when the work runs.
"""

from collections.abc import Callable
from typing import Any

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold.compute._bound import BoundCall
from lanefold.compute._op import OpLike, as_operator


def inclusive_scan(
    d_in: Items, d_out: Items, op: OpLike, init_value: object, num_items: int, stream: Stream | None = None
) -> None:
    """Computes `d_out[i] = init_value op d_in[0] op ... op d_in[i]`. `init_value` may be None."""
    lf.inclusive_scan(d_in, out=d_out, op=as_operator(op), init=init_value, count=num_items, stream=stream)


def exclusive_scan(
    d_in: Items, d_out: Items, op: OpLike, init_value: object, num_items: int, stream: Stream | None = None
) -> None:
    """Computes `d_out[i] = init_value op d_in[0] op ... op d_in[i - 1]`."""
    _check_init(lf.exclusive_scan, init_value)
    lf.exclusive_scan(d_in, out=d_out, op=as_operator(op), init=init_value, count=num_items, stream=stream)


def reduce_into(
    d_in: Items, d_out: Items, op: OpLike, num_items: int, h_init: object, stream: Stream | None = None
) -> None:
    """Computes `d_out[0] = h_init op d_in[0] op ... op d_in[num_items - 1]`."""
    lf.reduce(d_in, out=d_out, op=as_operator(op), init=h_init, count=num_items, stream=stream)


def unary_transform(
    d_in: Items, d_out: Items, op: OpLike, num_items: int, stream: Stream | None = None
) -> None:
    """Computes `d_out[i] = op(d_in[i])`."""
    lf.transform(d_in, out=d_out, op=as_operator(op), count=num_items, stream=stream)


def binary_transform(
    d_in1: Items, d_in2: Items, d_out: Items, op: OpLike, num_items: int, stream: Stream | None = None
) -> None:
    """Computes `d_out[i] = op(d_in1[i], d_in2[i])`."""
    lf.transform(d_in1, d_in2, out=d_out, op=as_operator(op), count=num_items, stream=stream)


def _check_init(algorithm: Callable[..., Any], init: object) -> None:
    # Here None means no init, where lanefold.exclusive_scan would choose one.
    if algorithm is lf.exclusive_scan and init is None:
        raise lf.InvalidError("an exclusive scan needs an init")


class _Fold:
    def __init__(
        self, algorithm: Callable[..., Any], d_in: Items, d_out: Items, op: OpLike, init: object
    ) -> None:
        self._algorithm = algorithm
        self._op = as_operator(op)
        _check_init(algorithm, init)
        lf.plan(algorithm, d_in, out=d_out, op=self._op, init=init)

    def _size_or_run(
        self, scratch: object, d_in: Items, d_out: Items, count: int, init: object, stream: Stream | None
    ) -> int | None:
        _check_init(self._algorithm, init)
        if scratch is None:
            options = {"out": d_out, "op": self._op, "init": init, "count": count}
            return BoundCall(self._algorithm, (d_in,), options, count).size_or_run(None, stream)
        self._algorithm(d_in, out=d_out, op=self._op, init=init, count=count, stream=stream, scratch=scratch)
        return None


class Scan(_Fold):
    """A compiled scan. With None for `temp_storage`, a call only returns the bytes needed."""

    def __call__(
        self,
        temp_storage: object,
        d_in: Items,
        d_out: Items,
        num_items: int,
        init_value: object,
        stream: Stream | None = None,
    ) -> int | None:
        return self._size_or_run(temp_storage, d_in, d_out, num_items, init_value, stream)


class Reduce(_Fold):
    """A compiled reduction. With None for `temp_storage`, a call only returns the bytes needed."""

    def __call__(
        self,
        temp_storage: object,
        d_in: Items,
        d_out: Items,
        num_items: int,
        h_init: object,
        stream: Stream | None = None,
    ) -> int | None:
        return self._size_or_run(temp_storage, d_in, d_out, num_items, h_init, stream)


class UnaryTransform:
    """A compiled transform of one input."""

    def __init__(self, d_in: Items, d_out: Items, op: OpLike) -> None:
        self._op = as_operator(op)
        lf.plan(lf.transform, d_in, out=d_out, op=self._op)

    def __call__(self, d_in: Items, d_out: Items, num_items: int, stream: Stream | None = None) -> None:
        lf.transform(d_in, out=d_out, op=self._op, count=num_items, stream=stream)


class BinaryTransform:
    """A compiled transform of two inputs."""

    def __init__(self, d_in1: Items, d_in2: Items, d_out: Items, op: OpLike) -> None:
        self._op = as_operator(op)
        lf.plan(lf.transform, d_in1, d_in2, out=d_out, op=self._op)

    def __call__(
        self, d_in1: Items, d_in2: Items, d_out: Items, num_items: int, stream: Stream | None = None
    ) -> None:
        lf.transform(d_in1, d_in2, out=d_out, op=self._op, count=num_items, stream=stream)


def make_inclusive_scan(d_in: Items, d_out: Items, op: OpLike, init_value: object) -> Scan:
    """Compiles `inclusive_scan` for arguments of this structure."""
    return Scan(lf.inclusive_scan, d_in, d_out, op, init_value)


def make_exclusive_scan(d_in: Items, d_out: Items, op: OpLike, init_value: object) -> Scan:
    """Compiles `exclusive_scan` for arguments of this structure."""
    return Scan(lf.exclusive_scan, d_in, d_out, op, init_value)


def make_reduce_into(d_in: Items, d_out: Items, op: OpLike, h_init: object) -> Reduce:
    """Compiles `reduce_into` for arguments of this structure."""
    return Reduce(lf.reduce, d_in, d_out, op, h_init)


def make_unary_transform(d_in: Items, d_out: Items, op: OpLike) -> UnaryTransform:
    """Compiles `unary_transform` for arguments of this structure."""
    return UnaryTransform(d_in, d_out, op)


def make_binary_transform(d_in1: Items, d_in2: Items, d_out: Items, op: OpLike) -> BinaryTransform:
    """Compiles `binary_transform` for arguments of this structure."""
    return BinaryTransform(d_in1, d_in2, d_out, op)
