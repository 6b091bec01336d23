"""The iterators and structs of lanefold.compute."""

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold.compute import OpKind


@compute.gpu_struct
class Pair:
    first: np.int32
    second: np.float64


def add_pairs(a, b):
    return Pair(a[0] + b[0], a[1] + b[1])


def test_a_struct_is_an_init_value(device):
    d_in = device.array([(1, 0.5), (2, 0.25)], Pair.dtype)
    d_out = device.array([(0, 0), (0, 0)], Pair.dtype)
    compute.exclusive_scan(d_in, d_out, add_pairs, Pair(10, 1.0), 2)
    assert device.numpy(d_out).tolist() == [(10, 1.0), (11, 1.5)]


def test_a_zip_reduces_into_a_struct(device):
    zipped = compute.ZipIterator(compute.CountingIterator(np.int32(1)), device.array([0.5, 0.25, 2.0]))
    d_out = device.array([(0, 0)], Pair.dtype)
    compute.reduce_into(zipped, d_out, add_pairs, 3, Pair(10, 1.0))
    assert device.numpy(d_out).tolist() == [(16, 3.75)]


def test_zip_fields_have_names_and_positions(device):
    streamed = compute.CacheModifiedInputIterator(device.array([1, 2, 3], np.int32), modifier="stream")
    zipped = compute.ZipIterator(streamed, compute.ConstantIterator(np.int32(10)))
    d_out = device.array([0, 0, 0], np.int32)
    compute.unary_transform(zipped, d_out, lambda item: item.value_0 * item.field_1 + item[0], 3)
    assert device.numpy(d_out).tolist() == [11, 22, 33]


def test_iterators_nest_and_take_op_kinds(device):
    gathered = compute.PermutationIterator(
        device.array([5, 6, 7], np.int32), device.array([2, 0, 0], np.int32)
    )
    d_in = compute.TransformIterator(gathered, OpKind.NEGATE)
    result = device.array([0, 0, 0], np.int32)
    d_out = compute.TransformOutputIterator(compute.ReverseIterator(result), OpKind.BIT_NOT)
    compute.inclusive_scan(d_in, d_out, OpKind.PLUS, None, 3)
    assert device.numpy(result).tolist() == [16, 11, 6]


def test_a_discard_iterator_drops_part_of_a_zip(device):
    d_in = device.array([(1, 0.5), (2, 0.25)], Pair.dtype)
    seconds = device.array([0.0, 0.0])
    d_out = compute.ZipIterator(compute.DiscardIterator(), seconds)
    compute.unary_transform(d_in, d_out, OpKind.IDENTITY, 2)
    assert device.numpy(seconds).tolist() == [0.5, 0.25]


def test_an_unknown_cache_modifier_is_refused():
    with pytest.raises(TypeError, match="'stream'"):
        compute.CacheModifiedInputIterator(np.zeros(1), "volatile")


def iterators_over(array):
    return [
        compute.CacheModifiedInputIterator(array, "stream"),
        compute.ConstantIterator(array[0]),
        compute.CountingIterator(array[0]),
        compute.PermutationIterator(array, array),
        compute.ReverseIterator(array),
        compute.TransformIterator(array, lambda x: x + x),
        compute.TransformIterator(array, lambda x: x * x),
        compute.TransformOutputIterator(array, lambda x: x + x),
        compute.ZipIterator(array, array),
    ]


def test_kinds_are_equal_exactly_when_structures_are():
    def kinds(values, dtype):
        return [iterator.kind for iterator in iterators_over(np.array(values, dtype))]

    assert kinds([0, 1], np.int32) == kinds([2, 1, 0], np.int32)
    distinct = kinds([0, 1], np.int32) + kinds([0, 1], np.int64)
    assert len(set(distinct)) == len(distinct)


def test_a_functions_name_and_place_are_not_structure():
    def double(x):
        return x + x

    def twice(x):
        return x + x

    counting = compute.CountingIterator(np.int32(0))
    assert compute.TransformIterator(counting, double).kind == compute.TransformIterator(counting, twice).kind


@pytest.mark.parametrize(
    "fields",
    [
        {"tag": np.int8, "pair": Pair},
        {"tag": np.int8, "pair": {"first": np.int32, "second": np.float64}},
        np.dtype([("tag", np.int8), ("pair", [("first", np.int32), ("second", np.float64)])]),
    ],
)
def test_gpu_struct_takes_mappings_and_dtypes(fields):
    tagged = compute.gpu_struct(fields)
    assert tagged.dtype == np.dtype([("tag", np.int8), ("pair", Pair.dtype)], align=True)
    assert np.asarray(tagged(1, Pair(2, 0.5))).item() == (1, (2, 0.5))


def items_of(device, iterator, count):
    return device.numpy(lf.transform(iterator, op=lf.identity, count=count, backend=device)).tolist()


def test_end_offsets_are_the_starts_plus_one(device):
    starts = compute.TransformIterator(compute.CountingIterator(np.int32(0)), lambda row: 2 * row)
    d_out = device.array([0, 0])
    compute.segmented_reduce(device.array([1, 2, 3, 4]), d_out, starts, starts + 1, OpKind.PLUS, 0, 2)
    assert device.numpy(d_out).tolist() == [3, 7]


def test_an_unbounded_iterator_is_reversed_from_its_first_item(device):
    down = compute.ReverseIterator(compute.CountingIterator(np.int32(5)))
    evens = lf.StridedIterator(compute.CountingIterator(np.uint8(2)), 2)
    others = compute.ReverseIterator(compute.ZipIterator(evens, compute.CountingIterator(0.5)))
    assert items_of(device, compute.ZipIterator(down, down + 4, others), 3) == [
        (5, 1, (2, 0.5)),
        (4, 0, (0, -0.5)),
        (3, -1, (254, -1.5)),
    ]


def test_a_transform_iterator_is_an_output_too(device):
    d_in, out = device.array([1.5, 1.25]), device.array([0.0])
    compute.reduce_into(d_in, compute.TransformIterator(out, OpKind.NEGATE), OpKind.PLUS, 2)
    assert out[0] == -2.75
    truncating = compute.TransformIterator(out, OpKind.NEGATE, compute.types.int32, is_input=False)
    compute.reduce_into(d_in, truncating, OpKind.PLUS, 2)
    assert out[0] == -2


def test_value_type_is_the_type_of_what_is_read(device):
    halves = compute.TransformIterator(device.array([3, 5]), lambda v: v / 2, value_type=compute.types.int16)
    pairs = compute.TransformIterator(halves, lambda v: (v, v), value_type=Pair)
    assert (halves.dtype, pairs.dtype) == (np.int16, Pair.dtype)
    assert items_of(device, pairs, 2) == [(1, 1.0), (2, 2.0)]


def test_a_shuffle_gives_each_index_once_and_advances(device):
    shuffle = compute.ShuffleIterator(num_items=50, seed=7)
    order = items_of(device, shuffle, 50)
    assert sorted(order) == list(range(50)) != order
    assert items_of(device, shuffle + 45, 5) == order[45:]
