"""Other workers look for better plans, so that the search's own core can keep to the proof.

Each helper has a beam of another width, and a cache of its own. Only plans come back, and the search prices them
itself. So neither the value nor the proof depends on how many helpers there are, or on whether they come back.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.run import Run
from hdsolve.trees.task import Task
from hdsolve.trees.uncertain.parameters import UncertainParameters
from hdsolve.trees.uncertain.search import UncertainSearch

# Nothing can stop a remote job, so it is short.
_MOST_REMOTE_SECONDS = 10.0


class _Question(NamedTuple):
    task: Task
    parameters: UncertainParameters
    weights: Sequence[int]


class _Attempt(NamedTuple):
    """A plan and the width of a beam: where a helper starts, and then where it has got to."""

    plan: Array | None
    beam_width: int


class PlanHelpers:
    """The helpers of one search. They start once it has run alone for `solo_seconds`."""

    def __init__(
        self, search: UncertainSearch, task: Task, run: Run, parameters: UncertainParameters
    ) -> None:
        self._search = search
        self._run = run
        share = replace(task, memory=task.memory // max(1, run.workers.cores - 1))
        self._question = _Question(share, parameters, search.weights)
        self._shared_question = Shared(self._question)
        self._queue: JobQueue[int] = JobQueue(run.workers, redo_lost=False)
        self._is_over = threading.Event()
        self._solo_until = run.budget.seconds + parameters.solo_seconds

    def assist(self, steps: Steps[None]) -> Steps[None]:
        """Run steps of the search, and trade plans with the helpers between them."""
        with closing(steps):
            for _ in steps:
                if self._run.budget.seconds >= self._solo_until:
                    self._collect()
                    self._hand_out()
                yield

    def _collect(self) -> None:
        for first_width, attempt in self._queue.collect(patience=0):
            if attempt is None:
                continue
            self._search.offer(attempt.plan)
            if attempt.beam_width > first_width:
                self._search.widen_beam(attempt.beam_width)

    def _hand_out(self) -> None:
        search = self._search
        workers = self._run.workers
        is_remote = workers.remote is not None
        # The search takes one of this machine's cores.
        helpers = workers.size if is_remote else workers.cores - 1
        while len(self._queue) < helpers:
            width = search.beam_width
            while width in self._queue.tickets:
                width += 1
            if not search.has_use_for_beam(width):
                break
            start = _Attempt(search.plan, width)
            # Attempts grow with the search, so one that was cut off is soon made again with more.
            work = max(search.work, self._question.parameters.first_round_work)
            if is_remote:
                seconds = min(_MOST_REMOTE_SECONDS, self._run.budget.remaining)
                self._queue.submit(width, _improve_remotely, self._shared_question, start, work, seconds)
            else:
                self._queue.submit_here(width, _improve, self._question, start, work, self._is_over.is_set)
        # Remote helpers may be slow or lost, and wide beams are cut short there.
        search.seeks_plans = is_remote or not self._queue

    def close(self) -> None:
        self._is_over.set()
        self._queue.close()


def _improve_remotely(question: _Question, start: _Attempt, work: int, seconds: float) -> _Attempt:
    deadline = time.monotonic() + seconds
    return _improve(question, start, work, lambda: time.monotonic() > deadline)


def _improve(question: _Question, start: _Attempt, work: int, should_stop: Callable[[], bool]) -> _Attempt:
    search = UncertainSearch(question.task, Run(), question.parameters, question.weights)
    search.offer(start.plan)
    search.widen_beam(start.beam_width)
    with closing(search.improve(work)) as steps:
        for _ in steps:
            if should_stop():
                break
    return _Attempt(search.plan, search.beam_width)
