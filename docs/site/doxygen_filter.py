"""Prints a header as Doxygen should see it: with its comments marked, and its public parts in a group."""

import re
import sys
from pathlib import Path

PRIVATE_PARTS = [
    r"^namespace ([\w:]*detail) \{$(?s:.*?)^\}  // namespace \1$",
    r"^ *requires detail::direct_call<.*>\n",
    r"^(//.*\n)*template .*\ninline constexpr \w+ detail::.*;$",
    r"^(//.*\n)*template .*\n(  requires.*\n)?struct detail::(?s:.*?)^\};$",
    r"^(//.*\n)*(template .*\n)?(  requires.*\n)?(\w+)\([^;{]*\)\s+->\s+\4<[^;]*;$",  # Deduction guides.
]
PRIVATE_INTEGER = re.compile(r"detail::(integer_argument|int64)\b")
NAMESPACE = re.compile(r"^(namespace (lanefold(?:::jit)?) \{\n)(.*?)^\}  // namespace \2$", re.M | re.S)
LINE_COMMENTS = re.compile(r"(?:^ *//.*\n)+|(?<=[;,])  +//.*\n", re.M)
BLOCK_COMMENT = re.compile(r"/\* (.*?)\*/", re.S)
SECTION_TITLE = re.compile(r"---- (.*?) -+")


def group_of(name: object) -> str:
    return re.sub(r"\W", "_", str(name))


def escaped(text: str) -> str:
    """A comment's only markup is backticks, and indented lines, which keep their layout."""
    parts = re.split(r"(`.*?`|(?:\n  .*)+)", text.strip())
    parts[::2] = [re.sub(r"([\\@<>&#%])", r"\\\1", part) for part in parts[::2]]
    return "".join(f"\n@verbatim{part}\n@endverbatim" if part.startswith("\n  ") else part for part in parts)


def marked(comment: re.Match[str], text: str, group: str) -> str:
    """A comment describes its file, a section, what precedes it on its line, or else what follows it."""
    before = comment.string[: comment.start()]
    if not before:
        return f"/** @defgroup {group} {group}\n{escaped(text)} */\n"
    if title := SECTION_TITLE.match(text):
        description = escaped(text[title.end() :])
        return f"/** @}} */\n/** @defgroup {group_of(title[1])} {title[1]}\n{description}\n@{{ */"
    if before.rpartition("\n")[2].strip():
        return f" /**< {escaped(text)} */\n"
    return f"/** {escaped(text)} */\n"


def without_private_parts(source: str) -> str:
    for private in PRIVATE_PARTS:
        source = re.sub(private, "", source, flags=re.M)
    return PRIVATE_INTEGER.sub("std::int64_t", source)


def has_public_parts(source: str) -> bool:
    return any(found[3].strip() for found in NAMESPACE.finditer(without_private_parts(source)))


def filter_cpp(source: str, group: str) -> str:
    source = without_private_parts(source)
    source = LINE_COMMENTS.sub(
        lambda found: marked(found, re.sub(r"(?m)^ *// ?", "", found[0]), group), source
    )
    return NAMESPACE.sub(rf"\1/** @addtogroup {group}\n@{{ */\n\3/** @}} */\n}}", source)


def filter_c(source: str, group: str) -> str:
    source = BLOCK_COMMENT.sub(
        lambda found: marked(found, re.sub(r"(?m)^ *\*( |$)", "", found[1]), group), source
    )
    # Sphinx needs a name for each enum. scripts/build-site turns this one into Sphinx's mark for none.
    source = re.sub(r"(?ms)^enum \{(.*?(LF_\w+) =)", r"enum UNNAMED_\2 {\1", source)
    # Each section's title ends the one before it.
    return source.replace("/** @} */\n", "", 1) + "/** @} */\n"


if __name__ == "__main__":
    header = Path(sys.argv[1]).relative_to(Path.cwd())
    print((filter_c if header.suffix == ".h" else filter_cpp)(header.read_text(), group_of(header)))
