"""A Kalman filter with six states, as a parallel scan.

It tracks a position and a velocity in three dimensions from noisy positions. Each step becomes an element
(A, b, C, eta, J) of an associative operator, after Sarkka and Garcia-Fernandez, "Temporal parallelization of
Bayesian smoothers" (2021). In the scan, b is the filtered mean and C its covariance.
"""

from typing import Any

import lanefold as lf
import numpy as np

# Five such matrices and vectors fit the 512 bytes of an item in float32.
IDENTITY = np.eye(6, dtype=np.float32)
F = IDENTITY + 0.1 * np.eye(6, k=3, dtype=np.float32)  # How the state moves, with noise of covariance Q.
H = IDENTITY[:3]  # What is measured, with noise of covariance R.
Q, R = 0.01 * IDENTITY, 0.25 * IDENTITY[:3, :3]


def element_of(y: Any) -> tuple[Any, ...]:
    weights = np.linalg.solve(H @ Q @ H.T + R, H).T
    gain, information = Q @ weights, F.T @ weights
    return F - gain @ H @ F, gain @ y, Q - gain @ H @ Q, information @ y, information @ H @ F


def combine(earlier: Any, later: Any) -> tuple[Any, ...]:
    (a1, b1, c1, eta1, j1), (a2, b2, c2, eta2, j2) = earlier, later
    inverse = np.linalg.inv(np.eye(6, dtype=np.float32) + c1 @ j2)
    forwards, backwards = a2 @ inverse, (inverse @ a1).T
    mean, covariance = forwards @ (b1 + c1 @ eta2) + b2, forwards @ c1 @ a2.T + c2
    return forwards @ a1, mean, covariance, backwards @ (eta2 - j2 @ b1) + eta1, backwards @ j2 @ a1 + j1


def filtered_means(measurements: Any) -> Any:
    """The state before the first step is zero."""
    elements = lf.transform(lf.SubarrayIterator(measurements, 1), op=element_of)
    items = tuple(lf.SubarrayIterator(part, part.ndim - 1) for part in elements)
    return lf.inclusive_scan(items, op=combine)[1]


def filtered_in_turn(measurements: Any) -> Any:
    mean, covariance, means = np.zeros(6), np.zeros((6, 6)), []
    for y in measurements:
        mean, covariance = F @ mean, F @ covariance @ F.T + Q
        gain = covariance @ H.T @ np.linalg.inv(H @ covariance @ H.T + R)
        mean, covariance = mean + gain @ (y - H @ mean), covariance - gain @ H @ covariance
        means.append(mean)
    return np.array(means)


def main() -> None:
    path = np.sin(np.arange(5000)[:, None] * [0.01, 0.02, 0.005]) * 10
    measurements = np.random.default_rng(0).normal(path, 0.5).astype(np.float32)

    means = filtered_means(measurements)

    assert np.allclose(means, filtered_in_turn(measurements), atol=1e-3)
    before, after = (np.abs(positions - path).mean() for positions in (measurements, means[:, :3]))
    print(f"The filter lowers the mean error of a position from {before:.2f} to {after:.2f}.")


if __name__ == "__main__":
    main()
