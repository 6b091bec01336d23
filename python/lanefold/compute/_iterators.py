"""Lanefold's iterators, with cuda.compute's parameters where those differ."""

import lanefold as lf
from lanefold._operands.iterators import Items
from lanefold.compute._op import OpLike, as_operator


class CacheModifiedInputIterator(lf.CacheModifiedIterator):
    """Reads an array that need not stay in the GPU's caches. The only modifier is "stream"."""

    def __init__(self, device_array: object, modifier: str) -> None:
        if modifier != "stream":
            raise lf.UnsupportedError(f"the only modifier is 'stream', not {modifier!r}")
        super().__init__(device_array, "streaming")


class CountingIterator(lf.CountingIterator):
    """`offset, offset + 1, ...`"""

    def __init__(self, offset: object) -> None:
        super().__init__(offset)


class DiscardIterator(lf.DiscardIterator):
    """Drops what is written, whatever its type, and so has no use for `reference_iterator`."""

    def __init__(self, reference_iterator: Items | None = None) -> None:
        super().__init__()


class ReverseIterator(lf.ReverseIterator):
    """From the last item of an array, or of an iterator over arrays, to its first."""

    def __init__(self, sequence: Items) -> None:
        super().__init__(sequence)


class TransformIterator(lf.TransformIterator):
    """Reads `op(it[i])`."""

    def __init__(self, it: Items, op: OpLike) -> None:
        super().__init__(it, as_operator(op))


class TransformOutputIterator(lf.TransformOutputIterator):
    """Writes `op(x)` to `it[i]`."""

    def __init__(self, it: Items, op: OpLike) -> None:
        super().__init__(it, as_operator(op))
