"""Loops whose lengths the data or an array decides, slices of captured arrays, and exceptions."""

import functools
import math

import lanefold as lf
import numpy as np
import pytest
from lanefold._runtime import plan_cache
from lanefold._tracing import translate

I32, I64, F32 = map(np.dtype, ("int32", "int64", "float32"))


def run(backend, op, values, dtype=None):
    return backend.numpy(lf.transform(backend.array(values, dtype), op=op)).tolist()


def traced(op, *dtypes):
    return translate(op, dtypes)


def euclid(a, b):
    while b:
        a, b = b, a % b
    return a


def test_a_scan_by_an_op_that_loops(backend):
    divisors = lf.inclusive_scan(backend.array([360, 84, 30, 7] * 9), op=euclid)
    assert backend.numpy(divisors).tolist() == [360, 12, 6] + [1] * 33


def first_above(edges):
    def search(value):
        position = 0
        while edges[position] <= value:
            position += 1
        return position

    return search


def test_a_fault_ends_a_loop_that_would_go_on_for_ever(backend):
    search = first_above(backend.array([1, 10, 100]))
    with pytest.raises(lf.InvalidError, match="index 3 is out of range for 3 items"):
        run(backend, search, [50, 100])
    assert run(backend, search, [0, 5, 50]) == [0, 1, 2]


def over_arrays(weights, grid):
    def op(x):
        total = 0
        for position, weight in enumerate(weights):
            total += position * weight
        for row in reversed(grid):
            for k in range(len(row)):
                total = 2 * total + row[k]
        k = 0
        while k < weights.size:
            total, k = total + weights[k], k + 2
        return total + sum(w * x for w in weights) + sum(grid[:, 0]) + len(weights[1:])

    return op


def test_arrays_of_any_length_cause_no_compile(device):
    builds = []
    for length in (3, 0, 1, 5000):
        weights, grid = np.arange(length) % 7, np.arange(2 * (length % 9)).reshape(-1, 2)
        op = over_arrays(device.array(weights), device.array(grid))
        assert run(device, op, [2]) == [over_arrays(weights, grid)(2)]
        builds.append(plan_cache.build_count)
    assert len(set(builds)) == 1


def test_a_loop_over_an_array_has_nothing_to_report():
    weights = np.ones(3, F32)
    assert not traced(lambda x: sum(weights[k] * x for k in range(len(weights))), F32).can_report
    assert not traced(
        lambda x: sum(a * b for a, b in zip(weights, weights[::-1], strict=False)), F32
    ).can_report


def test_a_loop_that_needs_its_length_fixed_still_gets_it(device):
    weights = device.array([1, 2, 3])
    assert run(device, lambda x: (*[w * x for w in weights], *weights[1:]), [2]) == [(2, 4, 6, 2, 3)]


def test_loops_of_fixed_length_are_unrolled_unless_they_are_long():
    def first_bit(x):
        k = 0
        while k < 8 and not x >> k & 1:
            k += 1
        return k

    def counting():
        k = 0
        while True:
            yield k
            k += 1

    assert not traced(first_bit, I32).has_loops
    assert not traced(lambda x: sum(k * x for _, k in zip("abc", counting(), strict=False)), I32).has_loops
    assert traced(lambda x: sum(x for _ in range(10**12)), I32).has_loops


def test_variables_take_the_types_of_what_they_meet(device):
    small, reals = np.array([100, 100, 100], np.int8), np.array([0.1, 0.2, 0.3], F32)

    def make(small, reals):
        def op(n):
            wraps, rounded, mean, best = 0, 0.0, 0.0, (False, -1)
            count = 0
            for k in range(n):
                if k > 0:
                    mean = 6 / count
                wraps, rounded, count = wraps + small[k], rounded + reals[k], count + 1
                best = (True, k)
            return wraps, rounded, mean, best[0], best[1]

        return op

    found = lf.transform(device.array([0, 1, 3]), op=make(device.array(small), device.array(reals)))
    assert [each.dtype for each in found] == [np.int8, F32, np.float64, bool, I64]
    with np.errstate(over="ignore"):
        assert device.numpy(found).tolist() == [make(small, reals)(n) for n in (0, 1, 3)]


