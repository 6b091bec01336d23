"""The built-in ops, under cuda.compute's names."""

from enum import Enum
from typing import TypeAlias

import lanefold as lf
from lanefold._operands.ops import Operator


class OpKind(Enum):
    """A built-in op."""

    PLUS = lf.plus
    MINUS = lf.minus
    MULTIPLIES = lf.multiplies
    DIVIDES = lf.divides
    MODULUS = lf.modulus
    NEGATE = lf.negate
    MINIMUM = lf.minimum
    MAXIMUM = lf.maximum
    EQUAL_TO = lf.equal_to
    NOT_EQUAL_TO = lf.not_equal_to
    GREATER = lf.greater
    LESS = lf.less
    GREATER_EQUAL = lf.greater_equal
    LESS_EQUAL = lf.less_equal
    LOGICAL_AND = lf.logical_and
    LOGICAL_OR = lf.logical_or
    LOGICAL_NOT = lf.logical_not
    BIT_AND = lf.bit_and
    BIT_OR = lf.bit_or
    BIT_XOR = lf.bit_xor
    BIT_NOT = lf.bit_not
    IDENTITY = lf.identity


OpLike: TypeAlias = OpKind | Operator


def as_operator(op: OpLike) -> Operator:
    return op.value if isinstance(op, OpKind) else op
