"""The manual's pages, and the fenced blocks in them. docs/architecture.md explains the marks."""

import re
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [
    PROJECT / "README.md",
    PROJECT / "CHANGELOG.md",
    PROJECT / "examples/README.md",
    *sorted(PROJECT.glob("docs/*.md")),
]

FENCE = re.compile(r"^ *(?P<fence>```+|~~~+)(?P<mark>.*)\n(?P<code>(?:.*\n)*?) *(?P=fence)$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    first_line: int
    mark: str  # All that follows the opening fence, as in "cpp host".
    lines: list[str]

    def __str__(self) -> str:
        return f"{self.page.relative_to(PROJECT)}:{self.first_line}"


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(page, text.count("\n", 0, found.start("code")) + 1, found["mark"], found["code"].splitlines())
        for found in FENCE.finditer(text)
    ]


def blocks_by_page(mark: str) -> dict[Path, list[Block]]:
    """The blocks with this mark, for each page that has some."""
    marked = {page: [block for block in blocks_of(page) if block.mark == mark] for page in PAGES}
    return {page: blocks for page, blocks in marked.items() if blocks}


def prose_of(page: Path) -> str:
    return FENCE.sub("", page.read_text())
