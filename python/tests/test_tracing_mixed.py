"""An integer that is Python's on one branch and NumPy's on another wraps only where it is NumPy's."""

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import translate

LOWEST = 100


def mixed(x, other):
    """A call joins the branches under every Python. Most copy a short ending into each branch instead."""
    return x if x > 1 else other


def annotated(x) -> np.int8:
    return x if x > 1 else 1000


def doubled_in_a_loop(x):
    total = 1
    for bit in range(9):
        if x == 100 - bit:
            total = x
        total *= 2
    return total


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        (lambda x: mixed(x, 100) * 2, np.int8),
        (lambda x: mixed(x, 8) ** 2 << 1, np.int8),
        (lambda x: abs(mixed(x, -100)) + mixed(x, 100), np.int8),
        (lambda x: max(x, LOWEST) + 100, np.int8),
        (lambda x: (0, x)[int(x > 1)] - 1, np.uint8),
        (lambda x: ~mixed(x, 0), np.uint8),
        (lambda x: mixed(x, 2**62) * 2**62, np.int64),
        (lambda x: np.int8(mixed(x, 1000)), np.int8),
        (annotated, np.int8),
        (doubled_in_a_loop, np.int8),
    ],
)
def test_only_the_python_side_is_checked(op, dtype):
    with np.errstate(over="ignore"):
        expected = op(dtype(100))
    assert lf.transform(np.array([100], dtype), op=op).tolist() == [expected]
    with pytest.raises(lf.InvalidError, match=r"does not fit|64 bits"):
        lf.transform(np.array([100, 1], dtype), op=op)


def test_an_ending_that_python_may_copy_into_each_branch_never_wraps():
    try:
        outcome = lf.transform(np.int8([100, 1]), op=lambda x: (x if x > 1 else 100) * 2).tolist()
    except lf.InvalidError as error:
        assert "does not fit" in str(error)
    else:
        assert outcome == [-56, 200]


def test_a_conversion_makes_it_numpys():
    assert lf.transform(np.int8([1]), op=lambda x: np.int8(mixed(x, 100)) * 2).tolist() == [-56]


@pytest.mark.parametrize(
    "op", [lambda x: max(x, 0) * 2 + 1, lambda x: max(x, LOWEST) * x, lambda x: np.maximum(x, 100) * 2]
)
def test_what_cannot_fail_has_no_check(op):
    translation = translate(op, (np.dtype(np.int8),))
    assert translation.result == np.int8
    assert "lanefold::detail::" not in translation.source


@pytest.mark.parametrize("op", [lambda x: x if x > 1 else 1000, lambda x: 1000 // int(x) ** 2 + 100])
def test_a_python_integer_must_fit_the_output(device, op):
    out = device.array([0], np.int8)
    assert device.numpy(lf.transform(device.array([100], np.int8), op=op, out=out)).tolist() == [100]
    with pytest.raises(lf.InvalidError, match="does not fit"):
        lf.transform(device.array([1], np.int8), op=op, out=out)


def test_a_numpy_integer_wraps_into_the_output():
    assert lf.transform(np.array([1000]), op=lambda x: x + 1, out=np.int8([0])).tolist() == [-23]
