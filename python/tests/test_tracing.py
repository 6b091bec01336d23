"""Python functions as ops: what they may contain, what they capture, and what is refused."""

import collections
import functools
import math
import sys
import types

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate

I8, I32, F32, F64 = map(np.dtype, ("int8", "int32", "float32", "float64"))
Pair = collections.namedtuple("Pair", "low high")


@lf.struct
class Point:
    x: np.float32
    y: np.float32 = 1

    @property
    def squared_norm(self):
        return self.x**2 + self.y**2

    def scaled(self, factor):
        return Point(self.x * factor, y=self.y * factor)


@lf.struct
class Particle:
    position: Point
    charge: np.int8


def traced(function, *arguments, result=None):
    return translate(function, arguments, result=result)


def run(backend, op, *inputs):
    return backend.numpy(lf.transform(*map(backend.array, inputs), op=op))


def test_a_scan_with_branches_and_maths(backend):
    def log_add_exp(a, b):
        if a < b:
            a, b = b, a
        return a + math.log1p(math.exp(b - a))

    values = np.random.default_rng(0).normal(size=5000).astype(F32)
    result = backend.numpy(lf.inclusive_scan(backend.array(values), op=log_add_exp))
    assert result.dtype == F32
    np.testing.assert_allclose(result, np.logaddexp.accumulate(values.astype(F64)), rtol=1e-4, atol=1e-5)


def test_a_scan_of_tuples_over_a_zip(device):
    def compose(first, second):
        a, b = first
        return a * second[0], second.value_0 * b + second.value_1

    steps = lf.ZipIterator(device.array([2, 3, 1, 2]), device.array([1, 0, 4, 1]))
    assert device.numpy(lf.inclusive_scan(steps, op=compose))["value_1"].tolist() == [1, 3, 7, 15]


def test_nested_structs_with_methods(device):
    origin = Point(7, 8)

    def move(particle: Particle) -> Particle:
        if particle.position.squared_norm > 20:
            return particle.position.scaled(0.5), -particle.charge
        return Particle(origin if particle.charge else Point(9), 2)

    particles = np.array([((3, 4), 1), ((1, 1), 1), ((1, 1), 0)], Particle.dtype)
    result = run(device, move, particles)
    assert result.dtype == Particle.dtype
    assert result.tolist() == [((1.5, 2), -1), ((7, 8), 2), ((9, 1), 2)]


def test_packed_structs_with_arrays(device):
    dtype = np.dtype([("tag", "u1"), ("cells", "f8", (2, 2))])
    items = np.array([(1, [[1, 2], [3, 4]])], dtype)

    def update(item) -> dtype:
        return item["tag"] + item.cells[1, item.tag], item.cells * 2 + item.cells[0]

    result = run(device, update, items)
    assert result["tag"].tolist() == [5]
    assert result["cells"].tolist() == [[[3, 6], [7, 10]]]


def test_the_kinds_of_call(device):
    def polynomial(x, *coefficients, offset=100):
        return functools.reduce(lambda total, c: total * x + c, coefficients) + offset

    def power(x, n):
        return 1 if n == 0 else x * power(x, n - 1)

    class Scaler:
        factor = 3

        def __call__(self, x):
            return x * self.factor

    scale, cube = Scaler(), functools.partial(power, n=3)
    settings = {"weights": [2, 5], "limits": Pair(-2, 2), "mode": "sum", "bias": None}

    def op(x):
        def shifted(step=1):
            return x + late + step

        late = 10
        first, *rest = (weight * x for weight in settings["weights"])
        return (
            polynomial(x, 1, 2, 3) + polynomial(x, 4, 5, offset=0),
            scale(x) + scale.__call__(x) + cube(x) + shifted(),
            first - rest[-1] if settings["mode"] == "sum" and settings["bias"] is None else 0,
            max(settings["limits"].low, min(x, settings["limits"][1])),
            min((x, 1), (-x, 2), key=lambda pair: pair[0])[1] + Pair(high=x, low=0).high,
            sum(i * a * b for i, (a, b) in enumerate(zip((x, 2), reversed([3, x]), strict=True), 1)),
            any(x == k for k in range(3)) or x == np.iinfo(np.int8).min or x == ord(","),
        )

    values = np.array([-128, -3, 0, 2, 5, 44])
    assert run(device, op, values).tolist() == [op(value) for value in values]