def test_a_python_integer_in_a_loop_never_wraps(device):
    def op(x):
        total = 1
        for k in range(x):
            total = x if k == 100 else total * 2
        return total

    assert run(device, op, [6], np.int8) == [64]
    with pytest.raises(lf.InvalidError, match="does not fit"):
        run(device, op, [7], np.int8)


def test_slices_are_pythons(device):
    values = np.arange(5) ** 2 + 1

    def make(values):
        def digits(part):
            return functools.reduce(lambda total, digit: 20 * total + digit, part, len(part))

        return lambda pair: tuple(digits(values[pair[0] : pair[1] : step]) for step in (1, 2, -1, -3))

    ends = [*range(-7, 8), -(2**63), 2**63 - 1]
    pairs = [(start, stop) for start in ends for stop in ends]
    assert run(device, make(device.array(values)), pairs, "i8, i8") == list(map(make(values), pairs))


def test_folds_of_what_the_data_chooses(device):
    values = np.array([3, 0, -5, 4])

    def make(values):
        return lambda n: (
            max(values[:n], key=abs),
            min(v for v in values[:n] if v),
            math.prod(k for k in range(1, 4) if k <= n),
            any(values[k] < 0 for k in range(2 * n)),
            all(values[:n]),
        )

    op = make(device.array(values))
    assert run(device, op, [1, 2, 4]) == list(map(make(values), [1, 2, 4]))
    with pytest.raises(lf.InvalidError, match="raises an exception"):
        run(device, op, [0])


RAISING = """
def fail(x):
    raise ValueError(f"{x!r:>3} is negative")

def op(x):
    assert x != 7, "seven"
    if x < 0:
        fail(x)
    return sum(range(0, 9, x))
"""


def test_an_exception_is_bad_data_and_names_its_line(backend):
    names = {}
    exec(RAISING, names)  # pytest would rewrite the assertion.
    assert run(backend, names["op"], [4, 8]) == [12, 8]
    for bad, line in [(-1, 3), (7, 6), (0, 9)]:
        with pytest.raises(lf.InvalidError, match=f"raises an exception.* line {line}$"):
            run(backend, names["op"], [4, bad])


def resumes_an_iterator(x):
    steps = iter(range(x))
    while x > 0:
        for step in steps:
            x -= step
            break
    return x


def reads_after_no_turns(x):
    for k in range(x):
        last = k
    return last


def begins_with_none(x):
    best = None
    for k in range(x):
        best = k if best is None else max(best, k)
    return best


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (resumes_an_iterator, "iterator cannot be kept"),
        (reads_after_no_turns, "last cannot be read"),
        (begins_with_none, "best cannot be read"),
        (lambda x: sum(a for a, _ in zip(map(abs, range(9)), range(x), strict=False)), "depends on the data"),
        (lambda x: sum(range(x / 2)), "must be integers"),
    ],
)
def test_what_a_loop_cannot_carry_is_refused(op, message):
    with pytest.raises(lf.TraceError, match=message):
        traced(op, I64)


def test_gradients_unroll_a_loop_over_an_array_and_refuse_any_other(variable):
    x, weights = variable([2.0]), variable([1.0, 3.0])
    lf.transform(x, op=lambda v: sum(w * v for w in weights)).sum().backward()
    assert (x.grad.tolist(), weights.grad.tolist()) == ([4.0], [2.0, 2.0])

    def halved(v):
        while v > 1:
            v = v / 2
        return v

    with pytest.raises(lf.TraceError, match="gradient needs each loop unrolled"):
        lf.transform(x, op=halved).sum().backward()
    with pytest.raises(lf.TraceError, match="through a slice"):
        lf.transform(x, op=lambda v: v * weights[1:][0]).sum().backward()
