"""An op's own lists and structs can change, and it then sees what Python would or is refused."""

import random

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate

I64 = np.dtype(np.int64)


@lf.struct
class Range:
    low: np.int64
    high: np.int64

    def include(self, value):
        self.low, self.high = min(self.low, value), max(self.high, value)


def test_a_fold_may_change_its_operands(device):
    def merge(a: Range, b: Range) -> Range:
        a.include(b.low)
        if b.high > a.high:
            a.high += b.high - a.high
        return a

    items = device.array([(3, 4), (1, 2), (5, 9)], Range.dtype)
    assert device.numpy(lf.inclusive_scan(items, op=merge)).tolist() == [(3, 4), (1, 4), (1, 9)]
    assert device.numpy(items).tolist() == [(3, 4), (1, 2), (5, 9)]


def digit_counts(x):
    counts, seen, squares = [0] * 3, Range(9, 0), []
    alias = squares
    while x:
        counts[x % 3] += 1
        seen.include(x % 10)
        x //= 3
    for position, count in enumerate(counts):
        counts[position - 2] += count
        squares.append(count * count)
    alias += [seen.low]
    return *counts, *squares, seen.high


def test_lists_change_in_loops(device):
    values = [0, 7, 1234]
    found = device.numpy(lf.transform(device.array(values), op=digit_counts)).tolist()
    assert found == list(map(digit_counts, values))


def test_an_array_in_an_item_changes_with_its_rows(device):
    item = np.dtype([("place", "i8"), ("cells", "i2", (2, 2))], align=True)

    def op(row):
        first = row["cells"][0]
        row["cells"][0, 1] = 7.9
        first += 1
        row["cells"][row["place"], 0] = -1
        row["place"] = row["cells"][0][1]
        return row

    items = np.array([(0, [[1, 2], [3, 4]]), (-1, [[1, 2], [3, 4]])], item)
    found = device.numpy(lf.transform(device.array(items), op=op))
    assert (found == np.array([op(row) for row in items.copy()])).all()


def statement(rng, depth):
    a, b = rng.sample("pqr", 2)
    index = rng.choice(["0", "1", "x % 2"])
    forms = [
        *[[f"{a}[{index}] += {b}[0] + 1"]] * 3,
        [f"{a} = {b}"],
        [f"{a} = [{rng.choice(['x', '0'])}, 1]"],
        [f"{a} = {b} = [0, 1]"],
        [f"{a} = {b}[:]"],
        [f"pair = ({a}, {b})"],
        [f"{a} = pair[{index}]"],
        [f"bump({a}, {rng.choice(['x', '1'])})"],
        [f"total += sum({a})"],
        [f"total += next_of(lambda: {a}[0])"],
    ]
    if not depth or rng.random() < 0.5:
        return rng.choice(forms)
    head = rng.choice(["if x > 1:", "for _ in range(x):", "for _ in range(2):", f"for total in {a}:"])
    return [head, *(f"    {line}" for _ in range(rng.randint(1, 3)) for line in statement(rng, depth - 1))]


def bump(items, amount):
    if amount:
        items[1] += amount


def test_seeded_aliases_give_pythons_results_or_are_refused(device):
    rng, functions, sources = random.Random(0), [], []
    while len(functions) < 60:
        lines = ["p, q, r, total = [0, 1], [0, 1], [x, 2], 0", "pair = (r, r)"]
        lines += [line for _ in range(3) for line in statement(rng, 2)]
        source = "\n    ".join(
            ["def f(x):", *lines, f"return total + 7 * {rng.choice('pqr')}[0] + 50 * p[1]"]
        )
        names = {"bump": bump, "next_of": lambda read: read() + 1}
        exec(source, names)
        try:
            translate(lambda x: names["f"](int(x)), (I64,))  # noqa: B023
        except lf.TraceError:
            continue
        functions.append(names["f"])
        sources.append(source)

    results = np.zeros((4, len(functions)), np.int64)
    found = device.array(results)

    def op(x):
        for place, function in enumerate(functions):
            found[x, place] = function(int(x))

    lf.for_each(device.array(range(4)), op=op)
    for function, source, column in zip(functions, sources, device.numpy(found).T, strict=True):
        assert column.tolist() == list(map(function, range(4))), source


def changes_either(x):
    a, b = [0], [0]
    (a if x > 0 else b)[0] = 1
    return a[0]


def changes_a_tuple(x):
    pair = (x, x)
    pair[0] = 1
    return pair


def adds_a_field(x):
    bounds = Range(x, x)
    bounds.middle = x
    return bounds


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (changes_either, "a cannot be read: it may have been changed"),
        (changes_a_tuple, "cannot assign to an element"),
        (adds_a_field, "no field middle"),
        (lambda x, captured=Range(0, 1): captured.include(x), "that it captures"),  # noqa: B008
    ],
)
def test_what_cannot_change_is_refused(op, message):
    with pytest.raises(lf.TraceError, match=message):
        translate(op, (I64,))
