"""Gradients that count only on some ways through a function.

A branch that is not taken may have infinite or NaN derivatives, which a gradient of zero would not cancel. So
a gradient carries the decisions under which it counts, and is masked by them only where it meets another.
"""

from __future__ import annotations

import operator
from functools import reduce
from typing import NamedTuple

from .terms import Term
from .values import Decisions, Expression


class Share(NamedTuple):
    decisions: Decisions
    amount: Term  # It may be anything where the decisions do not hold.

    def only_if(self, condition: Expression, outcome: bool) -> Share | None:
        """None if that cannot be."""
        if (condition, not outcome) in self.decisions:
            return None
        if (condition, outcome) in self.decisions:
            return self
        return Share((*self.decisions, (condition, outcome)), self.amount)

    def masked(self) -> Term:
        return self.amount.where(_all_hold(self.decisions)) if self.decisions else self.amount


def add(a: Share, b: Share) -> Share:
    only_a = Share(_without(a.decisions, b.decisions), a.amount)
    only_b = Share(_without(b.decisions, a.decisions), b.amount)
    if _are_opposites(only_a.decisions, only_b.decisions):
        amount = a.amount.where(_all_hold(only_a.decisions), b.amount)
    else:
        amount = only_a.masked() + only_b.masked()
    return Share(on_either(a.decisions, b.decisions), amount)


def on_either(a: Decisions, b: Decisions) -> Decisions:
    """Decisions that hold just where those of `a` or those of `b` do."""
    only_a, only_b = _without(a, b), _without(b, a)
    common = _without(a, only_a)
    if not only_a or not only_b or _are_opposites(only_a, only_b):
        return common
    return (*common, ((_all_hold(only_a) | _all_hold(only_b)).node, True))


def _without(decisions: Decisions, others: Decisions) -> Decisions:
    dropped = set(others)
    return tuple(decision for decision in decisions if decision not in dropped)


def _are_opposites(a: Decisions, b: Decisions) -> bool:
    return len(a) == len(b) == 1 and a[0][0] is b[0][0]


def _all_hold(decisions: Decisions) -> Term:
    return reduce(operator.and_, (Term(test) if outcome else ~Term(test) for test, outcome in decisions))
