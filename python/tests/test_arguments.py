"""A mistake in a plain argument gets an error that names the argument."""

import os

import lanefold as lf
import numpy as np
import pytest

ITEMS = np.array([1, 2, 3])


def summing_plan():
    return lf.plan(lf.reduce, ITEMS, init=0)


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: lf.Target(options="-O2"), TypeError, r"write \['-O2'\]"),
        (lambda: lf.Target(options=[2]), TypeError, "`options`"),
        (lambda: lf.Target(arch=90), TypeError, "`arch`"),
        (lambda: lf.Target(prelude="int a;\0 int b;"), lf.InvalidError, "`prelude`.*NUL"),
        (lambda: lf.Target("simulator", seed=-1), lf.InvalidError, "`seed`"),
        (lambda: lf.Op(abs, result=int), TypeError, "`entry`"),
        (lambda: lf.Op("f", "\0", result=int), lf.InvalidError, "`source`.*NUL"),
        (lambda: lf.Op("f", result=int, code=["int f();"]), TypeError, "`code`.*LinkedCode"),
        (lambda: lf.Op("f", result=int, callees={"g": abs}), TypeError, "callee"),
        (lambda: lf.Op("f", result=int, overloads={"host": lf.plus}), TypeError, "overload"),
        (lambda: lf.Kernel("f", callees={"g": abs}), TypeError, "callee"),
        (lambda: lf.LinkedCode("int f();", code=["int g();"]), TypeError, "`code`"),
        (lambda: lf.plan(lf.Kernel("f"), gird=1), TypeError, "gird"),
        (lambda: lf.TakeIterator(ITEMS, -1), lf.InvalidError, "length"),
        (lambda: lf.StridedIterator(ITEMS, 2**70), lf.InvalidError, "stride"),
        (lambda: lf.reduce(ITEMS, backend=""), lf.InvalidError, "back end"),
        (lambda: lf.reduce(ITEMS, backend=["host"]), lf.InvalidError, "back end"),
        (lambda: lf.reduce(ITEMS, stream=2**70), lf.InvalidError, "stream"),
        (lambda: lf.radix_sort(ITEMS, bit_range=3), lf.InvalidError, "`bit_range`"),
        (lambda: lf.cache.configure(max_bytes=-1), lf.InvalidError, "`max_bytes`"),
        (lambda: lf.cache.configure(max_bytes=0), lf.InvalidError, "`max_bytes`"),
        (lambda: summing_plan().save("sm_80"), TypeError, r"write \['sm_80'\]"),
        (lambda: summing_plan().scratch_bytes(2**70), lf.InvalidError, "count"),
        (lambda: summing_plan().resident_blocks(32, shared_bytes=-1), lf.InvalidError, "`shared_bytes`"),
        (lambda: summing_plan().resident_blocks(2**40), lf.InvalidError, "grid or block"),
    ],
)
def test_mistake_is_named(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_linked_code_takes_any_bytes():
    assert {lf.LinkedCode(bytearray(b"int f();"))} == {lf.LinkedCode("int f();")}


def test_a_cache_folder_need_not_be_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    lf.cache.configure(folder=folder)
    try:
        assert lf.cache.info().folder == folder
    finally:
        lf.cache.configure()
