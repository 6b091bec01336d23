"""The backward pass of one call."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lanefold._staging.namespaces import Array, dtype_of, is_array, namespace_of
from lanefold._staging.rules import Algorithm
from lanefold._staging.templates import split
from lanefold._staging.trees import Tree, leaves


def add(first: Array | None, second: Array | None) -> Array | None:
    if first is None or second is None:
        return second if first is None else first
    return first + second


class CallMade(NamedTuple):
    algorithm: Algorithm
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    results: Tree


class Backward:
    """It collects the gradients of the arrays that are `wanted`. A cotangent that is None is zero."""

    latest_call: CallMade | None = None

    def __init__(
        self, wanted: Sequence[Array], results: Tree, cotangents: Tree, options: Mapping[str, Any]
    ) -> None:
        self.results = results
        self.cotangents = cotangents
        self.xp = namespace_of(leaves(results)[0])
        self.backend = options.get("backend")
        self.is_flat = options.get("count") is not None  # Zips then pair their parts in C order.
        self._gradients: dict[int, Array | None] = dict.fromkeys(map(id, wanted))

    def run(self, algorithm: Algorithm, *arguments: Any, **options: Any) -> Tree:
        """For a call that may give all the gradients, and so could stand in for the rule next time."""
        results = algorithm(*arguments, **options)
        self.latest_call = CallMade(algorithm, arguments, options, results)
        return results

    def want(self, arrays: Sequence[Array]) -> None:
        """For those that a rule has made on the way."""
        self._gradients.update(dict.fromkeys(map(id, arrays)))

    def take_gradient_of(self, array: Array) -> Array | None:
        """It is then wanted no longer."""
        return self._gradients.pop(id(array))

    def wanted_in(self, value: object) -> tuple[Array, ...]:
        """The wanted arrays among operands, or those that an op captures."""
        arrays = [value] if is_array(value) else split(value, is_array)[1]
        return tuple(array for array in arrays if id(array) in self._gradients)

    def add(self, array: Array, gradient: Array) -> None:
        """`gradient` has the array's shape."""
        if id(array) not in self._gradients:
            return
        if dtype_of(gradient).kind == "c" and dtype_of(array).kind != "c":
            gradient = gradient.real
        self._gradients[id(array)] = add(self._gradients[id(array)], gradient)

    def gradient_of(self, array: Array) -> Array | None:
        gradient = self._gradients.get(id(array))
        if gradient is None or gradient.dtype == array.dtype:
            return gradient
        return self.xp.astype(gradient, dtype_of(array))
