"""The gradient of the linear recurrence: `r[t] = g[t] + a[t + 1] * r[t + 1]` is that of `b[t]`, and
`r[t] * h[t - 1]` that of `a[t]`."""

from typing import Any

from lanefold._algorithms.fold_gradients import Outcome
from lanefold._algorithms.recurrence import linear_recurrence
from lanefold._algorithms.transform import transform
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import fields_of
from lanefold._gradients.inits import Init
from lanefold._gradients.iterators import pull_parts
from lanefold._gradients.lines import Lines
from lanefold._gradients.segments import cut
from lanefold._operands.iterators import ConstantIterator, Items, PlainNumber, as_input
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import Residuals, gradient, residuals
from lanefold._staging.trees import leaves

_NO_STATE = ConstantIterator(False)


@gradient.of(linear_recurrence)
def _pull_recurrence(
    backward: Backward,
    a: Items,
    b: Items,
    *,
    axis: int = -1,
    init: object = None,
    reverse: bool = False,
    offsets: Items | None = None,
    total: object = None,
    **_: Any,
) -> None:
    parts = (as_input(a), as_input(b))
    lines = Lines(backward, tuple(leaves(backward.results)[0].shape), axis, reverse)
    cut(lines, offsets, {})
    (state,), (states,), (cotangent,), (of_total,) = Outcome.of(
        lines, "inclusive_scan", backward.results, backward.cotangents, total
    )
    start = Init(init, lines)
    if lines.has_no_items:
        start.pull([of_total])
        return

    gate = _conjugate_gate(lines, parts[0])
    later = lines.neighbours(gate, later=True, is_scanned=True)
    whole = linear_recurrence(later, lines.with_totals(cotangent, of_total), **lines.options(backwards=True))
    of_gate = None
    if backward.wanted_in(parts[0]):
        (first,) = [lines.spread(field) for field in start.fields([state])] or [_NO_STATE]
        before = lines.neighbours(states, later=False)
        of_gate = transform(whole, lines.is_first, first, before, op=_times_state, backend=backward.backend)
    pull_parts(backward, parts, [of_gate, whole], broadcasts=True)
    if start.is_wanted:
        through_first = lines.at_firsts(whole) * lines.at_firsts(gate)
        start.pull([lines.unless_empty(through_first, of_total)])


@residuals.of(linear_recurrence)
def _read_by_gradient(a: Items, b: Items, **options: Any) -> Residuals:
    return Residuals((a, None if is_array(b) else b, options), has_results=True)


def _conjugate_gate(lines: Lines, gate: Items) -> Array | complex:
    if isinstance(gate, PlainNumber):
        return gate.number.conjugate()
    (field,) = fields_of(lines.backward, gate, lines.shape)
    return lines.xp.conj(field) if is_array(field) else field._value.conjugate().item()


def _times_state(whole: Any, is_first: Any, first: Any, before: Any) -> Any:
    return whole * (first if is_first else before).conjugate()
