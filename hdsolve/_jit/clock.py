"""The clock that time limits are measured by."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    """Wall time that stands still while hdsolve's own kernels compile or load."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._pauses = 0
        self._paused_at = 0.0
        self._paused_seconds = 0.0

    def now(self) -> float:
        with self._lock:
            wall = self._paused_at if self._pauses else time.perf_counter()
            return wall - self._paused_seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for the block. Several threads may do so at once."""
        with self._lock:
            if not self._pauses:
                self._paused_at = time.perf_counter()
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._paused_seconds += time.perf_counter() - self._paused_at


CLOCK = Clock()
