"""The iterators, where cuda.compute has them too."""

from lanefold import ConstantIterator, PermutationIterator
from lanefold import Iterator as IteratorBase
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

__all__ = [
    "CacheModifiedInputIterator",
    "ConstantIterator",
    "CountingIterator",
    "DiscardIterator",
    "IteratorBase",
    "PermutationIterator",
    "ReverseIterator",
    "ShuffleIterator",
    "TransformIterator",
    "TransformOutputIterator",
    "ZipIterator",
]
