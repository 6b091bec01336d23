"""Runs the manual's Python blocks of one mark, and checks the results that they state.

run_python.py MARK
"""

import ast
import sys
from typing import Any

from claims import split_claims
from pages import Block, blocks_by_page


def plain(value: Any) -> Any:
    """An array as nested lists, to compare with a literal."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def run_statement(statement: ast.stmt, file: str, names: dict[str, Any]) -> Any:
    if isinstance(statement, ast.Expr):
        return eval(compile(ast.Expression(statement.value), file, "eval"), names)
    return exec(compile(ast.Module([statement], []), file, "exec"), names)


def run_block(block: Block, names: dict[str, Any]) -> None:
    # Blank lines in front make tracebacks cite the page's own lines.
    lines = [""] * (block.first_line - 1) + block.lines
    statements = ast.parse("\n".join(lines), str(block.page)).body
    ends = [statement.lineno - 1 for statement in statements[1:]] + [len(lines)]
    for statement, end in zip(statements, ends, strict=True):
        result = run_statement(statement, str(block.page), names)
        for index in range(statement.lineno - 1, end):
            for expression, stated in split_claims(lines[index])[1]:
                found = plain(eval(expression, names) if expression else result)
                assert found == stated, (
                    f"{block.page}:{index + 1}: it says {stated}, but the code gives {found}"
                )


def run_page(blocks: list[Block]) -> None:
    names: dict[str, Any] = {"__name__": "__main__"}
    for block in blocks:
        run_block(block, names)


if __name__ == "__main__":
    for blocks in blocks_by_page(sys.argv[1]).values():
        run_page(blocks)
        sys.stdout.write(f"ran {blocks[0]}\n")  # In one piece, since ranks share the output.
