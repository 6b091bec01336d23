"""What a function, its `make_` form and that form's object have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold._runtime.call import Call
from lanefold.compute._arguments import as_handle


class BoundCall(NamedTuple):
    """An algorithm with its arguments. `item_count` and `sizes` are those of `Plan.scratch_bytes`."""

    algorithm: Callable[..., Any]
    inputs: Sequence[Items]
    options: Mapping[str, Any]
    item_count: int
    sizes: Sequence[int] = ()

    def run(self, stream: Stream | None) -> None:
        self.algorithm(*self.inputs, stream=as_handle(stream), **self.options)

    def size_or_run(self, temp_storage: object, stream: Stream | None) -> int:
        """Gives the bytes that the storage needs, or has."""
        if temp_storage is not None:
            self.algorithm(*self.inputs, stream=as_handle(stream), scratch=temp_storage, **self.options)
            return bytes_of(temp_storage)
        plan = lf.plan(self.algorithm, *self.inputs, stream=stream, **self.options)
        # Never zero, since some allocators refuse that.
        return max(1, plan.scratch_bytes(self.item_count, sizes=self.sizes, stream=stream))


def bytes_of(storage: Any) -> int:
    try:
        return int(storage.nbytes)
    except AttributeError:
        view = Call("cuda", None, runs=False).view(storage)
        return view.size * view.dtype.itemsize
