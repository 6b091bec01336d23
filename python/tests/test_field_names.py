"""NumPy allows field names that C++ has other uses for."""

import lanefold as lf
import numpy as np
import pytest

KEYWORDS = ["typename", "typedef", "sizeof", "nullptr", "co_await", "bitand", "typeof", "int32_t", "class"]
MACROS = ["NULL", "errno", "linux", "unix", "EOF", "assert", "INT_MAX", "offsetof", "defined", "threadIdx"]
OTHERS = ["a b", "_x", "field_0", "LANEFOLD_JIT", "x" * 300, "lanefold", "lanefold_user", "std", "record_0"]


def numbered(names):
    dtype = [(name, "i4") for name in names] + [("last", "f2"), ("end", "f2")]
    return np.array([(*range(1, len(names) + 1), 0, 0)] * 2, dtype)


def test_source_knows_a_macro_by_its_name_and_a_keyword_by_its_position():
    items = numbered(["typename", "NULL", "field_0", "class"])
    entry = "[](auto x) { return 1000 * x.field_0_ + 100 * x.NULL + 10 * x.field_0 + x.field_3; }"
    assert lf.transform(items, op=lf.Op(entry, result=np.int32)).tolist() == [1234, 1234]


@pytest.mark.parametrize("names", [KEYWORDS, MACROS, OTHERS], ids=["keywords", "macros", "others"])
def test_any_name_works_with_a_built_in_op(names):
    assert lf.inclusive_scan(numbered(names))[1].tolist() == (*range(2, 2 * len(names) + 1, 2), 0, 0)


def test_any_name_works_in_a_python_op():
    items = numbered(KEYWORDS + MACROS + OTHERS)
    assert lf.transform(items, op=lambda x: x).tolist() == items.tolist()
    assert lf.transform(items, op=lambda x: 100 * x.typename + x.NULL).tolist() == [110, 110]
