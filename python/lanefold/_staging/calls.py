"""A call without its arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lanefold._arrays.shapes import Shape
from lanefold._errors import UnsupportedError
from lanefold._gradients.backward import Backward, CallMade
from lanefold._runtime.work import Work
from lanefold._staging import rules
from lanefold._staging.batches import Batch, NeedsLoopError
from lanefold._staging.namespaces import Array, is_array, namespace_of
from lanefold._staging.templates import Template, split
from lanefold._staging.trees import Tree, nested_like


@dataclass(frozen=True)
class PureCall:
    """It gives new results, and has no other effect."""

    algorithm: rules.Algorithm
    describer: Callable[..., Work]
    template: Template  # Of the arguments and the options.

    @property
    def name(self) -> str:
        return self.algorithm.__name__

    def run(self, arrays: Sequence[Any]) -> Tree:
        arguments, options = self.template.fill(arrays)
        return self.algorithm(*arguments, **options)

    def describe(self, arrays: Sequence[Any], **further: Any) -> Work:
        arguments, options = self.template.fill(arrays)
        return self.describer(*arguments, **{**options, **further})

    def shapes(self, arrays: Sequence[Array]) -> Sequence[Shape] | None:
        """One for each result, or one for all. None if no rule gives them."""
        rule = rules.shapes.get(self.algorithm)
        arguments, options = self.template.fill(arrays)
        if rule is None or options.get("count") is not None:
            return None
        found: Sequence[Shape] = rule(*arguments, **options)
        return found

    def residuals(self, arrays: Sequence[Array], results: Sequence[Array]) -> list[bool]:
        """For each array and then each result, whether `pull_back` reads its items."""
        if self.algorithm not in rules.residuals:
            return [True] * (len(arrays) + len(results))
        arguments, options = self.template.fill(arrays)
        kept = rules.residuals[self.algorithm](*arguments, **options)
        read = set(map(id, split(kept.arguments, is_array)[1]))
        return [id(array) in read for array in arrays] + [kept.has_results] * len(results)

    def pull_back(
        self, arrays: Sequence[Array], results: Tree, cotangents: Sequence[Array], wanted: Sequence[bool]
    ) -> list[Array | None]:
        """The gradient of each array. Among those and the flat `cotangents`, None is zero."""
        return self.run_rule(arrays, results, cotangents, wanted)[0]

    def run_rule(
        self, arrays: Sequence[Array], results: Tree, cotangents: Sequence[Array], wanted: Sequence[bool]
    ) -> tuple[list[Array | None], CallMade | None]:
        """Likewise, and with the call that may have given them all."""
        if all(cotangent is None for cotangent in cotangents):
            return [None] * len(arrays), None
        if self.algorithm not in rules.gradient:
            raise UnsupportedError(f"{self.name} has no gradient")
        arrays = _distinct(arrays)
        arguments, options = self.template.fill(arrays)
        chosen = [array for array, is_wanted in zip(arrays, wanted, strict=True) if is_wanted]
        backward = Backward(chosen, results, nested_like(results, cotangents), options)
        rules.gradient[self.algorithm](backward, *arguments, **options)
        return [backward.gradient_of(array) for array in arrays], backward.latest_call

    def batched(self, arrays: Sequence[Array], axes: Sequence[int | None]) -> Tree | None:
        """The results with the batch as their first axis, or None if that takes a loop."""
        if self.algorithm not in rules.batching:
            return None
        batch = Batch(_distinct(arrays), axes)
        arguments, options = self.template.fill(batch.arrays)
        try:
            return rules.batching[self.algorithm](batch, self.algorithm, *arguments, **options)
        except NeedsLoopError:
            return None


def _distinct(arrays: Sequence[Array]) -> list[Array]:
    """Rules tell arrays apart by identity, but a framework may give one object for two variables."""
    found: dict[int, Array] = {}
    for array in arrays:
        apart = namespace_of(array).copy(array) if id(array) in found else array
        found[id(apart)] = apart
    return list(found.values())
