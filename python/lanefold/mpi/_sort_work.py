"""What one rank does on its own device in a sort or a group-by. Rows come and go as columns of bytes."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from lanefold._algorithms.folds import Fold
from lanefold._algorithms.groups import group_by
from lanefold._algorithms.search import lower_bound, upper_bound
from lanefold._algorithms.sort import sort, sort_by_key
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._gradients.columns import leaf_types
from lanefold._operands import built_ins
from lanefold._operands.iterators import Items, Iterator, ReverseIterator, as_items
from lanefold._operands.ops import Operator
from lanefold._runtime.call import Call
from lanefold._runtime.replay import DESCRIBERS
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work
from lanefold._staging.trees import Tree, leaves, nested_like
from lanefold._types.dtypes import DType, DTypeLike
from lanefold.mpi._ranks import Summary, name_of_built_in, wait_for


class Rows(NamedTuple):
    """The keys' columns come first."""

    summary: Summary
    columns: list[bytes]
    item_bytes: list[int]
    key_columns: int


class _SortedKeys:
    """What all three calls have in common: they keep their sorted keys, to search them."""

    result: object = None
    _call: Call
    _rows: tuple[Tree, ...]  # The keys, and perhaps their values.
    _types: list[DType]  # Of the columns.

    def __init__(
        self,
        less: Operator | None,
        descending: bool,
        count: int | None,
        stream: Stream | None,
        backend: Backend | None,
    ) -> None:
        self._less, self._descending, self._count = less, bool(descending), count
        self._place: dict[str, Any] = {"stream": stream, "backend": backend}

    def find_ties(self, keys: list[bytes]) -> list[tuple[int, int]]:
        sorted_keys = self._rows[0]
        queries = nested_like(sorted_keys, self._arrays_of(keys))
        rising = ReverseIterator(sorted_keys) if self._descending else sorted_keys
        less = built_ins.less if self._less is None else self._less
        firsts, ends = (
            self._values_of(self._run(search, rising, queries, less=less))
            for search in (lower_bound, upper_bound)
        )
        if self._descending:
            length = self._start(0).call.view(leaves(sorted_keys)[0]).size
            firsts, ends = length - ends, length - firsts
        return list(zip(firsts.tolist(), ends.tolist(), strict=True))

    def _run(self, algorithm: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        return DESCRIBERS[algorithm](*arguments, **options, **self._place).run()

    def _run_first(self, algorithm: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """On the caller's own items."""
        work = DESCRIBERS[algorithm](*map(_as_tuples, arguments), count=self._count, **options, **self._place)
        if work.future_count is not None:
            raise InvalidError("a sort across ranks takes no future count")
        self._call = work.call
        self._call.refuse_capture("a call across ranks waits for its stream")
        return work.run()

    def _keep(self, rows: tuple[Tree, ...]) -> list[str]:
        """Gives the names of their types."""
        self._rows = rows
        self._types = [self._call.view(array).dtype for array in leaves(rows)]
        types = nested_like(rows, map(str, self._types))
        return [str(each).replace("'", "") for each in types]

    def _rows_to_send(self, summary: Summary) -> Rows:
        columns = [self._values_of(array).tobytes() for array in leaves(self._rows)]
        return Rows(summary, columns, [dtype.itemsize for dtype in self._types], len(leaves(self._rows[0])))

    def _values_of(self, array: object) -> npt.NDArray[Any]:
        call = self._start(0).call
        return np.frombuffer(call.read(call.memory_of(array)), call.view(array).dtype)

    def _arrays_of(self, columns: list[bytes]) -> list[Any]:
        """For the first columns, or for all."""
        return [self._array_of(*pair) for pair in zip(columns, self._types, strict=False)]

    def _array_of(self, content: bytes, dtype: DType) -> Any:
        # A copy, since bytes need not be aligned for their items.
        values = np.frombuffer(content, dtype).copy()
        work = self._start(values.size)
        return _copy_as(dtype, work.call.on_device(values), work)

    def _start(self, count: int) -> Work:
        """A copy on the device and stream of the rows."""
        return Work("transform", (leaves(self._rows)[0],), count, **self._place)


class SortWork(_SortedKeys):
    """`inputs` are the keys and perhaps their values."""

    def __init__(
        self,
        inputs: tuple[Items, ...],
        less: Operator | None,
        descending: bool,
        count: int | None,
        stream: Stream | None,
        backend: Backend | None,
    ) -> None:
        super().__init__(less, descending, count, stream, backend)
        self._inputs = inputs
        self._algorithm: Any = sort_by_key if len(inputs) == 2 else sort
        self._order: dict[str, Any] = {"less": less, "descending": descending, "axis": None}

    def sort_items(self) -> Rows:
        results = self._run_first(self._algorithm, *self._inputs, **self._order)
        *keys, items = self._keep(results if len(self._inputs) == 2 else (results,))
        built_in = name_of_built_in(built_ins.less if self._less is None else self._less)
        summary = Summary(
            self._algorithm.__name__, "".join(keys), items, built_in=built_in, is_descending=self._descending
        )
        return self._rows_to_send(summary)

    def write_results(self, columns: list[bytes], init: bytes) -> None:
        self.result = self._run(
            self._algorithm, *nested_like(self._rows, self._arrays_of(columns)), **self._order
        )
        wait_for(self._call)


class GroupWork(_SortedKeys):
    """Groups travel as their accumulators, so that only the results are rounded."""

    _fold: Fold

    def __init__(
        self,
        keys: Items,
        items: Items,
        op: Operator,
        init: object,
        accumulator: DTypeLike | None,
        count: int | None,
        stream: Stream | None,
        backend: Backend | None,
    ) -> None:
        super().__init__(None, False, count, stream, backend)
        self._keys, self._items, self._op, self._init, self._accumulator = keys, items, op, init, accumulator

    def sort_items(self) -> Rows:
        init = self._choose_types_and_read_init()
        stored = self._fold.stored
        keys, _ = self._keep(
            self._run_first(group_by, self._keys, self._items, op=self._op, accumulator=stored)
        )
        summary = Summary(
            "group_by",
            keys,
            accumulator=str(stored),
            built_in=name_of_built_in(self._fold.op),
            has_init=bool(init),
            value=init,
        )
        return self._rows_to_send(summary)

    def write_results(self, columns: list[bytes], init: bytes) -> None:
        stored = self._fold.stored
        keys, folds = nested_like(self._rows, self._arrays_of(columns))
        start = np.frombuffer(init, stored).copy() if init else None
        keys, folds = self._run(group_by, keys, folds, op=self._op, init=start, accumulator=stored)
        self.result = keys, self._as_results(folds)
        wait_for(self._call)

    def _choose_types_and_read_init(self) -> bytes:
        """The init is the reduce of none of the items."""
        self._fold = fold = Fold("reduce", self._op, self._init, self._accumulator)
        items = as_items(self._items)
        work = Work("reduce", (as_items(self._keys), items, *fold.operands()), 0, **self._place)
        work.call.refuse_capture("a call across ranks waits for its stream")
        fold.describe(work, work.read("in", items).node.item, None)
        if self._init is None:
            return b""
        work.choose_count()
        init = work.call.temporary(1, fold.stored)
        fold.describe_accumulator(work, work.write("out", init, fold.stored))
        work.launch()
        return work.call.read(work.call.memory_of(init))

    def _as_results(self, folds: Tree) -> Tree:
        result = self._fold.result
        if result == self._fold.stored:
            return folds
        types = leaf_types(result) if type(folds) is tuple else [result]
        return nested_like(folds, map(self._converted, leaves(folds), types))

    def _converted(self, array: object, dtype: DType) -> Any:
        return _copy_as(dtype, array, Work("transform", (array,), None, **self._place))


def _as_tuples(items: Items) -> Items:
    """Has a zip's results split into arrays. In one array they would be structs, which have no order."""
    if not isinstance(items, Iterator):
        return items
    marked = copy(items)
    marked._has_tuple = True
    return marked


def _copy_as(dtype: DType, items: Items, work: Work) -> Any:
    source = work.read(None, items).node
    work.members.update({"in": (source,), "op": built_ins.identity})
    work.write_each(None, dtype, source.item)
    return work.complete().run()
