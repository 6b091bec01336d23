"""Ops in C++ that a Python function calls, and the derivatives that they are given."""

import math

import lanefold as lf
import numpy as np
import pytest
from differentiation import F16, F64, I32, PAIR, assert_derivatives, gradient, run, uniform
from lanefold._runtime.work import Work
from lanefold._tracing import apply, dependencies, flatten, pull_back

AFFINE = "struct affine { double a, b; };"
COMPOSE = "[](affine f, affine g) { return lanefold::tuple(f.a * g.a, g.a * f.b + g.b); }"
POINT = np.dtype([("id", I32), ("at", F64, (2,))])


def calls_with_everything():
    compose = lf.Op(COMPOSE, AFFINE, result=PAIR)
    earlier = lf.Op("[](auto a, auto b) { return a.value_1 > 0 && a < b ? a : b; }", result=PAIR)
    moved = lf.Op(
        "[](auto s, point p) { return point{p.id + s.pair.value_0, {p.at[1], s.table[p.id] * s.scale}}; }",
        result=POINT,
        types={"point": POINT},
        state={"scale": 0.5, "table": np.array([2.0, 6.0]), "pair": (np.int32(10), 0.0)},
    )
    shifted = lf.Op(
        "[](auto s, auto x) { return s.at[1] + x; }", result=F64, state=np.array((0, (1, 2)), POINT)
    )
    scaled = lf.Op("[](float s, double x) { return s * x; }", result=F64, state=np.float32(3))

    def function(x, point):
        pair = compose((x, 1.0), (2.0, x))
        return pair, earlier(pair, (9.0, x)), moved(point), shifted(x), scaled(x)

    return function


def test_a_function_calls_ops_with_state_tuples_and_structs():
    found = run(calls_with_everything(), [3.0], np.array([(1, (7, 8))], POINT))
    assert found.tolist() == [[6, 5, 6, 5, 11, 8, 3, 5, 9]]


def test_calls_of_ops_and_derivatives_compile_for_a_gpu():
    function, slope = calls_with_everything(), gradient(lambda x: math.lgamma(np.logaddexp(x, 0)), 1)

    def op(x, point):
        return sum(flatten((function(x, point), slope(x)))) if x > 0 else x

    try:
        plan = lf.plan(lf.transform, np.ones(1), np.zeros(1, POINT), op=op, backend=lf.Target(arch="sm_90"))
    except lf.UnavailableError:
        pytest.skip("needs NVRTC")
    assert ".entry" in plan.ptx


def test_an_op_is_called_only_on_the_branch_that_is_taken():
    calls = np.zeros(1, I32)
    counted = lf.Op("[](auto s, double x) { ++*s.calls; return x; }", result=F64, state={"calls": calls})

    def function(x):
        if x > 0:
            root = counted(x)
            return root * root
        return x

    assert run(function, [2.0, -1.0, -3.0]).tolist() == [[4], [-1], [-3]]
    assert calls[0] == 1


def test_repeated_calls_follow_a_captured_ops_source_and_state():
    def calling(entry, state):
        op = lf.Op(entry, result=F64, state=state)
        return lambda x: op(x)

    times, plus = (f"[](double s, double x) {{ return s {symbol} x; }}" for symbol in "*+")
    cases = [(times, 2.0), (times, 2.0), (times, 2.0), (times, 5.0), (plus, 5.0)]
    x = np.array([3.0])
    assert [lf.transform(x, op=calling(*case))[0] for case in cases] == [6, 6, 6, 15, 8]


def test_an_op_has_the_derivative_that_it_is_given():
    def of_compose(f, g, c):
        return (c[0] * g[0], c[1] * g[0]), (c[0] * f[0] + c[1] * f[1], c[1])

    compose = lf.Op(COMPOSE, AFFINE, result=PAIR, derivative=of_compose)
    root = lf.Op("[](double x) { return sqrt(x); }", result=F64, derivative=lambda x, c: c / (2 * root(x)))

    # Each is s * x * x or a derivative of it, for the first one's state.
    curvature = (
        "[](double s, double x, double c, double d) { return lanefold::tuple(2 * s * c * d, 2 * s * x * d); }"
    )
    slope = lf.Op(
        "[](double s, double x, double c) { return 2 * s * x * c; }",
        result=F64,
        derivative=lf.Op(curvature, result=PAIR),
    )
    square = lf.Op("[](double s, double x) { return s * x * x; }", result=F64, state=1.5, derivative=slope)

    def composed(a, b):
        pair = compose((a, b), (a * b, a))
        return pair[0] * b if a > 0 else pair[1] * pair[0]

    functions = [composed, lambda a, b: root(a * b) if a * b > 0 else b, lambda a, b: square(a * b) * a]
    assert_derivatives(functions, uniform(-2, 2, 2))


def test_an_op_can_be_the_function_and_gets_a_wide_cotangent():
    def derivative(x, count, cotangent):
        return cotangent * count, None

    op, types = (
        lf.Op("[](auto x, int n) { return float(x) * n; }", result=F16, derivative=derivative),
        (F16, I32),
    )

    def both(x):
        return apply(op, types, F16, (x, 3)), pull_back(op, types, F16, (x, 3), (1e6,))[0]

    assert run(both, [2.0]).tolist() == [[6, 3e6, 0]]


def doubling(**options):
    return lf.Op("twice", "double twice(double x) { return 2 * x; }", result=F64, **options)


def test_a_derivative_does_not_keep_a_call_from_being_replayed(monkeypatch):
    op, x = doubling(derivative=lambda x, c: 2 * c), np.arange(5.0)
    for _ in range(4):
        lf.transform(x, op=op)
    monkeypatch.delattr(Work, "run")
    assert lf.transform(x, op=op).tolist() == [0, 2, 4, 6, 8]


def test_an_op_without_a_derivative_is_named_only_if_a_gradient_reaches_it():
    op = doubling()
    assert dependencies(gradient(lambda a, b: a * op(np.floor(b)), 2), (F64, F64)) == ({1}, set())
    with pytest.raises(lf.TraceError, match=r"(?s)the Op 'twice' needs a `derivative`.*a \* op\(b\)"):
        dependencies(gradient(lambda a, b: a * op(b), 2), (F64, F64))


def test_an_array_in_an_ops_state_cannot_get_a_gradient():
    table = np.ones(2)
    op = lf.Op("look_up", result=F64, state={"table": table}, derivative=lambda i, c: None)

    def pulling(*arrays):
        return lambda i: pull_back(op, (I32,), F64, (i,), (1.0,), arrays)

    assert dependencies(pulling(np.ones(2)), (I32,)) == ((None,), ((),))
    with pytest.raises(lf.TraceError, match="array in the state of the Op 'look_up'"):
        dependencies(pulling(table), (I32,))


@pytest.mark.parametrize(
    ("op", "count", "message"),
    [
        (doubling(derivative=lambda x, c: (c, c)), 1, r"must give 1 number\(s\) for a number"),
        (doubling(derivative=lambda a, b, c: c), 2, "a gradient for each of 2 arguments"),
        (lf.Op("effect", result=None), 1, "'effect', whose result is None"),
    ],
)
def test_misused_ops_are_refused(op, count, message):
    with pytest.raises(lf.TraceError, match=message):
        dependencies(gradient(op, count), (F64,) * count)


def test_a_derivative_must_be_an_op_or_a_function():
    with pytest.raises(TypeError, match="`derivative` must be"):
        doubling(derivative="2 * c")
