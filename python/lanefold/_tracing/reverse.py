"""Reverse-mode differentiation of traced expressions. Its results are expressions like any other."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import reduce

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
        self._op_calls = trail.current().op_calls
        self._varying: set[Expression] = set()
        self._gradients: dict[Expression, Share] = {}

    def run(
        self,
        cotangents: Sequence[tuple[Expression, Term]],
        loads: Collection[Expression],
        hidden_reads: Collection[Expression],
    ) -> dict[Expression, Share]:
        """The gradients of the inputs and of those loads, but for any that gets none.

        `hidden_reads` are the calls of ops that no gradient may reach, as it would be owed to their state.
        """
        sources = self._inputs.union(loads, hidden_reads)
        for node in self.nodes:
            may_vary = can_vary(node) or node in self._op_calls
            if may_vary and (node in sources or self._has_varying_operand(node)):
                self._varying.add(node)
        for result, cotangent in cotangents:
            self._receive(result, Share((), cotangent))
        for node in reversed(self.nodes):
            if node in self._op_calls:
                self._pass_through_op(node, is_refused=node in sources)
            elif node in self._gradients and node not in sources and not self._is_output_of_op(node):
                for needed, share in self._passed_back(node, self._gradients[node]):
                    self._receive(needed, share)
        return {node: share for node, share in self._gradients.items() if node in sources}

    def _is_output_of_op(self, node: Expression) -> bool:
        return node.operands[0] in self._op_calls

    def _pass_through_op(self, node: Expression, *, is_refused: bool) -> None:
        call = self._op_calls[node]
        outputs = [self._gradients.get(output) for output in call.outputs]
        ways = [share.decisions for share in outputs if share is not None]
        if not ways:
            return
        if is_refused:
            reason = f"an array in the state of the Op {call.entry!r} cannot get a gradient"
            raise NoDerivative(reason, trail.places_of(node))
        decisions = reduce(shares.on_either, ways)
        with trail.Assuming(decisions):
            gradients = call.pull([None if share is None else share.masked().node for share in outputs])
        for needed, gradient in zip(call.inputs, gradients, strict=True):
            if gradient is not None and needed in self._varying:
                self._receive(needed, Share(decisions, Term.as_gradient(gradient, needed.type.dtype)))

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
