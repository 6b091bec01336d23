"""Templates: snapshots of a call's arguments, with holes for its arrays."""

import enum
import functools
import gc
import math
import types
import weakref
from collections import OrderedDict
from typing import NamedTuple

import lanefold as lf
import numpy as np
import pytest
from lanefold._staging.templates import split
from lanefold._tracing import translate

FLOAT64 = np.dtype(np.float64)
OFFSET = 1.0


class Weights(np.ndarray):
    """The arrays that become holes here. The library runs on them as on any of NumPy's."""


def weights(*values):
    return np.array(values, np.float64).view(Weights)


def is_weights(candidate):
    return isinstance(candidate, Weights)


def template_of(value):
    return split(value, is_weights)[0]


def copy_of(value):
    template, arrays = split(value, is_weights)
    return template.fill(arrays)


@lf.struct
class Point:
    x: np.float32
    y: np.float32


class Pair(NamedTuple):
    first: object
    second: object


class Colour(enum.IntEnum):
    RED = 1


def test_each_distinct_array_is_one_hole():
    a, b = weights(1), weights(1)
    template, arrays = split(((a, [b, a]), {"init": Pair(b, 2), 3: None}), is_weights)
    assert [id(array) for array in arrays] == [id(a), id(b)]
    filled = template.fill(["a", "b"])
    assert filled == (("a", ["b", "a"]), {"init": Pair("b", 2), 3: None})
    assert type(filled[1]["init"]) is Pair
    assert template_of((a, b)) == template_of((b, a)) != template_of((a, a))


def distinct_values():
    numbers = [1, 1.0, True, 1 + 0j, np.float32(1), np.float64(1), np.int64(1), Colour.RED, 0.0, -0.0]
    numbers += [float("nan"), np.float32("nan"), complex(0, -0.0), 0j]
    containers = [
        (1,),
        [1],
        {1: 1},
        {"1": 1},
        (1, 1),
        Pair(1, 1),
        Point(1, 1),
        Point(1, 2),
        range(1),
        "1",
        b"1",
    ]
    arrays = [np.zeros(2), np.zeros((1, 2)), np.zeros(2, np.int64), np.ones(2), np.zeros(()), np.zeros(0)]
    named = [None, FLOAT64, np.float64, float, Point, Pair, math, np.exp, math.exp, lf.plus, lf.maximum]
    return [*numbers, *containers, *arrays, *named, lf.Target("host"), lf.Target("host", seed=1)]


def test_values_that_compute_differently_have_different_templates():
    first, second = ([template_of(value) for value in distinct_values()] for _ in range(2))
    for row, template in enumerate(first):
        assert [column for column, other in enumerate(second) if template == other] == [row]
    assert len({*first, *second}) == len({template.digest() for template in first + second}) == len(first)


def test_values_come_back_as_they_were():
    for value in distinct_values():
        filled = copy_of(value)
        assert (type(filled), repr(filled)) == (type(value), repr(value))


def test_numpy_arrays_are_copied_and_cannot_be_written():
    table = np.arange(6).reshape(2, 3).T
    template = template_of(table)
    table[:] = 0
    assert template.fill([]).tolist() == [[0, 3], [1, 4], [2, 5]]
    with pytest.raises(lf.InvalidError, match="read-only"):
        lf.inclusive_scan(np.arange(6), out=template.fill([]))


def scaled_by(scale):
    return lambda x: x * scale[0]


def power(x, scale, exponent):
    return x if exponent == 0 else scale[0] * power(x, scale, exponent - 1)


class Scaler:
    def __init__(self, scale):
        self.config = types.SimpleNamespace(scale=scale)

    @property
    def scale(self):
        return self.config.scale

    def apply(self, x):
        return self.multiply(x, self.scale)

    @staticmethod
    def multiply(x, scale):
        return x * scale[0]

    def __call__(self, x, *, shift=0):
        return self.apply(x) + shift


class Registry:
    """Like a network's module, it finds its parameters in `__getattr__`."""

    def __init__(self, **parameters):
        self._parameters = parameters

    def __getattr__(self, name):
        return self._parameters[name]


class Jitted:
    def __init__(self, function):
        self.py_func = function

    def __call__(self, *arguments):
        raise AssertionError("only the Python function may be used")


