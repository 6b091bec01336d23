"""The kinds of op."""

from lanefold.compute._op import OpKind, make_op_adapter
from lanefold.compute._op import OpLike as OpAdapter
from lanefold.compute._raw_op import DeviceCode, RawOp

__all__ = ["DeviceCode", "OpAdapter", "OpKind", "RawOp", "make_op_adapter"]
