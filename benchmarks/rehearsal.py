"""An estimate of the haystack search on cores that the machine does not have.

Every job really runs, one at a time, and is timed. The search sees it finish when it would have on so many cores.
What the search does between jobs is charged in full, and memory bandwidth is not modelled.
"""

import heapq
import time
from collections.abc import Callable, Collection
from concurrent.futures import Executor, Future
from itertools import count
from typing import Any
from unittest import mock

from benchmarks.harness import timed
from hdsolve import Table
from hdsolve.haystack.search.orbits import take_turn
from hdsolve.haystack.solver import solve_haystack
from hdsolve.model.problem import Problem
from hdsolve.runtime import jobs
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers
from hdsolve.trees.greedy import greedy_strategy


class _ImaginedCores(Executor):
    def __init__(self, cores: int) -> None:
        self._free_from = [0.0] * cores
        self._order = count()
        self._zero = time.perf_counter()
        self._ends: list[tuple[float, int, Future[Any], Any]] = []

    def now(self) -> float:
        return time.perf_counter() - self._zero

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        start = max(self.now(), heapq.heappop(self._free_from))
        future = Future[Any]()
        result, seconds = timed(lambda: job(*arguments))
        heapq.heappush(self._free_from, start + seconds)
        if job is take_turn:
            self._zero += seconds
            heapq.heappush(self._ends, (start + seconds, next(self._order), future, result))
        else:
            # Greedy, which the search awaits by itself, is charged in full.
            future.set_result(result)
        return future

    def wait(self, futures: Collection[Future[Any]], *_: object) -> None:
        """Move the clock on until a job has ended, and give their results to all that have."""
        if not futures:
            return
        self._zero -= max(0, self._ends[0][0] - self.now())
        while self._ends and self._ends[0][0] <= self.now():
            *_times, future, result = heapq.heappop(self._ends)
            future.set_result(result)


def rehearse(table: Table, cores: int) -> float:
    """The seconds that closing HD would take."""
    machine = _ImaginedCores(cores)
    workers = Workers(cores)
    workers.threads = machine
    with mock.patch.object(jobs, "wait", machine.wait):
        solve_haystack(Problem(table, "max"), Run(workers=workers), greedy_strategy)
    return machine.now()
