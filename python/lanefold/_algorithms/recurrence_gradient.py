"""The gradient of the linear recurrence: `r[t] = g[t] + a[t + 1] * r[t + 1]` is that of `b[t]`, and
`r[t] * h[t - 1]` that of `a[t]`. One scan in the other direction writes both."""

from collections.abc import Callable, Sequence
from typing import Any

from lanefold._algorithms.fold_gradients import Outcome
from lanefold._algorithms.last_member import scan_last_member
from lanefold._algorithms.recurrence import linear_recurrence
from lanefold._gradients.backward import Backward
from lanefold._gradients.columns import fields_of
from lanefold._gradients.functions import same
from lanefold._gradients.inits import Init
from lanefold._gradients.iterators import gradient_types, pull_parts
from lanefold._gradients.lines import Lines
from lanefold._gradients.segments import cut
from lanefold._operands.built_ins import compose_affine
from lanefold._operands.iterators import ConstantIterator, Items, PlainNumber, as_input
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import Residuals, gradient, residuals
from lanefold._staging.trees import leaves
from lanefold._tracing import apply, pick
from lanefold._types.dtypes import DType, tuple_dtype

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

    gate = _conjugate_gate(lines, parts[0], state)
    (gate_type,), (input_type,) = (gradient_types(backward, part, lines.shape) for part in parts)
    # The gradient of the init is made of `r`, which is then needed whatever `b` is, and not rounded.
    types = (_beside(gate_type, state), state if start.is_wanted else _beside(input_type, state))
    of_gate, whole = _scan_back(
        lines,
        (lines.neighbours(gate, later=True), lines.with_totals(cotangent, of_total)),
        _earlier_states(lines, states, start.fields([state])) if gate_type is not None else (_NO_STATE,),
        state,
        types,
    )
    pull_parts(backward, parts, [of_gate, whole], broadcasts=True)
    if start.is_wanted:
        first_gate = lines.at_firsts(gate) if is_array(gate) else gate._value.item()
        start.pull([lines.unless_empty(lines.at_firsts(whole) * first_gate, of_total)])


@residuals.of(linear_recurrence)
def _read_by_gradient(a: Items, b: Items, **options: Any) -> Residuals:
    return Residuals((a, None if is_array(b) else b, options), has_results=True)


def _conjugate_gate(lines: Lines, gate: Items, state: DType) -> Items:
    if isinstance(gate, PlainNumber):
        return ConstantIterator(gate.number.conjugate(), state)
    (field,) = fields_of(lines.backward, gate, lines.shape)
    return lines.xp.conj(field) if is_array(field) else ConstantIterator(field._value.conjugate(), state)


def _beside(wanted: DType | None, state: DType) -> DType | None:
    """A real operand of a complex recurrence takes its real part later."""
    return state if wanted is not None and state.kind == "c" else wanted


def _earlier_states(lines: Lines, states: Array, inits: Sequence[Items]) -> tuple[Items, ...]:
    """What `_state_among` takes. A line with no init starts from the zero that the shift leaves."""
    before = lines.shifted(states, later=False)
    if not inits and lines.offsets is None:
        return (before,)
    return lines.has_earlier(states), lines.spread(inits[0]) if inits else _NO_STATE, before


def _state_among(operands: Any) -> Any:
    if len(operands) == 1:
        return operands[0]
    return operands[2] if operands[0] else operands[1]


def _scan_back(
    lines: Lines,
    maps: tuple[Items, Items],
    earlier_states: tuple[Items, ...],
    state: DType,
    types: tuple[DType | None, DType | None],
) -> list[Array | None]:
    """The gradients of the gate and the input, for those that have a type."""
    found = lines.backward.run(
        scan_last_member,
        maps,
        earlier_states,
        op=compose_affine,
        accumulator=tuple_dtype((state, state)),
        finish=_gradients_in(types),
        **lines.options(backwards=True),
    )
    remaining = iter(found)
    return [None if dtype is None else next(remaining) for dtype in types]


def _gradients_in(types: tuple[DType | None, ...]) -> Callable[[Any, Any], Any]:
    places = tuple(place for place, dtype in enumerate(types) if dtype is not None)
    result = tuple_dtype(tuple(dtype for dtype in types if dtype is not None))

    def gradients(composed: Any, earlier_states: Any) -> Any:
        whole = composed[1]
        both = (whole * _state_among(earlier_states).conjugate(), whole)
        return apply(same, (result,), result, pick(both, places))

    return gradients
