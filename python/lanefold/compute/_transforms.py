"""Transforms, as single calls and as objects that are compiled ahead of their calls."""

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold.compute._arguments import as_handle
from lanefold.compute._bound import BoundCall
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._op import OpLike, as_map_op


def unary_transform(
    d_in: Items, d_out: Items, op: OpLike, num_items: int, stream: Stream | None = None
) -> None:
    """Computes `d_out[i] = op(d_in[i])`.

    >>> x = np.array([3, 1, 4])
    >>> compute.unary_transform(d_in=x, d_out=x, op=compute.OpKind.NEGATE, num_items=3)
    >>> x
    array([-3, -1, -4])
    """
    lf.transform(d_in, out=d_out, op=as_map_op(op, (d_in,), d_out), count=num_items, stream=as_handle(stream))


def binary_transform(
    d_in1: Items, d_in2: Items, d_out: Items, op: OpLike, num_items: int, stream: Stream | None = None
) -> None:
    """Computes `d_out[i] = op(d_in1[i], d_in2[i])`.

    >>> x = np.array([3, 1, 4])
    >>> compute.binary_transform(d_in1=x, d_in2=x, d_out=x, op=compute.OpKind.PLUS, num_items=3)
    >>> x
    array([6, 2, 8])
    """
    operator = as_map_op(op, (d_in1, d_in2), d_out)
    lf.transform(d_in1, d_in2, out=d_out, op=operator, count=num_items, stream=as_handle(stream))


class UnaryTransform(Algorithm):
    """A compiled transform of one input."""

    def __call__(
        self,
        d_in: Items,
        d_out: Items,
        num_items: int,
        stream: Stream | None = None,
        *,
        op: OpLike | None = None,
    ) -> None:
        unary_transform(d_in, d_out, self._op(op), num_items, stream)


class BinaryTransform(Algorithm):
    """A compiled transform of two inputs."""

    def __call__(
        self,
        d_in1: Items,
        d_in2: Items,
        d_out: Items,
        num_items: int,
        stream: Stream | None = None,
        *,
        op: OpLike | None = None,
    ) -> None:
        binary_transform(d_in1, d_in2, d_out, self._op(op), num_items, stream)


def make_unary_transform(
    d_in: Items, d_out: Items, op: OpLike, *, compute_capability: Capabilities = None
) -> UnaryTransform:
    """Compiles `unary_transform` for arguments of this structure.

    >>> x = np.array([3, 1, 4])
    >>> compute.make_unary_transform(d_in=x, d_out=x, op=compute.OpKind.NEGATE)(x, x, 2)
    >>> x
    array([-3, -1,  4])
    """
    return UnaryTransform(op)._compile(compute_capability, _bind((d_in,), d_out, op))


def make_binary_transform(
    d_in1: Items, d_in2: Items, d_out: Items, op: OpLike, *, compute_capability: Capabilities = None
) -> BinaryTransform:
    """Compiles `binary_transform` for arguments of this structure.

    >>> x = np.array([3, 1, 4])
    >>> compute.make_binary_transform(d_in1=x, d_in2=x, d_out=x, op=compute.OpKind.PLUS)(x, x, x, 2)
    >>> x
    array([6, 2, 4])
    """
    return BinaryTransform(op)._compile(compute_capability, _bind((d_in1, d_in2), d_out, op))


def _bind(inputs: tuple[Items, ...], d_out: Items, op: OpLike) -> BoundCall:
    return BoundCall(lf.transform, inputs, {"out": d_out, "op": as_map_op(op, inputs, d_out), "count": 0}, 0)
