"""Functions that cannot be traced, by way of numba-cuda."""

import lanefold as lf
import numpy as np
import pytest
from lanefold._tracing import numba_fallback, translate

pytestmark = pytest.mark.skipif(not numba_fallback.is_installed(), reason="needs numba-cuda")
on_gpu = pytest.mark.parametrize("device", [pytest.param("cuda", marks=pytest.mark.gpu)], indirect=True)

I64 = np.dtype(np.int64)


@lf.struct
class Orbit:
    start: np.int32
    steps: np.int64


def halve_or_grow(x):
    return 3 * x + 1 if x % 2 else x // 2


def steps_down_to(floor):
    def follow(orbit: Orbit) -> Orbit:
        x, steps = np.int64(orbit.start), orbit.steps
        while x > floor:
            x, steps = halve_or_grow(x), steps + 1
        return Orbit(orbit[0], steps)

    return follow


def euclid(a, b):
    while b:
        a, b = b, a % b
    return a


def test_the_code_links_and_is_inlined():
    if not lf.is_available("cuda"):
        pytest.importorskip("nvidia", reason="needs NVRTC")
    orbits = np.zeros(1, Orbit.dtype)
    plan = lf.plan(lf.transform, orbits, op=steps_down_to(1), backend=lf.Target("cuda", arch="sm_90"))
    assert "lanefold_numba" in plan.ptx
    assert "call.uni" not in plan.linked_ptx
    assert "st.global" in plan.linked_ptx


def test_a_changed_capture_is_not_missed():
    def code(floor):
        return translate(steps_down_to(floor), (Orbit.dtype,), backend="cuda").code

    assert code(1) == code(1) != code(4)


def test_an_error_gives_both_reasons():
    with pytest.raises(lf.TraceError, match=r"(?s)sorted is not among.*numba-cuda cannot compile it either"):
        translate(lambda x: sorted(x), (I64,), backend="cuda")


def test_the_host_has_no_fallback():
    with pytest.raises(lf.TraceError, match="depends on the data"):
        translate(euclid, (I64, I64), backend="host")


@on_gpu
def test_a_search_of_a_captured_array(device):
    values = device.array([0, 5, 50])
    for edges, expected in [([1, 10, 100], [0, 1, 2]), ([6, 60, 600], [0, 0, 1])]:
        assert device.numpy(lf.transform(values, op=first_above(device.array(edges)))).tolist() == expected


def first_above(edges):
    def search(value):
        position = 0
        while edges[position] <= value:
            position += 1
        return position

    return search


def halved_until_small(x):
    while x > 1e30:
        x /= 2
    return int(x)


def test_only_an_op_that_can_fail_reports():
    def can_report(op, *dtypes):
        return "::report(" in translate(op, tuple(map(np.dtype, dtypes)), backend="cuda").source

    assert can_report(first_above(np.arange(3)), "i8")
    assert can_report(halved_until_small, "f8")
    assert not can_report(euclid, "i8", "i8")


@on_gpu
def test_an_index_or_a_float_out_of_range_is_an_error(device):
    search = first_above(device.array([1, 10, 100]))
    for op, bad, good, expected in [(search, 100, 50, 2), (halved_until_small, 1e40, 2.5, 2)]:
        with pytest.raises(lf.InvalidError, match="out of range, or a float"):
            lf.transform(device.array([good, bad]), op=op)
        assert device.numpy(lf.transform(device.array([good]), op=op)).tolist() == [expected]


@on_gpu
def test_loops_that_depend_on_the_data(device):
    orbits = device.array([(1, 0), (6, 0), (27, 100)], Orbit.dtype)
    assert device.numpy(lf.transform(orbits, op=steps_down_to(1))).tolist() == [(1, 0), (6, 8), (27, 211)]
    assert device.numpy(lf.transform(orbits, op=steps_down_to(4))).tolist() == [(1, 0), (6, 1), (27, 209)]
    divisors = lf.inclusive_scan(device.array([360, 84, 30, 7]), op=euclid)
    assert device.numpy(divisors).tolist() == [360, 12, 6, 1]
