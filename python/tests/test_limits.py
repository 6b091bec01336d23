"""A tree whose parts are shared is measured before it is expanded. Expanded, these would never finish."""

import lanefold as lf
import numpy as np
import pytest

ITEMS = np.arange(3)


def nested(start, double, depth=31):
    for _ in range(depth):
        start = double(start)
    return start


@pytest.mark.parametrize("leaf", [ITEMS, lf.CountingIterator()])
@pytest.mark.parametrize("kind", [lf.ZipIterator, lf.PermutationIterator])
@pytest.mark.parametrize(
    "use",
    [
        lf.inclusive_scan,
        lf.merge_sort,
        lambda tree: tree.dtype,
        lambda tree: lf.reduce(tree, axis=0),
        lambda tree: lf.reduce(ITEMS, init=tree),
        lambda tree: lf.transform(ITEMS, op=lf.identity, out=tree),
    ],
)
def test_iterator_tree_is_refused(leaf, kind, use):
    with pytest.raises(lf.UnsupportedError, match="number of nodes"):
        use(nested(leaf, lambda part: kind(part, part)))


def test_long_chain_of_iterators_is_refused():
    with pytest.raises(lf.UnsupportedError, match="depth"):
        lf.reduce(nested(ITEMS, lf.ReverseIterator, 2000))


@pytest.mark.parametrize("use", [lf.ConstantIterator, lambda value: lf.reduce(ITEMS, init=value)])
def test_tree_of_tuples_is_refused(use):
    with pytest.raises(lf.UnsupportedError, match="tuple"):
        use(nested(1, lambda member: (member, member)))


def test_tree_of_callees_is_refused():
    op = nested(lf.negate, lambda callee: lf.Op("f", result=int, callees={"f": callee, "g": callee}))
    with pytest.raises(lf.UnsupportedError, match="number of ops"):
        lf.transform(ITEMS, op=op)


def test_shared_linked_code_is_compared_once():
    def tree(source):
        return nested(lf.LinkedCode(source), lambda needed: lf.LinkedCode("", code=[needed, needed]))

    assert len({tree("int a;"), tree("int a;"), tree("int b;")}) == 2
