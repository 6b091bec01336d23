"""The mean and variance of a series, in one pass over it.

Summing squares loses the variance of values that lie far from zero. Merging moments does not.
"""

import math

import lanefold as lf
import numpy as np


@lf.struct
class Moments:
    count: int
    mean: float
    squared_deviations: float


def moments_of(value: float) -> Moments:
    return Moments(1, value, 0.0)


def merge(left: Moments, right: Moments) -> Moments:
    count = left.count + right.count
    gap = right.mean - left.mean
    right_share = right.count / count
    within = left.squared_deviations + right.squared_deviations
    between = gap * gap * left.count * right_share
    return Moments(count, left.mean + gap * right_share, within + between)


def main() -> None:
    values = np.random.default_rng(0).normal(loc=1e8, scale=2, size=1_000_000)

    moments = lf.reduce(lf.TransformIterator(values, moments_of), op=merge)
    mean = float(moments["mean"])
    variance = float(moments["squared_deviations"] / moments["count"])

    assert math.isclose(mean, values.mean(), rel_tol=1e-12)
    assert math.isclose(variance, values.var(), rel_tol=1e-6)
    print(f"The mean is {mean:.3f}, and the variance {variance:.3f}.")


if __name__ == "__main__":
    main()
