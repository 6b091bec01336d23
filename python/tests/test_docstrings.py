"""Each public call has an example, which runs with `np`, `lf` and `compute` imported."""

import doctest
import inspect

import lanefold as lf
import numpy as np
import pytest
from lanefold import compute

MODULES = (lf, lf.cache, compute, compute.op, compute.types)
PUBLIC = {
    getattr(module, name): f"{module.__name__}.{name}"
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}
DOCUMENTED = [each for each in PUBLIC if inspect.isfunction(each) or ">>>" in (each.__doc__ or "")]


@pytest.mark.parametrize("documented", DOCUMENTED, ids=PUBLIC.get)
def test_the_example_gives_what_it_shows(documented):
    names = {"np": np, "lf": lf, "compute": compute}
    example = doctest.DocTestParser().get_doctest(documented.__doc__, names, PUBLIC[documented], None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted, "its docstring needs an example"
    assert not outcome.failed
