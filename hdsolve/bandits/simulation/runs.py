"""Playing runs. All policies meet the same noise, which depends on the seed and the run's number alone."""

import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.engine import World
from hdsolve.bandits.policies.guest import Guest
from hdsolve.bandits.policies.player import Player
from hdsolve.lp import StoppedError

# Noise is drawn this many rounds at a time: it stays in the cache, and memory does not grow with the horizon.
_BLOCK = 2**16
_MARKS_PER_DECADE = 10


def log_spaced(horizon: int) -> Array:
    """The rounds at which regret is noted: ten to each power of ten, and the horizon."""
    steps = range(math.ceil(_MARKS_PER_DECADE * math.log10(horizon)))
    return np.unique([*(min(round(10 ** (step / _MARKS_PER_DECADE)), horizon) for step in steps), horizon])


def noise_source(seed: int, run: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(run, 0))))


def policy_seed(seed: int, run: int) -> int:
    """The seed of a policy's own random choices."""
    return int(np.random.SeedSequence(seed, spawn_key=(run, 1)).generate_state(1, np.uint64)[0]) >> 1


class Study:
    """What all the runs of a simulation share."""

    def __init__(
        self, model: Model, truth: int, players: Sequence[Player | Guest], horizon: int, seed: int
    ) -> None:
        self.model, self.players, self.horizon, self.seed = model, players, horizon, seed
        self.marks = log_spaced(horizon)
        self._means, self._gaps = model.means[:, truth].copy(), np.array(model.rivals.gaps(truth), np.float64)

    def world(self, noise: Array, first: int) -> World:
        sigma = math.sqrt(self.model.sigma2)
        return World(self._means, self._gaps, sigma, self.model.bernoulli, noise, first, self.marks)


class Outcome(NamedTuple):
    """One finished run: for each policy, its regret at the marks, its pulls and its rounds per branch."""

    curves: Array
    pulls: Array
    branches: list[Array]


class _Game:
    """One run in progress."""

    def __init__(self, study: Study, run: int) -> None:
        seed = policy_seed(study.seed, run)
        self.source = noise_source(study.seed, run)
        self.tallies: list[Any] = [player.new_tally(seed) for player in study.players]
        self.curves = np.zeros((len(study.players), len(study.marks)))
        self.played = 0

    def play_block(self, study: Study, buffer: Array) -> bool:
        """Play the next block of rounds; return whether the budget lasted."""
        noise = buffer[: study.horizon - self.played]
        (self.source.random if study.model.bernoulli else self.source.standard_normal)(out=noise)
        world = study.world(noise, self.played)
        for player, tally, curve in zip(study.players, self.tallies, self.curves, strict=True):
            player.play(tally, world, curve)
            if study.model.budget.spent():
                return False
        self.played += len(noise)
        return True

    def outcome(self) -> Outcome:
        pulls = np.array([tally.pulls for tally in self.tallies])
        return Outcome(self.curves, pulls, [tally.branches for tally in self.tallies])


class Batch:
    """Consecutive runs and all their state, so that each slice of the work may be done on another machine."""

    def __init__(self, runs: range) -> None:
        self.runs = runs
        self.outcomes: list[Outcome] = []
        self.game: _Game | None = None

    @property
    def finished(self) -> bool:
        return len(self.outcomes) == len(self.runs)


def advance(study: Study, batch: Batch, seconds: float) -> Batch:
    """Play a batch for about `seconds`, or until the budget ends."""
    buffer, deadline = np.empty(min(_BLOCK, study.horizon)), time.monotonic() + seconds
    while not batch.finished:
        batch.game = batch.game or _Game(study, batch.runs[len(batch.outcomes)])
        try:
            if not batch.game.play_block(study, buffer):
                break
        except StoppedError:
            break
        if batch.game.played == study.horizon:
            batch.outcomes.append(batch.game.outcome())
            batch.game = None
        if time.monotonic() > deadline:
            break
    return batch
