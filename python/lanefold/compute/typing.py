"""Names for type hints."""

from lanefold import Iterator as IteratorT
from lanefold._arrays.streams import SupportsCudaStream as StreamLike
from lanefold._operands.iterators import Items as DeviceArrayLike
from lanefold._operands.iterators import Items as GpuStruct
from lanefold.compute._op import OpLike as Operator

__all__ = ["DeviceArrayLike", "GpuStruct", "IteratorT", "Operator", "StreamLike"]
