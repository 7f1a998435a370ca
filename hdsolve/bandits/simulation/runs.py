"""The simulator's job: playing a batch of trials for a slice of time, on any machine."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.clock import CLOCK
from hdsolve._jit.kernels import Array
from hdsolve.bandits.simulation.experiment import Experiment, noise_source, policy_seed
from hdsolve.bandits.simulation.parameters import SimulationParameters
from hdsolve.bandits.simulation.result import RegretPoint
from hdsolve.lp.polling import StoppedError, poll


class RunOutcome(NamedTuple):
    """One finished run: for each policy, its regret at the marks, its pulls and its rounds per branch."""

    curves: Array
    pulls: Array
    branches: list[Array]


class _OpenRun:
    """One trial in progress."""

    def __init__(self, experiment: Experiment, trial: int) -> None:
        run, self.truth = divmod(trial, experiment.truth_count)
        seed = policy_seed(experiment.seed, run)
        self.is_first = trial == 0
        self.source = noise_source(experiment.seed, run)
        self.states: list[Any] = [policy.new_state(seed) for policy in experiment.policies.values()]
        self.curves = np.zeros((len(experiment.policies), len(experiment.marks)))
        self.played = 0

    def play_block(self, experiment: Experiment, buffer: Array, seconds: Array) -> None:
        """Play the next block, and add to each policy's `seconds`. If the budget ends, raise StoppedError."""
        noise = buffer[: experiment.horizon - self.played]
        if experiment.model.bernoulli:
            self.source.random(out=noise)
        else:
            self.source.standard_normal(out=noise)
        policies = experiment.policies_against(self.truth)
        while len(noise):
            # In the first trial the turns start short, so that a slow policy leaves the others a curve too.
            turn = noise[: self.played // 2 + 1] if self.is_first else noise
            environment = experiment.environment(turn, self.played, self.truth)
            for place, policy in enumerate(policies):
                started = CLOCK.now()
                try:
                    policy.play(self.states[place], environment, self.curves[place])
                finally:
                    seconds[place] += CLOCK.now() - started
                poll(experiment.model.budget.spent)
            self.played += len(turn)
            noise = noise[len(turn) :]

    def partial_curves(self, experiment: Experiment) -> list[tuple[RegretPoint, ...]]:
        """Each policy's regret at the marks that it has passed, and where it stands."""
        _, gaps = experiment.rewards(self.truth)
        curves = []
        for state, curve in zip(self.states, self.curves, strict=True):
            played = int(state.pulls.sum())
            marks = experiment.marks[experiment.marks <= played].tolist()
            points = [RegretPoint(mark, float(curve[place]), 0.0) for place, mark in enumerate(marks)]
            if played and played != marks[-1]:
                points.append(RegretPoint(played, float(state.pulls @ gaps), 0.0))
            curves.append(tuple(points))
        return curves

    def outcome(self) -> RunOutcome:
        return RunOutcome(
            curves=self.curves,
            pulls=np.array([state.pulls for state in self.states]),
            branches=[state.branches for state in self.states],
        )


@dataclass
class RunBatch:
    """Consecutive trials and all their state: the outcomes of the first few, and the next one in progress."""

    trials: range
    outcomes: tuple[RunOutcome, ...] = ()
    open_run: _OpenRun | None = None
    # When the last job ended: how far that trial had come, its curves, and the time that the job gave each policy.
    open_rounds: int = 0
    open_curves: Sequence[tuple[RegretPoint, ...]] = ()
    seconds: Array | float = 0.0

    @property
    def is_finished(self) -> bool:
        return len(self.outcomes) == len(self.trials)


def advance(experiment: Experiment, batch: RunBatch, parameters: SimulationParameters) -> RunBatch:
    """The batch after one more slice of time, or when the budget ends.

    The job takes the open run out of the batch that it is given. So a job that fails in this process leaves
    no half-played block behind: its second attempt starts that run anew, and meets the same noise.
    """
    open_run = batch.open_run
    batch.open_run = None
    outcomes = list(batch.outcomes)
    buffer = np.empty(min(parameters.block_rounds, experiment.horizon))
    seconds = np.zeros(len(experiment.policies))
    deadline = time.monotonic() + parameters.slice_seconds
    with suppress(StoppedError):
        while len(outcomes) < len(batch.trials):
            if open_run is None:
                open_run = _OpenRun(experiment, batch.trials[len(outcomes)])
            open_run.play_block(experiment, buffer, seconds)
            if open_run.played == experiment.horizon:
                outcomes.append(open_run.outcome())
                open_run = None
            if time.monotonic() >= deadline:
                break
    if open_run is None:
        return RunBatch(batch.trials, tuple(outcomes), seconds=seconds)
    curves = open_run.partial_curves(experiment)
    return RunBatch(batch.trials, tuple(outcomes), open_run, open_run.played, curves, seconds)
