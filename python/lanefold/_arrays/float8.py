"""Arrays of 8-bit floats. They are read as `float32`, and what is written to them is rounded."""

from typing import NamedTuple

import numpy as np

from lanefold._runtime.description import Node, SourceOp
from lanefold._types.dtypes import FLOAT8_NAMES, DType

BYTE = np.dtype(np.uint8)
_FLOAT32 = np.dtype(np.float32)


class _Format(NamedTuple):
    fraction_bits: int
    bias: int
    overflow: int  # The lowest code that is no finite number: infinity if there is one, and else NaN.


_FORMATS = dict(zip(FLOAT8_NAMES, (_Format(3, 7, 0x7F), _Format(2, 15, 0x7C)), strict=True))

_SOURCE = """
constexpr int fraction_bits = {0}, bias = {1}, overflow = {2}, not_a_number = 0x7F, sign = 0x80;

float decode(uint8_t byte) {{
  const int code = byte & ~sign;
  const int exponent = max(code >> fraction_bits, 1);
  const int digits = code - ((exponent - 1) << fraction_bits);
  const float finite = ldexpf(float(digits), exponent - bias - fraction_bits);
  const bool is_infinite = code == overflow && code != not_a_number;
  const float magnitude = code < overflow ? finite : is_infinite ? INFINITY : NAN;
  return byte & sign ? -magnitude : magnitude;
}}

uint8_t encode(double number) {{
  const double magnitude = fabs(number);
  int code = number != number ? not_a_number : overflow;
  if (magnitude < 0x1p20) {{
    const int exponent = ilogb(fmax(magnitude, ldexp(1.0, 1 - bias)));
    const int digits = int(rint(ldexp(magnitude, fraction_bits - exponent)));
    code = min(code, ((exponent + bias - 1) << fraction_bits) + digits);
  }}
  return uint8_t(copysign(1.0, number) < 0 ? code | sign : code);
}}"""


def as_floats(codes: Node, dtype: DType, is_written: bool) -> Node:
    """`codes` are the array's items as bytes."""
    source = _SOURCE.format(*_FORMATS[dtype.name])
    if is_written:
        encode = SourceOp("[](auto number) { return encode(double(number)); }", source, BYTE)
        return Node("transform_output", BYTE, (codes,), op=encode)
    return Node("transform", _FLOAT32, (codes,), op=SourceOp("decode", source, _FLOAT32))
