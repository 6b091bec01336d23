"""top_k, and the sorts that pick their method, against NumPy's stable sort."""

import lanefold as lf
import numpy as np
import pytest

SPECIAL = np.float32([-np.inf, -2.5, -0.0, 0.0, 1, np.inf, np.nan, -np.nan])


def each_kind_of_keys(*shape):
    random = np.random.default_rng(0)
    rising = np.arange(np.prod(shape)).reshape(shape)
    numbers = [random.random(shape), random.normal(size=shape), random.zipf(1.5, shape), rising, -rising]
    numbers += [np.full(shape, 7), random.integers(0, 3, shape), random.choice(SPECIAL, shape)]
    return [each.astype(np.float32) for each in numbers]


def stable_order(keys, descending, axis=-1):
    if not descending:
        return np.argsort(keys, axis, kind="stable")
    backwards = np.argsort(np.flip(keys, axis), axis, kind="stable")
    return keys.shape[axis] - 1 - np.flip(backwards, axis)


def expected_top_k(keys, k, largest=True, axis=-1):
    indices = np.take(stable_order(keys, largest, axis), np.arange(k), axis)
    return np.take_along_axis(keys, indices, axis), indices


def assert_same(device, results, expected):
    for result, wanted in zip(results, expected, strict=True):
        actual = device.numpy(result)
        assert (actual.shape, actual.dtype) == (wanted.shape, wanted.dtype)
        assert actual.tobytes() == wanted.tobytes()


def test_any_k_of_all_items_needs_one_plan(device):
    lf.top_k(device.array(SPECIAL), 1)
    compiles = lf.compile_count()
    for keys in each_kind_of_keys(90, 100):
        for k in (0, 1, 50, keys.size):
            assert_same(device, lf.top_k(device.array(keys), k, axis=None), expected_top_k(keys.ravel(), k))
    assert_same(device, lf.top_k(device.array(SPECIAL), 2, count=5), expected_top_k(SPECIAL[:5], 2))
    assert lf.compile_count() == compiles


def test_rows(device):
    for shape, k in [((3, 4000), 33), ((5, 2, 8), 8), ((4, 3), 0), ((0, 3), 2), ((3, 0), 0)]:
        for keys in each_kind_of_keys(*shape):
            assert_same(device, lf.top_k(device.array(keys), k), expected_top_k(keys, k))


def test_the_smallest_along_another_axis_into_a_given_output(device):
    keys, indices = each_kind_of_keys(4, 30, 5)[-1], device.array(np.zeros((4, 6, 5), np.int8))
    results = lf.top_k(device.array(keys), 6, axis=1, largest=False, out_indices=indices)
    values, order = expected_top_k(keys, 6, largest=False, axis=1)
    assert results[1] is indices
    assert_same(device, results, (values, order.astype(np.int8)))


def test_tuples_by_an_order_of_the_caller_without_their_indices(device):
    keys = each_kind_of_keys(500)[-2]
    pairs = device.array(keys), device.array(np.arange(500))
    values, _ = lf.top_k(pairs, 200, less=lambda a, b: a[0] < b[0], out_indices=lf.DiscardIterator())
    assert_same(device, values, expected_top_k(keys, 200))


def test_segments(device):
    offsets = [2, 5, 4000, 4040, 8990]
    for keys in each_kind_of_keys(9000):
        rows = [expected_top_k(part, 3) for part in np.split(keys, offsets)[1:-1]]
        results = lf.segmented_top_k(device.array(keys), 3, device.array(offsets))
        assert_same(device, results, map(np.stack, zip(*rows, strict=True)))
    for wrong, message in [([0, 5, 7], "segment 1 has only 2"), ([4, 4, 9], "segment 0 has only 0")]:
        with pytest.raises(lf.InvalidError, match=message):
            lf.segmented_top_k(device.array(keys), 3, device.array(wrong))


def test_the_last_segment_of_a_length_may_be_shorter(device):
    items = device.array([1, 3, 2, 0, 5, 4, 6, 8], np.float32)
    expected = np.float32([[3, 2], [5, 4], [8, 6]]), np.int64([[1, 2], [1, 2], [1, 0]])
    assert_same(device, lf.segmented_top_k(items, 2, length=3), expected)


def test_segments_of_a_length_may_be_rows(device):
    keys = each_kind_of_keys(5, 40)[1]
    assert_same(device, lf.segmented_top_k(device.array(keys), 3, length=40), expected_top_k(keys, 3))


FLAT = np.arange(6, dtype=np.float32)
ROWS = FLAT.reshape(2, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lf.top_k(FLAT, 7), "k is 7, but the input has no more than 6"),
        (lambda: lf.top_k(ROWS, 4), "k is 4, but the axis has no more than 3"),
        (lambda: lf.top_k(ROWS[:, :0], 1), "no more than 0"),
        (lambda: lf.top_k(FLAT, -1), "negative"),
        (lambda: lf.top_k(ROWS, 1, axis=2), "axis"),
        (lambda: lf.top_k(ROWS, 1, count=3), "axis=None"),
        (lambda: lf.top_k(FLAT, 1, count=np.array([2])), "future count"),
        (lambda: lf.top_k(ROWS, 2, out=np.zeros((2, 3), np.float32)), "shape"),
        (lambda: lf.top_k(FLAT, 2, out=FLAT[:2]), "overlaps"),
        (lambda: lf.top_k(FLAT, 2, out=np.zeros(2, np.float16)), "narrow"),
        (lambda: lf.top_k(np.zeros(2, [("a", "i4")]), 1), "less"),
        (lambda: lf.segmented_top_k(FLAT, 3, length=4), "a segment has only 2"),
        (lambda: lf.segmented_top_k(FLAT, 4, np.array([0, 3, 6])), "segments has no more than 3"),
        (lambda: lf.segmented_top_k(ROWS, 1, length=2), "shape"),
    ],
)
def test_mistakes_are_refused(call, message):
    with pytest.raises(lf.Error, match=message):
        call()