def test_forms_whose_bytecode_differs_between_pythons():
    def op(x):
        def tripled(value: np.int8, factor=3) -> np.float32:
            return value * factor

        row = tuple(x + k for k in range(4))
        found = -1
        for item in row[1:3]:
            for limit in [5, 2]:
                if item > limit:
                    found = item * limit
                    break
            else:
                continue
            break
        return (
            found,
            max(*row[::2]) + list(k * x for k in row)[-1],  # noqa: C400
            sum([a * b for a in row for b in (-1, 2)]),
            all(k > 0 for k in row),
            tripled(x),
        )

    values = np.array([-3, 0, 1, 2, 5, 100])
    result = list(zip(*lf.transform(values, op=op), strict=True))
    assert [row[:-1] for row in result] == [op(value)[:-1] for value in values]
    assert [row[-1] for row in result] == [-9, 0, 3, 6, 15, 300 - 256]


def test_a_built_in_may_be_shadowed():
    op = eval("lambda x: any(x * k for k in (1, 2))", {"any": sum})
    assert lf.transform(np.array([3, 4]), op=op).tolist() == [9, 12]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="earlier Pythons evaluate annotations at once")
def test_an_annotation_may_name_what_is_not_defined():
    names = {"np": np}
    exec("def op(x: ForTheTypeChecker) -> np.float32: return x", names)
    translation = traced(names["op"], I8)
    assert translation.result == F32
    assert traced(names["op"], I8) is translation


@pytest.mark.skipif(sys.version_info < (3, 15), reason="earlier Pythons have no lazy imports")
def test_a_lazy_import_is_completed():
    names = {}
    exec("lazy import math\nlazy from math import floor\nop = lambda x: floor(math.sqrt(x))", names)
    assert lf.transform(np.array([10.0, 17.0]), op=names["op"]).tolist() == [3, 4]


def test_bfloat16_rounds_after_each_step():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    gain = bfloat16(3)

    def op(x):
        return (x * gain + bfloat16(1)) / x if x > 2 else -x

    values = np.arange(1, 200).astype(bfloat16)
    result = lf.transform(values, op=op)
    assert result.dtype == bfloat16
    assert result.tolist() == [float(op(value)) for value in values]


def test_captured_values_are_state(device):
    def make(scale, table, shift):
        return lambda i: table[i, -1] * scale + len(table) + shift.real

    indices = np.array([0, 1, -1])
    first = device.array([[1, 2], [3, 4]], F32)
    assert run(device, make(2.0, first, 1j), indices).tolist() == [6, 10, 10]
    compiles = lf.compile_count()
    second = device.array(np.arange(12).reshape(4, 3), F32).T[::-1]
    assert run(device, make(0.5, second, 1 + 0j), indices).tolist() == [9.5, 9, 8.5]
    assert run(device, make(1.0, first, 0j), np.array([1, -2])).tolist() == [6, 4]
    assert lf.compile_count() == compiles


def test_a_binary_search_of_fixed_depth(device):
    edges = device.array(np.arange(1000) ** 2)

    def search(value):
        low, high = 0, len(edges)
        for _ in range(32):
            middle = (low + high) // 2
            if low < high and edges[middle] <= value:
                low = middle + 1
            else:
                high = middle
        return low

    assert run(device, search, np.array([-1, 0, 50, 10**7])).tolist() == [0, 1, 8, 1000]


def test_a_changed_global_or_attribute_changes_only_the_state():
    names = {"gain": 2.0, "settings": types.SimpleNamespace(offset=np.int8(1))}
    op = eval("lambda x: x * gain + settings.offset", names)
    translation = traced(op, F64)
    names["gain"], names["settings"].offset = 4.0, np.int8(5)
    assert traced(op, F64) is translation
    assert np.frombuffer(translation.pack_state(op, id), translation.state).tolist() == [(4.0, 5)]


def test_what_is_not_a_number_is_structure():
    names = {"helper": math.sin, "gain": 2}
    op = eval("lambda x: abs(helper(x * gain))", names)
    sources = [traced(op, I32).source]
    for change in [
        {"helper": math.cos},
        {"helper": lambda x: x + 10},
        {"helper": lambda x: x + 20},
        {"gain": 2.0},
        {"abs": lambda x: -x},
    ]:
        names.update(change)
        sources.append(traced(op, I32).source)
    assert len(set(sources)) == len(sources)


def test_equal_structure_has_equal_source():
    assert traced(lambda x: x + 1, I32).source == traced(lambda y: y + 1, I32).source
    assert traced(lambda x: x + 1, I32).source != traced(lambda x: x + 1, I8).source


def for_loop(count, gain):
    return lambda x: sum(x * gain for _ in range(count + 1))


def while_loop(count, gain):
    def op(x):
        turn = 0
        while turn < count:
            x, turn = x * gain if gain > 0 else x, turn + 1
        return x

    return op


@pytest.mark.parametrize("make", [for_loop, while_loop])
def test_a_number_that_sets_a_loops_length_is_structure(make):
    translation = traced(make(2, 1.5), F32)
    assert traced(make(2, 2.5), F32) is translation
    assert traced(make(3, 1.5), F32).source != translation.source


