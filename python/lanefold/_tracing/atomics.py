"""Changes to one item of an array that no other thread can come between. Each returns what the item held.

In an op the array is one that it captures. Python runs them too, on one thread, so an op can be tried there.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def _update(array: Any, index: Any, value: Any, combine: Callable[[Any, Any], Any]) -> Any:
    if not isinstance(array, np.ndarray):
        raise TypeError("outside an op, an atomic takes only NumPy's arrays")
    earlier = array[index]
    if np.ndim(earlier) != 0:
        raise IndexError("an atomic needs an integer for each dimension")
    with np.errstate(all="ignore"):
        array[index] = combine(earlier, _as_item(value, array))
    return earlier


def _as_item(value: Any, array: Any) -> Any:
    item = np.empty(1, array.dtype)
    item[0] = value
    return item[0]


def atomic_add(array: Any, index: Any, value: Any) -> Any:
    """Adds the value to `array[index]`, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_add(cells, 0, 3), cells
    (np.int64(6), array([9]))
    """
    return _update(array, index, value, np.add)


def atomic_min(array: Any, index: Any, value: Any) -> Any:
    """Keeps the smaller of the value and `array[index]`, or NaN, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_min(cells, 0, 3), cells
    (np.int64(6), array([3]))
    """
    return _update(array, index, value, np.minimum)


def atomic_max(array: Any, index: Any, value: Any) -> Any:
    """Keeps the larger of the value and `array[index]`, or NaN, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_max(cells, 0, 7), cells
    (np.int64(6), array([7]))
    """
    return _update(array, index, value, np.maximum)


def atomic_and(array: Any, index: Any, value: Any) -> Any:
    """Does `array[index] &= value`, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_and(cells, 0, 3), cells
    (np.int64(6), array([2]))
    """
    return _update(array, index, value, np.bitwise_and)


def atomic_or(array: Any, index: Any, value: Any) -> Any:
    """Does `array[index] |= value`, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_or(cells, 0, 3), cells
    (np.int64(6), array([7]))
    """
    return _update(array, index, value, np.bitwise_or)


def atomic_xor(array: Any, index: Any, value: Any) -> Any:
    """Does `array[index] ^= value`, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_xor(cells, 0, 3), cells
    (np.int64(6), array([5]))
    """
    return _update(array, index, value, np.bitwise_xor)


def atomic_exchange(array: Any, index: Any, value: Any) -> Any:
    """Stores the value at `array[index]`, and returns what that held.

    >>> cells = np.array([6])
    >>> lf.atomic_exchange(cells, 0, 3), cells
    (np.int64(6), array([3]))
    """
    return _update(array, index, value, lambda _, new: new)


def atomic_compare_exchange(array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Stores the value at `array[index]` if that holds `expected`, and returns what it held.

    >>> cells = np.array([6])
    >>> lf.atomic_compare_exchange(cells, 0, 6, 3), cells
    (np.int64(6), array([3]))
    """
    return _update(array, index, value, lambda old, new: new if old == _as_item(expected, array) else old)
