"""Derivatives of traced functions, against central differences."""

import contextlib
import itertools
import math
import random

import lanefold as lf
import numpy as np
import pytest
from differentiation import (
    C128,
    F16,
    F32,
    F64,
    I32,
    PAIR,
    assert_derivatives,
    differences,
    element,
    gradient,
    hessian,
    run,
    uniform,
)
from lanefold._tracing import apply, dependencies, flatten, pick, pull_back, translate
from lanefold._tracing.maths import NUMBER_RULES

INF = math.inf

fused_multiply_add = getattr(math, "fma", lambda a, b, c: a * b + c)  # Python has it from 3.13.


def test_the_smooth_functions_of_numpy():
    names = "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh"
    inverses = "arcsin arccos arctan arcsinh arctanh"
    assert_derivatives([getattr(np, name) for name in f"{names} {inverses}".split()], uniform(0.1, 0.9, 1))


def test_other_functions_of_one_number():
    functions = [
        np.degrees,
        np.square,
        np.negative,
        math.erf,
        math.erfc,
        lambda x: math.acosh(x + 1),
        lambda x: abs(x - 0.5) * x,
        lambda x: math.ldexp(x * x, 3),
        lambda x: x * (np.floor(4 * x) + np.ceil(4 * x) + np.trunc(4 * x) + np.rint(4 * x) + int(4 * x)),
        lambda x: x**3 + x**-2 + 2**x + (-x) ** 3.0,
    ]
    assert_derivatives(functions, uniform(0.1, 0.9, 1))


def test_functions_of_two_numbers():
    functions = [
        lambda a, b: a * b - a / b + (b - a),
        lambda a, b: abs(a) ** b,
        lambda a, b: a * (a // b) + (a % b) * b,
        lambda a, b: math.fmod(a, b) * math.remainder(b, a),
        lambda a, b: math.copysign(a * a * a, b),
        lambda a, b: math.log(abs(a), 3 + b * b),
        lambda a, b: np.maximum(a * a, b) * np.fmin(a, b) + np.clip(a, -1, 1) * np.sign(b),
        lambda a, b: fused_multiply_add(a, b, a * a),
        math.atan2,
        math.hypot,
        np.logaddexp,
    ]
    assert_derivatives(functions[:6], uniform(-3, 3, 2))
    assert_derivatives(functions[6:], uniform(-3, 3, 2))


def test_every_function_of_floats_has_a_derivative():
    differentiated = set()
    for function, count in itertools.product(NUMBER_RULES, (1, 2, 3)):
        with contextlib.suppress(lf.TraceError, TypeError):
            if translate(function, (F64,) * count).result.kind not in "cV":
                differentiated.add((function, count))
    assert len(differentiated) > 100
    for function, count in differentiated:
        dependencies(gradient(function, count), (F64,) * count)


def test_the_sigmoid_is_stable(torch):
    def sigmoid(x):
        return torch.sigmoid(x)

    points, slope = [-800.0, -50.0, 0.0, 2.0, 800.0], gradient(sigmoid, 1)
    expected = torch.sigmoid(torch.tensor(points, dtype=torch.float64)).numpy()
    found = run(lambda x: (sigmoid(x), slope(x)), points)
    np.testing.assert_allclose(found.T, [expected, expected * (1 - expected)], rtol=1e-14)


def test_the_gamma_functions():
    points = np.array([[-2.5, -0.3, 0.2, 1.0, 1.4616, 3.7, 12.0, 30.0]])
    assert_derivatives([math.lgamma, math.gamma], points, second=False)


def test_singular_points():
    forms = [
        gradient(lambda a, b: a**b, 2),
        gradient(math.hypot, 2),
        gradient(lambda a, b: abs(a) + abs(complex(a, b)) + math.atan2(a, b), 2),
    ]
    found = run(lambda a, b: [form(a, b) for form in forms], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0])
    assert found[0].tolist() == [0] * 6
    assert found[1, :4].tolist() == [0, 0, 0, 1]
    assert found[2, :2].tolist() == [0, pytest.approx(math.log(2))]


