"""Only our own compiling is off the clock, and Ctrl-C does not wait for it."""

import signal
import threading
import time

import numba
import pytest
from numba.core.compiler_lock import global_compiler_lock

from hdsolve._jit import compiling
from hdsolve._jit.clock import CLOCK
from hdsolve.runtime.budget import Budget


def clock_moves():
    before = CLOCK.now()
    time.sleep(0.002)
    return CLOCK.now() > before


def test_the_clock_stands_still_for_our_compiling():
    assert not compiling.off_the_clock(clock_moves)
    assert clock_moves()


def test_a_users_own_compiling_leaves_the_clock_alone():
    """One that began before hdsolve was imported, and ended after, once stopped the clock for good."""
    with global_compiler_lock:
        assert clock_moves()
    assert numba.njit(lambda x: x + 1)(1) == 2
    assert clock_moves()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait_while_the_compiler_is_still_busy(number):
    release = threading.Event()
    stopped = threading.Event()

    def slow_compile():
        compiling.note_cache_miss()
        signal.raise_signal(number)
        release.wait(60)
        with pytest.raises(compiling.CompilingCancelled):
            compiling.stop_if_cancelled()
        stopped.set()

    with Budget() as budget, pytest.raises(compiling.CompilingCancelled):
        compiling.off_the_clock(slow_compile)
    assert budget.interrupted
    assert compiling.is_compiling()
    release.set()
    assert stopped.wait(60)


def test_a_signal_lets_a_kernel_load():
    def load():
        signal.raise_signal(signal.SIGINT)
        time.sleep(0.1)
        return "loaded"

    with Budget() as budget:
        assert compiling.off_the_clock(load) == "loaded"
    assert budget.interrupted
