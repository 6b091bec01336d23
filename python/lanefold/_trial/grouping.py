"""Compares op(op(a, b), c) with op(a, op(b, c)), and tells rounding from a real difference."""

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from lanefold._trial.evaluation import Values
from lanefold._types.dtypes import DType, field_types, scalar_name

Evaluate: TypeAlias = Callable[[Values, Values], Values]

# Rounding is never taken to be finer than that of float32, in which any op may compute.
_EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7}
_FLOAT32_EPSILON = 2.0**-23
_ROUNDING_ERRORS = 16

_DISTURBANCES = 8
_MOST_CHANGE = 4


class Verdict(NamedTuple):
    """Numbers of triples. One tells nothing if it is not finite, or if its items and results are all one."""

    differing: int = 0
    telling: int = 0
    nonzero: int = 0


def compare_groupings(evaluate: Evaluate, triples: Sequence[Values], accumulator: DType) -> Verdict:
    """`triples` are the first, second and third items. The op rounds to `accumulator`."""
    with np.errstate(all="ignore"):
        steps = [_numbers_of(values) for values in _both_groupings(evaluate, triples)]
        gaps = _gaps(steps)
        is_finite = np.all([np.isfinite(number).all(axis=0) for step in steps for number in step], axis=0)
        is_varied = np.any([_are_unequal(step, steps[0]) for step in steps], axis=0)
        is_nonzero = np.any([(number != 0).any(axis=0) for number in steps[0]], axis=0) & is_finite

        differs = _are_beyond_rounding(gaps, _tolerances(steps, accumulator)) & is_finite
        if differs.any() and any(number.dtype.kind in "fc" for number in steps[0]):
            differs &= _persists(evaluate, triples, gaps)
    return Verdict(int(differs.any(axis=0).sum()), int((is_finite & is_varied).sum()), int(is_nonzero.sum()))


def _both_groupings(evaluate: Evaluate, triples: Sequence[Values]) -> list[Values]:
    """Every item and partial result, ending with the results of the two groupings."""
    first, second, third = triples
    front, back = evaluate(first, second), evaluate(second, third)
    return [first, second, third, front, back, evaluate(front, third), evaluate(first, back)]


def _leaves_of(values: Values) -> list[Values]:
    if values.dtype.names is None:
        return [values]
    return [leaf for name in values.dtype.names for leaf in _leaves_of(values[name])]


def _numbers_of(values: Values) -> list[Values]:
    """For each field a matrix, with a column for each triple and a row for each of the field's numbers."""
    return [leaf.reshape(len(values), -1).T for leaf in _leaves_of(values)]


def _are_unequal(some: list[Values], others: list[Values]) -> Values:
    are_unequal = np.concatenate([one != other for one, other in zip(some, others, strict=True)])
    return np.asarray(are_unequal.any(axis=0))


def _gaps(steps: list[list[Values]]) -> Values:
    """A row for each number of an item. Integers that differ have a gap of one."""
    pairs = zip(steps[-2], steps[-1], strict=True)
    gaps = [left - right if left.dtype.kind in "fc" else left != right for left, right in pairs]
    return np.concatenate(gaps, dtype=np.complex128)


def _are_beyond_rounding(gaps: Values, tolerances: Values) -> Values:
    """One float may hold the rounding errors of another, as in a compensated sum, and differs by as much."""
    widths = abs(gaps)
    rounded_off = np.where(widths <= tolerances, widths, 0).max(axis=0)
    are_floats = tolerances > 0
    return np.asarray(widths > np.maximum(tolerances, _MOST_CHANGE * rounded_off * are_floats))


def _tolerances(steps: list[list[Values]], accumulator: DType) -> Values:
    """They follow from the largest operand, since the operands may have cancelled in the result."""
    tolerances = []
    for epsilon, numbers in zip(_epsilons_of(accumulator), zip(*steps, strict=True), strict=True):
        tolerance = np.zeros(numbers[0].shape)
        if numbers[0].dtype.kind in "fc":
            largest = np.abs(numbers).max(axis=(0, 1))
            tolerance += _ROUNDING_ERRORS * epsilon * largest + np.finfo(numbers[0].dtype).tiny
        tolerances.append(tolerance)
    return np.concatenate(tolerances)


def _epsilons_of(dtype: DType) -> list[float]:
    if dtype.base.names is None:
        return [_EPSILONS.get(scalar_name(dtype.base), _FLOAT32_EPSILON)]
    return [epsilon for field in field_types(dtype.base) for epsilon in _epsilons_of(field)]


def _persists(evaluate: Evaluate, triples: Sequence[Values], gaps: Values) -> Values:
    """Floats that cancel within the op can leave a wide gap, but that one changes wildly with the items."""
    generator = random.Random(0)
    persists = np.ones(gaps.shape, np.bool_)
    for _ in range(_DISTURBANCES):
        scale = math.exp(generator.uniform(-0.2, 0.2))
        disturbed = _disturbed(triples, scale, generator)
        ratios = (_gaps([_numbers_of(each) for each in _both_groupings(evaluate, disturbed)]) / gaps).real
        persists &= (ratios > 1 / _MOST_CHANGE) & (ratios < _MOST_CHANGE)
    return persists


def _disturbed(triples: Sequence[Values], scale: float, generator: random.Random) -> list[Values]:
    """The floats are scaled together, and each is moved by a little, which breaks ties."""
    copies = [values.copy() for values in triples]
    for leaves in zip(*map(_leaves_of, copies), strict=True):
        if leaves[0].dtype.kind not in "fc":
            continue
        # Items such as 100.1 and 100.3 must keep their differences, from which a real gap follows.
        spread = abs(leaves[0] - leaves[1]) + abs(leaves[1] - leaves[2])
        for leaf in leaves:
            reach = np.where(spread > 0, np.minimum(spread, abs(leaf)), abs(leaf))
            shares = [generator.uniform(-0.01, 0.01) for _ in range(leaf.size)]
            leaf[...] = scale * (leaf + reach * np.reshape(shares, leaf.shape))
    return copies
