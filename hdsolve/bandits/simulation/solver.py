"""Spreading runs over workers, and adding them up in their own order, so that the workers change no digit."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from hdsolve._jit.compiling import CompilingCancelled
from hdsolve.bandits.simulation.experiment import Experiment
from hdsolve.bandits.simulation.parameters import SimulationParameters, SimulationStatistics
from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.bandits.simulation.runs import RunBatch, advance
from hdsolve.bandits.simulation.totals import RegretTotals
from hdsolve.lp import StoppedError
from hdsolve.runtime.driver import Solver, Steps
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.run import Run


class SimulationSolver(Solver[SimulationResult]):
    """Plays an experiment's runs. If the budget ends first, the answer holds those that finished.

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
        self._totals = RegretTotals(experiment)
        # The latest state of each batch that has come back and is not yet in the totals, by its first run.
        self._batches: dict[int, RunBatch] = {}
        self._c: Fraction | None = None

    def start(self) -> None:
        model = self._experiment.model
        model.rivals.warn_near_equal(model.budget.spent)

    def search(self) -> Steps[None]:
        experiment = self._experiment
        with suppress(StoppedError):
            self._c = experiment.model.programs().gamma(experiment.truth).value
        shared = Shared(experiment)
        fresh = self._fresh_batches()
        waiting: list[RunBatch] = []
        while self._totals.runs < experiment.runs:
            idle_workers = self._run.workers.size - len(self._jobs) - len(waiting)
            waiting.extend(islice(fresh, max(0, idle_workers)))
            for batch in waiting:
                self._jobs.submit(None, advance, shared, batch, self._parameters)
                self.statistics.jobs += 1
            waiting = self._take_back(self._jobs.collect())
            yield

    def _fresh_batches(self) -> Iterator[RunBatch]:
        """Each is sized when it is needed, because workers may come and go."""
        parameters = self._parameters
        runs = self._experiment.runs
        most = min(parameters.batch_rounds // self._experiment.horizon, parameters.batch_runs)
        first = 0
        while first < runs:
            even_share = runs // (parameters.batches_per_worker * self._run.workers.size)
            stop = min(first + max(1, min(even_share, most)), runs)
            yield RunBatch(range(first, stop))
            first = stop

    def _take_back(self, ended: list[tuple[None, RunBatch]]) -> list[RunBatch]:
        """Add up the batches whose turn has come, and return those that need another job."""
        for _, batch in ended:
            self._batches[batch.runs.start] = batch
        while (turn := self._totals.runs) in self._batches and self._batches[turn].is_finished:
            self._add_up(turn)
        return [batch for _, batch in ended if not batch.is_finished]

    def _add_up(self, first_run: int) -> None:
        for outcome in self._batches.pop(first_run).outcomes:
            self._totals.add(outcome)

    def progress(self) -> str:
        runs = self._experiment.runs
        finished = self._totals.runs + sum(len(batch.outcomes) for batch in self._batches.values())
        begun = sum(batch.open_rounds for batch in self._batches.values()) / self._experiment.horizon
        return f"{finished} of {runs} runs, {(finished + begun) / runs:.0%} of the rounds"

    def answer(self) -> SimulationResult:
        self._end_jobs()
        for first_run in sorted(self._batches):
            self._add_up(first_run)
        experiment = self._experiment
        model = experiment.model
        return SimulationResult(
            policies=self._totals.regrets(),
            rows=model.rows,
            arms=model.table.query_names,
            truth=model.table.row_names[experiment.truth],
            noise=model.noise,
            sigma2=model.sigma2,
            c=self._c,
            horizon=experiment.horizon,
            runs=self._totals.runs,
            runs_asked=experiment.runs,
            seed=experiment.seed,
            seconds=model.budget.seconds,
            interrupted=self._run.budget.interrupted,
        )

    def _end_jobs(self) -> None:
        """Keep the runs that the jobs on this machine have finished, and those that have just come back."""
        self._experiment.model.budget.stop()
        self._jobs.wait_here()
        with suppress(CompilingCancelled):
            self._take_back(self._jobs.collect(0))

    def close(self) -> None:
        self._experiment.model.budget.stop()
        self._jobs.cancel()
