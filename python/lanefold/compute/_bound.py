"""What a function, its `make_` form and that form's object have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items


class BoundCall(NamedTuple):
    """An algorithm with its arguments. `item_count` and `sizes` are those of `Plan.scratch_bytes`."""

    algorithm: Callable[..., Any]
    inputs: Sequence[Items]
    options: Mapping[str, Any]
    item_count: int
    sizes: Sequence[int] = ()

    def compile(self, stream: Stream | None = None) -> lf.Plan:
        return lf.plan(self.algorithm, *self.inputs, stream=stream, **self.options)

    def run(self, stream: Stream | None, scratch: object = None) -> None:
        self.algorithm(*self.inputs, stream=stream, scratch=scratch, **self.options)

    def size_or_run(self, temp_storage: object, stream: Stream | None) -> int | None:
        if temp_storage is None:
            # Never zero, since some allocators refuse that.
            return max(
                1, self.compile(stream).scratch_bytes(self.item_count, sizes=self.sizes, stream=stream)
            )
        self.run(stream, temp_storage)
        return None
