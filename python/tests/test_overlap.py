"""Memory that a call both reads and writes, or writes twice: the right result, or a refusal."""

import lanefold as lf
import numpy as np
import pytest
from lanefold._arrays import regions
from lanefold._arrays.views import View, dimensions_of
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal


class OnlyDLPack:
    def __init__(self, held):
        self.__dlpack__ = held.__dlpack__
        self.__dlpack_device__ = held.__dlpack_device__


def window(flat):
    return flat[:36].reshape(6, 6)[:, :3]


def square(flat):
    return flat[:36].reshape(6, 6)


def look_up_in(table):
    return lambda item: table[item % 3]


FIRST_OF_STATE = lf.Op("[](const auto& s, auto x) { return x + s.table[0]; }", result=np.int64)

REFUSED = {
    "transposed": lambda a, new: lf.transform(square(a).T, op=lf.identity, out=square(a)),
    "by dlpack": lambda a, new: lf.transform(
        OnlyDLPack(square(a).T), op=lf.identity, out=OnlyDLPack(square(a))
    ),
    "with a count": lambda a, new: lf.transform(square(a).T, op=lf.identity, out=a, count=8),
    "reversed": lambda a, new: lf.transform(lf.ReverseIterator(window(a)), op=lf.identity, out=window(a)),
    "zipped": lambda a, new: lf.transform(lf.ZipIterator(square(a), square(a).T), op=sum, out=a),
    "gathered": lambda a, new: lf.transform(
        lf.PermutationIterator(window(a), new([1, 0])), op=lf.identity, out=a
    ),
    "indices": lambda a, new: lf.transform(
        new([1] * 18), op=lf.identity, out=lf.PermutationIterator(a, window(a))
    ),
    "captured": lambda a, new: lf.transform(a, op=look_up_in(a), out=a),
    "captured with a stride": lambda a, new: lf.transform(a[1:], op=look_up_in(a[::2]), out=a[1:]),
    "captured by an iterator": lambda a, new: lf.inclusive_scan(
        lf.TransformIterator(a, look_up_in(a)), out=a
    ),
    "state": lambda a, new: lf.transform(a, op=FIRST_OF_STATE.with_state({"table": a}), out=a),
    "total": lambda a, new: lf.inclusive_scan(window(a), out=window(a), total=a[6:7]),
    "future count": lambda a, new: lf.inclusive_scan(window(a), out=window(a), count=a[6:7]),
    "offsets": lambda a, new: lf.segmented_inclusive_scan(new([1] * 18), a[:3], out=window(a)),
    "init of segments": lambda a, new: lf.inclusive_scan(
        window(a), axis=1, init=lf.TakeIterator(a, 1), out=window(a)
    ),
    "reduce along an axis": lambda a, new: lf.reduce(window(a), axis=1, out=a[:6]),
    "sorted items": lambda a, new: lf.lower_bound(a[:18], window(a), out=window(a)),
    "two outputs": lambda a, new: lf.merge_sort_by_key(
        new([1] * 18), new([2] * 18), out_keys=window(a), out=a[:18]
    ),
    "parts of a zip": lambda a, new: lf.transform(
        new([1] * 18), op=lambda x: (x, -x), out=lf.ZipIterator(window(a), window(a[1:]))
    ),
    "unique that changes its keys": lambda a, new: lf.unique(
        window(a), out=lf.TransformOutputIterator(window(a), lf.negate), count=18
    ),
    "scratch": lambda a, new: lf.reduce(window(a), scratch=a),
}


@pytest.mark.parametrize("call", REFUSED.values(), ids=REFUSED)
def test_overlap_is_refused_before_anything_is_written(device, call):
    items = device.array(np.arange(40))
    with pytest.raises(lf.InvalidError, match="overlap"):
        call(items, device.array)
    assert_array_equal(device.numpy(items), np.arange(40))


def test_overlap_of_tensors_is_refused(torch, device):
    items = torch.arange(16, device="cuda" if device == "cuda" else "cpu").reshape(4, 4)
    with pytest.raises(lf.InvalidError, match="overlaps the input"):
        lf.transform(items.T, op=lf.identity, out=items)
    with pytest.raises(lf.InvalidError, match="overlaps itself"):
        lf.transform(items, op=lf.identity, out=items.as_strided((4, 4), (2, 1)))


def test_views_that_do_not_meet_and_views_in_place(device):
    items, expected = device.array(np.arange(40)), np.arange(40)
    for a in (items, expected):
        negate = (lambda x, out: lf.transform(x, op=lf.negate, out=out)) if a is items else np.negative
        negate(window(a), out=window(a[3:]))
        negate(square(a).T, out=square(a).T)
        negate(square(a)[::2, 1:], out=square(a)[1::2, :-1])
    assert_array_equal(device.numpy(items), expected)


