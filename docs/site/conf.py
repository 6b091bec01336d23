"""Sphinx's settings for scripts/build-site. The pages are the project's own Markdown, read where it lies."""

import re
import sys
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

from doxygen_filter import SECTION_TITLE, group_of, has_public_parts

SITE = Path(__file__).resolve().parent
PROJECT = SITE.parents[1]

project = html_title = "Lanefold"
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/site/*.rst", "examples/README.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 3
default_role = "literal"
highlight_language = "text"
smartquotes = False

html_theme = "furo"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = html_show_copyright = False
toc_object_entries_show_parents = "hide"

# The docstrings need no extension, so the site builds without a compiler.
sys.modules["lanefold._native"] = MagicMock()
autodoc_default_options = {"members": True}
autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_use_ivar = True

breathe_projects = {"lanefold": PROJECT / "build/site/xml"}
breathe_default_project = "lanefold"
breathe_domain_by_extension = {"h": "c"}
breathe_show_include = False


def describe(group: str) -> str:
    return (
        f".. doxygengroup:: {group}\n   :desc-only:\n   :no-link:\n\n"
        f".. doxygengroup:: {group}\n   :content-only:\n   :members:\n   :undoc-members:\n"
    )


def section(title: str, group: str) -> str:
    return f"{title}\n{'~' * len(title)}\n\n{describe(group)}"


def sections_for(directive: re.Match[str]) -> str:
    """`.. headers:: PATTERN` stands for a section on each C++ header, or on each part of a C header."""
    sections = []
    for path in sorted(PROJECT.glob(directive[1])):
        header, source = path.relative_to(PROJECT), path.read_text()
        if header.suffix == ".h":
            sections.append(describe(group_of(header)))
            sections += [section(title, group_of(title)) for title in SECTION_TITLE.findall(source)]
        elif has_public_parts(source):
            sections.append(section("/".join(header.parts[2:]), group_of(header)))
    if not sections:
        raise ValueError(f"no public header matches {directive[1]}")
    return "\n".join(sections)


def adapt_page(app: Any, name: str, source: list[str]) -> None:
    def without_link_to_folder(link: re.Match[str]) -> str:
        return link[1] if ((PROJECT / name).parent / link[2]).is_dir() else link[0]

    text = re.sub(r"\[([^]\n]*)\]\(([\w./]+)\)", without_link_to_folder, source[0])
    text = re.sub(r"(?m)^\.\. headers:: (.*)", sections_for, text)
    if name == root_doc:
        text += f"\n```{{eval-rst}}\n{(SITE / 'navigation.txt').read_text()}```\n"
    source[0] = text


def escape_bars(app: Any, kind: str, name: str, documented: Any, options: Any, lines: list[str]) -> None:
    """In a docstring, bars around a term are its magnitude, and no markup."""
    lines[:] = [re.sub(r"(?<= )\|(?=\w)", r"\\|", line) for line in lines]


def is_field_of_tuple(app: Any, kind: str, name: str, member: Any, *_: Any) -> bool | None:
    """A named tuple's signature lists its fields already."""
    return str(member.__doc__).startswith("Alias for field") or None


def hide_parameters_from_search(app: Any) -> None:
    """Each would be a result of its own, and bury the pages."""
    for name in ("c", "cpp"):
        domain = app.env.get_domain(name)
        domain.get_objects = lambda every=domain.get_objects: (
            entry for entry in every() if entry[2] not in ("functionParam", "templateParam")
        )


def setup(app: Any) -> None:
    app.connect("builder-inited", hide_parameters_from_search)
    app.connect("autodoc-skip-member", is_field_of_tuple)
    app.connect("autodoc-process-docstring", escape_bars)
    app.connect("source-read", adapt_page)
