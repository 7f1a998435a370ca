"""One depth-first search on many workers, by speculation.

A master runs the search as it would alone. Helpers take over parts that it has not reached, and leave what
they prove in its cache, as in the shared-table searches of game programs. The master never waits for a helper,
so neither the value nor the proof's validity depends on how many there are, or on whether they come back.
"""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from hdsolve.runtime.driver import Steps
from hdsolve.runtime.engines import SAVED_CACHE_BYTES, EngineFactory
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool

# Nothing can stop a remote job, so it is short beside the run that it may outlast.
_LEAST_REMOTE_SECONDS = 0.5
_MOST_REMOTE_SECONDS = 10.0
_REMOTE_CACHE_BYTES = 2**23


class Engine(Protocol):
    """A search that runs in slices of a few milliseconds, on one thread at a time."""

    def start(self, job: Any) -> None:
        """Drop the current job for another."""

    def advance(self) -> bool:
        """Run one slice; say whether the job is finished."""

    def result(self) -> Any:
        """What the finished job found."""

    def take_lemmas(self) -> bytes:
        """The proof that was made since the last call."""

    def split_off(self, workers: int) -> Any:
        """A job that the search will probably need done, or None."""

    def needs(self, job: Any) -> bool:
        """Whether a job that was split off still lies ahead."""

    def merge(self, job: Any, result: Any) -> None:
        """Take in the result of a job that was split off."""


E = TypeVar("E", bound=Engine)


class _Ticket(NamedTuple):
    job: Any
    is_unwanted: threading.Event


class _Report(NamedTuple):
    """What a helper hands back. One that shares the master's memory has no records or lemmas to send."""

    result: Any
    records: bytes = b""
    lemmas: bytes = b""


class HelperPool(Generic[E]):
    """A master, and the helpers that a run's workers allow once `solo_seconds` have passed.

    Attributes:
        lemmas: the proof of all that the cache holds.
        merged_jobs: how many results of helpers the master has taken in.
    """

    def __init__(self, run: Run, factory: EngineFactory[E], solo_seconds: float) -> None:
        self.cache = factory.new_cache()
        self.master = factory.new_engine(self.cache)
        self.lemmas = Spool()
        self.merged_jobs = 0
        self._run = run
        self._factory = factory
        self._shared_factory = Shared(factory)
        self._queue: JobQueue[_Ticket] = JobQueue(run.workers, redo_lost=False)
        self._idle_engines: list[E] = []
        self._solo_until = run.budget.seconds + solo_seconds

    def solve(self, job: Any, keep_going: Callable[[], bool] = lambda: True) -> Steps[Any]:
        """The result of a job, or None if `keep_going`, which is asked after each slice, says to stop."""
        self.master.start(job)
        try:
            while True:
                yield
                is_finished = self.master.advance()
                self.lemmas.add(self.master.take_lemmas())
                if is_finished:
                    return self.master.result()
                if not keep_going():
                    return None
                if self._run.budget.seconds >= self._solo_until:
                    self._collect()
                    self._hand_out()
        finally:
            self.stop_helpers()

    def stop_helpers(self) -> None:
        """Stop the helpers that share the cache, so that `lemmas` proves all that it holds."""
        if self._queue:
            for ticket in self._queue.tickets:
                ticket.is_unwanted.set()
            self._queue.wait_here()
            self._collect()

    def saved_cache(self) -> Iterator[bytes]:
        """The cache, for a snapshot. Stop the helpers first."""
        yield self.cache.export_records(SAVED_CACHE_BYTES)

    def close(self) -> None:
        self._queue.cancel()

    def _collect(self) -> None:
        for ticket, report in self._queue.collect(patience=0):
            if report is None:
                continue
            if report.records:
                self.cache.import_records(report.records)
            self.lemmas.add(report.lemmas)
            if report.result is not None:
                self.master.merge(ticket.job, report.result)
                self.merged_jobs += 1
        for ticket in self._queue.tickets:
            if not self.master.needs(ticket.job):
                ticket.is_unwanted.set()

    def _hand_out(self) -> None:
        workers = self._run.workers
        is_remote = workers.remote is not None
        # The master takes one of this machine's cores.
        helpers = workers.size if is_remote else workers.cores - 1
        while len(self._queue) < helpers:
            job = self.master.split_off(helpers + 1)
            if job is None:
                return
            ticket = _Ticket(job, threading.Event())
            if is_remote:
                self._queue.submit(ticket, _help_remotely, self._shared_factory, job, self._remote_seconds())
            else:
                self._queue.submit_here(ticket, self._help_here, ticket)

    def _remote_seconds(self) -> float:
        budget = self._run.budget
        return min(_MOST_REMOTE_SECONDS, budget.remaining, max(_LEAST_REMOTE_SECONDS, budget.seconds / 4))

    def _help_here(self, ticket: _Ticket) -> _Report:
        try:
            engine = self._idle_engines.pop()
        except IndexError:
            engine = self._factory.new_engine(self.cache)
        result = _work(engine, ticket.job, self.lemmas.add, ticket.is_unwanted.is_set)
        self._idle_engines.append(engine)
        return _Report(result)


def _help_remotely(factory: EngineFactory[Engine], job: Any, seconds: float) -> _Report:
    """Do a job from an empty cache, so that its report cites no lemma of a job whose own report was lost."""
    cache = factory.new_cache()
    deadline = time.monotonic() + seconds
    lemmas: list[bytes] = []
    result = _work(factory.new_engine(cache), job, lemmas.append, lambda: time.monotonic() > deadline)
    return _Report(result, cache.export_records(_REMOTE_CACHE_BYTES), b"".join(lemmas))


def _work(engine: Engine, job: Any, keep: Callable[[bytes], object], should_stop: Callable[[], bool]) -> Any:
    engine.start(job)
    while not should_stop():
        is_finished = engine.advance()
        keep(engine.take_lemmas())
        if is_finished:
            return engine.result()
    return None