def test_only_the_counted_items_must_stay_apart():
    items = np.arange(40)
    # The first four items of the window are 0, 1, 2 and 6, and its next is 7.
    lf.transform(window(items), op=lf.negate, out=items[7:], count=4)
    assert items[6:12].tolist() == [6, 0, -1, -2, -6, 11]
    lf.transform(items, op=look_up_in(items[30:]), out=items, count=3)
    assert items[:4].tolist() == [30, 31, 32, 3]


def test_one_permutation_of_a_window_in_place():
    items = np.arange(40)
    some = lf.PermutationIterator(window(items), np.array([3, 1]))
    lf.transform(some, op=lf.negate, out=some)
    assert items[:8].tolist() == [0, -1, 2, 3, 4, 5, -6, 7]


def test_unique_of_a_window_in_place():
    items = np.arange(40) // 2
    assert lf.unique(window(items), out=window(items), count=6).length == 4
    assert window(items)[:2].tolist() == [[0, 1, 3], [4, 3, 4]]


def test_plan_runs_only_on_slots_whose_overlap_it_can_see():
    items = np.arange(40)
    with pytest.raises(lf.InvalidError, match="overlap"):
        lf.plan(lf.inclusive_scan, items, out=items).compute(items, items[1:], count=8)
    with pytest.raises(lf.InvalidError, match="a layout of rank 2"):
        lf.plan(lf.reduce, window(items)).compute(items, items, count=8)


def test_init_of_a_scan_and_result_of_a_reduce_may_lie_in_a_window():
    items = np.ones(40, np.int64)
    lf.inclusive_scan(window(items), init=lf.TakeIterator(items[1:], 1), out=window(items))
    assert_array_equal(window(items).ravel(), np.arange(2, 20))
    assert lf.reduce(window(items), out=items)[0] == sum(range(2, 20))


def test_output_may_interleave_with_itself_but_not_overlap():
    memory = np.zeros(8, np.int64)
    with pytest.raises(lf.InvalidError, match="overlaps itself"):
        lf.transform(np.arange(6), op=lf.negate, out=as_strided(memory, (2, 3), (16, 8)))
    with pytest.raises(lf.InvalidError, match="overlaps itself"):
        lf.transform(np.arange(6), op=lf.negate, out=as_strided(memory, (6,), (4,)))
    lf.transform(np.arange(6), op=lf.negate, out=as_strided(memory, (2, 3), (24, 16)))
    assert memory.tolist() == [0, 0, -1, -3, -2, -4, 0, -5]


def test_outputs_that_are_written_through_copies_must_not_overlap():
    field = np.zeros(3, [("tag", "u1"), ("sum", "i8")])["sum"]
    with pytest.raises(lf.InvalidError, match="overlap"):
        lf.inclusive_scan(np.arange(3), out=field, total=field[1:])


@pytest.mark.parametrize("solver_work", [100_000, 1])
def test_regions_agree_with_a_list_of_their_bytes(monkeypatch, solver_work):
    def draw():
        shape = tuple(random.integers(1, 5, random.integers(1, 4)).tolist())
        strides = tuple(random.integers(-40, 40, len(shape)).tolist())
        address, dtype = int(random.integers(1000, 1060)), np.dtype(f"u{random.choice([1, 2, 4])}")
        view = View(None, address, dtype, shape, int(np.prod(shape)), strides, None)
        starts = address + np.tensordot(strides, np.indices(shape), 1).ravel()
        return view, starts[:, None] + np.arange(dtype.itemsize)

    def some_of(view, places):
        indices = range(view.size)[:: random.choice([1, 1, -1, 2, -3])][: random.integers(1, 30)]
        return regions.region_of(view, indices), set(places[list(indices)].flat)

    monkeypatch.setattr(regions, "_MOST_SOLVER_WORK", solver_work)
    random = np.random.default_rng(0)
    for _ in range(1000):
        (view, places), other = draw(), draw()
        meets_itself = regions.may_meet_itself(view.dtype.itemsize, dimensions_of(view))
        assert meets_itself == (len(set(places.flat)) < places.size)
        (first, first_bytes), (second, second_bytes) = some_of(view, places), some_of(*other)
        assert regions.may_meet(first, second) == bool(first_bytes & second_bytes)


def test_regions_too_large_to_compare_are_taken_to_meet(monkeypatch):
    monkeypatch.setattr(regions, "_MOST_LISTED_ITEMS", 4)
    items = np.arange(40)
    with pytest.raises(lf.InvalidError, match="overlap"):
        lf.transform(window(items), op=lf.negate, out=items[7:], count=4)
