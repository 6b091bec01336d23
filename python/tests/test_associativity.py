"""A scan or reduce refuses an op that is not associative, and no op that is."""

import math
import operator

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute
from lanefold._trial.evaluation import evaluate_in_python
from lanefold._trial.grouping import compare_groupings
from numpy.testing import assert_allclose

ONES = np.ones(100)
OFFSETS = np.array([0, 0, 2, 100])


def decay():
    """A new op each time, since trials are remembered by a function's code."""
    return eval("lambda state, x: 0.5 * state + x")


def decay_by(factor):
    return lambda state, x: factor * state + x


def compose(f, g):
    return f[0] * g[0], g[0] * f[1] + g[1]


def merge_moments(a, b):
    count, step = a[0] + b[0], b[1] - a[1]
    return count, a[1] + step * b[0] / count, a[2] + b[2] + step * step * a[0] * b[0] / count


def join_neighbours(a, b):
    """Associative only where each interval begins at the end of the one before."""
    return (a[0], b[1]) if a[1] == b[0] else (a[0] - b[0], -1)


@pytest.mark.parametrize(
    "items",
    [
        ONES,
        ONES[:3],
        np.ones(20_000, np.float32),
        np.ones(100, np.float16),
        np.arange(100),
        np.eye(1, 100)[0],
        np.random.default_rng(0).normal(size=(20, 10)).T * 1e-20,
    ],
)
def test_a_decaying_state_is_refused(device, items):
    with pytest.raises(lf.InvalidError, match=r"(?s)not associative.*linear recurrence.*lf\.associative"):
        lf.inclusive_scan(device.array(items), op=decay())


