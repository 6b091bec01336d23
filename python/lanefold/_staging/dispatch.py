"""Hands a call to the framework of its arrays, if that must see it."""

import inspect
from collections.abc import Callable
from functools import cache
from itertools import starmap
from typing import Any

from lanefold._arrays.frameworks import Framework, framework_of
from lanefold._errors import UnsupportedError
from lanefold._operands.built_ins import Builtin
from lanefold._operands.iterators import DiscardIterator, Iterator, arrays_in, as_items, first_array
from lanefold._runtime.results import OPTIONAL_OUTPUTS, names_an_output, output_names
from lanefold._runtime.work import Work
from lanefold._staging.calls import PureCall
from lanefold._staging.namespaces import is_array
from lanefold._staging.rules import Algorithm
from lanefold._staging.templates import split
from lanefold._staging.trees import leaves
from lanefold._types.dtypes import is_value

_PLAIN = (type(None), int, float, complex, str, Builtin)


def is_staged_by_first_array(arguments: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """It decides the kind of the results. An array that has no memory is found later too, wherever it is."""
    for given in map(as_items, (*arguments, *options.values())):
        is_operand = isinstance(given, Iterator) or (hasattr(given, "shape") and not is_value(given))
        if is_operand and (first := first_array(given)) is not None:
            return is_array(first) and framework_of(first).must_stage(first)
    return False


def stage(
    algorithm: Algorithm,
    describer: Callable[..., Work],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    is_required: bool,
) -> Any:
    """Gives the call's results, or NotImplemented if it can only run on the arrays' memory."""
    arguments, options = _as_staged(describer, arguments, options)
    effects = [name for name, given in options.items() if _is_effect(name, given)]
    # A stream or scratch is no part of a template, but an output may be the only array that is watched.
    others = {name: given for name, given in options.items() if name not in effects} if effects else options
    try:
        template, arrays = split((arguments, others), is_array)
    except UnsupportedError:
        if is_required:
            raise
        return NotImplemented
    outputs = [array for name in effects for array in arrays_in(as_items(options[name])) if is_array(array)]
    framework = _framework_to_stage(arrays + outputs)
    if framework is None:
        return NotImplemented
    if effects and (discarded := _discarded_among(algorithm, options)):
        return _run_and_discard(algorithm, arguments, options, discarded)
    if effects:
        return framework.stage_effects(algorithm, arguments, options, effects)
    return framework.stage(PureCall(algorithm, describer, template), arrays)


def stager_for(
    algorithm: Algorithm,
    describer: Callable[..., Work],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    objects: list[object],
) -> Callable[[list[Any]], Any] | None:
    """What stages a call of the same structure, given its `objects`. None if its template may differ."""
    arguments, options = _as_staged(describer, arguments, options)
    values = leaves((*arguments, *options.values()))
    is_plain = all(is_array(value) or isinstance(value, _PLAIN) for value in values)
    if not is_plain or not all(map(is_array, objects)) or any(starmap(_is_effect, options.items())):
        return None
    template, arrays = split((arguments, options), is_array)
    places = [list(map(id, objects)).index(id(array)) for array in arrays]
    call, framework = PureCall(algorithm, describer, template), framework_of(arrays[0])
    return lambda others: framework.stage(call, [others[place] for place in places])


def _discarded_among(algorithm: Algorithm, options: dict[str, Any]) -> list[str]:
    """The outputs that drop one of several results, such as the indices of a top-k."""
    names = output_names(algorithm)
    if len(names) < 2 or names[-1] in OPTIONAL_OUTPUTS:
        return []
    return [name for name in names if isinstance(options.get(name), DiscardIterator)]


def _run_and_discard(
    algorithm: Algorithm, arguments: tuple[Any, ...], options: dict[str, Any], discarded: list[str]
) -> tuple[Any, ...]:
    """A gradient may need those results, so they are made all the same."""
    results = algorithm(*arguments, **(options | dict.fromkeys(discarded)))
    named = zip(output_names(algorithm), results, strict=True)
    return tuple(options[name] if name in discarded else result for name, result in named)


def _as_staged(
    describer: Callable[..., Work], arguments: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Inputs go by position, so that rules find each in one place. A pure function overwrites none."""
    options = {name: given for name, given in options.items() if name != "overwrite_input"}
    for name in _input_names(describer)[len(arguments) :]:
        if name not in options:
            break
        arguments = (*arguments, options.pop(name))
    return arguments, options


@cache
def _input_names(describer: Callable[..., Work]) -> list[str]:
    parameters = inspect.signature(describer).parameters.items()
    return [name for name, parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]


def _framework_to_stage(arrays: list[Any]) -> Framework | None:
    frameworks = list(map(framework_of, arrays))
    if len(set(map(type, frameworks))) != 1 or not any(map(frameworks[0].must_stage, arrays)):
        return None
    return frameworks[0]


def _is_effect(name: str, given: object) -> bool:
    if given is None or isinstance(given, bool):
        return False
    return names_an_output(name) or name in ("stream", "scratch")
