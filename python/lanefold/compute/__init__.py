"""Lanefold's algorithms with the names and argument orders of cuda.compute 0.3."""

from lanefold import ConstantIterator, PermutationIterator, ZipIterator
from lanefold.compute._algorithms import (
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
from lanefold.compute._histogram import histogram_even, make_histogram_even
from lanefold.compute._iterators import (
    CacheModifiedInputIterator,
    CountingIterator,
    DiscardIterator,
    ReverseIterator,
    TransformIterator,
    TransformOutputIterator,
)
from lanefold.compute._op import OpKind
from lanefold.compute._segmented import make_segmented_reduce, segmented_reduce
from lanefold.compute._selection import (
    make_three_way_partition,
    make_unique_by_key,
    three_way_partition,
    unique_by_key,
)
from lanefold.compute._sort import (
    DoubleBuffer,
    SortOrder,
    make_merge_sort,
    make_radix_sort,
    merge_sort,
    radix_sort,
)
from lanefold.compute._struct import gpu_struct

__all__ = [
    "CacheModifiedInputIterator",
    "ConstantIterator",
    "CountingIterator",
    "DiscardIterator",
    "DoubleBuffer",
    "OpKind",
    "PermutationIterator",
    "ReverseIterator",
    "SortOrder",
    "TransformIterator",
    "TransformOutputIterator",
    "ZipIterator",
    "binary_transform",
    "exclusive_scan",
    "gpu_struct",
    "histogram_even",
    "inclusive_scan",
    "make_binary_transform",
    "make_exclusive_scan",
    "make_histogram_even",
    "make_inclusive_scan",
    "make_merge_sort",
    "make_radix_sort",
    "make_reduce_into",
    "make_segmented_reduce",
    "make_three_way_partition",
    "make_unary_transform",
    "make_unique_by_key",
    "merge_sort",
    "radix_sort",
    "reduce_into",
    "segmented_reduce",
    "three_way_partition",
    "unary_transform",
    "unique_by_key",
]
