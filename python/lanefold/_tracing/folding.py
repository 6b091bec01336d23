"""The built-ins that fold a sequence. A generator whose length depends on the data runs the fold itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from . import changes, compounds, scalars, trail
from .compounds import choose, holds_for_any, truth
from .iteration import each, use_up
from .raising import raise_here, raise_if
from .values import NOTHING_YET, Cursor, Value

Combine = Callable[[Value, Value], Value]


def fold_from(combine: Combine, values: Value, start: Value) -> Value:
    if isinstance(values, Cursor) and values.fold is not None:
        use_up(values)
        return values.fold(start, lambda total, item: (combine(total, item), False))
    since = changes.now()
    for item in each(values):
        (start,) = changes.still_usable([start], since)
        start = combine(start, item)
        since = changes.now()
    return start


def fold_with(symbol: str, values: Value, start: Value) -> Value:
    return fold_from(partial(compounds.binary, symbol), values, start)


def fold_all(combine: Combine, values: Value, prepare: Callable[[Value], Value] = lambda item: item) -> Value:
    """A fold of the prepared items, which begins with the first. Without one it raises."""

    def step(state: Value, item: Value) -> Value:
        has_begun, total = state
        item = prepare(item)
        if has_begun is False:
            return True, item
        with trail.Assuming(() if has_begun is True else ((has_begun, True),)):
            combined = combine(total, item)
        return True, choose(has_begun, combined, item)

    has_begun, total = fold_from(step, values, (False, NOTHING_YET))
    if has_begun is False:
        raise_here()
    if has_begun is not True:
        raise_if(scalars.logical_not(has_begun))
    return total


def extreme(symbol: str, *values: Value, key: Callable[[Value], Value] | None = None) -> Value:
    def better(best: Value, rival: Value) -> Value:
        return choose(truth(compounds.compare(symbol, rival[0], best[0])), rival, best)

    candidates = values[0] if len(values) == 1 else values
    return fold_all(better, candidates, lambda item: (key(item) if key else item, item))[1]


def reduce(function: Combine, values: Value, *initial: Value) -> Value:
    return fold_from(function, values, *initial) if initial else fold_all(function, values)


def any_passes(test: Callable[[Value], Value], values: Value) -> Value:
    if isinstance(values, Cursor) and values.fold is not None:
        use_up(values)
        return values.fold(False, lambda _, item: (test(item),) * 2)
    return holds_for_any(test, values)
