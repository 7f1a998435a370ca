"""Spreading trials over workers, and adding them up in their own order, so that the workers change no digit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from hdsolve._jit.compiling import CompilingCancelled
from hdsolve.bandits.allocation.programs import Optimum
from hdsolve.bandits.simulation.experiment import Experiment
from hdsolve.bandits.simulation.parameters import SimulationParameters, SimulationStatistics
from hdsolve.bandits.simulation.result import CutShort, RegretPoint, RowRegrets, SimulationResult
from hdsolve.bandits.simulation.runs import RunBatch, advance
from hdsolve.bandits.simulation.totals import RegretTotals, worst_regret
from hdsolve.lp import StoppedError
from hdsolve.runtime.driver import Solver, Steps
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.run import Run


class SimulationSolver(Solver[SimulationResult]):
    """Plays an experiment's trials. If the budget ends first, the answer holds what was played.

    The experiment's model has a part of the run's budget, which `close` ends so that no job plays on.
    """

    def __init__(
        self, experiment: Experiment, run: Run, parameters: SimulationParameters | None = None
    ) -> None:
        self.statistics = SimulationStatistics()
        self._experiment = experiment
        self._run = run
        self._parameters = parameters or SimulationParameters()
        self._jobs: JobQueue[None] = JobQueue(run.workers)
        self._totals: dict[int, RegretTotals] = defaultdict(lambda: RegretTotals(experiment))
        self._added = 0  # The trials that are in the totals.
        # The latest state of each batch that has come back and is not yet in the totals, by its first trial.
        self._batches: dict[int, RunBatch] = {}
        self._gammas: list[Optimum] = []  # Of the first few truths.
        self._seconds = np.zeros(len(experiment.policies))

    def start(self) -> None:
        model = self._experiment.model
        model.rivals.warn_near_equal(model.budget.spent)

    def search(self) -> Steps[None]:
        experiment = self._experiment
        yield from self._solve_c(1)
        shared = Shared(experiment)
        fresh = self._fresh_batches()
        waiting: list[RunBatch] = []
        while self._added < experiment.trials:
            idle_workers = self._run.workers.size - len(self._jobs) - len(waiting)
            waiting.extend(islice(fresh, max(0, idle_workers)))
            for batch in waiting:
                self._jobs.submit(None, advance, shared, batch, self._parameters)
                self.statistics.jobs += 1
            waiting = self._take_back(self._jobs.collect())
            yield
            yield from self._solve_c(self._added)

    def _solve_c(self, truths: int) -> Steps[None]:
        """Solve c for so many truths. It keeps pace with the trials, so that it cannot take all their time."""
        programs = self._experiment.model.programs()
        with suppress(StoppedError):
            for row in self._experiment.truths.rows[len(self._gammas) : truths]:
                self._gammas.append(programs.own_gamma(row))
                yield

    def _fresh_batches(self) -> Iterator[RunBatch]:
        """Each is sized when it is needed, because workers may come and go."""
        parameters = self._parameters
        trials = self._experiment.trials
        most = min(parameters.batch_rounds // self._experiment.horizon, parameters.batch_runs)
        first = 0
        while first < trials:
            even_share = trials // (parameters.batches_per_worker * self._run.workers.size)
            stop = min(first + max(1, min(even_share, most)), trials)
            yield RunBatch(range(first, stop))
            first = stop

    def _take_back(self, ended: list[tuple[None, RunBatch]]) -> list[RunBatch]:
        """Add up the batches whose turn has come, and return those that need another job."""
        for _, batch in ended:
            self._batches[batch.trials.start] = batch
            self._seconds += batch.seconds
        while (turn := self._added) in self._batches and self._batches[turn].is_finished:
            self._add_up(turn)
        return [batch for _, batch in ended if not batch.is_finished]

    def _add_up(self, first_trial: int) -> None:
        for trial, outcome in enumerate(self._batches.pop(first_trial).outcomes, first_trial):
            self._totals[trial % self._experiment.truth_count].add(outcome)
            self._added += 1

    def _played(self) -> tuple[int, int]:
        """The trials that have finished, and the rounds of all trials."""
        finished = self._added + sum(len(batch.outcomes) for batch in self._batches.values())
        begun = sum(batch.open_rounds for batch in self._batches.values())
        return finished, finished * self._experiment.horizon + begun

    def progress(self) -> str:
        trials = self._experiment.trials
        finished, rounds = self._played()
        return (
            f"{finished} of {trials} runs, {rounds / (trials * self._experiment.horizon):.0%} of the rounds"
        )

    def answer(self) -> SimulationResult:
        self._end_jobs()
        experiment = self._experiment
        model = experiment.model
        truths = experiment.truths
        _, rounds = self._played()
        rows = self._final_rows()
        runs = min(row.runs for row in rows)
        policies = rows[0].policies
        by_name = None
        if truths.is_all:
            by_name = dict(zip(model.table.row_names, rows, strict=True))
            policies = {
                policy: worst_regret({name: row[policy] for name, row in by_name.items()})
                for policy in policies
            }
        has_c = len(self._gammas) == len(rows)
        return SimulationResult(
            policies=policies,
            rows=model.rows,
            arms=model.table.query_names,
            truth=truths.name,
            noise=model.noise,
            sigma2=model.sigma2,
            c=max(gamma.value for gamma in self._gammas) if has_c else None,
            c_upper=max(gamma.upper for gamma in self._gammas) if has_c else None,
            horizon=experiment.horizon,
            runs=runs,
            runs_asked=experiment.runs,
            seed=experiment.seed,
            seconds=self._run.budget.seconds,
            interrupted=self._run.budget.interrupted,
            means=truths.means,
            nearest=truths.nearest,
            truths=by_name,
            cut_short=None if runs == experiment.runs else self._cut_short(rows, runs, rounds),
        )

    def _final_rows(self) -> list[RowRegrets]:
        """Each truth's regrets, with the batches that were still waiting for their turn."""
        partials: dict[int, Sequence[tuple[RegretPoint, ...]]] = {}
        for first_trial, batch in sorted(self._batches.items()):
            if any(batch.open_curves):
                truth = batch.trials[len(batch.outcomes)] % self._experiment.truth_count
                partials.setdefault(truth, batch.open_curves)
            self._add_up(first_trial)
        rows = []
        for truth in range(self._experiment.truth_count):
            totals = self._totals[truth]
            regrets = totals.regrets()
            for name, curve in zip(list(regrets), partials.get(truth, ()), strict=False):
                regrets[name] = replace(regrets[name], partial=curve)
            gamma = self._gammas[truth] if truth < len(self._gammas) else None
            c, c_upper = (None, None) if gamma is None else (gamma.value, gamma.upper)
            rows.append(RowRegrets(policies=regrets, c=c, c_upper=c_upper, runs=totals.runs))
        return rows

    def _cut_short(self, rows: list[RowRegrets], runs: int, rounds: int) -> CutShort:
        experiment = self._experiment
        if runs:
            horizon = experiment.horizon
        elif len(rows) > 1:
            # The first rounds of a run often take most of its time, so no shorter horizon is sure to fit.
            horizon = 0
        else:
            # A single run has one worker, so the rounds that other workers played do not count.
            horizon = min(
                policy.partial[-1].round if policy.partial else 0 for policy in rows[0].policies.values()
            )
        slowest = int(self._seconds.argmax())
        return CutShort(
            played=rounds / (experiment.trials * experiment.horizon),
            runs=max(runs, 1),
            horizon=horizon,
            slowest=list(experiment.policies)[slowest],
            slowest_share=float(self._seconds[slowest] / (self._seconds.sum() or 1)),
        )

    def _end_jobs(self) -> None:
        """Keep what the jobs on this machine have played, and the jobs that have just come back."""
        self._experiment.model.budget.stop()
        self._jobs.wait_here()
        with suppress(CompilingCancelled):
            self._take_back(self._jobs.collect(0))

    def close(self) -> None:
        self._experiment.model.budget.stop()
        self._jobs.cancel()
