"""The maps whose op is called by a team of threads together, and so can call warp and block collectives."""

from lanefold._algorithms.transform import for_each, transform
from lanefold._arrays.streams import Stream
from lanefold._errors import UnsupportedError
from lanefold._operands.arguments import as_size
from lanefold._operands.iterators import Items
from lanefold._operands.ops import Op
from lanefold._runtime.hints import gives_array, gives_nothing
from lanefold._runtime.replay import DESCRIBERS, algorithm
from lanefold._runtime.target import Backend
from lanefold._runtime.work import Work


@gives_array
@algorithm
def team_transform(
    *inputs: Items,
    op: Op,
    team_size: int = 32,
    out: Items | None = None,
    count: int | None = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """A `transform` in which each `team_size` consecutive items, in C order, go to the threads of one team.

    The op's source can call what `<lanefold/collectives.hpp>` has. `team_size` is a multiple of 32 up to 256,
    and must divide the number of items. The host back end has no teams.

    >>> include = "#include <lanefold/collectives.hpp>"
    >>> total = lf.Op("[](int64_t x) { return lanefold::warp_reduce(x); }", include, result=int)
    >>> lf.team_transform(np.arange(64), op=total, backend="simulator")[30:34]
    array([ 496,  496, 1520, 1520])
    """
    _check_op(op)
    work = DESCRIBERS[transform](*inputs, op=op, out=out, count=count, stream=stream, backend=backend)
    return _in_teams(work, team_size)


@gives_nothing
@algorithm
def team_for_each(
    items: Items,
    *,
    op: Op,
    team_size: int = 32,
    count: int | None = None,
    stream: Stream | None = None,
    backend: Backend | None = None,
) -> Work:
    """A `for_each` in teams, as `team_transform` has them. It returns None.

    >>> sums = np.zeros(2, int)
    >>> entry = "[](auto& state, int64_t x) { atomicAdd(state.sums + x / 32, lanefold::team_rank()); }"
    >>> add = lf.Op(entry, "#include <lanefold/collectives.hpp>", result=None, state={"sums": sums})
    >>> lf.team_for_each(np.arange(64), op=add, backend="simulator")
    >>> sums
    array([496, 496])
    """
    _check_op(op)
    work = DESCRIBERS[for_each](items, op=op, count=count, stream=stream, backend=backend)
    return _in_teams(work, team_size)


def _check_op(op: object) -> None:
    if not isinstance(op, Op):
        raise TypeError(f"a team's op must be an Op, since only C++ source can call collectives, not {op!r}")


def _in_teams(work: Work, team_size: int) -> Work:
    if work.future_count is not None:
        raise UnsupportedError("teams take no future count, since it must make whole teams")
    work.algorithm = f"team_{work.algorithm}"
    work.members["team_size"] = work.call.add_integer(as_size(team_size, "`team_size`"))
    return work
