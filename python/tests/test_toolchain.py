"""Ops in C++, linked code, custom kernels, plans and the disk cache."""

import sys
import threading

import lanefold as lf
import numpy as np
import pytest

ITEMS = np.array([1, 2, 3])
SHIFT = '__device__ long offset; extern "C" __device__ long shift(long x) { return x + offset; }'
HOPPER = lf.Target(arch="sm_90")


def test_source_knows_structs_by_their_given_names(device):
    step = np.dtype([("a", "i4"), ("b", "i4")])
    compose = "[](step x, step y) { return step{x.a * y.a, y.a * x.b + y.b}; }"
    items = device.array([(2, 1), (3, 0), (1, 4), (2, 1)], step)
    result = lf.inclusive_scan(items, op=lf.Op(compose, result=step, types={"step": step}))
    assert device.numpy(result)["b"].tolist() == [1, 3, 7, 15]


def test_state_holds_values_and_tables_and_causes_no_compile(device):
    look_up = lf.Op("[](const auto& s, int64_t i) { return s.table[i] * s.scale; }", result=np.int64)

    def mapped(table, scale):
        op = look_up.with_state({"table": device.array(table), "scale": scale})
        return device.numpy(lf.transform(device.array([1, 0]), op=op)).tolist()

    assert mapped([5, 6], 1) == [6, 5]
    compiles = lf.compile_count()
    assert mapped([7, 8, 9], 10) == [80, 70]
    assert lf.compile_count() == compiles


def test_overload_calls_a_callee_and_linked_code(device, tmp_path):
    file = tmp_path / "tenfold.cu"
    file.write_text('extern "C" __device__ long tenfold(long x) { return 10 * x; }')
    special = lf.Op(
        "[](long x) { return add(tenfold(x), 1L); }",
        'extern "C" long tenfold(long);',
        result=np.int64,
        code=[lf.LinkedCode(file)],
        callees={"add": lf.plus},
    )
    op = lf.Op("[](long x) { return x; }", result=np.int64, overloads={device: special})
    assert device.numpy(lf.transform(device.array(ITEMS), op=op)).tolist() == [11, 21, 31]


def test_callback_sets_up_the_module(device):
    modules = []

    def set_up(module):
        module.write("offset", np.int64(40).tobytes())
        assert module.read("offset") == np.int64(40).tobytes()
        modules.append(module)

    code = lf.LinkedCode(SHIFT, set_up=set_up)
    op = lf.Op("shift", 'extern "C" long shift(long);', result=np.int64, code=[code])
    assert device.numpy(lf.transform(device.array(ITEMS), op=op)).tolist() == [41, 42, 43]
    with pytest.raises(ValueError, match="only during the callback"):
        modules[0].read("offset")


def test_failing_set_up_fails_the_call(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    code = lf.LinkedCode(SHIFT, set_up=lambda module: module.read("unknown"))
    with pytest.raises(lf.InvalidError):
        lf.transform(ITEMS, op=lf.Op("shift", 'extern "C" long shift(long);', result=np.int64, code=[code]))
    assert "unknown" in str(reported[0].exc_value)


def test_compile_error_cites_the_ops_own_line():
    op = lf.Op("broken", "\nlong broken(long x) { return missing; }", result=np.int64, name="mine.cpp")
    with pytest.raises(lf.CompileError, match=r"mine\.cpp:2"):
        lf.transform(ITEMS, op=op)


def test_custom_kernel(backend):
    source = """
    void shift(int64_t count, auto in, auto out, int64_t by, auto op) {
      const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < count) out[i] = op(in[i], by);
    }"""
    kernel, out = lf.Kernel("shift", source), backend.array([0, 0, 0])
    arguments = (lf.ReverseIterator(backend.array(ITEMS)), lf.Output(out), 10, lf.plus)
    if backend == "host":
        with pytest.raises(lf.UnsupportedError):
            kernel(*arguments, count=3, grid=1, block=32)
        return
    kernel(*arguments, count=3, grid=1, block=(32, 1))
    assert backend.numpy(out).tolist() == [13, 12, 11]


def test_saved_plan_runs_on_slots(device):
    items, out = device.array(ITEMS), device.array([0])
    saved = lf.plan(lf.reduce, items, init=0).save()
    lf.Plan.load(saved, device).compute(items, np.int64(100), out, count=3)
    assert out[0] == 106
    with pytest.raises(lf.InvalidError):
        lf.Plan.load(saved[:-9], device)


def test_loaded_plan_knows_its_back_end():
    saved = lf.plan(lf.reduce, ITEMS, init=0).save()
    assert lf.Plan.load(bytearray(saved)).target.backend == "host"
    with pytest.raises(lf.InvalidError, match="saved for the host back end, not for cuda"):
        lf.Plan.load(saved, "cuda")


def test_plan_for_a_named_architecture_needs_no_gpu():
    try:
        plan = lf.plan(lf.inclusive_scan, ITEMS, backend=HOPPER)
    except lf.UnavailableError:
        pytest.skip("needs NVRTC")
    assert "scan" in plan.source
    assert ".target sm_90" in plan.ptx
    assert plan.resources.registers > 0
    assert lf.is_native(np.float16, HOPPER)
    assert not lf.is_native(np.float16, "host")


def test_disk_cache_fills_and_clears(tmp_path, monkeypatch):
    monkeypatch.delenv("LANEFOLD_CACHE")
    lf.cache.configure(folder=tmp_path / "cache")
    try:
        target = lf.Target("host", prelude="constexpr long base = BASE;", options=["-DBASE=70"])
        op = lf.Op("[](long x) { return base + x; }", result=np.int64)
        assert lf.transform(ITEMS, op=op, backend=target).tolist() == [71, 72, 73]
        assert lf.cache.info().folder == tmp_path / "cache"
        assert lf.cache.info().entry_count > 0
        lf.cache.clear()
        assert lf.cache.info().entry_count == 0
    finally:
        lf.cache.configure()


def test_python_runs_while_a_call_computes():
    # The op raises a flag and waits for this thread's answer, which takes the GIL. It gives up in the end.
    source = """
    bool is_answered(const auto& state, long) {
      volatile int64_t* flags = state.flags;
      flags[0] = 1;
      for (long tries = 0; tries < 20000000000 && flags[1] == 0; ++tries) {}
      return flags[1] != 0;
    }"""
    flags, out = np.zeros(2, np.int64), np.zeros(1, bool)
    op = lf.Op("is_answered", source, result=bool, state={"flags": flags})
    worker = threading.Thread(target=lambda: lf.transform(ITEMS[:1], op=op, out=out))
    worker.start()
    while worker.is_alive() and not flags[0]:
        worker.join(0.01)
    flags[1] = 1
    worker.join()
    assert out[0]
