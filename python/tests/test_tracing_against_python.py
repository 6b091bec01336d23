"""Seeded functions of Python's own integers, with captures, closures and generators, against CPython.

Where Python returns, the op gives the same. Where it raises, or needs more than 64 bits, so does the call.
"""

import itertools
import os
import random

import lanefold as lf
import numpy as np
import pytest

ROW = np.dtype([("which", "i8"), ("a", "i8"), ("b", "i8"), ("c", "i8")])
SMALL = range(-6, 7)
LARGE = [2**31, -(2**31) - 1, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
FUNCTIONS_IN_A_COMPILE = 24
SEEDS = range(int(os.environ.get("LANEFOLD_TEST_SEED", "0")), 2**31)[:2]


def held(integer):
    if not -(2**63) <= integer < 2**63:
        raise OverflowError
    return integer


def shifted(integer, count):
    return held(integer << min(count, 64))


def raised(base, exponent):
    if exponent < 0:
        raise ValueError
    return held(base ** min(exponent, 64 + exponent % 2))


class Functions:
    """Writes functions of a, b and c. In one that `is_for_python`, each result must also fit in 64 bits."""

    def __init__(self, seed, is_for_python):
        self.rng = random.Random(seed)
        self.is_for_python = is_for_python
        self.serials = itertools.count()

    def operation(self, x, symbol, y):
        if not self.is_for_python:
            return f"({x} {symbol} {y})"
        if symbol in ("<<", "**"):
            return f"{'shifted' if symbol == '<<' else 'raised'}({x}, {y})"
        return f"held({x} {symbol} {y})"

    def captured(self):
        """What Python computes, by way of integers of any size."""
        forms = ["k", "(1 << bits) % 11", "(k << bits) >> bits", "(12 // k if k else 7)", "len(table)"]
        return f"({self.rng.choice([*forms, 'min(k, 1 << bits)', 'int((1 << bits) / 2.0**bits) - k'])})"

    def value(self, depth, names):
        pick = self.rng.choice
        if depth == 0:
            return pick([*names, *names, self.captured()])

        # A list's variable hides only the function's own `i`: CPython 3.12 and 3.13 lose an outer one.
        own = "i" if names == "abci" else next(name for name in "pqrs" if name not in names)

        def part(*more):
            return self.value(self.rng.randrange(depth), names + "".join(more) * 2)

        def data():
            return self.operation(pick("xyz"), pick("+-^"), part())

        forms = [
            lambda: self.operation(data(), pick(["+", "-", "*", "//", "%", "&", "|", "^"]), part()),
            lambda: self.operation(data(), pick(["<<", ">>"]), pick([f"({data()} % 70)", data(), "3"])),
            lambda: self.operation(data(), "**", pick([f"({data()} & 3)", "3", pick("xyz")])),
            lambda: f"({part()} {pick(['and', 'or'])} {part()})",
            lambda: f"({part()} if {self.condition(depth - 1, names)} else {part()})",
            lambda: f"{pick(['min', 'max'])}({part()}, {part()})",
            lambda: f"int({pick(['table', 'numbers', '(a, b, 4)'])}[{data()}{pick(['', ' % 3', ' & 3'])}])",
            lambda: f"(int(table[{pick(['2', '-3', '3', 'k'])}]) if {self.condition(0, names)} else a)",
            lambda: self.operation(f"int({data()} % 1000 * {pick(['0.5', '-1e16', '1e999'])})", "|", "0"),
            lambda: f"max({part('i')} for i in ({part()}, 2))",
            lambda: f"[lambda: {part(own)} for {own} in range(3)][0]()",
            lambda: f"min(f() for f in (lambda: {part('i')} for i in range(3)))",
            lambda: f"[lambda i={own}: {part('i')} for {own} in (a, b)][1]()",
            lambda: f"min([{part(own)} for {own}, _ in zip(({part('j')} for j in range(4)), 'xy')])",
            lambda: f"int({self.condition(depth - 1, names)})",
        ]
        return pick(forms)()

    def condition(self, depth, names):
        x, y = self.value(depth, names), self.value(0, names)
        inner = self.value(depth, names + "jj")
        symbol = self.rng.choice(["<", "<=", "==", "!=", ">", ">="])
        forms = [
            f"{x} {symbol} {y}",
            f"-3 <= {x} < {y}",
            f"{x} {symbol} k * (1 << bits)",
            f"{x} {symbol} float({y})",
            f"{self.rng.choice(['any', 'all'])}({inner} {symbol} {y} for j in range(3))",
            f"{y} in ({inner} for j in range(2))",
        ]
        return f"({self.rng.choice(forms)})"

    def statement(self):
        target, value, condition = self.rng.choice("abci"), self.value(2, "abci"), self.condition(1, "abci")
        step, name = self.value(1, "abcij"), f"inner_{next(self.serials)}"
        sources = [f"({step} for j in range(3))", f"map(lambda j: {step}, (1, 2))"]
        loop = f"for turn in {self.rng.choice(sources)}:"
        forms = [
            [f"{target} = {value}"],
            [f"if {condition}:", f"    return {value}"],
            [f"if {condition}:", f"    {target} = {value}"],
            [loop, "    a, b = turn, a", f"    if {condition}:", "        break"],
            [f"def {name}(j):", f"    return {step}", f"{target} = {value}", f"c = {name}(b)"],
            [f"{name} = ({step} for j in (0, 1))", f"{target} = {value}", f"b, c = {name}"],
        ]
        return self.rng.choice(forms)

    def function(self, name):
        # Nothing assigns to x, y and z, so what fails depends on the data, and is not refused beforehand.
        lines = [
            "i, x, y, z = 5, a, b, c",
            *self.statement(),
            *self.statement(),
            "return a ^ b >> 1 ^ c >> 2 ^ i",
        ]
        return "\n    ".join([f"def {name}(a, b, c):", *lines])


def define(seed, captures, is_for_python):
    """The sources of many functions, and an op that calls the one which an item names."""
    functions = Functions(seed, is_for_python)
    sources = [functions.function(f"function_{index}") for index in range(FUNCTIONS_IN_A_COMPILE)]
    lines = ["def op(row):", "which, a, b, c = map(int, row)"]
    lines += [f"if which == {index}: return function_{index}(a, b, c)" for index in range(len(sources))]
    names = {"held": held, "shifted": shifted, "raised": raised, **captures}
    exec("\n".join([*sources, "\n    ".join([*lines, "return 0"])]), names)
    return sources, names["op"]


@pytest.mark.parametrize("seed", SEEDS)
def test_an_op_returns_or_fails_as_python_does(device, seed):
    rng = random.Random(seed)
    rows = [
        (which, *(rng.choice(LARGE if rng.random() < 0.1 else SMALL) for _ in "abc"))
        for which in range(FUNCTIONS_IN_A_COMPILE)
        for _ in range(20)
    ]
    for k, bits in [(0, 64), (-2, 100), (3, 1)]:
        captures = {"k": k, "bits": bits, "numbers": [4, -1, 0], "table": np.array([3, 0, -2])}
        sources, in_python = define(seed, captures, is_for_python=True)
        _, op = define(seed, captures | {"table": device.array(captures["table"])}, is_for_python=False)

        results, failing = {}, []
        for row in rows:
            try:
                results[row] = in_python(row)
            except (ArithmeticError, IndexError, ValueError):
                failing.append(row)
        assert results
        assert failing

        found = device.numpy(lf.transform(device.array(list(results), ROW), op=op)).tolist()
        for (row, expected), value in zip(results.items(), found, strict=True):
            assert value == expected, f"{row} with {captures} in\n{sources[row[0]]}"
        for row in rng.sample(failing, min(len(failing), 40)):
            with pytest.raises(lf.InvalidError):
                lf.transform(device.array([row], ROW), op=op)
