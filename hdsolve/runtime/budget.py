"""Time limits, signals and progress: what every solver asks before it goes on."""

import math
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from types import FrameType
from typing import Any, Self, TypeVar

from hdsolve._jit.clock import CLOCK
from hdsolve._jit.compiling import cancel_compiling
from hdsolve.model.errors import InputError

T = TypeVar("T")
Progress = Callable[[str], None]

POLL_SECONDS = 0.02
# CP-SAT recurses deeply, and Windows refuses a stack of 256 MiB or more.
DEEP_STACK_BYTES = 255 * 2**20


class Budget:
    """How long a solve may run. Inside `with`, Ctrl-C and SIGTERM end the budget instead of the program."""

    def __init__(
        self,
        time_limit: float | None = None,
        progress: Progress | None = None,
        parent: "Budget | None" = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit >= 0):
            raise InputError(f"the time limit is {time_limit!r}; give a number of seconds, 0 or more")
        self._start = CLOCK.now()
        self._deadline = math.inf if time_limit is None else self._start + time_limit
        self._progress = progress
        self._parent = parent
        self._stopped = False
        self._interrupted = False
        self._previous_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is not threading.main_thread():
            return self
        heard = [signal.SIGINT]
        # A program that has a plan of its own for SIGTERM keeps it.
        if signal.getsignal(signal.SIGTERM) in (signal.SIG_DFL, signal.default_int_handler):
            heard.append(signal.SIGTERM)
        for number in heard:
            self._previous_handlers[number] = signal.signal(number, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            if handler is not None:
                signal.signal(number, handler)

    def _interrupt(self, number: int, _frame: FrameType | None) -> None:
        """A second Ctrl-C quits. A second SIGTERM does not: one order to stop often reaches a process twice."""
        if self._interrupted and number == signal.SIGINT:
            raise KeyboardInterrupt
        if not self._interrupted:
            cancel_compiling()
        self._interrupted = True
        self.stop()

    def stop(self) -> None:
        """End the budget now."""
        self._stopped = True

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
        if self._stopped:
            return 0.0
        left = math.inf if self._parent is None else self._parent.remaining
        # Searches ask this all the time, and most budgets have no limit of their own.
        if self._deadline == math.inf:
            return left
        return min(left, max(0.0, self._deadline - CLOCK.now()))

    def spent(self) -> bool:
        return self.remaining <= 0

    def part(self, seconds: float | None = None) -> "Budget":
        """A budget for one phase, which ends after `seconds` or with this one."""
        return Budget(seconds, self._progress, self)

    @property
    def has_audience(self) -> bool:
        """Whether anyone sees what is reported."""
        return self._progress is not None

    def report(self, line: str) -> None:
        """Tell whoever is watching where the solve stands."""
        if self._progress is not None:
            self._progress(line)

    def watch(self, work: Callable[[], T], stop_work: Callable[[], None]) -> T:
        """Run a library's own search on a thread with a deep stack, and call `stop_work` once the budget ends."""
        with ThreadPoolExecutor(1) as thread:
            usual = threading.stack_size(DEEP_STACK_BYTES)
            try:
                future = thread.submit(work)
            finally:
                threading.stack_size(usual)
            while not wait([future], POLL_SECONDS).done:
                if self.spent():
                    stop_work()
            return future.result()
