"""Steps that all ranks take together, so that none waits for one that has failed."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

from lanefold._errors import (
    BY_STATUS,
    Error,
    InvalidError,
    OutOfMemoryError,
    UnavailableError,
    UnsupportedError,
)

_Result = TypeVar("_Result")


class Communicator(Protocol):
    """An `mpi4py.MPI.Intracomm`."""

    def Get_rank(self) -> int: ...

    def allgather(self, sendobj: Any) -> list[Any]: ...


class _Failure(NamedTuple):
    """It stands for an exception, which might not survive pickling."""

    kind: type[Error]
    message: str


def check_communicator(comm: Communicator) -> None:
    # Importing the module would start MPI, and whoever has a communicator has imported it.
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise UnsupportedError(
            f"the first argument must be an mpi4py communicator, not a {type(comm).__name__}"
        )
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise UnavailableError("MPI is not running: call between MPI.Init and MPI.Finalize")
    if comm == mpi.COMM_NULL:
        raise InvalidError("the communicator is COMM_NULL")
    if comm.Is_inter():
        raise InvalidError("the ranks of an intercommunicator have no one order: merge it")


def on_every_rank(comm: Communicator, step: Callable[[], _Result]) -> list[_Result]:
    """Each rank's result of a step that uses no MPI. If it raises on any rank, this raises on all."""
    cause = None
    outcome: _Result | _Failure
    try:
        outcome = step()
    except Exception as error:
        cause, outcome = error, _failure_of(error)

    outcomes = comm.allgather(outcome)
    for rank, failure in enumerate(outcomes):
        if isinstance(failure, _Failure):
            raise failure.kind(f"rank {rank}: {failure.message}") from cause
    return outcomes


def _failure_of(error: Exception) -> _Failure:
    for kind in BY_STATUS.values():
        if isinstance(error, kind):
            return _Failure(kind, str(error))
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, MemoryError):
        return _Failure(OutOfMemoryError, message)
    return _Failure(UnsupportedError if isinstance(error, TypeError) else InvalidError, message)