def test_logaddexp_at_ties_and_infinities():
    first, second = gradient(np.logaddexp, 2), hessian(np.logaddexp, 2)
    a, b = [1.0, -INF, INF, -INF, INF, 900.0], [1.0, -INF, INF, 2.0, -INF, -900.0]
    found = run(lambda a, b: (first(a, b), second(a, b)), a, b)
    assert found[:, 0].tolist() == [0.5, 0.5, 0.5, 0, 1, 1]
    assert found[:, 1].tolist() == [0.5, 0.5, 0.5, 1, 0, 0]
    assert found[0, 2:].tolist() == [0.25, -0.25, -0.25, 0.25]
    assert not found[1:, 2:].any()


def shares_a_root(a, b):
    root = math.sqrt(a)
    if a > 0 and b > 0:
        return root * b
    if a > 1:
        return root + math.log(-b)
    return a * b


def test_a_branch_that_is_not_taken_adds_nothing():
    functions = [
        lambda a, b: math.sqrt(a) * b if a > 0 else math.log(-a),
        lambda a, b: np.where(a * b > 0, np.log(a * b), np.sqrt(-a * b)),
        lambda a, b: (math.sqrt(-a), math.sqrt(a), b)[int(a > 0) + int(a > 2)] ** 3,
        shares_a_root,
    ]
    assert_derivatives(functions, uniform(-3, 3, 2))


def test_a_tie_goes_wholly_to_the_side_that_is_taken():
    forms = [gradient(max, 2), gradient(lambda a, b: a if a > b else b, 2)]
    assert run(lambda a, b: [form(a, b) for form in forms], [1.0], [1.0]).tolist() == [[1, 0, 0, 1]]


def random_formula(generator, depth):
    if depth == 0:
        return generator.choice(["a", "b", "c", "s", "0.7"])
    forms = [
        "({} + {})",
        "({} - {})",
        "({} * {})",
        "({} / (1 + np.square({})))",
        "np.sin({})",
        "np.tanh({})",
        "np.logaddexp({}, {})",
        "max({}, {})",
        "({} if a < b else {})",
        "({} if {} < c else {})",
        "(np.sqrt(s) * {} if s > 0 else {})",
    ]
    return generator.choice(forms).format(*(random_formula(generator, depth - 1) for _ in range(3)))


@pytest.mark.parametrize("seed", range(2))
def test_random_formulas(seed):
    generator = random.Random(seed)
    texts = [f"lambda a, b, c: (lambda s: {random_formula(generator, 3)})(a * b - c)" for _ in range(4)]
    assert_derivatives([eval(text, {"np": np}) for text in texts], uniform(-2, 2, 3))


def test_a_third_derivative():
    def derivative(function):
        return element(gradient(function, 1), 0)

    third = derivative(derivative(derivative(lambda x: x**5 if x < 0 else math.sqrt(x))))
    np.testing.assert_allclose(run(third, [-2.0, 4.0])[:, 0], [240, 3 / 8 / 32])


def test_complex_numbers_follow_pytorchs_convention():
    def function(z, w, x):
        return z * w / (z + 2j) - w.conjugate() * x + abs(z) * complex(w.imag, z.real) + -z * z

    types, weight = (C128, C128, F64), 0.3 - 0.8j

    def loss(*parts):
        z, w = complex(parts[0], parts[1]), complex(parts[2], parts[3])
        return (function(z, w, parts[4]) * weight.conjugate()).real

    def pulled(*parts):
        leaves = complex(parts[0], parts[1]), complex(parts[2], parts[3]), parts[4]
        z, w, x = pull_back(function, types, C128, leaves, (weight,))[0]
        return z.real, z.imag, w.real, w.imag, x

    columns = uniform(-1, 1, 5)
    np.testing.assert_allclose(run(pulled, *columns), differences(np.vectorize(loss), columns), atol=1e-7)
    assert_derivatives([lambda a, b: pulled(a, b, 0.5, a * b, b)[0]], columns[:2], second=False)