def test_any_bad_offsets_are_an_error_and_do_no_harm(backend):
    random = np.random.default_rng(0)
    for count in (9, 9000):
        items = backend.array(np.arange(count, dtype=np.float32))
        drawn = [random.integers(-2, count + 3, 5) for _ in range(20)]
        for offsets in [np.array([0, 7, 3, 9, 9]) * count // 9, *drawn]:
            offsets[2] = min(offsets[2], offsets[1] - 1)
            with pytest.raises(lf.InvalidError, match="segment"):
                lf.segmented_top_k(items, 2, backend.array(offsets))


def test_sort_picks_its_method():
    assert "radix_sort_job" in lf.plan(lf.sort, FLAT).source
    assert "radix_sort_job" in lf.plan(lf.sort, ROWS).source
    assert "merge_sort_job" in lf.plan(lf.sort, FLAT, less=lambda a, b: a < b).source


def test_sorts_in_either_direction_are_stable(device):
    for keys in each_kind_of_keys(2000):
        assert_same(device, [lf.sort(device.array(keys))], [np.sort(keys, kind="stable")])
        assert_same(device, [lf.arg_sort(device.array(keys), descending=True)], [stable_order(keys, True)])


def test_descending_rows_by_an_order_of_the_caller_are_stable(device):
    keys = np.random.default_rng(0).integers(0, 100, (3, 700))
    order = lf.arg_sort(device.array(keys), descending=True, less=lambda a, b: a % 7 < b % 7)
    assert_same(device, [order], [stable_order(keys % 7, descending=True)])


def test_complex_numbers_have_the_order_of_numpy(device):
    keys = np.random.default_rng(0).choice(SPECIAL, 4000).view(np.complex64)
    ordered = np.sort(keys, kind="stable")
    assert_same(device, [lf.sort(device.array(keys))], [ordered])
    queries = keys.astype(np.complex128)
    found = lf.lower_bound(device.array(ordered), device.array(queries))
    assert_same(device, [found], [np.searchsorted(ordered, queries)])


def test_gradients(torch, normal, place):
    from fold_cases import assert_same_derivatives

    offsets = torch.tensor([1, 5, 11], device=place)

    def call(x, y):
        return (
            lf.top_k(x, 2)[0],
            lf.top_k(x, 5, axis=None)[0],
            lf.segmented_top_k(x.flatten(), 3, offsets)[0],
            lf.segmented_top_k(x.flatten(), 2, length=4)[0],
            lf.segmented_top_k(x, 2, length=4)[0],
            lf.sort(x.flatten(), descending=True),
            lf.sort_by_key(x.flatten(), y, descending=True),
        )

    def plain(x, y):
        flat, (keys, order) = x.flatten(), x.flatten().sort(descending=True)
        segments = torch.stack([flat[1:5].topk(3)[0], flat[5:11].topk(3)[0]])
        rows = x.topk(2)[0]
        return rows, flat.topk(5)[0], segments, rows, rows, keys, (keys, y[order])

    assert_same_derivatives(call, plain, (normal(3, 4), normal(12)))


def test_gradients_by_options_that_are_tensors(torch, variable):
    x = variable([5.0, 1, 2, 3, 9, 4])
    lf.segmented_top_k(x, 1, length=torch.tensor(3))[0].sum().backward()
    lf.top_k(x.reshape(3, 2), 1, axis=torch.tensor(1))[0].sum().backward()
    assert x.grad.tolist() == [2, 0, 0, 1, 2, 0]


def test_a_discarded_output_leaves_the_gradient(variable, jax):
    def best(x):
        return lf.top_k(x, 2, out_indices=lf.DiscardIterator())[0].sum()

    x = variable([5.0, 1, 7])
    best(x).backward()
    assert x.grad.tolist() == [1, 0, 1]
    assert jax.jit(jax.grad(best))(jax.numpy.array([5.0, 1, 7])).tolist() == [1, 0, 1]


def test_one_compiled_graph_serves_every_size(torch, normal):
    def weighted(top_k, x):
        values, indices = top_k(x, 2)
        return (values * (indices + 1)).sum(-1)

    compiled = torch.compile(
        lambda x: weighted(lf.top_k, x), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    for stance, shape in [("default", (3, 5)), ("fail_on_recompile", (4, 9))]:
        x = normal(*shape).requires_grad_()
        with torch.compiler.set_stance(stance):
            results = compiled(x), weighted(torch.topk, x)
        torch.testing.assert_close(*results)
        torch.testing.assert_close(*(torch.autograd.grad(each.sum(), x) for each in results))


def test_jit_vmap_and_grad_of_jax(jax):
    x = jax.numpy.asarray(each_kind_of_keys(3, 20)[1])

    def outcomes(top_k):
        squares = jax.grad(lambda x: (top_k(x, 4)[0] ** 2).sum())
        return *jax.jit(jax.vmap(lambda row: top_k(row, 4)))(x), jax.jit(squares)(x)

    for actual, expected in zip(outcomes(lf.top_k), outcomes(jax.lax.top_k), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)
