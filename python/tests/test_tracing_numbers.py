"""Rounding to digits, sums of conditions, enums, and the functions of complex numbers."""

import cmath
import enum
import math

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def columns(device, op, values, dtype=None):
    return [device.numpy(column) for column in lf.transform(device.array(values, dtype), op=op)]


def test_floats_round_as_their_kind_does(device):
    def op(x):
        digits = (0, 2, 15, -1, -3)
        return *(round(float(x), each) for each in digits), round(x, 2), round(x, ndigits=-1)

    rng = np.random.default_rng(0)
    ties = np.arange(-2000, 2000) * 5 / 1000
    spread = rng.normal(size=2000) * 10.0 ** rng.integers(-3, 20, 2000)
    values = np.concatenate([ties, ties * 1000, np.nextafter(ties * 1000, 0), spread, [math.inf, math.nan]])
    assert_array_equal(np.transpose(columns(device, op, values)), list(map(op, values)))


def test_integers_round_and_conditions_add_up(device):
    def op(x):
        return round(int(x), -1), round(int(x), 1), round(x, 1), (x > 0) + (x > 20) + (x > 30)

    values = np.arange(-40, 40)
    expected = [(round(x, -1), x, x, (x > 0) + (x > 20) + (x > 30)) for x in values.tolist()]
    assert_array_equal(np.transpose(columns(device, op, values)), expected)


class State(enum.Enum):
    OUTSIDE = 10
    QUOTED = 20
    ESCAPED = 30


class Code(enum.IntEnum):
    QUOTE = 1
    BACKSLASH = 2
    LETTER = 0


def scanning_from(first):
    def op(text):
        state = first
        while text:
            code, text = Code(text % 4), text // 4
            match state:
                case State.ESCAPED:
                    state = State.QUOTED
                case _ if code == Code.QUOTE:
                    state = State(30 - state.value)
                case _ if state is not State.OUTSIDE and code.value == Code.BACKSLASH.value:
                    state = State.ESCAPED
        return state.value, state in (State.QUOTED, State.ESCAPED), first == State.OUTSIDE

    return op


@pytest.mark.parametrize("first", [State.OUTSIDE, State.ESCAPED])
def test_enums(device, first):
    op, texts = scanning_from(first), [int(np.base_repr(number, 3), 4) for number in range(81)]
    assert_array_equal(np.transpose(columns(device, op, texts)), list(map(op, texts)))
    with pytest.raises(lf.InvalidError, match="raises an exception"):
        columns(device, op, [3])


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.complex128, 1e-13), (np.complex64, 2e-5)])
def test_the_functions_of_complex_numbers(device, dtype, tolerance):
    def of_numpy(z):
        functions = (
            np.exp,
            np.log,
            np.log2,
            np.sqrt,
            np.sin,
            np.cos,
            np.tan,
            np.sinh,
            np.cosh,
            np.tanh,
            np.angle,
        )
        return *(function(z) for function in functions), z**5, z**-2, z ** (0.5 + 1j), (z - z) ** z.real**2

    def of_cmath(z):
        return cmath.exp(z), cmath.log10(z), cmath.sqrt(z.real), cmath.rect(*cmath.polar(z)), cmath.phase(z)

    parts = [-30, -2.5, -0.0, 0.0, 1e-3, 0.7, 30]
    values = np.array([complex(x, y) for x in parts for y in parts if x or y], dtype)
    for op in (of_numpy, of_cmath):
        found = columns(device, op, values)
        assert found[0].dtype == dtype
        assert_allclose(np.transpose(found), list(map(op, values)), rtol=tolerance)


def test_the_functions_of_complex_numbers_have_gradients(torch, place):
    z = torch.tensor([0.5, 1j, -1 + 2j], dtype=torch.complex128, device=place, requires_grad=True)
    (found,) = torch.autograd.grad(
        lf.transform(z, op=lambda v: np.exp(v) * np.sqrt(v) + np.tan(v)).real.sum(), z
    )
    (expected,) = torch.autograd.grad((z.exp() * z.sqrt() + z.tan()).real.sum(), z)
    torch.testing.assert_close(found, expected)
