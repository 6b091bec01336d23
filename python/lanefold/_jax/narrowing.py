"""Without jax_enable_x64 results have 32 bits. A float is rounded to those, but an integer must fit."""

from collections.abc import Iterable

import numpy as np

from lanefold._errors import InvalidError
from lanefold._types.dtypes import DType


def check_fits(extremes: Iterable[int], wide: DType, narrow: DType) -> None:
    limits = np.iinfo(narrow)
    for number in extremes:
        if not limits.min <= number <= limits.max:
            raise InvalidError(
                f"the result {number} does not fit in {narrow}, and JAX is set to have no {wide}: "
                "turn on its option jax_enable_x64"
            )
