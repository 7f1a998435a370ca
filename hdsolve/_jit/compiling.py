"""Compiling on a thread of its own, so that the caller can hear Ctrl-C meanwhile.

Python runs no signal handler while a thread is inside LLVM, and one call there can take many seconds.
"""

import logging
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from hdsolve._jit.clock import CLOCK

_POLL_SECONDS = 0.02


class CompilingCancelled(KeyboardInterrupt):
    """Ctrl-C came while a kernel was being compiled, so the kernel did not run."""


class _Compilation(threading.Thread):
    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(name="hdsolve compiling")
        self._work = work
        self.missed_cache = False
        self.cancelled = False
        self.result: Any = None
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.result = self._work()
        except BaseException as error:
            self.error = error


def off_the_clock(work: Callable[[], Any]) -> Any:
    """The result of `work`, which loads or compiles a kernel. Loading is quick, and is never cancelled."""
    compilation = _Compilation(work)
    with CLOCK.paused():
        compilation.start()
        try:
            while compilation.is_alive() and not (compilation.cancelled and compilation.missed_cache):
                compilation.join(_POLL_SECONDS)
        except KeyboardInterrupt:
            compilation.cancelled = True
            raise
    if compilation.cancelled and compilation.missed_cache:
        logging.getLogger("hdsolve").info("Interrupted while compiling.")
        raise CompilingCancelled
    if compilation.error is not None:
        raise compilation.error
    return compilation.result


def cancel_compiling() -> None:
    """Give up the kernels that are being compiled now. Those that are needed later are still compiled."""
    for compilation in _compilations():
        compilation.cancelled = True


def is_compiling() -> bool:
    return bool(_compilations())


def _compilations() -> list[_Compilation]:
    return [thread for thread in threading.enumerate() if isinstance(thread, _Compilation)]


def note_cache_miss() -> None:
    """Called on the compiling thread, once it is clear that there is nothing to load."""
    thread = threading.current_thread()
    if isinstance(thread, _Compilation):
        thread.missed_cache = True
        _announce()


@cache
def _announce() -> None:
    logging.getLogger("hdsolve").info("Compiling the solver; later runs start from the cache.")


def stop_if_cancelled() -> None:
    """Called on the compiling thread between functions, so that it soon frees the compiler for other kernels."""
    thread = threading.current_thread()
    if isinstance(thread, _Compilation) and thread.cancelled:
        raise CompilingCancelled
