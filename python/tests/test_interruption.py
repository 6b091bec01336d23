"""Signal handlers run during a long call on the CPU, and one that raises stops it."""

import contextlib
import signal

import lanefold as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SLOW_IDENTITY = "[](int64_t x) { for (volatile int i = 0; i < 2000 * (x > 0); i = i + 1) {} return x; }"


@contextlib.contextmanager
def alarm(handler):
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize(("backend", "count"), [("host", 2**50), ("simulator", 2**31)])
def test_ctrl_c_stops_a_scan_and_the_next_call_works(backend, count):
    def scan(count):
        total = np.zeros(1, np.int64)
        items = lf.TransformIterator(lf.CountingIterator(np.int64(0)), lf.Op(SLOW_IDENTITY, result=np.int64))
        lf.inclusive_scan(items, out=lf.DiscardIterator(), count=count, total=total, backend=backend)
        return total[0]

    scan(1)
    with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler):
        scan(count)
    assert scan(1000) == 499_500


def test_ctrl_c_is_seen_once_the_calling_thread_has_done_its_share():
    entry = "[](int64_t x) { for (volatile int i = 0; i < 20000 * (x >> 20); i = i + 1) {} return true; }"
    done = np.zeros(2**21, bool)

    def mark(out):
        lf.transform(np.arange(out.size), op=lf.Op(entry, result=np.bool_), out=out)

    mark(done[:2])
    with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler):
        mark(done)
    assert not done[-1]


def test_a_handler_that_returns_lets_the_call_go_on():
    slow = lf.Op(SLOW_IDENTITY, result=np.int64)
    items, sums = np.arange(300_000), []
    lf.transform(items[:1], op=slow)
    lf.reduce(items)
    with alarm(lambda *_: sums.append(lf.reduce(items))):
        assert_array_equal(lf.transform(items, op=slow), items)
    assert sums == [items.sum()]
