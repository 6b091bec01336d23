"""The arithmetic in which derivatives are written.

Unlike a traced function's, it never promotes, never reports, and leaves nothing for Python to compute, which
would raise an exception where a derivative is infinite.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from .number_types import FLOAT32, PYTHON_BOOL, DType, NumberType, cpp_name, is_narrow_float, part_of
from .scalars import BOTH, EITHER, NOT, SELECT, operand
from .values import Expression, Value, expression

Operand: TypeAlias = "Term | complex"


def gradient_type(dtype: DType) -> NumberType:
    """Sums of gradients would lose too much in 16 bits."""
    return NumberType(FLOAT32 if is_narrow_float(dtype) else dtype)


@dataclass(frozen=True, eq=False)
class Term:
    """A number or a condition. The operands of an operator have one type, which a plain number takes."""

    node: Expression

    @staticmethod
    def as_gradient(value: Value, dtype: DType) -> Term:
        """The value as the gradient of a number of that type."""
        return Term(operand(value, gradient_type(dtype)))

    @property
    def dtype(self) -> DType:
        return self.node.type.dtype

    def like(self, value: Operand) -> Term:
        return value if isinstance(value, Term) else Term(operand(value, NumberType(self.dtype)))

    def compute(self, template: str, *others: Operand) -> Term:
        """C++ in which this is {0}, with a result of its type."""
        operands = (self.like(other).node for other in others)
        return Term(expression(NumberType(self.dtype), template, self.node, *operands))

    def call(self, name: str, *others: Operand) -> Term:
        slots = ", ".join(f"{{{index}}}" for index in range(1 + len(others)))
        return self.compute(f"{name}({slots})", *others)

    def _is_one(self) -> bool:
        return self.dtype.kind == "f" and self.node.template == self.like(1).node.template

    def __neg__(self) -> Term:
        return self.compute("(-{0})")

    def __add__(self, other: Operand) -> Term:
        return self.compute("({0} + {1})", other)

    def __sub__(self, other: Operand) -> Term:
        return self.compute("({0} - {1})", other)

    def __rsub__(self, other: float) -> Term:
        return self.like(other) - self

    def __mul__(self, other: Operand) -> Term:
        if self._is_one():
            return self.like(other)
        return self if self.like(other)._is_one() else self.compute("({0} * {1})", other)

    def __truediv__(self, other: Operand) -> Term:
        return self if self.like(other)._is_one() else self.compute("({0} / {1})", other)

    @property
    def real(self) -> Term:
        return Term(expression(NumberType(part_of(self.dtype)), "{0}.real()", self.node))

    @property
    def imag(self) -> Term:
        return Term(expression(NumberType(part_of(self.dtype)), "{0}.imag()", self.node))

    def from_parts(self, real: Term, imaginary: Term) -> Term:
        """A complex number of this one's type."""
        template = f"{cpp_name(self.dtype)}({{0}}, {{1}})"
        return Term(expression(NumberType(self.dtype), template, real.node, imaginary.node))

    def conjugate(self) -> Term:
        return self.from_parts(self.real, -self.imag) if self.dtype.kind == "c" else self

    def test(self, symbol: str, other: Operand) -> Term:
        return Term(expression(PYTHON_BOOL, f"({{0}} {symbol} {{1}})", self.node, self.like(other).node))

    def __and__(self, other: Term) -> Term:
        return Term(expression(PYTHON_BOOL, BOTH, self.node, other.node))

    def __or__(self, other: Term) -> Term:
        return Term(expression(PYTHON_BOOL, EITHER, self.node, other.node))

    def __invert__(self) -> Term:
        return Term(expression(PYTHON_BOOL, NOT, self.node))

    def where(self, condition: Term, otherwise: Operand = 0) -> Term:
        arms = self.node, self.like(otherwise).node
        if arms[0] is arms[1]:
            return self
        return Term(expression(NumberType(self.dtype), SELECT, condition.node, *arms))

    def unless(self, condition: Term) -> Term:
        """Zero where the condition holds, even if this is infinite or NaN there."""
        return self.like(0).where(condition, self)
