"""How C++ source spells the fields of a struct, whose names NumPy leaves free."""

import re
from functools import lru_cache

from lanefold._types.dtypes import DType

_IDENTIFIER = re.compile(r"(?!.*__|LANEFOLD_)[A-Za-z][A-Za-z0-9_]{0,254}")
_RESERVED = re.compile(
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char8_t|char16_t|char32_t|"
    "class|co_await|co_return|co_yield|compl|concept|const|const_cast|consteval|constexpr|constinit|"
    "continue|decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float|"
    "for|friend|goto|if|inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|"
    "private|protected|public|register|reinterpret_cast|requires|return|short|signed|sizeof|static|"
    "static_assert|static_cast|struct|switch|template|this|thread_local|throw|true|try|typedef|typeid|"
    "typename|typeof|union|unsigned|using|virtual|void|volatile|wchar_t|while|xor|xor_eq|u?int(8|16|32|64)_t"
)


@lru_cache(maxsize=1024)
def source_names(dtype: DType) -> tuple[str, ...]:
    """Each field's own name if C++ allows it, and else one made from its position."""
    names = dtype.names or ()
    spellings = []
    for position, name in enumerate(names):
        is_allowed = _IDENTIFIER.fullmatch(name) and not _RESERVED.fullmatch(name)
        spellings.append(name if is_allowed else _by_position(position, names))
    return tuple(spellings)


def _by_position(position: int, taken: tuple[str, ...]) -> str:
    spelling = f"field_{position}"
    while spelling in taken:
        spelling += "_"
    return spelling
