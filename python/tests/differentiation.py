"""Takes the derivatives of traced functions, and compares them with central differences."""

import lanefold as lf
import numpy as np
from lanefold._tracing import flatten, pick, pull_back, translate

F16, F32, F64, C128, I32 = map(np.dtype, ("f2", "f4", "f8", "c16", "i4"))
PAIR = np.dtype([("value_0", F64), ("value_1", F64)])


def run(function, *columns):
    """A row for each item, of the leaves that the function gives. None becomes zero."""

    def op(*arguments):
        return tuple(0.0 if leaf is None else leaf for leaf in flatten(function(*arguments)))

    columns = [np.asarray(column) for column in columns]
    rows = np.empty(len(columns[0]), translate(op, [each.dtype for each in columns]).result)
    lf.transform(*columns, op=op, out=rows)
    return np.array(rows.tolist())


def gradient(function, count):
    """Of a function of that many doubles."""
    types = (F64,) * count

    def of_leaves(*leaves):
        found = pull_back(function, types, F64, leaves, (1.0,))[0]
        return tuple(0.0 if each is None else each for each in found)

    return of_leaves


def hessian(function, count):
    rows = [gradient(element(gradient(function, count), place), count) for place in range(count)]
    return lambda *leaves: [row(*leaves) for row in rows]


def element(function, place):
    return lambda *leaves: pick(function(*leaves), place)


def differences(evaluate, columns, step=1e-6):
    """`evaluate` takes all the columns, and the last axis of the result is the column that was moved."""
    slopes = []
    for moved in np.eye(len(columns)):
        above, below = (evaluate(*(columns + sign * step * moved[:, None])) for sign in (1, -1))
        slopes.append((above - below) / (2 * step))
    return np.stack(slopes, axis=-1)


def assert_derivatives(functions, columns, *, second=True):
    """One op gives every function's value and derivatives, so that there is one compile."""
    count = len(columns)
    forms = [(each, gradient(each, count), *[hessian(each, count)] * second) for each in functions]

    def everything(*leaves):
        return [[form(*leaves) for form in row] for row in forms]

    def evaluate(*moved):
        return run(everything, *moved).reshape(len(moved[0]), len(functions), -1)

    found, slopes = evaluate(*columns), differences(evaluate, columns)
    expected = slopes[:, :, : 1 + count * second].reshape(*found.shape[:2], -1)
    assert np.isfinite(found).all()
    for place in range(len(functions)):
        np.testing.assert_allclose(
            found[:, place, 1:], expected[:, place], rtol=1e-5, atol=1e-6, err_msg=f"function {place}"
        )


def uniform(low, high, count):
    return np.random.default_rng(0).uniform(low, high, (count, 25))
