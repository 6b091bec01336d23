"""Joins the manual's C or C++ blocks of one mark into a program that checks the results they state.

write_program.py MARK OUTPUT
"""

import json
import sys
from pathlib import Path

from claims import Claim, split_claims
from pages import Block, blocks_by_page


def checks_for(claim: Claim) -> str:
    if isinstance(claim.value, list):
        items = [Claim(f"{claim.expression}[{index}]", item) for index, item in enumerate(claim.value)]
        return "".join(map(checks_for, items))
    check = "check_text" if isinstance(claim.value, str) else "check_number"
    return f" {check}(__FILE__, __LINE__, {claim.expression}, {json.dumps(claim.value)});"


def source_of(block: Block, lines: range) -> list[str]:
    source = [f"#line {block.first_line + lines.start} {json.dumps(str(block.page))}"]
    for index in lines:
        code, claims = split_claims(block.lines[index])
        source.append(code + "".join(map(checks_for, claims)))
    return source


def split_block(block: Block) -> tuple[range, range]:
    """Which lines belong at file scope, and which are statements."""
    head_length = 0
    for index, line in enumerate(block.lines):
        if line.startswith("int main("):
            return range(index), range(index + 1, len(block.lines) - 1)
        if line.startswith(("#include", "namespace")):
            head_length = index + 1
    return range(head_length), range(head_length, len(block.lines))


def function_for(name: str, blocks: list[Block]) -> list[str]:
    """Each block's scope lies within the one before, so it can use that block's names or hide them."""
    heads, statements = [], []
    for block in blocks:
        head, body = split_block(block)
        heads += source_of(block, head)
        statements += ["{", *source_of(block, body)]
    return [*heads, f"int {name}(void) {{", *statements, "}" * len(blocks), "return 0;", "}"]


def program_for(mark: str) -> str:
    pages = {f"page_{number}": blocks for number, blocks in enumerate(blocks_by_page(mark).values())}
    if not pages:
        sys.exit(f"no block is marked '{mark}'")
    source = ['#include "docs/checks.h"']
    for name, blocks in pages.items():
        source += function_for(name, blocks)
    source += [
        "int main(void) {",
        "skip_without_gpu();",
        f"return {' || '.join(f'{p}()' for p in pages)};",
        "}",
    ]
    return "\n".join(source) + "\n"


if __name__ == "__main__":
    mark, output = sys.argv[1:]
    Path(output).write_text(program_for(mark))
