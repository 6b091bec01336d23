"""Scan, reduce and transform with the names and argument orders of cuda.compute 0.3."""

from lanefold.compute.algorithms import (
    binary_transform,
    exclusive_scan,
    inclusive_scan,
    make_binary_transform,
    make_exclusive_scan,
    make_inclusive_scan,
    make_reduce_into,
    make_unary_transform,
    reduce_into,
    unary_transform,
)
from lanefold.compute.iterators import (
    CacheModifiedInputIterator,
    ConstantIterator,
    CountingIterator,
    DiscardIterator,
    PermutationIterator,
    ReverseIterator,
    TransformIterator,
    TransformOutputIterator,
    ZipIterator,
)
from lanefold.compute.op import OpKind
from lanefold.compute.struct import gpu_struct

__all__ = [
    "CacheModifiedInputIterator",
    "ConstantIterator",
    "CountingIterator",
    "DiscardIterator",
    "OpKind",
    "PermutationIterator",
    "ReverseIterator",
    "TransformIterator",
    "TransformOutputIterator",
    "ZipIterator",
    "binary_transform",
    "exclusive_scan",
    "gpu_struct",
    "inclusive_scan",
    "make_binary_transform",
    "make_exclusive_scan",
    "make_inclusive_scan",
    "make_reduce_into",
    "make_unary_transform",
    "reduce_into",
    "unary_transform",
]
