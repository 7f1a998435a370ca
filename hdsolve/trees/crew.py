"""One search on many workers.

A master runs the search as it would alone. Helpers take over parts that it has not reached, and leave what
they prove in its cache. The master never waits for a helper, so neither the value nor the proof's validity
depends on how many there are, or on whether they come back.
"""

import logging
import shutil
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import IO, Any, NamedTuple, Protocol, Self

from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.trees.cache import Cache, new_cache

# A search that ends sooner never starts a helper.
SOLO_SECONDS = 0.05
_LEAST_REMOTE_SECONDS, _REMOTE_SECONDS = 0.5, 10.0
_REMOTE_BYTES = 2**23
_SAVED_BYTES = 2**28
_SPOOL_BYTES = 2**24


class Engine(Protocol):
    """A search that runs in slices of a few milliseconds, on one thread at a time."""

    def start(self, job: Any) -> None:
        """Drop the current job for another."""

    def advance(self) -> bool:
        """Run one slice; say whether the job is finished."""

    def result(self) -> Any:
        """What the finished job found."""

    def take_lemmas(self) -> bytes:
        """The lines of proof made since the last call."""

    def lend(self, workers: int) -> Any:
        """A job that the search will probably need done, or None."""

    def needs(self, job: Any) -> bool:
        """Whether a lent job still lies ahead."""

    def settle(self, job: Any, result: Any) -> None:
        """Take in the result of a lent job."""


class Journal:
    """Lines of proof that wait for their claim, which cannot be stated before the search ends."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()

    def add(self, lines: bytes) -> None:
        with self._lock:
            self._file.write(lines)

    def chunks(self) -> Iterator[bytes]:
        self._file.seek(0)
        while chunk := self._file.read(_SPOOL_BYTES):
            yield chunk

    def copy_to(self, proof: Proof) -> None:
        for chunk in self.chunks():
            proof.write(chunk)

    def blobs(self, name: str) -> Iterator[tuple[str, bytes]]:
        return ((f"{name}/{number}", chunk) for number, chunk in enumerate(self.chunks()))

    def restore(self, archive: zipfile.ZipFile, name: str) -> None:
        for entry in archive.namelist():
            if entry.startswith(f"{name}/"):
                blob: IO[bytes]
                with archive.open(entry) as blob:
                    shutil.copyfileobj(blob, self._file)

    def __del__(self) -> None:
        self._file.close()


class _Report(NamedTuple):
    """What a helper hands back. One that shares the master's memory has no records or lemmas to send."""

    result: Any
    records: bytes = b""
    lemmas: bytes = b""


class _Loan(NamedTuple):
    job: Any
    future: Future[_Report]
    recalled: threading.Event


class Crew:
    """A master and the helpers that a run's pool allows. `make_engine` must be picklable."""

    def __init__(self, run: Run, make_engine: Callable[[Cache], Engine], memory: int) -> None:
        self._run, self._make_engine, self._memory = run, make_engine, memory
        self.cache, self.journal = new_cache(memory), Journal()
        self.master = make_engine(self.cache)
        self._helpers = 0 if run.pool is None else run.pool.size - run.pool.local
        self._idle: list[Engine] = []
        self._loans: list[_Loan] = []
        self._shared: Any = None
        self._solo_until = run.budget.seconds + SOLO_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.recall()

    def solve(self, job: Any, tick: Callable[[], bool] = lambda: True) -> Any:
        """The result of a job; None if the budget ends or `tick`, called between slices, says to stop."""
        self.master.start(job)
        try:
            while not self._run.budget.spent():
                finished = self.master.advance()
                self.journal.add(self.master.take_lemmas())
                if finished:
                    return self.master.result()
                if not tick():
                    break
                if self._helpers and self._run.budget.seconds >= self._solo_until:
                    self._collect()
                    self._lend()
            return None
        finally:
            self.recall()

    def recall(self) -> None:
        """Stop the local helpers, so that the journal proves all that the cache holds."""
        if self._run.pool is not None and self._run.pool.local:
            for loan in self._loans:
                loan.recalled.set()
            for loan in self._loans:
                loan.future.result()
            self._collect()

    def blobs(self) -> Iterator[tuple[str, bytes]]:
        """What a checkpoint needs for the search to skip the work done so far."""
        self.recall()
        yield "records", self.cache.export_records(_SAVED_BYTES)
        yield from self.journal.blobs("lemmas")

    def restore(self, archive: zipfile.ZipFile) -> None:
        self.cache.import_records(archive.read("records"))
        self.journal.restore(archive, "lemmas")

    def _collect(self) -> None:
        loans, self._loans = self._loans, []
        for loan in loans:
            if loan.future.done():
                self._take_in(loan)
            else:
                self._loans.append(loan)
                if not self.master.needs(loan.job):
                    loan.recalled.set()

    def _take_in(self, loan: _Loan) -> None:
        try:
            report = loan.future.result()
        except Exception as error:
            if self._run.pool is not None and self._run.pool.local:
                raise
            self._lose_helper(error)
            return
        if report.records:
            self.cache.import_records(report.records)
        self.journal.add(report.lemmas)
        if report.result is not None:
            self.master.settle(loan.job, report.result)

    def _lose_helper(self, error: Exception) -> None:
        logging.getLogger("hdsolve").warning("A worker failed (%r); the search goes on without it.", error)
        self._helpers = max(0, self._helpers - 1)

    def _lend(self) -> None:
        pool = self._run.pool
        while pool and len(self._loans) < self._helpers:
            if (job := self.master.lend(self._helpers + 1)) is None:
                return
            recalled = threading.Event()
            if pool.local:
                self._loans.append(_Loan(job, pool.executor.submit(self._help, job, recalled), recalled))
                continue
            # Nothing can stop a remote job, so it must be short beside the run that it may outlast.
            budget = self._run.budget
            seconds = min(_REMOTE_SECONDS, budget.remaining, max(_LEAST_REMOTE_SECONDS, budget.seconds / 4))
            try:
                self._shared = self._shared or pool.share(self._make_engine)
                future = pool.executor.submit(_help_from_afar, self._shared, self._memory, job, seconds)
                self._loans.append(_Loan(job, future, recalled))
            except Exception as error:
                self._lose_helper(error)

    def _help(self, job: Any, recalled: threading.Event) -> _Report:
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = self._make_engine(self.cache)
        result = _work(engine, job, self.journal.add, recalled.is_set)
        self._idle.append(engine)
        return _Report(result)


def _work(engine: Engine, job: Any, keep: Callable[[bytes], None], stop: Callable[[], bool]) -> Any:
    engine.start(job)
    while not stop():
        finished = engine.advance()
        keep(engine.take_lemmas())
        if finished:
            return engine.result()
    return None


def _help_from_afar(make_engine: Callable[[Cache], Engine], memory: int, job: Any, seconds: float) -> _Report:
    """Do a job from an empty cache, so that its report cites no lemma of a job whose own report was lost."""
    cache, deadline = new_cache(memory), time.monotonic() + seconds
    lemmas: list[bytes] = []
    result = _work(make_engine(cache), job, lemmas.append, lambda: time.monotonic() > deadline)
    return _Report(result, cache.export_records(_REMOTE_BYTES), b"".join(lemmas))
