"""Traced ops against plain Python, on seeded random programs. Many share each compile."""

import itertools
import math
import random
import re

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate

INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [np.dtype(name) for name in ("float16", "float32", "float64")]
NUMBERS = INTEGERS + FLOATS
ROW = np.dtype([(f"{side}_{dtype}", dtype) for side in "ab" for dtype in NUMBERS], align=True)
OPERATORS = ["+", "-", "*", "/", "//", "%", "<", "<=", "==", "!=", ">", ">="]
BIT_OPERATORS = ["&", "|", "^", "<<", ">>"]


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def define(source):
    """Like a function typed at a prompt, it has no file."""
    names = {"np": np, "math": math}
    exec(source, names)
    return names["op"]


def awkward_values(dtype):
    if dtype.kind == "f":
        return [0.0, -0.0, 1.0, -1.0, 0.1, 2.5, -7.5, 3.0, 1000.0, math.inf, -math.inf, math.nan]
    limits = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, 31, 64, 100, -1, -2, -7, limits.min, limits.max, limits.max - 1]
    return [value for value in values if value >= limits.min]


def awkward_rows(rng, count=300):
    columns = [rng.choices(awkward_values(ROW[name]), k=count) for name in ROW.names]
    return np.array(list(zip(*columns, strict=True)), ROW)


def check(device, op, rows, labels, *, types=True, tolerance=0):
    """Each value that the op returns is what Python gives for the same row."""
    results = device.numpy(lf.transform(device.array(rows), op=op))
    expected = zip(*map(op, rows), strict=True)
    for name, column, label in zip(results.dtype.names, expected, labels, strict=True):
        wanted = np.array(column)
        assert not types or results[name].dtype == wanted.dtype, label
        if wanted.dtype.kind in "fc" and tolerance:
            bound = tolerance * float(np.finfo(results[name].dtype).eps)
            wanted = wanted.astype(results[name].dtype)
            np.testing.assert_allclose(results[name], wanted, rtol=bound, atol=bound, err_msg=label)
        else:
            np.testing.assert_array_equal(results[name], wanted, err_msg=label)


def returning(expressions, names=ROW.names):
    return define(f"def op(row):\n    {', '.join(names)} = row\n    return {', '.join(expressions)},")


def operator_expressions():
    for a, b in itertools.product(NUMBERS, repeat=2):
        has_bits = np.promote_types(a, b).kind != "f"
        for symbol in OPERATORS + BIT_OPERATORS * has_bits:
            yield f"a_{a} {symbol} b_{b}"
    for dtype, symbol, literal in itertools.product(NUMBERS, OPERATORS, ["3", "0.1", "True"]):
        yield f"a_{dtype} {symbol} {literal}"
        yield f"{literal} {symbol} a_{dtype}"


def test_every_operator_promotes_as_numpy_does():
    remaining = operator_expressions()
    while expressions := list(itertools.islice(remaining, 200)):
        op = returning(expressions)
        traced = translate(op, (ROW,)).result
        for name, value, label in zip(traced.names, op(np.ones((), ROW)[()]), expressions, strict=True):
            assert traced[name] == value.dtype, label


@pytest.mark.parametrize("seed", range(2))
def test_random_operators(device, seed):
    rng = random.Random(seed)
    expressions = rng.sample(list(operator_expressions()), 64)
    check(device, returning(expressions), awkward_rows(rng), expressions)


