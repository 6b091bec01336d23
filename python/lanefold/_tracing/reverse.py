"""Reverse-mode differentiation of traced expressions. Its results are expressions like any other."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from . import shares, trail
from .derivatives import rules_for, why_no_derivative
from .errors import NoDerivative
from .scalars import SELECT
from .shares import Share
from .terms import Term
from .values import Expression, in_order_of_need


def can_vary(node: Expression) -> bool:
    return node.type.kind in "fc"


def _inherit_places(derivative: Expression, node: Expression) -> None:
    """If a factor of the derivative has none of its own, the fault will lie with the node's line."""
    places = trail.current().places
    if node in places:
        for factor in (derivative, *derivative.operands):
            if rules_for(factor) is None:
                places.setdefault(factor, places[node])


class Sweep:
    """One pass from some results back to the `inputs`. It does not look at how those were computed."""

    def __init__(self, results: list[Expression], inputs: Collection[Expression]) -> None:
        self._inputs = frozenset(inputs)
        self.nodes = in_order_of_need(results, lambda node: () if node in self._inputs else node.operands)
        self._varying: set[Expression] = set()
        self._gradients: dict[Expression, Share] = {}

    def run(
        self, cotangents: Sequence[tuple[Expression, Term]], loads: Collection[Expression]
    ) -> dict[Expression, Share]:
        """The gradients of the inputs and of those loads, but for any that gets none."""
        sources = self._inputs.union(loads)
        for node in self.nodes:
            if can_vary(node) and (node in sources or self._has_varying_operand(node)):
                self._varying.add(node)
        for result, cotangent in cotangents:
            self._receive(result, Share((), cotangent))
        for node in reversed(self.nodes):
            if node in self._gradients and node not in sources:
                for needed, share in self._passed_back(node, self._gradients[node]):
                    self._receive(needed, share)
        return {node: share for node, share in self._gradients.items() if node in sources}

    def _has_varying_operand(self, node: Expression) -> bool:
        rules = rules_for(node)
        return any(
            needed in self._varying and (rules is None or rules[place] is not None)
            for place, needed in enumerate(node.operands)
        )

    def _receive(self, node: Expression, share: Share | None) -> None:
        if share is None or node not in self._varying:
            return
        earlier = self._gradients.get(node)
        self._gradients[node] = share if earlier is None else shares.add(earlier, share)

    def _passed_back(self, node: Expression, share: Share) -> Iterator[tuple[Expression, Share | None]]:
        if node.template == SELECT:
            condition, if_true, if_false = node.operands
            yield if_true, share.only_if(condition, True)
            yield if_false, share.only_if(condition, False)
            return
        rules = rules_for(node)
        if rules is None:
            raise NoDerivative(why_no_derivative(node), trail.places_of(node))
        for needed, rule in zip(node.operands, rules, strict=True):
            if rule is not None and needed in self._varying:
                amount = rule(share.amount, Term(node), *map(Term, node.operands))
                _inherit_places(amount.node, node)
                yield needed, Share(share.decisions, amount)
