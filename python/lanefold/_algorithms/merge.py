"""Merges and set operations of two sorted inputs."""

from lanefold._algorithms.parts import Parts
from lanefold._arrays.shapes import check_flat
from lanefold._arrays.streams import Stream
from lanefold._errors import InvalidError
from lanefold._operands import built_ins
from lanefold._operands.iterators import Items, bind
from lanefold._operands.ops import Operator, as_order
from lanefold._runtime.description import Node
from lanefold._runtime.hints import gives_array, gives_two_arrays
from lanefold._runtime.replay import algorithm
from lanefold._runtime.results import NewArray
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work


@gives_array
@algorithm
def merge(
    a: Items,
    b: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Merges two sorted inputs, and returns `out`. Of equal items, those of `a` come first.

    Args:
        a: An array of one dimension or a bounded iterator, in the order of `less`.
        b: Likewise, with items of the same type.
        less: A built-in, `Op` or Python function. The default is the order of the sorts, in which NaN is
            above every number.
        out: It must not overlap an input. By default, a new array of the inputs' kind.

    The other arguments are those of `inclusive_scan`.

    >>> lf.merge(np.array([1, 3, 5]), np.array([3, 4]))
    array([1, 3, 3, 4, 5])
    """
    work = Work("merge", (a, b, out), None, stream, backend)
    count = _read_side(work, "a_count", a=a) + _read_side(work, "b_count", b=b)
    keys = _common_node(work, "a", "b")
    _add_order(work, less, keys)
    _add_merged(work, "out", out, keys, count)
    return work.complete(scratch)


@gives_two_arrays
@algorithm
def merge_by_key(
    a_keys: Items,
    a: Items,
    b_keys: Items,
    b: Items,
    *,
    less: Operator = built_ins.less,
    out_keys: Items | None = None,
    out: Items | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """A `merge` of the keys, in which each takes its item along. Returns `(out_keys, out)`.

    >>> lf.merge_by_key(np.array([1, 5]), np.array([10, 50]), np.array([3]), np.array([30]))
    (array([1, 3, 5]), array([10, 30, 50]))
    """
    work = Work("merge_by_key", (a_keys, a, b_keys, b, out_keys, out), None, stream, backend)
    count = _read_side(work, "a_count", a_keys=a_keys, a=a) + _read_side(work, "b_count", b_keys=b_keys, b=b)
    keys = _common_node(work, "a_keys", "b_keys")
    _add_order(work, less, keys)
    _add_merged(work, "out_keys", out_keys, keys, count)
    _add_merged(work, "out", out, _common_node(work, "a", "b"), count)
    return work.complete(scratch)


@gives_array
@algorithm
def set_union(
    a: Items,
    b: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Keeps the items that are in either sorted input, and returns `out`.

    An item that has m copies in `a` and n in `b` gets max(m, n). `out` and `out_count` are those of `select`,
    and the other arguments those of `merge`.

    >>> lf.set_union(np.array([1, 3, 5]), np.array([3, 4]))
    array([1, 3, 4, 5])
    """
    work = Work("set_union", (a, b, out, out_count), None, stream, backend)
    return _describe_set_operation(work, a, b, less, out, out_count).complete(scratch)


@gives_array
@algorithm
def set_intersection(
    a: Items,
    b: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Keeps the items that are in both: min(m, n) copies. The arguments are those of `set_union`.

    >>> lf.set_intersection(np.array([1, 3, 5]), np.array([3, 4]))
    array([3])
    """
    work = Work("set_intersection", (a, b, out, out_count), None, stream, backend)
    return _describe_set_operation(work, a, b, less, out, out_count).complete(scratch)


@gives_array
@algorithm
def set_difference(
    a: Items,
    b: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Keeps the items of `a` that `b` lacks: max(m - n, 0) copies. The arguments are those of `set_union`.

    >>> lf.set_difference(np.array([1, 3, 5]), np.array([3, 4]))
    array([1, 5])
    """
    work = Work("set_difference", (a, b, out, out_count), None, stream, backend)
    return _describe_set_operation(work, a, b, less, out, out_count).complete(scratch)


@gives_array
@algorithm
def set_symmetric_difference(
    a: Items,
    b: Items,
    *,
    less: Operator = built_ins.less,
    out: Items | None = None,
    out_count: Items | bool | None = None,
    stream: Stream | None = None,
    scratch: object = None,
    backend: Backend | None = None,
) -> Work:
    """Keeps the items that only one input has: |m - n| copies. The arguments are those of `set_union`.

    >>> lf.set_symmetric_difference(np.array([1, 3, 5]), np.array([3, 4]))
    array([1, 4, 5])
    """
    work = Work("set_symmetric_difference", (a, b, out, out_count), None, stream, backend)
    return _describe_set_operation(work, a, b, less, out, out_count).complete(scratch)


SET_OPERATIONS = (set_union, set_intersection, set_difference, set_symmetric_difference)


def _describe_set_operation(
    work: Work, a: Items, b: Items, less: Operator, out: Items | None, out_count: Items | bool | None
) -> Parts:
    work.assume_count(_read_side(work, "a_count", a=a) + _read_side(work, "b_count", b=b))
    keys = _common_node(work, "a", "b")
    _add_order(work, less, keys)
    parts = Parts(work, out_count)
    parts.add("out", out, keys.item)
    return parts


def _read_side(work: Work, count_name: str, **inputs: Items) -> int:
    """Describes the inputs of one side by their members' names, and gives their length."""
    length = read_flat(work, inputs)
    work.members[count_name] = work.call.add_integer(length)
    return length


def read_flat(work: Work, inputs: dict[str, Items]) -> int:
    """For inputs that go together, and whose length is not the call's count. Gives that length."""
    sources = {name: bind(items, work.call) for name, items in inputs.items()}
    work.members.update({name: source.node for name, source in sources.items()})
    lengths = {source.length for source in sources.values() if source.length is not None}
    if work.call.runs:
        names = " and ".join(f"`{name}`" for name in inputs)
        for name, source in sources.items():
            check_flat(source, f"`{name}`")
        if not lengths:
            raise InvalidError(f"the length of {names} is unbounded: use a TakeIterator")
        if len(lengths) > 1:
            raise InvalidError(f"{names} differ in length, {sorted(lengths)}")
    return min(lengths, default=0)


def _common_node(work: Work, first: str, second: str) -> Node:
    """The first of two inputs that must have items of one type."""
    one, other = work.members[first], work.members[second]
    assert isinstance(one, Node) and isinstance(other, Node)
    if one.item != other.item:
        raise InvalidError(
            f"`{first}` and `{second}` must have items of one type, not {one.item} and {other.item}"
        )
    return one


def _add_order(work: Work, less: Operator, keys: Node) -> None:
    work.add_op("less", as_order(less, keys, keys), keys.item, keys.item)


def _add_merged(work: Work, name: str, out: Items | None, source: Node, count: int) -> None:
    work.count = count
    work.result(name, out, source.item, NewArray(source.item, (count,)))
