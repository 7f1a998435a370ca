"""One depth-first search on many workers, as a queue of branches that take short turns.

Branches share bounds in two ways. A better solution lowers the targets of all that it concerns. And what a branch
proves goes into the cache, which threads share, and of which remote turns get the most useful part.
"""

import heapq
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from hdsolve.runtime.branches import PausedStack, SearchBranch
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.engines import SAVED_CACHE_BYTES, EngineFactory
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool

# These three count in a pool's `solo_seconds`. A turn grows with the number that are under way, which bounds the
# rate at which they come back.
_TURN_LENGTH = 2
_LENGTH_PER_BUSY_WORKER = 0.02
# A remote turn starts from a fresh cache, so it is longer. Nothing can stop it, so it is short beside the run.
_LEAST_REMOTE_LENGTH = 25
_MOST_REMOTE_SECONDS = 10.0
_REMOTE_PARTS_OF_RUN = 8
# Jobs grow too, for the same reason.
_SLICES_PER_BUSY_WORKER = 0.1
_RETURNED_CACHE_BYTES = 2**19
_SENT_CACHE_BYTES = 2**22
_SENT_CACHE_SECONDS = 2.0


class PackedLemmas(NamedTuple):
    """Some proof in an engine's own packing, and the most text that it stands for."""

    data: bytes
    text_bytes: int


class PausingEngine(Protocol):
    """A search that runs in slices of a few milliseconds, on one thread at a time."""

    @property
    def work(self) -> int: ...

    def start(self, job: Any) -> None:
        """Drop the current job for another."""

    def resume(self, stack: Any) -> None:
        """Drop the current job for a paused one, which stays as it is."""

    def advance(self) -> bool:
        """Run one slice; say whether the job is finished or waiting."""

    def pause(self) -> PausedStack: ...

    def result(self) -> Any:
        """What the finished job found."""

    def take_lemmas(self) -> PackedLemmas:
        """The proof that was made since the last call."""


E = TypeVar("E", bound=PausingEngine)


class _TurnReport(NamedTuple):
    """A turn that shares the pool's memory has no records or lemmas to send."""

    stack: PausedStack
    work: int
    records: bytes = b""
    lemmas: Sequence[PackedLemmas] = ()