def test_a_negative_power_of_a_python_int_is_a_float():
    def make(bits):
        return lambda x: x * 2**-bits

    assert traced(make(2), F32).source == traced(lambda x: x * 0.25, F32).source


def test_a_captured_flag_may_guard_what_cannot_be_traced():
    def make(verbose):
        return lambda x: print(x) if verbose else x

    assert traced(make(False), F32).result == F32
    with pytest.raises(lf.TraceError, match="print"):
        traced(make(True), F32)


def test_a_captured_integer_must_fit_the_type_that_it_meets():
    def make(step):
        return lambda x: x + step

    translation = traced(make(1), I8)
    with pytest.raises(OverflowError, match="1000, which does not fit in int8"):
        translation.pack_state(make(1000), id)


def test_annotations_give_the_types():
    def make(argument):
        def op(x: argument):
            return x * 2

        return op

    def postponed(x: "np.float32") -> "tuple[np.int8, float]":
        return x, x

    assert traced(make(np.float32), I8).result == F32
    assert traced(make(np.int32), I8).result == I32
    assert traced(postponed, I32).result == np.dtype([("value_0", I8), ("value_1", F64)], align=True)


def test_results_are_inferred():
    assert traced(lambda x: x if x > 0 else 0, F32).result == F32
    assert traced(lambda x: x if x > 0 else -1, np.dtype("uint8")).result == np.int16
    assert traced(lambda x: x, F32, result=F64).result == F64
    assert traced(np.hypot, F32, F32).result == F32


def sometimes_unassigned(x):
    if x > 0:
        y = x
    return y


def sometimes_nothing(x):
    if x > 0:
        return x
    return None


def raises(x):
    raise ValueError


def never_ends(x):
    while True:
        x += 1


def catches(x):
    try:
        return 1 // x
    except ZeroDivisionError:
        return -1


CAPTURED_LIST = [1]


def changes_a_list(x):
    values = CAPTURED_LIST
    values += [x]
    return len(values)


def reuses_an_iterator(x):
    values = (x + k for k in range(2))
    return sum(values) + sum(values)


def truncates(x: int):
    return x


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (lambda x: tuple(range(x)), "length of a loop depends on the data"),
        (lambda x: [2 * k for k in range(x)], "length of a list depends on the data"),
        (lambda x: tuple(k for k in range(3) if k < x), "depends on the data"),
        (never_ends, "never ends"),
        (sometimes_unassigned, "y cannot be read"),
        (sometimes_nothing, "a number on one branch and None on another"),
        (raises, "for every item"),
        (catches, "`try`"),
        (lambda x: {1: x}[1], "dictionary"),
        (lambda x: max(x, 1, **{"key": abs}), "keywords"),
        (changes_a_list, "that it captures"),
        (reuses_an_iterator, "iterator cannot be kept"),
        (lambda x: truncates(x / 2), "annotated as int"),
        (lambda x: x + 1000, "does not fit in int8"),
        (lambda x: np.random.rand(), "not among the functions"),
        (lambda x: round(x / 3, x), "digits depends on the data"),
        (lambda x: np.floor(x, x), "with these arguments"),
        (lambda x, y: x, "cannot take 1 argument"),
        (lambda x: "text", "must return a number"),
    ],
)
def test_what_cannot_be_traced_is_refused(op, message):
    with pytest.raises(lf.TraceError, match=message):
        traced(op, I8)


def test_a_struct_is_indexed_by_its_own_method(device):
    class FromOne(Pair):
        def __getitem__(self, position):
            return self.low if position == 1 else self.high

    assert run(device, lambda x: FromOne(x, 9)[1], np.array([3], I32)).tolist() == [3]


def test_a_constructor_is_not_skipped():
    @lf.struct
    class Doubled:
        value: np.int8

        def __init__(self, value):
            self.value = 2 * value

    class Ordered(Pair):
        def __new__(cls, a, b):
            return super().__new__(cls, min(a, b), max(a, b))

    for op in (lambda x: Doubled(x), lambda x: Ordered(x, 0)):
        with pytest.raises(lf.TraceError, match="constructor of its own"):
            traced(op, I8)


def test_an_error_names_each_line_and_the_way_out():
    with pytest.raises(lf.TraceError) as caught:
        traced(lambda x: changes_a_list(x) + 1, I8)
    message = str(caught.value)
    line = changes_a_list.__code__.co_firstlineno + 2
    assert f"line {line}, in changes_a_list\n    values += [x]" in message
    assert "changes_a_list(x) + 1" in message
    assert "lanefold.Op" in message
