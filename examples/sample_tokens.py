"""Draws tokens from a language model's logits: a scan gives the log of the CDF, and a search inverts it.

The work stays in log space, so logits whose exponentials would overflow do no harm.
"""

import math

import lanefold as lf
import numpy as np

VOCABULARY = 50_000
DRAWS = 200_000


def log_add_exp(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


def main() -> None:
    random = np.random.default_rng(0)
    logits = random.normal(loc=1000, scale=4, size=VOCABULARY)

    log_cdf = lf.inclusive_scan(logits, op=log_add_exp)
    log_total = log_cdf[-1]
    log_uniforms = -random.exponential(size=DRAWS)
    tokens = np.searchsorted(log_cdf, log_total + log_uniforms)

    probabilities = np.exp(logits - np.logaddexp.reduce(logits))
    frequencies = np.bincount(tokens, minlength=VOCABULARY) / DRAWS
    np.testing.assert_allclose(log_cdf, np.logaddexp.accumulate(logits), rtol=1e-12)
    np.testing.assert_allclose(frequencies, probabilities, atol=0.005)

    best = logits.argmax()
    print(f"Token {best} has probability {probabilities[best]:.3f} and frequency {frequencies[best]:.3f}.")


if __name__ == "__main__":
    main()