def in_global(scale):
    return eval("lambda x: sum(x * scale[0] for _ in range(1))", {"scale": scale})


def in_class(scale):
    class Settings:
        factor = scale

        @classmethod
        def apply(cls, x):
            return x * cls.factor[0]

    return lambda x: Settings.apply(x)


def in_module(scale):
    module = types.ModuleType("settings")
    module.helper = scaled_by(scale)
    return lambda x: module.helper(x)


def in_function_attribute(scale):
    def holder():
        pass

    holder.scale = scale
    return lambda x: x * holder.scale[0]


def in_object_that_is_passed_on(scale):
    def helper(x, owner):
        config = owner.config
        return x * config.scale[0]

    scaler = Scaler(scale)
    return lambda x: helper(x, scaler)


def in_either_object(scale):
    first, second, flag = Registry(factor=scale), Registry(factor=(0.0,)), True
    return lambda x: x * (first if flag else second).factor[0]


def in_containers(scale):
    held = {"layers": [Pair(Scaler(scale), 0)]}
    return lambda x: x * held["layers"][0].first.scale[0]


def in_called_instance(scale):
    scaler = Scaler(scale)
    return lambda x: scaler(x, shift=0 * scaler.config.scale[0])


FORMS = {
    "closure": scaled_by,
    "global": in_global,
    "default": lambda scale: lambda x, scale=scale: x * scale[0],
    "keyword default": lambda scale: lambda x, *, scale=scale: x * scale[0],
    "recursive helper": lambda scale: lambda x: power(x, scale, 1),
    "partial": lambda scale: functools.partial(power, scale=scale, exponent=1),
    "method": lambda scale: Scaler(scale).apply,
    "instance": Scaler,
    "called instance": in_called_instance,
    "numba": lambda scale: Jitted(scaled_by(scale)),
    "class": in_class,
    "module": in_module,
    "function attribute": in_function_attribute,
    "passed on": in_object_that_is_passed_on,
    "either object": in_either_object,
    "containers": in_containers,
}
each_form = pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)


@each_form
def test_an_op_gets_other_arrays(make):
    scale = weights(2)
    template, arrays = split(make(scale), is_weights)
    assert [id(array) for array in arrays] == [id(scale)]
    filled = template.fill([weights(5)])
    assert filled(3.0) == 15.0
    assert template_of(filled) == template == template_of(make(weights(7)))
    assert template_of(make((2.0,))) != template_of(make((3.0,)))


@each_form
def test_filled_ops_share_a_translation(make):
    first, second = (translate(copy_of(make(weights(n))), [FLOAT64]) for n in (2, 3))
    assert first is second
    assert first.state_pointers


@each_form
def test_a_template_keeps_no_array_alive(make):
    scale = weights(2)
    template, alive = template_of(make(scale)), weakref.ref(scale)
    del scale
    gc.collect()
    assert alive() is None
    assert template.fill([(4.0,)])(1.0) == 4.0


def test_a_filled_method_frees_its_arrays_without_the_collector():
    template, scale = template_of(Scaler(weights(2))), weights(3)
    alive = weakref.ref(scale)
    gc.disable()
    try:
        template.fill([scale])
        del scale
        assert alive() is None
    finally:
        gc.enable()


def test_later_changes_do_not_reach_a_template(monkeypatch):
    cell, listed, owner = 10.0, [100.0], types.SimpleNamespace(value=1000.0)

    def op(x, default=10000.0):
        return x + OFFSET + cell + listed[0] + owner.value + default

    template = template_of(op)
    monkeypatch.setitem(globals(), "OFFSET", 0.0)
    cell = listed[0] = owner.value = 0.0
    op.__defaults__ = (0.0,)
    assert (op(0.0), template.fill([])(0.0)) == (0.0, 11111.0)


def test_only_attributes_that_the_op_can_reach_are_read():
    read = []

    class Watched:
        def __getattr__(self, name):
            read.append(name)
            if name == "broken":
                raise RuntimeError
            return 2.0

        def op(self, point):
            return point.x * math.exp(self.decay) if point.y else self.broken

    filled = copy_of(Watched().op)
    assert [name for name in read if not name.startswith("_")] == ["decay", "broken"]
    assert filled(Point(1, 1)) == math.exp(2)
    with pytest.raises(AttributeError, match="'Watched' object has no attribute 'broken'"):
        filled(Point(1, 0))


