"""The shapes and types of a call's results, from those of its arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lanefold._arrays.outlines import Outline, Venue
from lanefold._runtime.work import Work
from lanefold._staging.trees import Tree

if TYPE_CHECKING:
    from lanefold._staging.calls import PureCall

__all__ = ["DryRun", "Outline", "dry_run", "infer"]


class DryRun(NamedTuple):
    """What a call would have done."""

    work: Work
    results: Tree
    allocated: list[Outline]  # Its results and its temporaries, in order.
    launched: list[Work]  # The last is its own.


def dry_run(call: "PureCall", outlines: Sequence[Outline]) -> DryRun:
    """Takes a call through its steps, but compiles, launches and reads nothing. So it needs no GPU."""
    venue = Venue(next((each for each in outlines if isinstance(each, Outline)), Outline((), np.uint8)))
    with venue.entered():
        work = call.describe(outlines)
        results = work.run()
    return DryRun(work, results, venue.allocated, venue.launched)


def infer(call: "PureCall", outlines: Sequence[Outline]) -> Tree:
    """The call's results as outlines, nested as it would give them."""
    return dry_run(call, outlines).results
