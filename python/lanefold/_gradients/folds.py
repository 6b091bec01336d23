"""The gradient of a fold by any op, as one scan in the other direction.

With `y[i] = op(y[i - 1], x[i])`, the whole cotangent `r[i]` of `y[i]` is its own, `g[i]`, and what `r[i + 1]`
becomes when it is pulled back through `op(y[i], x[i + 1])` to the left operand. Since the op is associative,
pulling back through several such steps is pulling back through one, whose right operand is the fold of
theirs. So `r` is a scan of the triples `(y[i], x[i + 1], g[i])`, with no Jacobian and no division.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from lanefold._algorithms.last_member import scan_last_member
from lanefold._algorithms.widening import widened
from lanefold._gradients.columns import Column, column_of, in_zips, item_type, leaf_types, type_of_tree
from lanefold._gradients.functions import same
from lanefold._gradients.inits import Init
from lanefold._gradients.iterators import Gradients
from lanefold._gradients.lines import Lines
from lanefold._gradients.ops import Scanned, TypedOp, places_among, pull_op
from lanefold._operands.iterators import ConstantIterator, Items
from lanefold._operands.ops import associative
from lanefold._staging.namespaces import Array, dtype_of
from lanefold._staging.trees import leaves, nested_like
from lanefold._tracing import apply, dependencies, flatten, pick, pull_back
from lanefold._types.dtypes import DType, tuple_dtype

_BOOL = np.dtype(np.bool_)


class _Carried(NamedTuple):
    """The fields of the triples that the scan cannot do without. For the linear recurrence they are two."""

    states: list[int]
    items: list[int]
    cotangents: list[int]


class FoldGradient:
    """For an inclusive scan over the lines. `states` are its results, as far as they are at hand."""

    def __init__(
        self,
        lines: Lines,
        function: Any,
        state: DType,
        fields: Sequence[Items],
        init: Init,
        states: Sequence[Array | None],
    ) -> None:
        self._lines, self._function, self._state, self._init = lines, function, state, init
        self._types = leaf_types(state)
        self._wide_types = [widened(dtype) for dtype in self._types]
        self._fields = fields
        self._starts = init.fields(self._wide_types)
        self._states = states

    def whole_cotangents(self, cotangents: Gradients) -> Scanned:
        lines, carried = self._lines, self._carried(cotangents)
        operands = [
            *(self._state_at(place) for place in carried.states),
            *(lines.neighbours(self._fields[place], later=True) for place in carried.items),
        ]
        own = [cotangents[place] for place in carried.cotangents]
        # A tuple cannot be empty.
        triples = (
            in_zips(operands or [ConstantIterator(False)]),
            in_zips([ConstantIterator(np.float32(0)) if each is None else each for each in own]),
        )
        types = [self._types[place] for place in (*carried.states, *carried.items)] or [_BOOL]
        types += [self._wide_types[place] for place in carried.cotangents]
        accumulator = type_of_tree(nested_like(triples, types))
        op = associative(self._combination(carried, triples))
        options = {"op": op, "accumulator": accumulator, **lines.options(backwards=True)}
        return Scanned(
            [dtype if place in carried.cotangents else None for place, dtype in enumerate(self._wide_types)],
            partial(lines.backward.run, scan_last_member, triples, **options),
        )

    def item_gradients(
        self, whole: Gradients | Scanned, types: Sequence[DType | None], like: Array
    ) -> Gradients:
        """It adds the gradients of the arrays that the op captures too. `like` has the whole shape."""
        lines = self._lines
        zeros = [column_of(ConstantIterator(False))] * len(self._types)
        groups = [
            [column_of(lines.is_inside), Column(_BOOL, partial(lines.has_earlier, like))],
            [self._before(place) for place in range(len(self._types))],
            [self._spread(start) for start in self._starts] or zeros,
            [column_of(field) for field in self._fields],
        ]
        columns = [column for group in groups for column in group]
        first = len(columns) - len(self._fields)
        wanted = {first + place: dtype for place, dtype in enumerate(types) if dtype is not None}
        arguments = tuple(tuple_dtype(tuple(column.dtype for column in group)) for group in groups)
        step = TypedOp(self._step(), arguments, tuple_dtype(tuple(self._types)))
        found = pull_op(lines.backward, step, columns, whole, wanted)
        return [found.get(first + place) for place in range(len(self._fields))]

    def init_gradients(self, whole: Gradients) -> Gradients:
        """Through the first step of each fold. They mean nothing for one that is empty."""
        lines = self._lines
        columns = [column_of(start) for start in self._starts]
        columns += [Column(item_type(field), partial(lines.at_firsts, field)) for field in self._fields]
        cotangents = [None if each is None else lines.at_firsts(each) for each in whole]
        op = TypedOp(self._function, (self._state, self._state), self._state)
        wanted = dict(enumerate(self._wide_types))
        found = pull_op(lines.backward, op, columns, cotangents, wanted, adds_captured=False)
        return [found.get(place) for place in range(len(self._types))]

    def _state_at(self, place: int) -> Array:
        return self._recomputed[place] if self._states[place] is None else self._states[place]

    @cached_property
    def _recomputed(self) -> list[Array]:
        """The op gets flat tuples here, so that any nesting of the fields will do."""
        lines, function, state = self._lines, self._function, self._state
        blank = lines.xp.broadcast_to(lines.xp.zeros((), _BOOL), lines.shape)
        items = (blank, in_zips(self._fields))
        nesting, fields = (0, in_zips(range(1, len(self._types) + 1))), tuple(range(1, len(self._types) + 1))

        def combine(left: Any, right: Any) -> Any:
            operands = pick(flatten(left), fields) + pick(flatten(right), fields)
            return pick((False, *apply(function, (state, state), state, operands)), nesting)

        found = scan_last_member(
            items,
            op=associative(combine),
            init=(False, in_zips(self._starts)) if self._starts else None,
            accumulator=type_of_tree(nested_like(items, [_BOOL, *self._types])),
            **lines.options(backwards=False),
        )
        return leaves(found)

    def _before(self, place: int) -> Column:
        given = self._states[place]
        dtype = self._types[place] if given is None else dtype_of(given)
        return Column(dtype, lambda: self._lines.neighbours(self._state_at(place), later=False))

    def _spread(self, start: Items) -> Column:
        return Column(item_type(start), lambda: self._lines.spread(start))

    def _carried(self, cotangents: Gradients) -> _Carried:
        function, state, count = self._function, self._state, len(self._types)
        given = [place for place, cotangent in enumerate(cotangents) if cotangent is not None]
        while True:
            needs = self._needs_of_left_gradients(given)
            reached = sorted({*given, *(place for place in range(count) if needs[place] is not None)})
            if reached == given:
                break
            given = reached
        read = set[int]().union(*(each for each in needs if each is not None))

        def combine(left: Any, right: Any) -> Any:
            return apply(function, (state, state), state, flatten((left, right)))

        # A fold of items needs whatever the op computes their fields from.
        result_needs = dependencies(combine, (state, state))
        items = {place - count for place in read if count <= place < 2 * count}
        while (more := {each % count for place in items for each in result_needs[place]}) - items:
            items |= more
        return _Carried(sorted(place for place in read if place < count), sorted(items), given)

    def _needs_of_left_gradients(self, given: Sequence[int]) -> Sequence[frozenset[int] | None]:
        function, state, count = self._function, self._state, len(self._types)
        places = tuple(place if place in given else None for place in range(count))

        def gradients(left: Any, right: Any, cotangent: Any) -> Any:
            operands = flatten((left, right))
            return pull_back(function, (state, state), state, operands, pick(flatten(cotangent), places))[0]

        needs: Sequence[frozenset[int] | None] = dependencies(gradients, (state, state, widened(state)))
        return needs[:count]

    def _combination(self, carried: _Carried, triples: Any) -> Callable[[Any, Any], Any]:
        function, state, count = self._function, self._state, len(self._types)
        size = len(leaves(triples))
        first_cotangent = size - len(carried.cotangents)
        states = places_among(carried.states, count)
        items = places_among(carried.items, count, len(carried.states))
        cotangents = places_among(carried.cotangents, count, first_cotangent)
        own_places, pulled_places = tuple(range(first_cotangent, size)), tuple(carried.cotangents)
        # Its result is picked from the earlier triple, the fold of the items, and the sums.
        kept = [*range(len(carried.states)), *(size + place for place in carried.items)] or [0]
        nesting = nested_like(triples, [*kept, *range(size + count, size + count + len(own_places))])

        def combine(later: Any, earlier: Any) -> Any:
            later, earlier = flatten(later), flatten(earlier)
            step = pick(earlier, states) + pick(earlier, items)
            pulled = pull_back(function, (state, state), state, step, pick(later, cotangents))[0]
            sums = tuple(map(_plus, pick(earlier, own_places), pick(pulled, pulled_places)))
            folded = apply(function, (state, state), state, pick(earlier, items) + pick(later, items))
            return pick(earlier + folded + sums, nesting)

        return combine

    def _step(self) -> Callable[..., Any]:
        """What the scan computes for one item."""
        function, state = self._function, self._state
        flat, nothing = tuple_dtype(tuple(self._types)), (None,) * len(self._types)

        def as_state(value: Any) -> Any:
            return apply(same, (flat,), flat, flatten(value))

        def from_init(flags: Any, before: Any, start: Any, item: Any) -> Any:
            is_inside, has_earlier = flags
            left = as_state(before) if has_earlier else as_state(start)
            result = apply(function, (state, state), state, left + flatten(item))
            return result if is_inside else as_state(nothing)

        def from_item(flags: Any, before: Any, start: Any, item: Any) -> Any:
            return from_init(flags, before, before, item) if flags[1] else as_state(item)

        return from_init if self._starts else from_item


def _plus(own: Any, pulled: Any) -> Any:
    return own if pulled is None else own + pulled
