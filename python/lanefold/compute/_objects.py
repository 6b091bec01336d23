"""The objects that the `make_` forms give: how they are compiled ahead of their calls, saved and loaded."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import lanefold as lf
from lanefold._operands.iterators import first_array
from lanefold._runtime.call import PlanOnly
from lanefold._runtime.offered_plans import Offer, name_structure
from lanefold._runtime.replay import DESCRIBERS
from lanefold._runtime.work import Work
from lanefold.compute._arguments import SortOrder
from lanefold.compute._bound import BoundCall
from lanefold.compute._op import OpKind, OpLike

# Such as 90, "9.0" or (9, 0), or a list of those.
Capability: TypeAlias = int | str | tuple[int, int]
Capabilities: TypeAlias = Capability | Sequence[Capability] | None

_Made = TypeVar("_Made", bound="Algorithm")

# The mark is followed by a line of JSON, and then by the saved plans.
_MARK = b"lanefold.compute 1\n"
_CLASSES: dict[str, type["Algorithm"]] = {}
_SAVED_SETTINGS = {str(member): member for member in (*OpKind, *SortOrder)}


class _Compiled(NamedTuple):
    structure: str
    plan: lf.Plan
    archs: Sequence[str]


class Algorithm:
    """The base of those objects. Its `settings` are the ops or the order that it was made with."""

    def __init__(self, *settings: Any) -> None:
        self._settings = settings
        self._compiled: list[_Compiled] = []
        self._offers: list[Offer] = []

    def __init_subclass__(cls) -> None:
        _CLASSES[cls.__name__] = cls

    def _compile(self: _Made, capabilities: Capabilities, *calls: BoundCall) -> _Made:
        archs = _as_archs(capabilities)
        for call in calls:
            backend = PlanOnly(lf.Target(arch=archs[0]) if archs else _backend_of(call))
            work: Work = DESCRIBERS[call.algorithm](*call.inputs, backend=backend, **call.options)
            plan = work.plan()
            structure = name_structure(work.job(), plan.target, tuple(work.call.type_names.items()))
            self._compiled.append(_Compiled(structure, plan, archs))
        return self

    def _op(self, given: OpLike | None, place: int = 0) -> OpLike:
        """The op of one call."""
        op: OpLike | None = self._settings[place] if given is None else given
        if op is None:
            raise TypeError("the bytes of an object hold no Python function or RawOp: give its call the op")
        return op

    def serialize(self) -> bytes:
        """Its code as bytes, for `deserialize`."""
        offers = self._offers or [
            Offer(each.structure, each.plan.save(each.archs)) for each in self._compiled
        ]
        header = {
            "algorithm": type(self).__name__,
            "settings": [
                str(each) if isinstance(each, OpKind | SortOrder) else None for each in self._settings
            ],
            "plans": [(offer.structure, len(offer.saved)) for offer in offers],
        }
        return b"".join((_MARK, json.dumps(header).encode(), b"\n", *(offer.saved for offer in offers)))


def serialize(algorithm: Algorithm) -> bytes:
    """The object of a `make_` form as bytes, with code for each of its compute capabilities.

    >>> x = np.array([3, 1, 4])
    >>> blob = compute.serialize(compute.make_unary_transform(x, x, compute.OpKind.NEGATE))
    >>> compute.deserialize(blob)(x, x, 3)
    >>> x
    array([-3, -1, -4])
    """
    if not isinstance(algorithm, Algorithm):
        raise TypeError(f"only the object of a make_ form can be serialized, not {algorithm!r}")
    return algorithm.serialize()


def deserialize(blob: bytes) -> Any:
    """An object whose calls need no compile. The bytes are code: load only what you would run.

    >>> compute.deserialize(b"something else")
    Traceback (most recent call last):
    lanefold.InvalidError: the bytes are damaged, or are not from lanefold.compute.serialize
    """
    blob = bytes(memoryview(blob))
    try:
        return _read_object(blob)
    except (ValueError, LookupError, TypeError):
        raise lf.InvalidError("the bytes are damaged, or are not from lanefold.compute.serialize") from None


def _read_object(blob: bytes) -> Algorithm:
    line, _, rest = blob.removeprefix(_MARK).partition(b"\n")
    header = json.loads(line)
    if not blob.startswith(_MARK) or len(rest) != sum(size for _, size in header["plans"]):
        raise ValueError
    settings = [None if name is None else _SAVED_SETTINGS[name] for name in header["settings"]]
    made = _CLASSES[header["algorithm"]](*settings)
    for structure, size in header["plans"]:
        made._offers.append(Offer(structure, rest[:size]))
        rest = rest[size:]
    return made


def _backend_of(call: BoundCall) -> str | None:
    """A transform may have no arrays but those that its op captures, which are taken to be on the GPU."""
    has_no_array = call.algorithm is lf.transform and first_array(*call.inputs, call.options["out"]) is None
    return "cuda" if has_no_array and lf.is_available("cuda") else None


def _as_archs(given: Any) -> list[str]:
    if given is None:
        return []
    is_pair = isinstance(given, tuple) and len(given) == 2 and all(isinstance(each, int) for each in given)
    listed = [given] if is_pair or isinstance(given, int | str) else list(given)
    if not listed:
        raise lf.InvalidError("`compute_capability` lists none")
    digits = ("".join(map(str, each)) if isinstance(each, tuple | list) else str(each) for each in listed)
    return [f"sm_{each.replace('.', '')}" for each in digits]
