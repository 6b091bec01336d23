"""The item type of a small array on its own. NumPy would merge its axes into those of an array of such items,
so it is a struct with one field, which ops and new results do not show."""

from typing import Any

import numpy as np

FIELD = "subarray"


def subarray_dtype(element: np.dtype[Any], shape: tuple[int, ...]) -> np.dtype[Any]:
    return np.dtype([(FIELD, element, shape)], align=True)


def is_subarray(dtype: np.dtype[Any]) -> bool:
    return dtype.names == (FIELD,) and bool(dtype[0].shape) and dtype[0].base.names is None


def has_subarrays(dtype: np.dtype[Any]) -> bool:
    return is_subarray(dtype) or any(has_subarrays(dtype[name]) for name in dtype.names or ())
