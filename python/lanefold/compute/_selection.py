"""Unique by key and three-way partition, as single calls and as objects that are compiled ahead."""

import lanefold as lf
from lanefold._arrays.streams import Stream
from lanefold._operands.iterators import Items
from lanefold.compute._bound import BoundCall
from lanefold.compute._op import OpLike, as_operator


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
    """Copies the first key and item of each run of keys that `op` finds equal, and counts the runs."""
    _bind_unique(d_in_keys, d_in_items, d_out_keys, d_out_items, d_out_num_selected, op, num_items).run(
        stream
    )


class UniqueByKey:
    """A compiled unique by key. With None for `temp_storage`, a call only returns the bytes needed."""

    def __init__(self, op: OpLike) -> None:
        self._op = op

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
    ) -> int | None:
        outputs = (d_out_keys, d_out_items, d_out_num_selected)
        return _bind_unique(d_in_keys, d_in_items, *outputs, self._op, num_items).size_or_run(
            temp_storage, stream
        )


def make_unique_by_key(
    d_in_keys: Items,
    d_in_items: Items,
    d_out_keys: Items,
    d_out_items: Items,
    d_out_num_selected: Items,
    op: OpLike,
) -> UniqueByKey:
    """Compiles `unique_by_key` for arguments of this structure."""
    _bind_unique(d_in_keys, d_in_items, d_out_keys, d_out_items, d_out_num_selected, op, 0).compile()
    return UniqueByKey(op)


def _bind_unique(
    keys: Items, items: Items, out_keys: Items, out: Items, out_count: Items, op: OpLike, count: int
) -> BoundCall:
    outputs = {"out_keys": out_keys, "out": out, "out_count": out_count}
    return BoundCall(
        lf.unique_by_key, (keys, items), {**outputs, "equal": as_operator(op), "count": count}, count
    )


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
    """Copies each item to the part of the first op that selects it, and counts the first two parts."""
    outputs = (d_first_part_out, d_second_part_out, d_unselected_out, d_num_selected_out)
    _bind_partition(d_in, outputs, (select_first_part_op, select_second_part_op), num_items).run(stream)


class ThreeWayPartition:
    """A compiled three-way partition. With None for `temp_storage`, a call only returns the bytes needed."""

    def __init__(self, ops: tuple[OpLike, OpLike]) -> None:
        self._ops = ops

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
    ) -> int | None:
        outputs = (d_first_part_out, d_second_part_out, d_unselected_out, d_num_selected_out)
        return _bind_partition(d_in, outputs, self._ops, num_items).size_or_run(temp_storage, stream)


def make_three_way_partition(
    d_in: Items,
    d_first_part_out: Items,
    d_second_part_out: Items,
    d_unselected_out: Items,
    d_num_selected_out: Items,
    select_first_part_op: OpLike,
    select_second_part_op: OpLike,
) -> ThreeWayPartition:
    """Compiles `three_way_partition` for arguments of this structure."""
    outputs = (d_first_part_out, d_second_part_out, d_unselected_out, d_num_selected_out)
    ops = (select_first_part_op, select_second_part_op)
    _bind_partition(d_in, outputs, ops, 0).compile()
    return ThreeWayPartition(ops)


def _bind_partition(
    items: Items, outputs: tuple[Items, ...], ops: tuple[OpLike, OpLike], count: int
) -> BoundCall:
    options = dict(zip(("out_first", "out_second", "out_rest", "out_counts"), outputs, strict=True))
    options.update(is_first=as_operator(ops[0]), is_second=as_operator(ops[1]), count=count)
    return BoundCall(lf.three_way_partition, (items,), options, count)
