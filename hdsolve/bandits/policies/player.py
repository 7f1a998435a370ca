"""What the built-in policies have in common outside their kernels."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.engine import World, play
from hdsolve.bandits.policies.tally import ASK, PLAYED, Fit, Tally
from hdsolve.model.errors import InputError, require_choice
from hdsolve.model.exact import to_number

# A call of the kernel returns after touching about this many cells, so that limits are heard.
_SLICE_CELLS = 2**25
_LARGEST = 10**15

Reader = Callable[[str, str], Any]


def number(least: int, *, strictly: bool = False) -> Reader:
    """The reader of a parameter that is a number from `least` up."""

    def read(name: str, text: str) -> Fraction:
        value = to_number(name, text)
        if value < least or (strictly and value == least) or value > _LARGEST:
            start = "above" if strictly else "of at least"
            raise InputError(f"{name} is {text:.40}; give a number {start} {least}, and at most 1e15")
        return value

    return read


def one_of(choices: tuple[str, ...]) -> Reader:
    """The reader of a parameter that is one of a few words."""

    def read(name: str, text: str) -> str:
        require_choice(name, text, choices)
        return text

    return read


class Player(ABC):
    """A built-in policy on one model. It keeps nothing of a run: that is all in the run's `Tally`.

    Its kernel takes a *rule*, a named tuple of constants, caches and scratch space. Each thread has its own.
    """

    PARAMETERS: ClassVar[Mapping[str, Reader]] = {}
    BRANCHES: ClassVar[tuple[str, ...]] = ()
    FITS_ROWS: ClassVar[bool] = False
    OWN_COUNTERS: ClassVar[int] = 0
    OWN_LEVELS: ClassVar[int] = 0

    def __init__(self, model: Model) -> None:
        self.model = model
        # Rewards of 0 and 1 make equal losses common. Counting them needs no division, which breaks ties.
        scored = model.means if model.bernoulli and self.FITS_ROWS else np.empty((0, 0))
        self.fit = Fit(model.means, (1 - scored) ** 2, scored**2)
        self._local = threading.local()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_local": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _local=threading.local())

    @abstractmethod
    def new_rule(self) -> Any:
        """The first argument of the policy's kernel."""

    def answer(self, rule: Any) -> Any:
        """The rule, with the allocation that the kernel asked for."""
        raise TypeError(f"{type(self).__name__} needs no allocations")

    def fits(self, tally: Tally) -> bool:
        """Whether the policy's own part of a restored tally is safe to play from."""
        return True

    def new_tally(self, seed: int) -> Tally:
        return Tally(
            seed,
            np.zeros(3 + self.OWN_COUNTERS, np.int64),
            np.zeros(1 + self.OWN_LEVELS),
            np.zeros(self.model.arms, np.int64),
            np.zeros(self.model.arms),
            np.zeros(self.model.rows if self.FITS_ROWS else 0),
            np.zeros(max(1, len(self.BRANCHES)), np.int64),
        )

    def play(self, tally: Tally, world: World, curve: Array) -> tuple[int, int]:
        """Play the world's rounds, unless the budget ends first. Return what `engine.play` last did."""
        local, stop = self._local, world.first + len(world.noise)
        if not hasattr(local, "rule"):
            local.rule = self.new_rule()
        quota = max(1, _SLICE_CELLS // self.model.means.size)
        while True:
            arm, branch = play(local.rule, self.fit, tally, world, curve, quota)
            if (len(world.noise) and tally.counters[PLAYED] == stop) or self.model.budget.spent():
                return arm, branch
            if arm == ASK:
                local.rule = self.answer(local.rule)
            elif not len(world.noise):
                return arm, branch