def test_where_python_differs_from_c(device):
    signed = ("int8", "int32", "int64")
    expressions = [
        *(f"a_{t} {symbol} b_{t}" for t in (*signed, "uint64", *FLOATS) for symbol in ("//", "%")),
        *(f"a_{t} {symbol} b_{t}" for t in (*signed, "uint16") for symbol in ("<<", ">>", "*")),
        *(form.format(f"a_{t}") for t in ("int8", "int64") for form in ("-{}", "~{}", "abs({})", "{} ** 5")),
        *("a_uint8 ** b_uint8", "a_int64 < b_uint64", "a_uint64 >= b_int8", "a_uint64 == b_int64"),
        *("a_uint8 > -1", "a_int8 < 1000", "a_uint64 > -1", "a_int64 < 2**63", "a_int64 < 2**70"),
        *("min(a_float32, b_float32)", "max(a_float32, b_float32)", "a_int32 and b_int32"),
        *("a_float64 or b_float64", "not a_float32", "0 < a_int8 <= b_int8", "a_int8 in (1, 7)"),
        *("(a_int8, a_uint8) < (b_int8, b_uint8)", "a_int16 not in range(2, 64)", "~(a_int8 > 0)"),
    ]
    check(device, returning(expressions), awkward_rows(random.Random(0), 1000), expressions)


def test_numpy_functions(device):
    unary = ["exp", "expm1", "log", "log1p", "sqrt", "cbrt", "tanh", "arctan", "arcsinh", "floor", "rint"]
    unary += ["sign", "signbit", "isnan", "isinf", "isfinite", "square", "abs", "deg2rad", "logical_not"]
    binary = ["minimum", "maximum", "fmin", "fmax", "logaddexp", "hypot", "arctan2", "copysign", "fmod"]
    expressions = [
        *(f"np.{name}(a_{t})" for name in unary for t in ("float32", "float64")),
        *(f"np.{name}(a_float32, b_{t})" for name in [*binary, "power"] for t in ("float32", "int32")),
        *("np.sqrt(a_int8)", "np.sqrt(a_int16)", "np.sign(a_int8)", "np.gcd(a_int16, b_int32)"),
        *("np.bitwise_count(a_int8)", "np.clip(a_float32, -1, 2)", "np.fmod(a_int8, b_int8)"),
        *(
            "np.int8(a_int32)",
            "np.float16(a_float64)",
            "np.ldexp(a_float32, b_int8)",
            "np.round(a_float64, 1)",
        ),
    ]
    check(device, returning(expressions), awkward_rows(random.Random(1)), expressions, tolerance=8)


def test_math_functions_and_complex_numbers(device):
    row = np.dtype([("x", "f8"), ("y", "f4"), ("n", "i4"), ("z", "c16")], align=True)
    rng = np.random.default_rng(0)
    rows = np.zeros(100, row)
    rows["x"], rows["y"] = rng.uniform(0.1, 0.9, (2, 100))
    rows["n"], rows["z"] = rng.integers(-99, 99, 100), rng.normal(size=100) + 1j * rng.normal(size=100)
    names = ["exp", "log", "log2", "sqrt", "sin", "acos", "atanh", "erf", "gamma", "lgamma", "degrees"]
    expressions = [
        *(f"math.{name}({value})" for name in names for value in "xy"),
        *(f"{name}(x * n)" for name in ("math.floor", "math.ceil", "math.trunc", "round", "int", "bool")),
        *("round(n / 2)", "math.log(x, 3)", "math.hypot(x, n, 2)", "math.gcd(n, 12)", "math.pow(x, n % 3)"),
        *("divmod(n, -7)[1]", "math.pi * y", "float(y) * x", "int(n).bit_count()", "math.atan2(n, x)"),
        *("z * z + x", "1j / z", "abs(z)", "z.conjugate() - 2", "complex(x, n)", "z.imag", "-z == z"),
    ]
    check(device, returning(expressions, row.names), rows, expressions, types=False, tolerance=16)


