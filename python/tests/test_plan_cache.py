"""What the cache of plans notices, and what it lets go."""

import os
import weakref

import lanefold as lf
import numpy as np
import pytest
from lanefold._runtime import plan_cache, toolkit


def add_amount(device, source, *options):
    op = lf.Op("[](int x) { return x + amount; }", source=source, result=np.int32)
    target = lf.Target(str(device), options=options)
    return device.numpy(lf.transform(device.array([1], np.int32), op=op, backend=target))[0]


@pytest.mark.parametrize(
    "source", ['#include "outer.hpp"', "#define NAME <outer.hpp>\n#include NAME"], ids=["plain", "by macro"]
)
def test_an_edited_header_is_noticed(device, tmp_path, source):
    (tmp_path / "outer.hpp").write_text('#include "inner.hpp"')
    inner = tmp_path / "inner.hpp"
    for amount in (1, 2):
        inner.write_text(f"constexpr int amount = {amount};")
        os.utime(inner, (0, 0))
        assert add_amount(device, source, f"-I{tmp_path}") == 1 + amount

    compiles = lf.compile_count()
    assert add_amount(device, source, f"-I{tmp_path}") == 3
    assert lf.compile_count() == compiles


def test_a_header_that_now_comes_first_is_noticed(device, tmp_path, monkeypatch):
    folders = {amount: tmp_path / str(amount) for amount in (1, 2, 3)}
    for folder in folders.values():
        folder.mkdir()

    def define(amount):
        (folders[amount] / "amount.hpp").write_text(f"constexpr int amount = {amount};")

    define(1)
    monkeypatch.setenv("LANEFOLD_INCLUDE_PATH", f"{folders[2]}:{folders[1]}")
    assert add_amount(device, "#include <amount.hpp>") == 2
    define(2)
    assert add_amount(device, "#include <amount.hpp>") == 3
    define(3)
    monkeypatch.setenv("LANEFOLD_INCLUDE_PATH", str(folders[3]))
    assert add_amount(device, "#include <amount.hpp>") == 4


def test_old_plans_go_unless_the_program_holds_them():
    items = np.arange(3)

    def plan(seed):  # Each seed is another plan of the same code.
        return lf.plan(lf.inclusive_scan, items, backend=lf.Target("simulator", seed=seed))

    held = plan(0)
    dropped = weakref.ref(plan(1))
    assert plan(1) is dropped()
    for seed in range(plan_cache._MOST_PLANS):
        plan(2 + seed)
    assert dropped() is None
    assert plan(0) is held


@pytest.mark.parametrize("has_toolkit", [True, False])
def test_the_library_is_offered_the_nvrtc_of_every_wheel(tmp_path, monkeypatch, has_toolkit):
    wheels = [tmp_path / "nvidia/cu13/lib/libnvrtc.so.13", tmp_path / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"]
    for library in wheels:
        library.parent.mkdir(parents=True)
        library.touch()
    monkeypatch.setattr("sys.path", [str(tmp_path)])
    monkeypatch.setattr(toolkit, "_toolkit_has_nvrtc", lambda: has_toolkit)
    monkeypatch.setenv("LANEFOLD_NVRTC", "")
    toolkit.find_nvrtc.__wrapped__()
    assert os.environ["LANEFOLD_NVRTC"] == (":" if has_toolkit else "") + ":".join(map(str, wheels))
