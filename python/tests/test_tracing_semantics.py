"""Where an op could part from Python: captured arithmetic, closures, iterators, and a struct's methods."""

import collections
import dataclasses
import functools
import math

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate

I64 = np.dtype(np.int64)


def run(device, op, values, dtype=None):
    return device.numpy(lf.transform(device.array(values, dtype), op=op)).tolist()


def agrees(device, op, values=(-3, 0, 1, 7), dtype=None):
    return run(device, op, values, dtype) == [op(value) for value in np.array(values, dtype)]


def test_python_computes_what_depends_only_on_captures(device):
    def make(bits, big):
        return lambda v: (
            v / (1 << bits),
            np.uint64(v) & ((1 << bits) - 1) % 2**64,
            int(big) > 0,
            np.uint64(v) < 1 << bits,
            v * math.log2(1 << 20 * bits),
            v * (100 // (bits - 8) if bits != 8 else -(1 << 70)),
        )

    big = np.uint64(2**63 + 2)
    assert run(device, make(64, big), [2.0**63]) == [(0.5, 2**63, True, True, 1280 * 2.0**63, 2.0**63)]
    compiles = lf.compile_count()
    for bits in (8, 63, 200):
        assert agrees(device, make(bits, big), [0.0, 300.0, 2.0**63])
    assert lf.compile_count() == compiles


def test_captured_arithmetic_raises_only_where_it_is_reached():
    def make(n):
        def op(x):
            if (x > 0 and n > 0) or (x < -9 and n > 0):
                return x + np.int8(100 // n)
            return x + (1 << -n)

        return op

    assert lf.transform(np.array([1]), op=make(0)).tolist() == [2]
    with pytest.raises(OverflowError, match=f"{2**64}, which does not fit in int64"):
        lf.transform(np.array([1]), op=make(-64))
    with pytest.raises(ValueError, match="negative shift count"):
        lf.transform(np.array([0]), op=make(1))


def test_many_numbers_may_follow_from_one_capture():
    gain = 3
    op = lambda x: sum(x * (gain + k) for k in range(600))  # noqa: E731
    assert lf.transform(np.array([2]), op=op).tolist() == [op(2)]


def test_closures_share_variables_as_in_python(device):
    def comprehension_has_its_own(x):
        i = 10
        functions = [lambda: x + i for i in range(3)]  # noqa: B023
        return functions[0]() + i

    def each_run_has_a_new_cell(x):
        rows = [[lambda: x * j for j in range(count)] for count in (2, 4)]  # noqa: B023
        return rows[0][0]() + 10 * rows[1][0]()

    def outer_is_seen_during_a_comprehension(x):
        def read():
            return i

        i = x
        return sum([read() * i for i in range(4)]) + read()

    def op(x):
        return (
            comprehension_has_its_own(x),
            each_run_has_a_new_cell(x),
            outer_is_seen_during_a_comprehension(x),
        )

    assert agrees(device, op)


def test_iterators_are_lazy(device):
    def counting_from(start):
        while True:
            yield start
            start += 1

    def reads_what_the_loop_changes(x):
        for value in (x + k for k in range(3)):
            x = x + value
        for value in map(lambda k: x * k, (1, 2)):  # noqa: C417
            x = x - value
        return x

    def runs_when_it_is_used(x):
        values = (x * k for k in (1, 2))
        x = x + 1
        return sum(values)

    def op(x):
        return (
            reads_what_the_loop_changes(x),
            runs_when_it_is_used(x),
            sum(f() for f in (lambda: x * i for i in range(3))),  # noqa: B023
            sum(a * b for a, b in zip((1, 2), counting_from(x), strict=False)),
        )

    assert agrees(device, op)


@pytest.mark.parametrize(
    "op",
    [
        lambda x: [sum(held[0]) + sum(held[0]) for held in [(map(abs, (x, 1)),)]][0],  # noqa: RUF015
        lambda x: tuple(zip(*[iter((x, 1, 2, 3))] * 2)),  # noqa: B905
    ],
)
def test_an_iterator_is_not_replayed(op):
    with pytest.raises(lf.TraceError, match="second use"):
        translate(op, (I64,))


# Like whatever `python -c` defines, these have "<string>" for a file.
CLASSES = """
@lf.struct
class Near:
    value: np.int64
    tag: np.int64

    def __eq__(self, other):
        if not isinstance(other, Near):
            return NotImplemented
        return abs(self.value - other.value) <= 1

@functools.total_ordering
@lf.struct
class Backwards:
    value: np.int64

    def __lt__(self, other):
        return self.value > other.value

@lf.struct
@dataclasses.dataclass
class Tagged:
    value: np.int64
    tag: np.int64 = 0

@lf.struct
class Labelled:
    value: np.int64
    label: np.int64 = dataclasses.field(compare=False)

class Span(collections.namedtuple("Span", "low high")):
    def __len__(self):
        return 5

    def __contains__(self, x):
        return self.low <= x < self.high

    def __iter__(self):
        yield self.high
        yield self.low

class Wide(Span):
    def __contains__(self, x):
        return True

def has(span: Span, x):
    return x in span

@lf.struct
class Doubled:
    value: np.int64

    def __init__(self, value):
        self.value = 2 * value
"""


def with_classes(body):
    names = {module.__name__: module for module in (collections, dataclasses, functools)} | {
        "lf": lf,
        "np": np,
    }
    exec(CLASSES, names)
    return eval(f"lambda x: ({body})", names)


def test_a_structs_own_methods_are_called(device):
    expressions = [
        *("Near(x, 1) == Near(0, 2)", "Near(x, 1) != Near(0, 2)", "Near(x, 1) == 1"),
        *("Near(x, 1) in (Near(8, 0),)", "(Near(x, 1), 2) == (Near(0, 0), 2)"),
        *(f"Backwards(x) {symbol} Backwards(1)" for symbol in ("<", "<=", ">", ">=", "==")),
        "min(Backwards(x), Backwards(1)).value",
        *("Tagged(x) == Tagged(1)", "Tagged(x) == (x, 0)", "Labelled(x, 1) == Labelled(0, 2)"),
        *("len(Span(x, 2))", "x in Span(-1, 2)", "tuple(Span(x, 2))[0]", "has(Wide(0, 1), x)"),
    ]
    assert agrees(device, with_classes(", ".join(expressions)))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("Doubled(x)", "constructor of its own"),
        ("0 in (Span(0, 1), Wide(0, 1))[x]", "on one branch"),
        ("tuple(reversed(Span(x, 1)))", "plain sequence"),
    ],
)
def test_a_structs_own_methods_are_never_skipped(body, message):
    with pytest.raises(lf.TraceError, match=message):
        translate(with_classes(body), (I64,))


def test_fields_may_have_the_names_of_keywords_and_macros(device):
    names = ["typename", "NULL", "INFINITY", "NAN", "INT64_MIN", "errno", "py_truth", "int64_t", "item"]
    item = np.dtype([(name, "f8") for name in names])

    def op(row) -> item:
        return row.NULL, row["typename"], -math.inf, row.errno, int(row.item) + -(2**63), *row[5:]

    assert run(device, op, [tuple(range(9))], item) == [(1, 0, -math.inf, 5, -(2.0**63), 5, 6, 7, 8)]