class Programs:
    """Writes functions of a, b and c with nested branches, loops and early exits."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.loops = itertools.count()

    def value(self, depth=2):
        if depth == 0:
            return self.rng.choice("abc")
        x, y = self.value(depth - 1), self.value(self.rng.randrange(depth))
        symbol = self.rng.choice(["+", "-", "*", "//", "%", "^", "and", "or"])
        forms = [
            f"({x} {symbol} {y})",
            f"({x} + {self.rng.randint(-5, 5)})",
            f"{self.rng.choice(['min', 'max'])}({x}, {y})",
            f"({x} if {self.condition(depth - 1)} else {y})",
            f"sum(a * k if k > b else {y} for k in range(1, 3))",
            f"[{x} - k for k in (1, 2)][c % 2]",
        ]
        return self.rng.choices(forms, [6, 2, 2, 2, 1, 1])[0]

    def condition(self, depth=1):
        if depth == 0:
            x, y = self.rng.sample("abc", 2)
            return self.rng.choice([f"{x} < {y}", f"{x} % 3", f"-4 < {x} <= {y}", f"not {x} & 1"])
        return f"({self.condition(depth - 1)} {self.rng.choice(['and', 'or'])} {self.condition(0)})"

    def block(self, depth, exits):
        lines = [line for _ in range(self.rng.randint(1, 2)) for line in self.statement(depth, exits)]
        return [f"    {line}" for line in lines]

    def statement(self, depth, exits):
        kind = self.rng.choice(["assign", "exit"] if depth == 0 else ["if", "if", "for", "while", "swap"])
        if kind == "assign":
            return [f"{self.rng.choice('abc')} {self.rng.choice(['=', '+=', '^='])} {self.value()}"]
        if kind == "swap":
            return [f"a, b, c = b, c, {self.value(1)}"]
        if kind == "exit":
            return [f"if {self.condition()}:", f"    {self.rng.choice([f'return {self.value(1)}', *exits])}"]

        otherwise = ["else:", *self.block(depth - 1, exits)] if self.rng.random() < 0.5 else []
        if kind == "if":
            return [f"if {self.condition(self.rng.randrange(2))}:", *self.block(depth - 1, exits), *otherwise]
        turn = f"turn_{next(self.loops)}"
        body = [f"    a += {turn}", *self.block(depth - 1, ["break", "continue"]), *otherwise]
        if kind == "for":
            return [f"for {turn} in range(2):", *body]
        return [f"{turn} = 0", f"while {turn} < 2:", f"    {turn} += 1", *body]

    def function(self, name):
        depth = self.rng.randint(1, 3)
        return "\n".join([f"def {name}(a, b, c):", *self.block(depth, []), "    return a + 3 * b - c", ""])


@pytest.mark.parametrize("seed", range(2))
def test_random_programs(device, seed):
    programs = Programs(seed)
    sources = [programs.function(f"program_{index}") for index in range(16)]
    calls = ", ".join(f"program_{index}(*row)" for index in range(len(sources)))
    op = define("\n".join([*sources, f"def op(row):\n    return {calls}"]))
    rows = np.random.default_rng(seed).integers(-9, 10, 3 * 400).view("i8, i8, i8")
    check(device, op, rows, sources)


def test_captured_numbers_act_as_they_do_in_python(device):
    """One operand is captured, or both are, and each new value comes without a compile."""
    rng = random.Random(0)
    expressions = rng.sample(list(operator_expressions()), 36)
    for dtype in ("int8", "uint64", "float16", "float32"):
        expressions += [f"a_{dtype} {symbol} whole" for symbol in ("<", "==", ">=") if "int" in dtype]
        expressions += [f"a_{dtype} * -b_{dtype}", f"np.maximum(abs(b_{dtype}), 2) + a_{dtype} / real"]
    expressions += [re.sub(r"\ba_", "b_", expression) for expression in expressions[::2]]
    read = [name for name in ROW.names if name.startswith("a_")]
    op = define(f"def op(row):\n    {', '.join(read)}, *_ = row\n    return {', '.join(expressions)}")
    rows = awkward_rows(rng, 40)
    for turn, row in enumerate(rows[:12]):
        op.__globals__.update({name: row[name] for name in ROW.names})
        op.__globals__.update(whole=rng.choice([-(2**70), -1, 100, 2**64 - 1, 2**64]), real=turn + 0.5)
        compiles = lf.compile_count()
        check(device, op, rows, expressions)
        assert turn == 0 or lf.compile_count() == compiles
