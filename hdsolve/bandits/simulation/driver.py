"""Spreading runs over a pool, and adding them up in their own order, so that the workers change no digit."""

from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.simulation.runs import Batch, Outcome, Study, advance
from hdsolve.runtime.budget import POLL_SECONDS, Budget
from hdsolve.runtime.workers import Pool

# Nothing can stop a job in another process, so each plays this long and hands its state back.
_SLICE_SECONDS = 0.5
_BATCH_ROUNDS = 2**24
_BATCH_RUNS = 256


class Totals:
    """Sums over finished runs. Curves are measured from the first run's, so equal runs have no spread."""

    def __init__(self, study: Study) -> None:
        shape = len(study.players), len(study.marks)
        self.runs = 0
        self.pulls = np.zeros((len(study.players), study.model.arms))
        self.branches = [np.zeros(len(player.BRANCHES)) for player in study.players]
        self._origin, self._sum, self._squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)

    def add(self, outcome: Outcome) -> None:
        if not self.runs:
            self._origin = outcome.curves
        self.runs += 1
        offset = outcome.curves - self._origin
        self._sum += offset
        self._squares += offset * offset
        self.pulls += outcome.pulls
        for total, rounds in zip(self.branches, outcome.branches, strict=True):
            total += rounds[: len(total)]

    def means_and_errors(self) -> tuple[Array, Array]:
        """(policies, marks) each. One run has no spread to measure, and its errors are 0."""
        spread = np.maximum(self._squares - self._sum**2 / self.runs, 0)
        return self._origin + self._sum / self.runs, np.sqrt(spread / (self.runs * max(self.runs - 1, 1)))


def play_runs(study: Study, runs: int, pool: Pool, budget: Budget) -> Totals:
    """Play the runs. If the budget ends first, the totals hold those that finished."""
    size = max(1, min(runs // (8 * pool.size), _BATCH_ROUNDS // study.horizon, _BATCH_RUNS))
    fresh = (Batch(range(first, min(first + size, runs))) for first in range(0, runs, size))
    shared, totals = pool.share(study), Totals(study)
    jobs: set[Future[Batch]] = set()
    # The latest word from each batch that is not yet in the totals, by its first run.
    heard: dict[int, Batch] = {}
    waiting: list[Batch] = []
    try:
        while totals.runs < runs and not budget.spent():
            waiting += islice(fresh, pool.size - len(jobs) - len(waiting))
            jobs |= {pool.executor.submit(advance, shared, batch, _SLICE_SECONDS) for batch in waiting}
            done, jobs = wait(jobs, POLL_SECONDS, FIRST_COMPLETED)
            returned = [job.result() for job in done]
            heard |= {batch.runs.start: batch for batch in returned}
            waiting = [batch for batch in returned if not batch.finished]
            while totals.runs in heard and heard[totals.runs].finished:
                for outcome in heard.pop(totals.runs).outcomes:
                    totals.add(outcome)
            if done:
                budget.report(_progress(study, runs, totals.runs, list(heard.values())))
        if pool.local:
            heard |= {batch.runs.start: batch for batch in (job.result() for job in jobs)}
    except BaseException:
        budget.stop()
        raise
    finally:
        for job in jobs:
            job.cancel()
    for first in sorted(heard):
        for outcome in heard[first].outcomes:
            totals.add(outcome)
    return totals


def _progress(study: Study, runs: int, added: int, batches: list[Batch]) -> str:
    finished = added + sum(len(batch.outcomes) for batch in batches)
    begun = sum(game.played for game in [batch.game for batch in batches] if game is not None)
    return f"{finished} of {runs} runs, {(finished + begun / study.horizon) / runs:.0%} of the rounds"
