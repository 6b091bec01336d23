"""The types that a checker gives to results. `make lint` checks this file, and nothing runs it."""

from typing import Any

import lanefold as lf
import numpy as np
import numpy.typing as npt
from typing_extensions import assert_type

Array = npt.NDArray[Any]


class Tensor:
    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0


def results(array: npt.NDArray[np.int8], tensor: Tensor, iterator: lf.ReverseIterator) -> None:
    assert_type(lf.inclusive_scan(array, axis=0), Array)
    assert_type(lf.inclusive_scan(tensor, out=tensor), Tensor)
    assert_type(lf.inclusive_scan(array, out=iterator), lf.ReverseIterator)
    assert_type(lf.inclusive_scan(tensor, total=True), tuple[Any, Any])
    assert_type(lf.transform(tensor, 2, op=lf.plus), Tensor)
    assert_type(lf.reduce(array), np.number[Any] | Any)
    assert_type(lf.reduce(array, axis=(0, 1)), Array)
    assert_type(lf.top_k(tensor, 3), tuple[Tensor, Tensor])
    assert_type(lf.sort_by_key(array, array), tuple[Array, Array])
    assert_type(lf.unique_by_key(iterator, array, out_count=True), tuple[Any, Any, Any])
    lf.sort(items=array)


def mistakes(array: Array) -> None:
    lf.inclusive_scan(array, axes=0)  # type: ignore[call-overload]
    lf.top_k(array, "3")  # type: ignore[call-overload]
