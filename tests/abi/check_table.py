"""Compares lanefold.h with table.txt, the record of the released ABI on 64-bit machines.

With --extend, it writes the header's additions into the table. It never records a change that breaks the ABI.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TABLE = Path(__file__).resolve().with_name("table.txt")
HEADER = TABLE.parents[2] / "c_api" / "lanefold.h"

PRINTER = """
#include <stdio.h>
#include "{header}"
int main(void) {{
{statements}
}}
"""


def read_declarations():
    """The header's declarations, each on one line and without its semicolon."""
    text = re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.DOTALL)
    if macros := set(re.findall(r"#\s*define (\w+)", text)) - {"LANEFOLD_H", "LF_API"}:
        sys.exit(f"The table cannot record macros, so make these enumerators: {sorted(macros)}")
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
    text = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
    declarations = re.split(r";(?![^{]*})", " ".join(text.split()))
    return stripped(declarations)


def stripped(parts):
    return [part.strip() for part in parts if part.strip()]


def printing(line, *numbers):
    arguments = "".join(f", (long long){number}" for number in numbers)
    return f'printf("{line}\\n"{arguments});'


def struct_statements(name, members):
    yield printing(f"{name}: %lld bytes", f"sizeof({name})")
    for member in members:
        found = re.fullmatch(r"[^(,]+\(\*(\w+)\)\(.*\)|[^(,]+?(\w+)(?:\[\d+\])?", member)
        if not found:
            sys.exit(f"The table cannot record this member of {name}: {member}")
        field = found[1] or found[2]
        start = f"offsetof({name}, {field})"
        yield printing(f"{name}[%lld, %lld): {member}", start, f"({start} + sizeof((({name}*)0)->{field}))")


def statements_for(declaration):
    """C statements that print the declaration's lines of the table. The compiler supplies the numbers."""
    if found := re.fullmatch(r"enum \{(.*)\}", declaration):
        names = [enumerator.split("=")[0].strip() for enumerator in stripped(found[1].split(","))]
        return [printing(f"{name} = %lld", name) for name in names]
    if found := re.fullmatch(r"typedef struct (\w+) \{(.*)\} \1", declaration):
        return struct_statements(found[1], stripped(found[2].split(";")))
    if re.fullmatch(r"(typedef|LF_API) [^{]*", declaration):
        return [printing(declaration)]
    sys.exit(f"The table cannot record this declaration: {declaration}")


def describe_header(compiler):
    statements = [each for declaration in read_declarations() for each in statements_for(declaration)]
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "print.c"), Path(folder, "print")
        source.write_text(PRINTER.format(header=HEADER, statements="\n".join(statements)))
        subprocess.run([compiler, source, "-o", program], check=True)
        return subprocess.check_output([program], text=True).splitlines()


def struct_sizes(lines):
    matches = (re.fullmatch(r"(\w+): (\d+) bytes", line) for line in lines)
    return {found[1]: int(found[2]) for found in matches if found}


def padded_structs(lines):
    """A caller cannot be expected to zero padding, so a later member could not go there."""
    unused = struct_sizes(lines)
    for line in lines:
        if found := re.match(r"(\w+)\[(\d+), (\d+)\)", line):
            unused[found[1]] -= int(found[3]) - int(found[2])
    return [name for name, count in unused.items() if count > 0]


def may_go(line, today):
    """A reserved member may be put to use, and a struct that begins with its size may grow."""
    if line.endswith(" reserved"):
        return True
    return any(
        f"{name}[0, 4): uint32_t size" in today and struct_sizes(today)[name] > size
        for name, size in struct_sizes([line]).items()
    )


def refuse(problem, lines):
    if lines:
        sys.exit("\n  ".join([problem, *lines]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extend", action="store_true")
    parser.add_argument("--compiler", default="cc")
    arguments = parser.parse_args()

    released = TABLE.read_text().splitlines()
    today = describe_header(arguments.compiler)
    broken = [line for line in released if line not in today and not may_go(line, today)]
    refuse("lanefold.h breaks the released ABI. These no longer hold:", broken)
    refuse("These structs have hidden padding, which a `reserved` member should fill:", padded_structs(today))
    if arguments.extend:
        TABLE.write_text("\n".join(today) + "\n")
        return
    added = [line for line in today if line not in released]
    refuse("The table lacks these. Add them with `python3 tests/abi/check_table.py --extend`:", added)


if __name__ == "__main__":
    main()
