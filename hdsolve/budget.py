"""Time limits, Ctrl-C and progress: what every solver asks before it goes on."""

import math
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

import numpy as np

from hdsolve.errors import InputError

T = TypeVar("T")
Progress = Callable[[str], None]

POLL_SECONDS = 0.02
_STACK_BYTES = 512 * 2**20


class Clock:
    """Wall time that stands still while kernels compile or load."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._lost = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.perf_counter()) - self._lost

    def pause(self) -> None:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.perf_counter()
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._lost += time.perf_counter() - self._paused_at


CLOCK = Clock()


class Budget:
    """How long a solve may run. Inside `with`, the first Ctrl-C ends the budget instead of raising.

    Python code polls `spent()`. A long kernel polls `jit.stopped(budget.flag)` and is run by `watch`.
    """

    def __init__(
        self,
        time_limit: float | None = None,
        progress: Progress | None = None,
        parent: "Budget | None" = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit >= 0):
            raise InputError(f"the time limit is {time_limit!r}; give a number of seconds, 0 or more")
        self.flag = np.zeros(1, np.int64)
        self._start = CLOCK.now()
        self._limit = math.inf if time_limit is None else time_limit
        self._progress = progress
        self._parent = parent
        self._interrupted = False
        self._previous_handler: Any = None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._previous_handler = signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        if self._previous_handler is not None:
            signal.signal(signal.SIGINT, self._previous_handler)

    def _interrupt(self, *_: object) -> None:
        if self._interrupted:
            raise KeyboardInterrupt
        self._interrupted = True
        self.flag[0] = 1

    @property
    def interrupted(self) -> bool:
        return self._interrupted or (self._parent is not None and self._parent.interrupted)

    @property
    def seconds(self) -> float:
        """The time used so far, without compiling."""
        return CLOCK.now() - self._start

    @property
    def remaining(self) -> float:
        """Seconds left; infinite without a limit."""
        own = 0.0 if self.flag[0] else max(0.0, self._limit - self.seconds)
        return own if self._parent is None else min(own, self._parent.remaining)

    def spent(self) -> bool:
        if self.remaining <= 0:
            self.flag[0] = 1
        return bool(self.flag[0])

    def part(self, seconds: float | None = None) -> "Budget":
        """A budget for one phase, which ends after `seconds` or with this one."""
        return Budget(seconds, self._progress, self)

    def report(self, line: str) -> None:
        """Tell whoever is watching where the solve stands."""
        if self._progress is not None:
            self._progress(line)

    def watch(self, work: Callable[[], T], tick: Callable[[], None] | None = None) -> T:
        """Run `work` on a thread with a deep stack, while this one keeps `flag` current and hears Ctrl-C."""
        self.spent()
        with ThreadPoolExecutor(1) as pool:
            usual = threading.stack_size(_STACK_BYTES)
            future = pool.submit(work)
            threading.stack_size(usual)
            while not wait([future], POLL_SECONDS).done:
                self.spent()
                if tick is not None:
                    tick()
            return future.result()
