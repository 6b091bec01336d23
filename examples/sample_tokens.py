"""Draws tokens from the best of each row of a language model's logits.

A top-k finds the candidates, a scan gives the log of their CDF, and a search by row inverts it. The work
stays in log space, so neither logits whose exponentials would overflow nor masked ones, of minus infinity,
do any harm.
"""

import lanefold as lf
import numpy as np
from numpy.typing import NDArray

ROWS = 4
VOCABULARY = 50_000
CANDIDATES = 50
DRAWS = 200_000


def sample_tokens(logits: NDArray[np.float64], k: int, uniforms: NDArray[np.float64]) -> NDArray[np.int64]:
    """Gives one of each row's best `k` tokens for each number in that row of `uniforms`, from [0, 1)."""
    best, tokens = lf.top_k(logits, k)
    log_cdf = lf.inclusive_scan(best, op=lf.log_add_exp, axis=1)
    log_total = log_cdf[:, -1:]
    if not np.isfinite(log_total).all():
        row = np.isfinite(log_total).argmin()
        raise ValueError(f"row {row} is wholly masked, or has a logit of NaN or infinity")

    # A masked token adds nothing to the CDF, so it is never the first to reach a draw.
    ranks = lf.lower_bound(np.exp(log_cdf - log_total), uniforms)
    return np.take_along_axis(tokens, ranks, axis=1)


def main() -> None:
    random = np.random.default_rng(0)
    logits = random.normal(loc=1000, scale=4, size=(ROWS, VOCABULARY))
    logits[random.random(logits.shape) < 0.5] = -np.inf
    logits[-1, 20:] = -np.inf  # This row allows fewer tokens than there are candidates.

    tokens = sample_tokens(logits, CANDIDATES, random.random((ROWS, DRAWS)))

    kept = np.where(logits >= np.sort(logits)[:, [-CANDIDATES]], logits, -np.inf)
    probabilities = np.exp(kept - np.logaddexp.reduce(kept, axis=1, keepdims=True))
    frequencies = np.array([np.bincount(row, minlength=VOCABULARY) for row in tokens]) / DRAWS
    np.testing.assert_allclose(frequencies, probabilities, atol=0.005)
    np.testing.assert_array_equal(frequencies[kept == -np.inf], 0)

    best = logits[0].argmax()
    expected, seen = probabilities[0, best], frequencies[0, best]
    print(f"In the first row, token {best} has probability {expected:.3f} and frequency {seen:.3f}.")


if __name__ == "__main__":
    main()