@pytest.mark.parametrize(
    "call",
    [
        lambda op: lf.reduce(ONES, op=op),
        lambda op: lf.exclusive_scan(ONES, op=op, init=0.0, count=np.array([50])),
        lambda op: lf.reduce(ONES.reshape(50, 2), op=op, axis=0),
        lambda op: lf.segmented_inclusive_scan(ONES, OFFSETS, op=op),
        lambda op: lf.segmented_reduce(ONES, begins=OFFSETS[:-1], ends=OFFSETS[1:], op=op, init=0.0),
        lambda op: lf.inclusive_scan_by_key(np.arange(100) // 10, ONES, op=op),
        lambda op: lf.reduce_by_key(np.arange(100), ONES, op=op, equal=lambda a, b: a // 10 == b // 10),
        lambda op: lf.reduce(lf.ConstantIterator(1.0), op=op, count=100),
        lambda op: lf.reduce(lf.TransformIterator(lf.CountingIterator(1), math.sqrt), op=op, count=100),
        lambda op: lf.reduce(lf.TransformIterator(lf.ReverseIterator(ONES), lf.negate), op=op),
        lambda op: lf.reduce(lf.PermutationIterator(ONES, lf.StridedIterator(np.arange(100), 2)), op=op),
        lambda op: compute.segmented_reduce(ONES, np.empty(3), OFFSETS[:-1], OFFSETS[1:], op, np.zeros(1), 3),
    ],
)
def test_every_scan_and_reduce_tries_its_op(call):
    with pytest.raises(lf.InvalidError, match="not associative"):
        call(decay())


@pytest.mark.parametrize(
    ("items", "op"),
    [
        (np.arange(100), lambda count, x: count + 1),
        (np.arange(100.0), lambda a, b: (a + b) / 2),
        (100 + np.sin(np.arange(100)), lambda mean, x: 0.9 * mean + 0.1 * x),
        (ONES, lambda total, x: total + x * x),
        (ONES + 0j, lambda a, b: a - b),
        (lf.ZipIterator(ONES / 2, ONES), lambda f, g: (g[0], g[0] * f[1] + g[1])),
    ],
)
def test_other_left_folds_are_refused(items, op):
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.reduce(items, op=op)


def test_a_sum_that_keeps_its_rounding_errors_is_not_refused():
    def add_with_error(a, b):
        total = a[0] + b[0]
        taken = total - a[0]
        return total, a[1] + b[1] + ((a[0] - (total - taken)) + (b[0] - taken))

    items = np.resize(np.float32([1e8, -1e8, 1]), 300)
    assert sum(lf.reduce(lf.ZipIterator(items, 0 * items), op=add_with_error).tolist()) == 100


def test_an_op_that_reads_a_captured_array_is_tried(device):
    factors = device.array([0.5])
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.reduce(device.array(ONES), op=lambda state, x: factors[0] * state + x)


@pytest.mark.parametrize("first", [ONES[:2], 0 * ONES, np.nan * ONES])
def test_items_that_tell_nothing_do_not_settle_the_trial(device, first):
    op = decay()
    lf.inclusive_scan(device.array(first), op=op)
    items = device.array(ONES)
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.inclusive_scan(items, op=op, out=items)
    assert (device.numpy(items) == 1).all()


def test_another_captured_value_makes_a_new_op():
    assert lf.reduce(ONES, op=decay_by(1.0)) == 100
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.reduce(ONES, op=decay_by(0.9))


def test_a_valid_op_is_tried_once_and_with_no_compile(device, monkeypatch):
    trials = []

    def count_trials(*arguments):
        trials.append(arguments)
        return compare_groupings(*arguments)

    monkeypatch.setattr("lanefold._trial.compare_groupings", count_trials)
    op, items = eval("lambda a, b: a + b"), device.array(ONES)
    lf.plan(lf.reduce, items, op=op)
    compiles = lf.compile_count()
    assert [lf.reduce(items, op=op) for _ in range(3)] == [100] * 3
    assert (len(trials), lf.compile_count()) == (1, compiles)


def test_the_trial_can_be_skipped():
    assert lf.inclusive_scan(ONES[:3], op=lf.associative(decay())).tolist() == [1, 1.5, 1.75]


def test_the_recurrence_that_the_message_gives(device):
    sums = lf.linear_recurrence(device.array(ONES / 2), device.array(ONES))
    assert_allclose(device.numpy(sums), 2 - 0.5 ** np.arange(100))


def test_triples_stay_within_their_lines():
    begins = np.arange(200).reshape(2, 100).T.copy()
    columns = lf.reduce(lf.ZipIterator(begins, begins + 1), op=join_neighbours, axis=0)
    assert columns.tolist() == [(0, 100), (100, 200)]

    begins = np.arange(100) % 2
    pairs = lf.ZipIterator(begins, begins + 1)
    assert lf.segmented_reduce(pairs, length=2, op=join_neighbours).tolist() == [(0, 2)] * 50
    assert lf.reduce_by_key(np.arange(100) // 2, pairs, op=join_neighbours)[1].tolist() == [(0, 2)] * 50


def hard_numbers(generator, dtype):
    """Numbers that cancel, absorb each other, overflow, underflow or are not finite."""
    limits = np.finfo(dtype)
    normal = generator.normal(size=(3, 32))
    signs = np.array([[1], [-1], [1]])
    yield normal
    yield signs * 1e4 + normal * 1e-3
    yield np.array([[1e8], [-1e8], [1]]) + 0 * normal
    yield 1e6 + normal / 10
    yield normal * 10.0 ** generator.uniform(-30, 30, normal.shape)
    yield signs * limits.max * generator.uniform(0.6, 1, normal.shape)
    yield normal * limits.smallest_subnormal * 10
    yield generator.choice([np.nan, np.inf, -np.inf, 0, 1], normal.shape)
    for exponent in range(-14, 0):
        yield normal * 10.0**exponent


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("op", "fields"),
    [
        (operator.add, 0),
        (operator.mul, 0),
        (np.logaddexp, 0),
        (lambda a, b: (1 + a) * (1 + b) - 1, 0),
        (lambda a, b: np.log(np.exp(a) * np.exp(b)), 0),
        (lambda a, b: (a + 1e4) + (b + 1e4) - 2e4, 0),
        (lambda a, b: (a + b) % 1, 0),
        (lambda a, b: a * b / (a + b), 0),
        (compose, 2),
        (merge_moments, 3),
    ],
)
def test_rounding_is_not_taken_for_a_difference(dtype, op, fields):
    item = np.dtype([("", dtype)] * fields) if fields else np.dtype(dtype)
    for numbers in hard_numbers(np.random.default_rng(0), dtype):
        triples = np.ones(numbers.shape, item)
        with np.errstate(over="ignore"):
            (triples["f1"] if fields else triples)[...] = numbers
        verdict = compare_groupings(lambda a, b: evaluate_in_python(op, item, a, b), triples, item)
        assert 4 * verdict.differing <= verdict.telling


def test_integers_that_wrap_are_not_refused():
    items = np.random.default_rng(0).integers(1, 2**31, 100, np.int32) | 1
    assert lf.reduce(items, op=lambda a, b: a * b) == np.prod(items, dtype=np.int32)


@pytest.mark.parametrize("op", [lf.minus, lf.divides, lf.modulus, lf.less, operator.sub, np.subtract])
@pytest.mark.parametrize(
    "call",
    [lf.reduce, lf.inclusive_scan, lambda items, op: lf.segmented_reduce(items, length=2, op=op)],
)
def test_built_ins_that_are_not_associative_are_refused(op, call):
    with pytest.raises(lf.InvalidError, match="not associative"):
        call(np.ones(2, np.int64), op=op)


@pytest.mark.gpu
def test_a_graph_captures_an_op_that_has_not_been_tried():
    cupy = pytest.importorskip("cupy")
    op, items, out = eval("lambda a, b: a + b"), cupy.ones(100), cupy.zeros(100)
    lf.inclusive_scan(items, op=lf.associative(op), out=cupy.zeros(100))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        lf.inclusive_scan(items, op=op, out=out)
        stream.end_capture().launch(stream)
    stream.synchronize()
    assert out[-1] == 100


def test_an_op_in_cpp_is_tried_too(device):
    ones = device.array(ONES)
    op = lf.Op(
        "[](double factor, double state, double x) { return factor * state + x; }", result=float, state=1.0
    )
    for _ in range(3):
        assert device.numpy(lf.reduce(ones, op=op)) == 100
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.reduce(ones, op=op.with_state(0.5))
    assert device.numpy(lf.reduce(ones[:3], op=lf.associative(op.with_state(0.5)))) in (1.75, 2)


def test_an_op_is_tried_only_within_groups():
    keys, values = np.arange(300) % 2, np.arange(300)
    _, (_, folds) = lf.group_by(
        keys, (keys, values), op=lambda a, b: (a[0], max(a[1], b[1]) if a[0] else a[1] + b[1])
    )
    assert folds.tolist() == [values[::2].sum(), 299]
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.group_by(keys, values, op=decay())


def test_an_op_is_tried_where_the_first_keys_all_differ(device):
    keys, values = device.array(np.arange(10_000) % 2000), device.array(np.arange(10_000.0))
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.group_by((keys, keys), values, op=decay())
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.scatter_reduce(keys, values, 2000, op=decay())


def test_an_op_is_tried_on_iterators_that_only_a_kernel_can_read(device):
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.reduce(lf.ShuffleIterator(100, 0), op=decay(), out=device.array([0.0]))
    matrices = lf.SubarrayIterator(device.array(np.arange(80.0).reshape(20, 2, 2)), 2)
    with pytest.raises(lf.InvalidError, match="not associative"):
        lf.reduce(matrices, op=lambda a, b: a - b)
