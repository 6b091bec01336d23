"""Functions that only a traced function can call. The algorithms' gradient rules are written with them.

They work on leaves: the numbers of an item, in the order of its fields. A complex number is one leaf. What
each does to traced values is in `flat.py`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .number_types import DType

Leaves = tuple[Any, ...]


def apply(function: object, argument_types: Sequence[DType], result_type: DType, leaves: Leaves) -> Leaves:
    """The leaves of the function's result, given those of all its arguments. None stands for zero.

    Nothing in it reports bad data, so it may be given padding.
    """
    raise _only_in_ops("apply")


def pull_back(
    function: object,
    argument_types: Sequence[DType],
    result_type: DType,
    leaves: Leaves,
    cotangents: Leaves,
    arrays: Sequence[object] = (),
) -> tuple[Leaves, tuple[tuple[tuple[Any, Any], ...], ...]]:
    """The gradient of each of `leaves`, given a cotangent for each leaf that `apply` would return.

    Beside those it gives the reads of each of `arrays`, which the function captures: for each load that gets
    a gradient, the item's position in C order and that gradient. A load that is not reached gives two zeros.
    None stands for a cotangent or a gradient that is zero whatever the data.
    """
    raise _only_in_ops("pull_back")


def pick(values: Any, places: Any) -> Any:
    """`places`, which is structure, with `values[place]` for each integer in it. None stays None."""
    raise _only_in_ops("pick")


def flatten(value: Any) -> Leaves:
    """The leaves of any nesting of tuples and structs. None counts as one."""
    raise _only_in_ops("flatten")


def is_intrinsic(candidate: object) -> bool:
    return any(candidate is intrinsic for intrinsic in (apply, pull_back, pick, flatten))


def _only_in_ops(name: str) -> TypeError:
    return TypeError(f"{name} can only be called by a function that is traced as an op")
