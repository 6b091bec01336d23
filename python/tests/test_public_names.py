"""The public names and signatures that programs rely on. public_names.txt has one on each line."""

import copy
import dis
import enum
import importlib
import inspect
import pickle
import pkgutil
from pathlib import Path

import lanefold as lf
import pytest
from lanefold._operands.broadcasting import Tree

RECORD = Path(__file__).with_name("public_names.txt")

# Users get these from the package, and do not construct them.
WITHOUT_CONSTRUCTOR = (lf.Builtin, lf.Iterator, lf.Module, lf.Plan)


def is_public(name):
    return not name.startswith("_")


def public_modules(package=lf):
    yield package
    for found in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if is_public(found.name):
            yield from public_modules(importlib.import_module(f"{package.__name__}.{found.name}"))


def signature_of(function):
    """Without annotations and `self`. The extension's functions have none to read."""
    if type(function).__module__ == "nanobind":
        return "(...)"
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


def members_of(cls):
    members = dict.fromkeys(inspect.get_annotations(cls))
    if inspect.isfunction(constructor := vars(cls).get("__init__")):
        steps = dis.get_instructions(constructor)
        members.update((step.argval, None) for step in steps if step.opname == "STORE_ATTR")
    members.update((name, getattr(cls, name)) for name in vars(cls) if is_public(name) or name == "__call__")
    return {name: member for name, member in members.items() if is_public(name) or name == "__call__"}


def describe_class(name, cls):
    if issubclass(cls, enum.Enum):
        yield name
        yield from (f"{name}.{member.name}={member.value!r}" for member in cls)
        return
    has_constructor = cls not in WITHOUT_CONSTRUCTOR and not issubclass(cls, Exception)
    yield name + (signature_of(cls) if has_constructor else "")
    for base in cls.__mro__[1:]:
        if base not in (object, BaseException, Tree):
            yield f"{name}:{base.__name__}"
    for member_name, member in members_of(cls).items():
        yield f"{name}.{member_name}" + (signature_of(member) if callable(member) else "")


def describe(name, value):
    if inspect.isclass(value):
        yield from describe_class(name, value)
    elif callable(value):
        yield name + signature_of(value)
        if ".make_" in name and not name.endswith("make_op_adapter"):
            made = inspect.signature(value).return_annotation
            yield f"{name}.result{signature_of(made.__call__)}"
    else:
        yield name


def current_lines():
    lines = {"lanefold.__version__"} if lf.__version__ else set()
    for module in public_modules():
        lines.add(module.__name__)
        for name in module.__all__:
            lines.update(describe(f"{module.__name__}.{name}", getattr(module, name)))
    return lines


def recorded_lines():
    return {line for line in RECORD.read_text().splitlines() if not line.startswith("#")}


def split(line):
    """The name with the positional parameters, and the keyword-only ones."""
    name, opening, rest = line.partition("(")
    parameters = [each for each in rest.removesuffix(")").split(", ") if each]
    star = next((at for at, each in enumerate(parameters) if each.startswith("*")), len(parameters))
    positional = [each for each in parameters[: star + 1] if each != "*"]
    return (name + opening, *positional), set(parameters[star + 1 :])


def broken_lines(released, current):
    """The released lines that are gone, or have changed by more than a new optional keyword."""
    keywords_now = dict(map(split, current))

    def is_kept(line):
        head, keywords = split(line)
        if head not in keywords_now or not keywords <= keywords_now[head]:
            return False
        return all("=" in added for added in keywords_now[head] - keywords)

    return sorted(line for line in released if not is_kept(line))


def test_no_released_name_is_removed_or_changed():
    broken = broken_lines(recorded_lines(), current_lines())
    assert not broken, "Programs rely on these, so a change needs an upgrade step:\n" + "\n".join(broken)


def test_every_public_name_is_recorded():
    added = sorted(current_lines() - recorded_lines())
    assert not added, f"Make these private, or release them in {RECORD.name}:\n" + "\n".join(added)


@pytest.mark.parametrize(
    ("now", "is_compatible"),
    [
        ("f(a, b=1, *, c=2)", True),
        ("f(a, b=1, *, d=3, c=2)", True),
        ("f(a, b=1, *, c=2, d)", False),
        ("f(a, b=1, *, c=3)", False),
        ("f(a, b=1)", False),
        ("f(a, *, b=1, c=2)", False),
        ("f(x, b=1, *, c=2)", False),
        ("g(a, b=1, *, c=2)", False),
    ],
)
def test_only_an_optional_keyword_is_a_compatible_change(now, is_compatible):
    assert (not broken_lines({"f(a, b=1, *, c=2)"}, {now})) == is_compatible


@pytest.mark.parametrize("module", list(public_modules()), ids=lambda module: module.__name__)
def test_a_public_module_shows_only_what_it_exports(module):
    submodules = {each.__name__.removeprefix(f"{module.__name__}.") for each in public_modules(module)}
    assert set(filter(is_public, dir(module))) - submodules == set(module.__all__) - submodules


def test_copies_of_a_built_in_are_that_built_in():
    assert pickle.loads(pickle.dumps(lf.plus)) is lf.plus
    assert copy.deepcopy(lf.multiplies) is lf.multiplies


@pytest.mark.parametrize("error", [lf.Error("why"), lf.TraceError("why"), lf.AxisError(3, 2)])
def test_errors_go_by_their_public_names(error):
    assert type(error).__module__ == "lanefold"
    restored = pickle.loads(pickle.dumps(error))
    assert (type(restored), str(restored)) == (type(error), str(error))