def test_structs_are_taken_as_their_leaves():
    item = np.dtype([("count", I32), ("inner", PAIR), ("row", F64, (2,))])
    types, result = (item, F64), np.dtype([("sum", F64), ("count", I32), ("row", F64, (2,))])

    def function(item, scale):
        return item.inner[0] * item.count, item.count + 1, item.row * scale

    def op(x):
        leaves = (3.9, x, None, 5, 7, x)
        pulled, _ = pull_back(function, types, result, leaves, (2, 1, None, 10))
        return apply(function, types, result, leaves), pulled

    assert run(op, [4.0]).tolist() == [[12, 4, 20, 28, 0, 6, 0, 0, 40, 70]]
    none = frozenset()
    assert dependencies(op, (F64,))[1] == (None, none, None, None, {0}, none)


def test_equal_leaves_and_closures_are_kept_apart():
    types = (F64, F64)

    def op(x):
        return pull_back(lambda a, b: a * b * b * x, types, F64, (x, x), (1.0,))[0]

    assert run(op, [2.0]).tolist() == [[8, 16]]


def test_gradients_have_at_least_32_bits():
    types = (F16, F32, F64, np.dtype("c8"))

    def op(x):
        return pull_back(lambda h, f, d, z: h * h + f + d + z.real, types, F16, (x, x, x, x), (1e6,))[0]

    result = translate(op, (F64,)).result
    assert [result[place] for place in range(4)] == [F32, *types[1:]]
    assert run(op, [3.0]).tolist() == [[6e6, 1e6, 1e6, 1e6]]


def test_a_gradient_mentions_only_the_leaves_that_it_needs():
    def compose(f, g):
        return f[0] * g[0], g[0] * f[1] + g[1]

    types = (PAIR, PAIR)

    def op(f, g, c):
        return pull_back(compose, types, PAIR, flatten((f, g)), (None, c))

    assert dependencies(op, (PAIR, PAIR, F64)) == ((None, {2, 4}, {1, 4}, {4}), ())


def test_what_both_branches_share_needs_no_condition():
    found = dependencies(gradient(lambda a, b: a + b * b if b > 0 else a - b, 2), (F64, F64))
    assert found == (set(), {1})


def test_dependencies_go_through_conditions_and_indices():
    table = np.zeros(3)
    found = dependencies(lambda p, i: (p[0] if i > 0 else 1.0, [table[i], None, 2], p), (PAIR, I32))
    assert found == ({0, 2}, ({2}, None, set()), ({0}, {1}))


def test_captured_arrays_give_their_reads():
    table, decay, constant = np.arange(6.0).reshape(3, 2).T, np.array(0.5), np.array([10.0])
    types, arrays = (F64, I32), (table, decay, np.ones(2))

    def function(x, i):
        return decay * decay * constant[0] + (table[1, i] * x if x > 0 else x)

    def op(x, i):
        return pull_back(function, types, F64, (x, i), (1.0,), arrays)[1]

    assert dependencies(op, types) == ((({0, 1}, {0, 1}),), ((set(), set()),), ())
    found = run(op, [2.0, 3.0, -1.0, 5.0], np.array([1, -1, 2, 3], I32))
    assert found.tolist() == [[4, 2, 0, 10], [5, 3, 0, 10], [0, 0, 0, 10], [0, 0, 0, 10]]


def test_second_derivatives_reach_captured_arrays():
    weights = np.array([2.0, 3.0])
    types, arrays = (F64,), (weights,)

    def slope(x):
        ((_, found),) = pull_back(lambda x: x * weights[1] ** 3, types, F64, (x,), (1.0,), arrays)[1][0]
        return found

    assert run(lambda x: pull_back(slope, types, F64, (x,), (1.0,), arrays), [5.0]).tolist() == [[27, 1, 90]]


def reads_of(used, wanted):
    types, arrays = (F64,), (wanted,)
    return lambda x: pull_back(lambda x: x * used[0], types, F64, (x,), (1.0,), arrays)[1][0]


def test_which_arrays_are_the_same_is_guarded():
    a, b = np.ones(2), np.ones(2)
    counts = [len(dependencies(reads_of(*pair), (F64,))) for pair in [(a, a), (a, b), (b, b), (b, a)]]
    assert counts == [1, 0, 1, 0]


