"""What a reduction promises of its bits."""

from lanefold.compute._arguments import Determinism

__all__ = ["Determinism"]
