"""The functions of `lanefold.cache`."""

import os
from pathlib import Path
from typing import NamedTuple

from lanefold import _native
from lanefold._errors import InvalidError
from lanefold._operands.arguments import as_size, check_text


class Info(NamedTuple):
    """The settings in force, and what the cache holds."""

    enabled: bool
    folder: Path | None
    max_bytes: int
    bytes: int
    entry_count: int


def configure(
    *, enabled: bool = True, folder: str | os.PathLike[str] | None = None, max_bytes: int | None = None
) -> None:
    """Replaces every earlier setting. What is left out is left to the environment.

    >>> lf.cache.configure(enabled=False)
    >>> lf.cache.info().enabled
    False
    >>> lf.cache.configure()
    """
    if max_bytes is not None and as_size(max_bytes, "`max_bytes`") == 0:
        raise InvalidError("`max_bytes` must be positive: give `enabled=False` for no cache")
    path = None if folder is None else os.fsdecode(folder)
    check_text(path, "`folder`")
    _native.configure_cache(bool(enabled), None if path is None else os.fsencode(path), max_bytes or 0)


def info() -> Info:
    """Raises `UnavailableError` if the folder cannot be used.

    >>> lf.cache.info().max_bytes > 0
    True
    """
    enabled, folder, max_bytes, used_bytes, entry_count = _native.query_cache()
    return Info(enabled, Path(folder) if folder else None, max_bytes, used_bytes, entry_count)


def clear() -> None:
    """Removes the entries from the disk. Code that this process has loaded stays in its memory.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     lf.cache.configure(folder=folder)
    ...     lf.cache.clear()
    ...     lf.cache.info().entry_count
    0
    >>> lf.cache.configure()
    """
    _native.clear_cache()
