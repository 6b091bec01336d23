"""Struct items."""

from lanefold.compute._struct import gpu_struct

__all__ = ["gpu_struct"]
