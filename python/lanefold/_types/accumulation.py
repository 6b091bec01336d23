"""The types in which the library accumulates. Its rule has one home, so these ask it."""

from functools import lru_cache

from lanefold import _native
from lanefold._types.dtypes import (
    DType,
    field_types,
    in_native_order,
    is_number,
    is_tuple,
    scalar_number,
    scalar_numbered,
    tuple_dtype,
)
from lanefold._types.enumerators import enumerator


@lru_cache(maxsize=1024)
def sum_accumulator(item: DType, output: DType | None = None) -> DType:
    """Of a sum or product of such items, into such an output. A struct stays as it is."""
    if is_tuple(item) and output is None:
        return tuple_dtype(tuple(map(sum_accumulator, field_types(item))))
    operands = {"in": item} if output is None else {"in": item, "out": in_native_order(output)}
    if not all(map(is_number, operands.values())):
        return item
    builder = _native.Builder(enumerator("backend_host"), None, "", [], 0, 0)
    members = [("op", 0, builder.op_builtin(enumerator("plus")), 0, 0)]
    for name, dtype in operands.items():
        members.append((name, builder.iter_buffer(builder.type_scalar(scalar_number(dtype)), 0), 0, 0, 0))
    return scalar_numbered(builder.accumulator_scalar(members))
