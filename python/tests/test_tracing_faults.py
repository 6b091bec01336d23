"""What Python would raise for is an error in an op too, but only where the function gets to it."""

import math
import multiprocessing
import threading
import time

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate

I32, I64 = map(np.dtype, ("int32", "int64"))


def run(backend, op, values, dtype=None):
    return backend.numpy(lf.transform(backend.array(values, dtype), op=op)).tolist()


def can_report(op, dtype):
    return "lanefold::detail::" in translate(op, (dtype,)).source


def test_an_index_out_of_range_is_named(backend):
    table = backend.array([10, 20, 30])

    def op(i):
        return table[i]

    for index in (3, -4, 2**40, -(2**63)):
        with pytest.raises(lf.InvalidError, match=f"index {index} is out of range for 3 items"):
            run(backend, op, [0, index, 1])
    assert run(backend, op, [0, 2, -1, -3]) == [10, 30, 30, 10]


def test_every_kind_of_sequence_checks_its_index(device):
    grid, numbers = device.array([[1, 2], [3, 4]]), [1, 2]
    item = np.dtype([("kind", "i4"), ("index", "i8"), ("cells", "i8", (2,))], align=True)

    def op(row):
        kind, i, cells = row
        if kind < 2:
            return grid[i, 1] if kind == 0 else grid[0][i]
        if kind < 4:
            return numbers[i] if kind == 2 else (i, 7)[i]
        if kind < 6:
            return cells[i] if kind == 4 else range(2)[i]
        return numbers[2] if i != -1 else 0

    assert run(device, op, [(kind, -1, (5, 6)) for kind in range(7)], item) == [4, 2, 2, 7, 6, 1, 0]
    for kind in range(7):
        for index in (2, -3):
            with pytest.raises(lf.InvalidError, match="out of range for 2 items"):
                run(device, op, [(kind, index, (5, 6))], item)


def test_an_unsigned_index_does_not_count_from_the_end(device):
    table = device.array([10, 20, 30])
    with pytest.raises(lf.InvalidError):
        run(device, lambda i: table[i], [2**64 - 1], np.uint64)


def test_what_is_not_reached_is_not_reported(device):
    table = device.array([10, 20, 30])

    def at(i):
        return table[i]

    def op(i):
        total = 0
        for value in (at(k) for k in range(9)):
            total += value
            if total > 50:
                break
        return (
            at(i) + at(i) if i < 3 else -1,
            any(k >= len(table) or table[k] == 30 for k in (i, i + 1)),
            sum(value for _, value in zip(range(2), (table[k] for k in (0, 1, i + 9)), strict=False)),
            total,
        )

    assert run(device, op, [1, 3]) == [(40, True, 30, 60), (-1, True, 30, 60)]


def test_the_ends_of_a_fold_give_an_op_no_stray_items(backend):
    table = backend.array([5])
    items = backend.array(np.full(1001, 77))
    folded = lf.inclusive_scan(items, op=lambda a, b: a + table[a - 77] - table[b - 77])
    assert backend.numpy(folded).tolist() == [77] * 1001


def test_a_float_must_fit_the_integer_that_it_becomes(device):
    def stored(x) -> np.int64:
        return x

    def op(pair):
        kind, x = pair
        if kind < 3:
            return int(x) if kind == 0 else round(x) if kind == 1 else math.floor(x)
        return math.ceil(x) if kind == 3 else stored(x) if kind == 4 else np.uint8(x + 3)

    assert run(device, op, [(kind, -2.5) for kind in range(6)], "i8, f8") == [-2, -2, -3, -2, -2, 0]
    assert run(device, op, [(0, -(2.0**63)), (5, 252.9), (5, -3.9)], "i8, f8") == [-(2**63), 255, 0]
    misfits = [(kind, x) for kind in range(6) for x in (math.nan, 1e20, -math.inf, 2.0**63)]
    for pair in [*misfits, (5, 253), (5, -4)]:
        with pytest.raises(lf.InvalidError, match="does not fit"):
            run(device, op, [pair], "i8, f8")


def test_a_python_integer_never_wraps(device):
    def op(row):
        kind, x = row
        if kind < 2:
            return int(x) > 0 if kind == 0 else int(x) * int(x) > 0
        return np.int8(1) + int(x) > 0

    assert run(device, op, [(0, 2**63 - 1), (1, 2**31), (2, 100)], "i8, u8") == [True] * 3
    for row in [(0, 2**63 + 2), (1, 2**32), (2, 128)]:
        with pytest.raises(lf.InvalidError, match=r"does not fit|64 bits"):
            run(device, op, [row], "i8, u8")


