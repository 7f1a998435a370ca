"""An estimate of the haystack search on cores that the machine does not have.

Every job really runs, one at a time, and is timed. The search sees it finish when it would have on so many cores.
What the search does between jobs is charged in full, and memory bandwidth is not modelled.
"""

import heapq
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from itertools import count
from types import SimpleNamespace
from typing import Any
from unittest import mock

from benchmarks.harness import timed
from hdsolve import Table
from hdsolve.haystack.search import driver
from hdsolve.haystack.solver import solve
from hdsolve.model.problem import Problem
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Pool


class _Cores(Executor):
    def __init__(self, cores: int) -> None:
        self._free, self._order, self._zero = [0.0] * cores, count(), time.perf_counter()
        self._ends: list[tuple[float, int, Future[Any], Any]] = []

    def now(self) -> float:
        return time.perf_counter() - self._zero

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        start, future = max(self.now(), heapq.heappop(self._free)), Future[Any]()
        result, seconds = timed(lambda: job(*arguments))
        self._zero += seconds
        heapq.heappush(self._free, start + seconds)
        if job is driver.take_turn:
            heapq.heappush(self._ends, (start + seconds, next(self._order), future, result))
        else:
            # Greedy, which the search awaits by itself: charge all of it.
            self._zero -= seconds
            future.set_result(result)
        return future

    def wait(self, *_: object) -> SimpleNamespace:
        """Move the clock on until a job has ended, and hand over all that have."""
        done = []
        if self._ends:
            self._zero -= max(0, self._ends[0][0] - self.now())
        while self._ends and self._ends[0][0] <= self.now():
            *_times, future, result = heapq.heappop(self._ends)
            future.set_result(result)
            done.append(future)
        return SimpleNamespace(done=done)


def rehearse(table: Table, cores: int) -> float:
    """The seconds that closing HD would take."""
    machine = _Cores(cores)
    with mock.patch.object(driver, "wait", machine.wait):
        solve(Problem(table, "max"), Run(pool=Pool(machine, cores, local=True)))
    return machine.now()