def test_captured_arrays_need_no_data(torch, jax):
    found = []

    def look(array):
        found.append(dependencies(reads_of(array, array), (F64,)))
        return array

    with torch._subclasses.FakeTensorMode():
        look(torch.empty(3))
    jax.eval_shape(look, jax.ShapeDtypeStruct(jax.export.symbolic_shape("n"), F32))
    assert found == [((set(), {0}),)] * 2


def test_nothing_is_reported_for_padding():
    table, types = np.array([1.0, 2.0]), (F64,)

    def function(x):
        return table[int(x)] * x

    def op(x):
        return apply(function, types, F64, (x,)), pull_back(function, types, F64, (x,), (1.0,))[0]

    assert translate(function, types).can_report
    assert not translate(lambda x: flatten(op(x)), types).can_report
    assert run(op, [1.5, 1e12, -1e12]).tolist() == [[3, 2], [0, 0], [0, 0]]


def picking(places):
    return lambda pair, x: pick((*pair, x, None), places)


def test_places_and_types_are_structure():
    assert dependencies(picking((2, (None, 0), 3)), (PAIR, F64)) == ({2}, (None, {0}), None)
    assert dependencies(picking((1, (None, 0), 3)), (PAIR, F64)) == ({1}, (None, {0}), None)
    assert translate(picking((1, 0)), (PAIR, F64)).state is None

    def converting(types, result):
        return translate(lambda x: apply(abs, types, result, (x,))[0], (F64,))

    found = [converting((F32,), F32), converting((F64,), F32), converting((F32,), F64)]
    assert len({each.source for each in found}) == 3
    assert converting((F32,), F32) is found[0]


def test_many_variants_of_one_function_are_kept():
    def variants():
        functions = (picking((a, b, c, d)) for a, b, c, d in np.ndindex(3, 3, 3, 3))
        return [translate(function, (PAIR, F64)) for function in functions]

    assert variants() == variants()


def test_each_run_of_a_function_has_its_own_limit_of_steps():
    def long(x):
        for _ in range(1100):
            pass
        return x

    types = (F64,)
    assert dependencies(lambda x: apply(long, types, F64, apply(long, types, F64, (x,))), types) == ({0},)


def log_of_gamma(x):
    return math.lgamma(x) + x


def test_a_missing_derivative_names_its_line():
    with pytest.raises(lf.TraceError, match="no second derivative") as caught:
        dependencies(hessian(log_of_gamma, 1), (F64,))
    assert f'{__file__}", line {log_of_gamma.__code__.co_firstlineno + 1}, in log_of_gamma' in str(
        caught.value
    )


def test_a_missing_derivative_that_no_gradient_reaches_is_no_error():
    function = hessian(lambda x: x * x * math.lgamma(np.floor(x)), 1)
    assert dependencies(function, (F64,)) == (({0},),)


def halvings(x):
    while x > 1:
        x /= 2
    return x


def test_a_loop_that_depends_on_the_data_has_no_gradient():
    with pytest.raises(lf.TraceError, match=r"(?s)needs each loop unrolled.*in halvings"):
        translate(gradient(halvings, 1), (F64,))


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (lambda x: apply(abs, (F64,), F64, (x, x)), "1 leaves are needed here, not 2"),
        (lambda x: apply(abs, (x,), F64, (x,)), "a NumPy dtype is needed"),
        (lambda x: pull_back(abs, (F64,), F64, (x,), ()), "1 cotangents are needed"),
        (lambda x: pull_back(abs, (F64,), F64, (x,), (x,), (x,)), "only captured arrays"),
        (lambda x: pick((x,), (1,)), "an index among 1 values"),
        (lambda x: flatten("text"), "has no leaves"),
        (lambda x: flatten(), "flatten cannot take these arguments"),
    ],
)
def test_misused_intrinsics_are_refused(op, message):
    with pytest.raises(lf.TraceError, match=message):
        dependencies(op, (F64,))


def test_an_intrinsic_runs_only_in_an_op():
    with pytest.raises(TypeError, match="traced as an op"):
        flatten((1, 2))
