"""The tracer's modules form layers."""

import ast
import graphlib
from pathlib import Path

from lanefold import _tracing

PACKAGE = _tracing.__name__
MODULES = {path.stem: path for path in Path(_tracing.__file__).parent.glob("*.py")}


def imported_names(path):
    """Imports inside functions and under TYPE_CHECKING count too, since they would hide a cycle."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = [PACKAGE.rsplit(".", node.level - 1)[0]] if node.level else []
            yield from (".".join(filter(None, [*parents, node.module, alias.name])) for alias in node.names)


def imported_modules(path):
    for name in imported_names(path):
        if f"{name}.".startswith(f"{PACKAGE}."):
            module = name.removeprefix(f"{PACKAGE}.").partition(".")[0]
            yield module if module in MODULES else "__init__"


def test_no_modules_import_in_a_cycle():
    graph = {module: set(imported_modules(path)) for module, path in MODULES.items()}
    assert "trace" in graph["__init__"]
    graphlib.TopologicalSorter(graph).prepare()  # Its error names the cycle.
