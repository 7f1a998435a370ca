"""The simulator's job: playing a batch of runs for a slice of time, on any machine."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.simulation.experiment import Experiment, noise_source, policy_seed
from hdsolve.bandits.simulation.parameters import SimulationParameters
from hdsolve.lp.polling import StoppedError, poll


class RunOutcome(NamedTuple):
    """One finished run: for each policy, its regret at the marks, its pulls and its rounds per branch."""

    curves: Array
    pulls: Array
    branches: list[Array]


class _OpenRun:
    """One run in progress."""

    def __init__(self, experiment: Experiment, run: int) -> None:
        seed = policy_seed(experiment.seed, run)
        self.source = noise_source(experiment.seed, run)
        self.states: list[Any] = [policy.new_state(seed) for policy in experiment.policies.values()]
        self.curves = np.zeros((len(experiment.policies), len(experiment.marks)))
        self.played = 0

    def play_block(self, experiment: Experiment, buffer: Array) -> None:
        """Play the next block of rounds. If the budget ends meanwhile, raise StoppedError."""
        noise = buffer[: experiment.horizon - self.played]
        if experiment.model.bernoulli:
            self.source.random(out=noise)
        else:
            self.source.standard_normal(out=noise)
        environment = experiment.environment(noise, self.played)
        for policy, state, curve in zip(experiment.policies.values(), self.states, self.curves, strict=True):
            policy.play(state, environment, curve)
            poll(experiment.model.budget.spent)
        self.played += len(noise)

    def outcome(self) -> RunOutcome:
        return RunOutcome(
            curves=self.curves,
            pulls=np.array([state.pulls for state in self.states]),
            branches=[state.branches for state in self.states],
        )


@dataclass
class RunBatch:
    """Consecutive runs and all their state: the outcomes of the first few, and the next one in progress."""

    runs: range
    outcomes: tuple[RunOutcome, ...] = ()
    open_run: _OpenRun | None = None
    open_rounds: int = 0  # How far that run had come when the last job ended.

    @property
    def is_finished(self) -> bool:
        return len(self.outcomes) == len(self.runs)


def advance(experiment: Experiment, batch: RunBatch, parameters: SimulationParameters) -> RunBatch:
    """The batch after one more slice of time, or when the budget ends.

    The job takes the open run out of the batch that it is given. So a job that fails in this process leaves
    no half-played block behind: its second attempt starts that run anew, and meets the same noise.
    """
    open_run = batch.open_run
    batch.open_run = None
    outcomes = list(batch.outcomes)
    buffer = np.empty(min(parameters.block_rounds, experiment.horizon))
    deadline = time.monotonic() + parameters.slice_seconds
    with suppress(StoppedError):
        while len(outcomes) < len(batch.runs):
            if open_run is None:
                open_run = _OpenRun(experiment, batch.runs[len(outcomes)])
            open_run.play_block(experiment, buffer)
            if open_run.played == experiment.horizon:
                outcomes.append(open_run.outcome())
                open_run = None
            if time.monotonic() >= deadline:
                break
    open_rounds = 0 if open_run is None else open_run.played
    return RunBatch(batch.runs, tuple(outcomes), open_run, open_rounds)