class SplittingPool(Generic[E]):
    """It starts each job on its own `engine`, and spreads it over the workers if it outlasts `solo_seconds`.

    Attributes:
        lemmas: the proof of all that the cache holds.
        incumbent: the best solution of the latest job that was cut off, as an outcome, or None.
        branch_count: how many jobs have been split off.
    """

    def __init__(self, run: Run, factory: EngineFactory[E], solo_seconds: float) -> None:
        self.cache = factory.new_cache()
        self.engine = factory.new_engine(self.cache)
        self.lemmas = Spool(is_packed=True)
        self.incumbent: Any = None
        self.branch_count = 0
        self._run = run
        self._factory = factory
        self._solo_seconds = solo_seconds
        self._shared_factory = Shared(factory)
        self._shared_records = Shared(b"")
        self._records_due = 0.0
        self._queue: JobQueue[SearchBranch] = JobQueue(run.workers, redo_lost=False)
        self._root: SearchBranch | None = None
        self._kept: tuple[Hashable, SearchBranch] | None = None
        self._ready: list[tuple[tuple[int, ...], SearchBranch]] = []
        self._listed: set[SearchBranch] = set()
        self._idle_engines: list[E] = []
        self._spread_work = 0

    @property
    def work(self) -> int:
        """The work of one worker, if all have done their share."""
        return self.engine.work + self._spread_work

    def solve(
        self, job: Any, keep_going: Callable[[], bool] = lambda: True, name: Hashable = None
    ) -> Steps[Any]:
        """The outcome of a job, or None if `keep_going`, which is asked between steps, says to stop.

        If a job with a `name` is cut off, and the next one that has a name has the same, it goes on where it was.
        """
        root = self._take_kept(job, name)
        self._root = root
        self.incumbent = None
        outcome = None
        try:
            if not root.has_spread:
                outcome = yield from self._work_alone(root, keep_going)
            if root.has_spread:
                outcome = yield from self._spread(root, keep_going)
            return outcome
        finally:
            self._leave(root, name, is_cut_off=outcome is None)

    def _take_kept(self, job: Any, name: Hashable) -> SearchBranch:
        if name is None or self._kept is None:
            return SearchBranch(job)
        kept_name, kept = self._kept
        self._kept = None
        if kept_name == name:
            return kept
        kept.drop()
        return SearchBranch(job)

    def _work_alone(self, root: SearchBranch, keep_going: Callable[[], bool]) -> Steps[Any]:
        engine = self.engine
        if root.stack is None or not root.stack.has_begun:
            engine.start(root.job)
        else:
            engine.resume(root.stack)
        solo_until = self._run.budget.seconds + self._solo_seconds
        while True:
            yield
            if _advance(engine, self._keep):
                return engine.result()
            if not keep_going():
                return None
            if self._run.budget.seconds >= solo_until and self._run.workers.size > 1:
                root.stack = engine.pause()
                root.has_spread = True
                return None

    def _keep(self, lemmas: PackedLemmas) -> None:
        self.lemmas.add(*lemmas)

    def _leave(self, root: SearchBranch, name: Hashable, *, is_cut_off: bool) -> None:
        if root.has_spread:
            self.finish_turns()
            self._ready.clear()
            self._listed.clear()
        elif is_cut_off:
            root.stack = self.engine.pause()
        self._root = None
        if is_cut_off and root.stack is not None:
            self.incumbent = root.stack.incumbent
        if is_cut_off and name is not None:
            self._kept = name, root
        else:
            root.drop()

    def _spread(self, root: SearchBranch, keep_going: Callable[[], bool]) -> Steps[Any]:
        for branch in root.family():
            self._list(branch)
        while root.stack is None or root.stack.outcome is None:
            if not keep_going():
                return None
            self._hand_out()
            yield
            if self._queue:
                self._take_in(self._queue.collect())
        return root.stack.outcome

    def finish_turns(self) -> None:
        """Wait for the turns that share the cache, so that `lemmas` proves all that it holds."""
        if self._queue:
            self._queue.wait_here()
            self._take_in(self._queue.collect(patience=0))

    def saved_cache(self) -> Iterator[bytes]:
        """The cache, for a snapshot. Finish the turns first."""
        yield self.cache.export_records(SAVED_CACHE_BYTES)

    def close(self) -> None:
        self._queue.cancel()

    def _list(self, branch: SearchBranch) -> None:
        if branch.root is self._root and branch.can_run and branch not in self._listed:
            self._listed.add(branch)
            heapq.heappush(self._ready, (branch.order, branch))

    def _take_in(self, ended: list[tuple[SearchBranch, _TurnReport | None]]) -> None:
        """A lost turn leaves its branch as it was."""
        for branch, report in ended:
            branch.is_away = False
            if report is not None:
                branch.stack = report.stack
                self._spread_work += report.work // self._run.workers.size
                for lemmas in report.lemmas:
                    self._keep(lemmas)
                if report.records:
                    self.cache.import_records(report.records)
            self._list(branch)
            for changed in branch.settle():
                self._list(changed)

    def _hand_out(self) -> None:
        """Give every idle worker a branch. A few more wait in reserve, since one that is away cannot be split."""
        size = self._run.workers.size
        idle = size - len(self._queue)
        if idle <= 0:
            return
        self._split_ready(idle + -(-size // 4), is_speculating=False)
        self._split_ready(idle, is_speculating=True)
        seconds = self._turn_seconds(has_idle_workers=len(self._ready) < idle)
        while self._ready and len(self._queue) < size:
            _, branch = heapq.heappop(self._ready)
            self._listed.remove(branch)
            if branch.can_run:
                self._submit(branch, seconds)

    def _split_ready(self, wanted: int, *, is_speculating: bool) -> None:
        """Split the branches that are ready, the earliest first, until there are so many."""
        if len(self._ready) >= wanted:
            return
        for _, branch in sorted(self._ready):
            while branch.can_run and len(self._ready) < wanted:
                least_slices = 1 + _SLICES_PER_BUSY_WORKER * (len(self._queue) + len(self._ready))
                children = branch.split(
                    wanted - len(self._ready), least_slices, is_speculating=is_speculating
                )
                if not children:
                    break
                self.branch_count += len(children)
                for child in children:
                    self._list(child)

    def _turn_seconds(self, *, has_idle_workers: bool) -> float:
        """Turns are short while workers are idle, so that their branches soon come back to be split."""
        budget = self._run.budget
        unit = self._solo_seconds
        seconds = unit * _LENGTH_PER_BUSY_WORKER * (len(self._queue) + len(self._ready))
        if self._run.workers.remote is not None:
            part_of_run = 0 if has_idle_workers else budget.seconds / _REMOTE_PARTS_OF_RUN
            seconds += min(_MOST_REMOTE_SECONDS, max(unit * _LEAST_REMOTE_LENGTH, part_of_run))
        elif not has_idle_workers:
            seconds += unit * _TURN_LENGTH
        return min(seconds, budget.remaining)

    def _submit(self, branch: SearchBranch, seconds: float) -> None:
        branch.update_target()
        branch.is_away = True
        if self._run.workers.remote is None:
            self._queue.submit_here(branch, self._turn_here, branch.job, branch.stack, seconds)
            return
        if self._run.budget.seconds >= self._records_due:
            self._queue.wait_here()
            self._shared_records = Shared(self.cache.export_records(_SENT_CACHE_BYTES))
            self._records_due = self._run.budget.seconds + _SENT_CACHE_SECONDS
        shared = self._shared_factory, self._shared_records
        self._queue.submit(branch, _turn_elsewhere, *shared, branch.job, branch.stack, seconds)

    def _turn_here(self, job: Any, stack: PausedStack | None, seconds: float) -> _TurnReport:
        try:
            engine = self._idle_engines.pop()
        except IndexError:
            engine = self._factory.new_engine(self.cache)
        report = _take_turn(engine, job, stack, seconds, self._keep)
        self._idle_engines.append(engine)
        return report


def _turn_elsewhere(
    factory: EngineFactory[PausingEngine], records: bytes, job: Any, stack: PausedStack | None, seconds: float
) -> _TurnReport:
    """Start from the pool's own records, so that the report cites no lemma of a turn whose report was lost."""
    cache = factory.new_cache()
    cache.import_records(records)
    lemmas: list[PackedLemmas] = []
    report = _take_turn(factory.new_engine(cache), job, stack, seconds, lemmas.append)
    return report._replace(records=cache.export_records(_RETURNED_CACHE_BYTES), lemmas=lemmas)


def _advance(engine: PausingEngine, keep: Callable[[PackedLemmas], None]) -> bool:
    """Run one slice. Even one that fails may have put bounds in the cache, so its lemmas are kept too."""
    try:
        return engine.advance()
    finally:
        keep(engine.take_lemmas())


def _take_turn(
    engine: PausingEngine,
    job: Any,
    stack: PausedStack | None,
    seconds: float,
    keep: Callable[[PackedLemmas], None],
) -> _TurnReport:
    """Run one slice at least."""
    deadline = time.perf_counter() + seconds
    work_before = engine.work
    if stack is None:
        engine.start(job)
    else:
        engine.resume(stack)
    while True:
        if _advance(engine, keep) or time.perf_counter() >= deadline:
            return _TurnReport(engine.pause(), engine.work - work_before)