def test_integers_raise_as_their_kind_does(device):
    def op(row):
        kind, x = row
        if kind < 2:
            return 7 // int(x) if kind == 0 else 7 >> int(x)
        return x**x if kind == 2 else 7 // x

    assert run(device, op, [(0, -2), (1, 1), (2, 3), (3, 0)], "i8, i8") == [-4, 3, 27, 0]
    for row, message in [((0, 0), "by zero"), ((1, -1), "negative count"), ((2, -1), "negative power")]:
        with pytest.raises(lf.InvalidError, match=message):
            run(device, op, [row], "i8, i8")


def test_an_op_that_cannot_fail_has_no_report():
    table, step, power = np.arange(3), 3, 2
    for op in [
        lambda x: (x * x + step) // x << x,
        lambda x: x**power + (x < step),
        lambda x: int(x) * 1000 + int(x > 0) - sum(int(x > k) for k in range(9)),
        lambda x: (1, 5, 7)[x % 3] + (2, 4)[x & 1] + (2, 4)[int(x > 0)],
        lambda x: x + (1 if x > 0 else 100),
        lambda x: int(x) % step,
        lambda x: table[0] * x + table[-1] if x > 0 else sum(table),
    ]:
        assert not can_report(op, I32)
    assert can_report(lambda x: table[x], I32)
    assert can_report(lambda x: int(x) + 1, I64)


def test_a_fixed_index_is_checked_against_each_array(device):
    def make(table):
        return lambda x: x + table[3]

    assert run(device, make(device.array([1, 2, 3, 4])), [1]) == [5]
    with pytest.raises(lf.InvalidError, match="index 3 is out of range for 3 items"):
        run(device, make(device.array([1, 2, 3])), [1])
    assert run(device, make(device.array([1, 2, 3, 9])), [1]) == [10]


def test_any_byte_but_zero_is_true(backend):
    item = np.dtype([("index", "u1"), ("flag", "?"), ("flags", "?", (2,))])
    raw = np.array([[0, 255, 0, 2], [1, 0, 128, 0]], np.uint8)
    items = backend.array(raw.view(item).ravel())
    flags = backend.array(np.array([254, 0], np.uint8).view(bool))

    def op(row):
        held = (flags[row.index], row.flag, items[row.index].flag, items[row.index].flags[1], row.flags[1])
        return sum(map(int, held)), sum(int(not flag) for flag in held)

    assert backend.numpy(lf.transform(items, op=op)).tolist() == [(5, 0), (0, 5)]


def doubled(combine, times=40):
    def op(x):
        held = (x,)
        for _ in range(times):
            held = combine(held)
        return held

    return op


def indexing(table):
    return lambda i: table[i]


def nested_tuple(depth):
    return (nested_tuple(depth - 1),) * 2 if depth else 1


def list_of_itself():
    held = []
    held.append(held)
    return held


def forked(x, depth=40):
    return x if depth == 0 else forked(x, depth - 1) + forked(x + 1, depth - 1)


def endless(x):
    for value in endless(x):  # noqa: UP028
        yield value


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (indexing([1] * 10**7), "in an array"),
        (indexing([[1] * 2000] * 2000), "in an array"),
        (indexing(list(range(2000))), "in an array"),
        (indexing(nested_tuple(40)), "in an array"),
        (indexing(list_of_itself()), "too deeply"),
        (indexing(range(2**70)), "loop steps"),
        (lambda x: tuple(x for _ in range(10**12)), "number of items"),
        (lambda x: sum(x * i for i in (1,) * 2000 for _ in (1,) * 2000), "loop steps"),
        (lambda x: (x,) * 10**12, "holds more than"),
        (doubled(lambda held: (held, held)), "holds more than"),
        (doubled(lambda held: held + held), "holds more than"),
        (doubled(lambda held: [*held, *held]), "holds more than"),
        (doubled(lambda held: [held for _ in range(2)]), "holds more than"),
        (doubled(lambda held: tuple(held for _ in range(2))), "holds more than"),
        (forked, "loop steps"),
        (lambda x: sum(endless(x)), "too deeply"),
    ],
)
def test_what_would_never_finish_expanding_is_refused(op, message):
    with pytest.raises(lf.TraceError, match=message):
        translate(op, (I32,))


def test_a_long_list_still_gives_its_length_and_fixed_items():
    numbers = list(range(100_000))
    assert lf.transform(np.array([1]), op=lambda x: x + numbers[-1] + len(numbers)).tolist() == [200_000]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_that_is_forked_during_a_trace_can_trace():
    is_tracing = threading.Event()

    class Slow:
        @property
        def gain(self):
            is_tracing.set()
            time.sleep(0.2)
            return 2

    settings = Slow()
    tracing = threading.Thread(target=can_report, args=(lambda x: x * settings.gain, I32))
    tracing.start()
    assert is_tracing.wait(30)
    child = multiprocessing.get_context("fork").Process(target=can_report, args=(lambda x: -x, I32))
    child.start()
    tracing.join()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
