"""Seeded functions of Python's own integers, with captures, closures, loops and stores, against CPython.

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
LOOPS_IN_A_COMPILE = 6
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


class Loops(Functions):
    """Its functions loop as often as the data says. With `stores` they write to their item's `cells`."""

    def __init__(self, seed, is_for_python, stores):
        super().__init__(seed, is_for_python)
        self.stores = stores

    def small(self):
        return f"({self.rng.choice('abcixyz')} % {self.rng.choice([3, 5, 7])} - {self.rng.randrange(3)})"

    def index(self):
        return self.rng.choice([f"{self.rng.choice('abci')} % 4", self.small(), "0", "-1"])

    def part_of_array(self):
        start, stop = (self.rng.choice(["", self.small(), self.small()]) for _ in range(2))
        return f"{start}:{stop}:{self.rng.choice(['', '', '2', '-1', '-2'])}"

    def sequence(self):
        pick = self.rng.choice
        forms = [
            f"range({self.small()})",
            f"range({self.small()}, {self.small()}, {pick(['1', '2', '-1', self.small()])})",
            f"reversed(range({self.small()}, len(table)))",
            f"map(int, cells[{self.part_of_array()}])",
            f"map(lambda pair: pair[0] ^ int(pair[1]), {pick(['enumerate(', 'zip(range(a, 9), '])}cells))",
        ]
        return pick(forms)

    def fold(self):
        pick = self.rng.choice
        condition = pick(["", f" if j != {self.small()}"])
        items = f"{self.value(1, 'abcij')} % 9 for j in {self.sequence()}{condition}"
        return pick([f"sum({items})", f"max({items})", f"int(all({items}))", f"min({self.sequence()})"])

    def store(self):
        value, atomic = self.value(1, "abci"), self.rng.choice(["add", "min", "max", "xor", "exchange"])
        return [
            [f"cells[{self.index()}] = {value}"],
            [f"cells[{self.index()}] ^= {value}"],
            [f"cells[{self.part_of_array()}] = {value}"],
            [f"cells[0], cells[{self.index()}] = cells[{self.index()}], cells[0]"],
            [f"b = int(lf.atomic_{atomic}(cells, {self.index()}, {value}))"],
        ]

    def loop(self, depth):
        fuel, body = f"fuel_{next(self.serials)}", self.block(depth - 1, is_in_loop=True)
        burn, test = f"    {fuel} -= 1", self.condition(0, "abci")
        forms = [
            [f"for {self.rng.choice('ic')} in {self.sequence()}:", *body],
            ["for i in (1, 2):", *body],
            [f"{fuel} = x % 5", f"while {fuel} > 0:", burn, *body],
            [f"{fuel} = y % 5", f"while {fuel} and {test}:", burn, *body],
            [f"{fuel} = z % 4", "while True:", burn, f"    if {fuel} < 0:", "        break", *body],
        ]
        return self.rng.choice(forms) + self.rng.choice([[], [], ["else:", *self.block(0, is_in_loop=False)]])

    def step(self, depth, is_in_loop):
        pick = self.rng.choice
        if depth and self.rng.random() < 0.5:
            return self.loop(depth)
        condition, target = self.condition(0, "abci"), pick("abci")
        if self.rng.random() < 0.15:
            return [f"if {condition}:", *self.block(depth, is_in_loop), "else:", *self.block(0, is_in_loop)]
        ways_out = [f"return {self.value(1, 'abci')}", *["break", "continue"] * 2 * is_in_loop]
        forms = [
            [f"{target} = {self.value(1, 'abci')}"],
            [f"{target} = {self.operation(target, '+', f'int(cells[{self.index()}])')}"],
            [f"{target} = {self.fold()}"],
            ["a, b, c = b, c, a"],
            *[[f"if {condition}:", f"    {pick(ways_out)}"]] * 3,
            pick(
                [
                    [f"assert {target} != 3, f'{{a}} is bad'"],
                    [f"if {target} == x ^ 4:", "    raise ValueError"],
                ]
            ),
            *(self.store() if self.stores else []),
        ]
        return pick(forms)

    def block(self, depth, is_in_loop):
        return [f"    {line}" for _ in range(self.rng.randint(1, 3)) for line in self.step(depth, is_in_loop)]

    def statement(self):
        return self.loop(self.rng.choice([1, 2]))

    def function(self, name):
        return super().function(name).replace("(a, b, c):", "(a, b, c, cells):", 1)


def define(functions, captures, count=FUNCTIONS_IN_A_COMPILE):
    """The sources of many functions, and an op that calls the one which an item names."""
    sources = [functions.function(f"function_{index}") for index in range(count)]
    arguments = "a, b, c, memory[place[0]]" if "memory" in captures else "a, b, c"
    lines = ["def op(row, *place):", "which, a, b, c = map(int, row)"]
    lines += [f"if which == {index}: return function_{index}({arguments})" for index in range(count)]
    names = {"held": held, "shifted": shifted, "raised": raised, "lf": lf, **captures}
    exec("\n".join([*sources, "\n    ".join([*lines, "return 0"])]), names)
    return sources, names["op"]


def random_rows(rng, count):
    return [
        (which, *(rng.choice(LARGE if rng.random() < 0.1 else SMALL) for _ in "abc"))
        for which in range(count)
        for _ in range(20)
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_an_op_returns_or_fails_as_python_does(device, seed):
    rng = random.Random(seed)
    rows = random_rows(rng, FUNCTIONS_IN_A_COMPILE)
    for k, bits in [(0, 64), (-2, 100), (3, 1)]:
        captures = {"k": k, "bits": bits, "numbers": [4, -1, 0], "table": np.array([3, 0, -2])}
        sources, in_python = define(Functions(seed, is_for_python=True), captures)
        table = device.array(captures["table"])
        _, op = define(Functions(seed, is_for_python=False), captures | {"table": table})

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


@pytest.mark.parametrize(("seed", "stores"), list(zip(SEEDS, [True, False], strict=True)))
def test_loops_and_stores_do_as_in_python(device, seed, stores):
    rng = random.Random(seed)
    rows = random_rows(rng, LOOPS_IN_A_COMPILE)
    before = np.array([[rng.choice(SMALL) for _ in range(5)] for _ in rows])
    captures = {"k": -2, "bits": 70, "numbers": [4, -1, 0], "table": np.array([3, 0, -2])}
    expected, memory = before.copy(), device.array(before)
    sources, in_python = define(
        Loops(seed, True, stores), captures | {"memory": expected}, LOOPS_IN_A_COMPILE
    )
    captures |= {"table": device.array(captures["table"]), "memory": memory}
    _, op = define(Loops(seed, False, stores), captures, LOOPS_IN_A_COMPILE)

    def run(places):
        items = device.array([rows[place] for place in places], ROW)
        return device.numpy(lf.transform(items, device.array(places), op=op)).tolist()

    results, failing = {}, []
    for place, row in enumerate(rows):
        try:
            results[place] = in_python(row, place)
        except (ArithmeticError, AssertionError, IndexError, ValueError):
            failing.append(place)
    assert results
    assert failing

    found = dict(zip(results, run(list(results)), strict=True))
    for place in failing:
        with pytest.raises(lf.InvalidError):
            run([place])
    # An item that fails has made the stores before its fault, and no others.
    for place, (row, cells) in enumerate(zip(rows, device.numpy(memory).tolist(), strict=True)):
        outcome = found.get(place), cells
        assert outcome == (results.get(place), expected[place].tolist()), f"{row} in\n{sources[row[0]]}"
