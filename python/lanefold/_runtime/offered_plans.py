"""Saved plans that stand in for a compile, when a call has the structure that they were built for."""

import hashlib
from dataclasses import dataclass, replace
from weakref import WeakSet

from lanefold import _native
from lanefold._runtime.description import Job
from lanefold._runtime.linked_code import LinkedCode
from lanefold._runtime.plan import Plan
from lanefold._runtime.target import Target
from lanefold._types.dtypes import DType

TypeNames = tuple[tuple[DType, str], ...]


@dataclass(frozen=True, eq=False)
class Offer:
    """It stands for as long as something holds it."""

    structure: str
    saved: bytes

    def __post_init__(self) -> None:
        _offers.add(self)


_offers: WeakSet[Offer] = WeakSet()


def name_structure(job: Job, target: Target, type_names: TypeNames) -> str:
    """The name is the same in every process, and for every architecture."""
    described = _without_addresses((job, replace(target, arch=None), type_names))
    return hashlib.sha256(repr(described).encode()).hexdigest()


def load_offered(job: Job, target: Target, type_names: TypeNames) -> _native.Plan | None:
    if not _offers:
        return None
    structure = name_structure(job, target, type_names)
    offer = next((each for each in list(_offers) if each.structure == structure), None)
    return None if offer is None else Plan.load(offer.saved, target)._handle


def _without_addresses(part: object) -> object:
    if isinstance(part, LinkedCode):
        return part._pieces
    return [_without_addresses(member) for member in part] if isinstance(part, tuple) else part
