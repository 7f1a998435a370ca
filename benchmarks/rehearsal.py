"""An estimate of a search on cores that the machine does not have.

Every job really runs, one at a time, and its processor time is measured. The search sees it finish when it would
have on so many cores, and so splits its work as it would there. What the search does between jobs is charged in
full. Neither memory bandwidth, nor Python's lock, nor a network is modelled.
"""

import heapq
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.harness import Figure, at_least
from hdsolve.runtime import jobs
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers

_SLICE_SECONDS = 0.05
_TURNS = "take_turn", "_turn_here"


class Rehearsal(NamedTuple):
    answer: Any
    seconds: float  # On the imagined cores.
    set_up: float  # The part of those before the first turn was handed out.
    work: float  # The processor time of the whole run.
    turn_work: float  # That of its turns.


class _ImaginedCores(Executor):
    def __init__(self, cores: int) -> None:
        self.turn_work = 0.0
        self.first_turn = 0.0
        self.last_seen = 0.0  # Reading the clock takes a system call, which asking a real future does not.
        self._free_from = [0.0] * cores
        self._zero = time.process_time()

    def now(self) -> float:
        self.last_seen = time.process_time() - self._zero
        return self.last_seen

    def pass_time(self, until: float) -> None:
        self._zero -= max(0.0, until - self.now())
        self.last_seen = max(self.last_seen, until)

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        now = self.now()
        result = job(*arguments)
        seconds = self.now() - now
        if getattr(job, "__name__", None) in _TURNS:
            self.first_turn = self.first_turn or now
            self.turn_work += seconds
        self._zero += seconds
        self.last_seen = now
        end = max(now, heapq.heappop(self._free_from)) + seconds
        heapq.heappush(self._free_from, end)
        future = _ImaginedFuture(self, end)
        future.set_result(result)
        return future

    def wait(
        self, futures: Collection["_ImaginedFuture"], timeout: float = _SLICE_SECONDS, *_: object
    ) -> None:
        """Move the clock on until a job has ended. The search's last wait, which has no timeout, is for jobs that it
        has told to stop, and those take one more slice.
        """
        if futures:
            self.pass_time(min(self.now() + timeout, *(future.end for future in futures)))


class _ImaginedFuture(Future[Any]):
    """A job that has run, but whose result is not there before its imagined end."""

    def __init__(self, machine: _ImaginedCores, end: float) -> None:
        super().__init__()
        self.end = end
        self._machine = machine

    def done(self) -> bool:
        return self.end <= self._machine.last_seen

    def result(self, timeout: float | None = None) -> Any:
        self._machine.pass_time(self.end)
        return super().result(timeout)


def estimated_speed_up(name: str, rehearsal: Rehearsal, alone: float) -> Iterator[Figure]:
    """For 256 cores, against the seconds of a run on one core."""
    seconds = rehearsal.seconds
    yield Figure(
        f"{name}: one core; all the work; the time on 256 cores; of that, set-up",
        f"{alone:.3g} s; {rehearsal.work:.3g} s; {seconds:.3g} s; {rehearsal.set_up:.3g} s",
    )
    yield at_least(f"{name}: estimated speed-up on 256 cores", alone / seconds, 100)
    yield Figure(
        f"{name}: cores kept busy after set-up", f"{rehearsal.turn_work / (seconds - rehearsal.set_up):.3g}"
    )


def rehearse(solve: Callable[[Run], Any], cores: int) -> Rehearsal:
    """Solve as so many cores would."""
    started = time.process_time()
    machine = _ImaginedCores(cores)
    workers = Workers(cores)
    workers.threads = machine
    with mock.patch.object(jobs, "wait", machine.wait):
        answer = solve(Run(workers=workers))
    return Rehearsal(
        answer=answer,
        seconds=machine.now(),
        set_up=machine.first_turn,
        work=time.process_time() - started,
        turn_work=machine.turn_work,
    )
