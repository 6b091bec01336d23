"""The results that a block's comments state."""

import ast
import re
from typing import Any, NamedTuple

COMMENT = re.compile(r"(?:^|\s)(?://|/\*|#) (?P<text>.*?)(?: \*/)?$")


class Claim(NamedTuple):
    expression: str  # Empty for the value of the line's own statement.
    value: Any


def split_claims(line: str) -> tuple[str, list[Claim]]:
    """A line's code, and the claims in its comment: `a == [1, 2]; b == 3`, or a bare value."""
    comment = COMMENT.search(line)
    if comment is None or not re.search(r"==|^[-\[(\d]", comment["text"]):
        return line, []
    parts = [part.rpartition(" == ") for part in comment["text"].split("; ")]
    try:
        return line[: comment.start()], [Claim(name, ast.literal_eval(value)) for name, _, value in parts]
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"this comment looks like a result, but cannot be read: {line}") from error