def test_a_variable_without_a_value_stays_without_one():
    def op(x):
        return x if x else later

    filled = copy_of(op)
    later = 1
    with pytest.raises(NameError):
        filled(0)


@pytest.mark.parametrize("annotation", [Point, "Point", "tuple[np.float32, np.float32]"])
def test_annotations_survive(annotation):
    def op(x):
        return x, x

    op.__annotations__ = {"x": "Unknown", "return": annotation}
    result = translate(copy_of(op), [FLOAT64]).result
    assert result == translate(op, [FLOAT64]).result
    assert result[0] == np.float32


def test_errors_name_the_original_line():
    def op(x):
        return str(x)

    with pytest.raises(lf.TraceError) as original:
        translate(op, [FLOAT64])
    with pytest.raises(lf.TraceError) as filled:
        translate(copy_of(op), [FLOAT64])
    assert str(filled.value) == str(original.value)
    assert f'{__file__}", line {op.__code__.co_firstlineno + 1}' in str(filled.value)


def test_a_filled_call_is_replayed(monkeypatch):
    def arguments(scale):
        items = lf.TransformIterator(lf.ReverseIterator(weights(1, 2, 3)), Scaler(weights(scale)))
        return copy_of(((items,), {"op": lf.associative(lambda a, b: a + b), "init": np.float64(1)}))

    def scan(scale):
        inputs, options = arguments(scale)
        return lf.inclusive_scan(*inputs, **options).tolist()

    assert [scan(1), scan(1), scan(1)] == [[4, 6, 7]] * 3
    monkeypatch.setattr("lanefold._runtime.work.Work.run", None)
    assert scan(2) == [7, 11, 13]


def test_an_op_in_source_has_holes_in_its_state():
    def make(table):
        callees = {"twice": lf.Op("[](auto x) { return 2 * x; }", result=np.float64)}
        state = OrderedDict(table=table, shift=np.float64(1))
        entry = "[](auto state, double x) { return twice(x) * state.table[0] + state.shift; }"
        return lf.Op(entry, result=np.float64, state=state, callees=callees)

    template = template_of(make(weights(2)))
    used = template.fill([weights(5)])
    assert lf.transform(np.array([3.0]), op=used).tolist() == [31]
    assert template_of(used) == template


def test_other_arrays_are_refused():
    class Foreign:
        def __dlpack__(self):
            raise NotImplementedError

    with pytest.raises(lf.UnsupportedError, match="Foreign"):
        template_of(scaled_by(Foreign()))
    with pytest.raises(lf.UnsupportedError, match="MaskedArray"):
        template_of(np.ma.masked_array([1.0]))


def test_an_array_that_a_structs_method_captures_is_refused():
    scale = weights(2)

    @lf.struct
    class Scaled:
        value: np.float64

        def doubled(self):
            return 2 * self.value

        def inner(self):
            return self.value * scale[0]

        def outer(self):
            return self.inner()

    def harmless(item: Scaled):
        return item.doubled()

    def capturing(item: Scaled):
        return item.outer()

    assert copy_of(harmless)(Scaled(3)) == 6
    with pytest.raises(lf.UnsupportedError, match="inner captures an array"):
        template_of(capturing)


def test_objects_may_refer_to_each_other():
    first = types.SimpleNamespace(value=1)
    first.other = types.SimpleNamespace(value=2, other=first)

    def follow(node, steps):
        return node.value if steps == 0 else follow(node.other, steps - 1)

    filled = copy_of(lambda steps: follow(first, steps))
    assert [filled(steps) for steps in range(4)] == [1, 2, 1, 2]


class Endless:
    @property
    def child(self):
        return Endless()


def test_what_has_no_end_is_refused():
    looped, doubled = [], ()
    looped.append(looped)
    for _ in range(64):
        doubled = (doubled, doubled)
    endless = functools.partial(lambda node, x: node.child, Endless())
    for value in (looped, doubled, [0] * 10**7, endless):
        with pytest.raises(lf.UnsupportedError, match="put numbers in an array"):
            template_of(value)
