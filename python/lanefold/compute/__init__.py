"""Lanefold's algorithms with the names and keywords of cuda.compute 1.2, and the argument orders of 0.3."""

from lanefold import ConstantIterator, PermutationIterator
from lanefold.compute import algorithms, determinism, iterators, op, struct, types, typing
from lanefold.compute._arguments import Determinism, SortOrder
from lanefold.compute._buffers import DoubleBuffer
from lanefold.compute._folds import (
    exclusive_scan,
    inclusive_scan,
    make_exclusive_scan,
    make_inclusive_scan,
    make_reduce_into,
    reduce_into,
)
from lanefold.compute._histogram import histogram_even, make_histogram_even
from lanefold.compute._iterators import (
    CacheModifiedInputIterator,
    CountingIterator,
    DiscardIterator,
    ReverseIterator,
    ShuffleIterator,
    TransformIterator,
    TransformOutputIterator,
    ZipIterator,
)
from lanefold.compute._objects import deserialize, serialize
from lanefold.compute._op import OpKind
from lanefold.compute._proxies import ProxyArray, ProxyValue
from lanefold.compute._search import lower_bound, make_lower_bound, make_upper_bound, upper_bound
from lanefold.compute._segmented import make_segmented_reduce, segmented_reduce
from lanefold.compute._segmented_sort import make_segmented_sort, segmented_sort
from lanefold.compute._selection import (
    make_select,
    make_three_way_partition,
    make_unique_by_key,
    select,
    three_way_partition,
    unique_by_key,
)
from lanefold.compute._sort import make_merge_sort, make_radix_sort, merge_sort, radix_sort
from lanefold.compute._struct import gpu_struct
from lanefold.compute._transforms import (
    binary_transform,
    make_binary_transform,
    make_unary_transform,
    unary_transform,
)

__all__ = [
    "CacheModifiedInputIterator",
    "ConstantIterator",
    "CountingIterator",
    "Determinism",
    "DiscardIterator",
    "DoubleBuffer",
    "OpKind",
    "PermutationIterator",
    "ProxyArray",
    "ProxyValue",
    "ReverseIterator",
    "ShuffleIterator",
    "SortOrder",
    "TransformIterator",
    "TransformOutputIterator",
    "ZipIterator",
    "algorithms",
    "binary_transform",
    "deserialize",
    "determinism",
    "exclusive_scan",
    "gpu_struct",
    "histogram_even",
    "inclusive_scan",
    "iterators",
    "lower_bound",
    "make_binary_transform",
    "make_exclusive_scan",
    "make_histogram_even",
    "make_inclusive_scan",
    "make_lower_bound",
    "make_merge_sort",
    "make_radix_sort",
    "make_reduce_into",
    "make_segmented_reduce",
    "make_segmented_sort",
    "make_select",
    "make_three_way_partition",
    "make_unary_transform",
    "make_unique_by_key",
    "make_upper_bound",
    "merge_sort",
    "op",
    "radix_sort",
    "reduce_into",
    "segmented_reduce",
    "segmented_sort",
    "select",
    "serialize",
    "struct",
    "three_way_partition",
    "types",
    "typing",
    "unary_transform",
    "unique_by_key",
    "upper_bound",
]
