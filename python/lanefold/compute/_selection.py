"""Select, unique by key and three-way partition, as single calls and as objects that are compiled ahead."""

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold.compute._bound import BoundCall
from lanefold.compute._objects import Algorithm, Capabilities
from lanefold.compute._op import OpLike, as_predicate


def select(
    *,
    d_in: Items,
    d_out: Items,
    d_num_selected_out: Items,
    cond: OpLike,
    num_items: int,
    stream: Stream | None = None,
) -> None:
    """Copies the items for which `cond` holds, and counts them.

    >>> x, kept, count = np.array([3, 1, 4]), np.zeros(3, int), np.empty(1, int)
    >>> compute.select(d_in=x, d_out=kept, d_num_selected_out=count, cond=lambda v: v > 2, num_items=3)
    >>> kept, count
    (array([3, 4, 0]), array([2]))
    """
    _bind_select(d_in, d_out, d_num_selected_out, cond, num_items).run(stream)


class Select(Algorithm):
    """A compiled select."""

    def __call__(
        self,
        *,
        temp_storage: object,
        d_in: Items,
        d_out: Items,
        d_num_selected_out: Items,
        cond: OpLike | None = None,
        num_items: int,
        stream: Stream | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        bound = _bind_select(d_in, d_out, d_num_selected_out, self._op(cond), num_items)
        return bound.size_or_run(temp_storage, stream)


def make_select(
    *,
    d_in: Items,
    d_out: Items,
    d_num_selected_out: Items,
    cond: OpLike,
    compute_capability: Capabilities = None,
) -> Select:
    """Compiles `select` for arguments of this structure.

    >>> arrays = dict(d_in=np.array([3, 1, 4]), d_out=np.zeros(3, int), d_num_selected_out=np.empty(1, int))
    >>> keep = compute.make_select(**arrays, cond=lambda v: v > 2)
    >>> storage = np.empty(keep(temp_storage=None, **arrays, num_items=3), np.uint8)
    >>> _ = keep(temp_storage=storage, **arrays, num_items=3)
    >>> arrays["d_out"]
    array([3, 4, 0])
    """
    return Select(cond)._compile(compute_capability, _bind_select(d_in, d_out, d_num_selected_out, cond, 0))


def _bind_select(items: Items, out: Items, out_count: Items, cond: OpLike, count: int) -> BoundCall:
    options = {"predicate": as_predicate(cond, 1), "out": out, "out_count": out_count, "count": count}
    return BoundCall(lf.select, (items,), options, count)


def unique_by_key(
    d_in_keys: Items,
    d_in_items: Items,
    d_out_keys: Items,
    d_out_items: Items,
    d_out_num_selected: Items,
    op: OpLike,
    num_items: int,
    stream: Stream | None = None,
) -> None:
    """Copies the first key and item of each run of keys that `op` finds equal, and counts the runs.

    >>> outputs = (np.empty(2, int), np.empty(2, int), np.empty(1, int))
    >>> compute.unique_by_key(np.array([7, 7, 2]), np.arange(3), *outputs, compute.OpKind.EQUAL_TO, 3)
    >>> outputs
    (array([7, 2]), array([0, 2]), array([2]))
    """
    outputs = (d_out_keys, d_out_items, d_out_num_selected)
    _bind_unique(d_in_keys, d_in_items, *outputs, op, num_items).run(stream)


class UniqueByKey(Algorithm):
    """A compiled unique by key."""

    def __call__(
        self,
        temp_storage: object,
        d_in_keys: Items,
        d_in_items: Items,
        d_out_keys: Items,
        d_out_items: Items,
        d_out_num_selected: Items,
        num_items: int,
        stream: Stream | None = None,
        *,
        op: OpLike | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        outputs = (d_out_keys, d_out_items, d_out_num_selected)
        bound = _bind_unique(d_in_keys, d_in_items, *outputs, self._op(op), num_items)
        return bound.size_or_run(temp_storage, stream)


def make_unique_by_key(
    d_in_keys: Items,
    d_in_items: Items,
    d_out_keys: Items,
    d_out_items: Items,
    d_out_num_selected: Items,
    op: OpLike,
    *,
    compute_capability: Capabilities = None,
) -> UniqueByKey:
    """Compiles `unique_by_key` for arguments of this structure.

    >>> arrays = (np.array([7, 7, 2]), np.arange(3), np.empty(2, int), np.empty(2, int), np.empty(1, int))
    >>> unique = compute.make_unique_by_key(*arrays, compute.OpKind.EQUAL_TO)
    >>> _ = unique(np.empty(unique(None, *arrays, 3), np.uint8), *arrays, 3)
    >>> arrays[2:]
    (array([7, 2]), array([0, 2]), array([2]))
    """
    bound = _bind_unique(d_in_keys, d_in_items, d_out_keys, d_out_items, d_out_num_selected, op, 0)
    return UniqueByKey(op)._compile(compute_capability, bound)


def _bind_unique(
    keys: Items, items: Items, out_keys: Items, out: Items, out_count: Items, op: OpLike, count: int
) -> BoundCall:
    options = {"out_keys": out_keys, "out": out, "out_count": out_count}
    options.update(equal=as_predicate(op, 2), count=count)
    return BoundCall(lf.unique_by_key, (keys, items), options, count)


def three_way_partition(
    d_in: Items,
    d_first_part_out: Items,
    d_second_part_out: Items,
    d_unselected_out: Items,
    d_num_selected_out: Items,
    select_first_part_op: OpLike,
    select_second_part_op: OpLike,
    num_items: int,
    stream: Stream | None = None,
) -> None:
    """Copies each item to the part of the first op that selects it, and counts the first two parts.

    >>> parts, counts = np.empty((3, 1), int), np.empty(2, int)
    >>> compute.three_way_partition(np.array([3, 1, 4]), *parts, counts, lambda v: v > 3, lambda v: v > 2, 3)
    >>> parts.ravel(), counts
    (array([4, 3, 1]), array([1, 1]))
    """
    outputs = (d_first_part_out, d_second_part_out, d_unselected_out, d_num_selected_out)
    _bind_partition(d_in, outputs, (select_first_part_op, select_second_part_op), num_items).run(stream)


class ThreeWayPartition(Algorithm):
    """A compiled three-way partition."""

    def __call__(
        self,
        temp_storage: object,
        d_in: Items,
        d_first_part_out: Items,
        d_second_part_out: Items,
        d_unselected_out: Items,
        d_num_selected_out: Items,
        num_items: int,
        stream: Stream | None = None,
        *,
        select_first_part_op: OpLike | None = None,
        select_second_part_op: OpLike | None = None,
    ) -> int:
        """With None for `temp_storage`, it only returns the bytes needed."""
        outputs = (d_first_part_out, d_second_part_out, d_unselected_out, d_num_selected_out)
        ops = (self._op(select_first_part_op), self._op(select_second_part_op, place=1))
        return _bind_partition(d_in, outputs, ops, num_items).size_or_run(temp_storage, stream)


def make_three_way_partition(
    d_in: Items,
    d_first_part_out: Items,
    d_second_part_out: Items,
    d_unselected_out: Items,
    d_num_selected_out: Items,
    select_first_part_op: OpLike,
    select_second_part_op: OpLike,
    *,
    compute_capability: Capabilities = None,
) -> ThreeWayPartition:
    """Compiles `three_way_partition` for arguments of this structure.

    >>> parts = np.empty((3, 1), int)
    >>> arrays = (np.array([3, 1, 4]), *parts, np.empty(2, int))
    >>> partition = compute.make_three_way_partition(*arrays, lambda v: v > 3, lambda v: v > 2)
    >>> _ = partition(np.empty(partition(None, *arrays, 3), np.uint8), *arrays, 3)
    >>> parts.ravel()
    array([4, 3, 1])
    """
    outputs = (d_first_part_out, d_second_part_out, d_unselected_out, d_num_selected_out)
    ops = (select_first_part_op, select_second_part_op)
    return ThreeWayPartition(*ops)._compile(compute_capability, _bind_partition(d_in, outputs, ops, 0))


def _bind_partition(
    items: Items, outputs: tuple[Items, ...], ops: tuple[OpLike, OpLike], count: int
) -> BoundCall:
    options = dict(zip(("out_first", "out_second", "out_rest", "out_counts"), outputs, strict=True))
    options.update(is_first=as_predicate(ops[0], 1), is_second=as_predicate(ops[1], 1), count=count)
    return BoundCall(lf.three_way_partition, (items,), options, count)
