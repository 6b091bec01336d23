"""What the calls of cuda.compute have in common among their arguments."""

from enum import Enum
from typing import Any

from lanefold._arrays.streams import Stream, stream_handle


class _Required:
    def __repr__(self) -> str:
        return "<required>"


# The default of a parameter that has none, but that follows one which has.
REQUIRED: Any = _Required()


def check_given(**arguments: object) -> None:
    for name, given in arguments.items():
        if given is REQUIRED:
            raise TypeError(f"the argument {name!r} is required")


def as_handle(stream: Stream | None) -> int | None:
    """A call is repeated more quickly with a handle than with an object of an unknown class."""
    return None if stream is None else stream_handle(stream)


class SortOrder(Enum):
    """The direction of a sort."""

    ASCENDING = 0
    DESCENDING = 1


class Determinism(Enum):
    """What a reduction promises of its bits. Lanefold's are the same from run to run on one kind of GPU."""

    NOT_GUARANTEED = 0
    RUN_TO_RUN = 1
    GPU_TO_GPU = 2
