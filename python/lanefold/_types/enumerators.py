"""The C ABI's enumerators, by the names that Python gives the same things."""

from lanefold import _native


def enumerator(name: str) -> int:
    """Of "code_ptx", LF_CODE_PTX."""
    return _native.ENUMERATORS[name.upper()]
