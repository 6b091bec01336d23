"""Most gradients are a single call on arrays that are at hand. Making it again needs none of its rule."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lanefold._gradients.backward import CallMade
from lanefold._staging.namespaces import Array, is_array
from lanefold._staging.rules import Algorithm
from lanefold._staging.templates import Template, split
from lanefold._staging.trees import leaves


class Shortcut(NamedTuple):
    """It holds for the same staged call, where the given arrays have the same shapes and types."""

    algorithm: Algorithm
    template: Template  # Of the arguments, and of those options that hold arrays.
    fixed_options: dict[str, Any]
    sources: list[int]  # For each hole, its place among the given arrays.
    targets: list[int | None]  # For each gradient, its place among the flat results.

    def gradients(self, given: Sequence[Array | None]) -> list[Array | None]:
        arguments, options = self.template.fill([given[place] for place in self.sources])
        results = leaves(self.algorithm(*arguments, **options, **self.fixed_options))
        return [None if place is None else results[place] for place in self.targets]


def shortcut_for(
    call: CallMade | None, given: Sequence[Array | None], gradients: Sequence[Array | None]
) -> Shortcut | None:
    """None unless the call took only given arrays, and gave all the gradients."""
    places = {id(array): place for place, array in enumerate(given) if array is not None}
    # Where one array plays two parts, nothing tells which of them the call took.
    if call is None or len(places) < sum(array is not None for array in given):
        return None
    results = {id(result): place for place, result in enumerate(leaves(call.results))}
    if not all(gradient is None or id(gradient) in results for gradient in gradients):
        return None
    fixed = {name: option for name, option in call.options.items() if not split(option, is_array)[1]}
    others = {name: option for name, option in call.options.items() if name not in fixed}
    template, arrays = split((call.arguments, others), is_array)
    if not all(id(array) in places for array in arrays):
        return None
    snapshot = split(fixed, is_array)[0].fill(())
    sources = [places[id(array)] for array in arrays]
    return Shortcut(
        call.algorithm, template, snapshot, sources, [results.get(id(each)) for each in gradients]
    )
