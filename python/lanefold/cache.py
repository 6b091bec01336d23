"""The disk cache, which keeps compiled code for later processes."""

from lanefold._runtime.cache import Info, clear, configure, info

__all__ = ["Info", "clear", "configure", "info"]
