"""What frameworks must know of each algorithm. A rule takes the call's own arguments, after its context."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

Algorithm: TypeAlias = Callable[..., Any]
_Rule = TypeVar("_Rule", bound=Callable[..., Any])


class Residuals(NamedTuple):
    arguments: object  # They hold the arrays whose items it reads. Of the others it needs only the shapes.
    has_results: bool


class Rules(dict[Algorithm, Callable[..., Any]]):
    def of(self, *algorithms: Algorithm) -> Callable[[_Rule], _Rule]:
        def register(rule: _Rule) -> _Rule:
            self.update(dict.fromkeys(algorithms, rule))
            return rule

        return register


# Given a `Backward`, it adds to the gradients of the call's arrays.
gradient = Rules()

# It says what of the call the gradient reads, as `Residuals`. Without it, every array and result is kept.
residuals = Rules()

# Given a `Batch`, it makes one call for the whole batch. Without it, there is a call for each member.
batching = Rules()

# It gives the shape of each result, of sizes that may be symbols. Without it, a graph has fixed sizes.
shapes = Rules()
