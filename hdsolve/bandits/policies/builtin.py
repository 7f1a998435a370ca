"""What the built-in policies have in common outside their kernels."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.allocation.programs import Vector
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.engine import Environment, play
from hdsolve.bandits.policies.state import ASK, COUNTERS, PolicyState, RowFit, rounds_played
from hdsolve.model.errors import InputError, require_choice
from hdsolve.model.exact import to_number

# A call of the kernel returns after touching about this many cells, so that limits are heard.
_SLICE_CELLS = 2**25
_LARGEST = 10**15

ParameterReader = Callable[[str, str], Any]


def number(least: int, *, strictly: bool = False) -> ParameterReader:
    """The reader of a parameter that is a number from `least` up."""

    def read(name: str, text: str) -> Fraction:
        value = to_number(name, text)
        if value < least or (strictly and value == least) or value > _LARGEST:
            start = "above" if strictly else "of at least"
            raise InputError(f"{name} is {text:.40}; give a number {start} {least}, and at most 1e15")
        return value

    return read


def one_of(choices: tuple[str, ...]) -> ParameterReader:
    """The reader of a parameter that is one of a few words."""

    def read(name: str, text: str) -> str:
        require_choice(name, text, choices)
        return text

    return read


class Reasons(NamedTuple):
    """What a decision rested on. A policy leaves out what it does not have."""

    confidence_set: list[int] | None = None
    pessimist: int | None = None
    allocation: Vector | None = None


class BuiltinPolicy(ABC):
    """A built-in policy on one model. It keeps nothing of a run: that is all in the run's `PolicyState`.

    Its kernel takes a *workspace*: a named tuple of constants, caches and scratch space, one for each thread.
    """

    PARAMETERS: ClassVar[Mapping[str, ParameterReader]] = {}
    BRANCHES: tuple[str, ...] = ()
    FITS_ROWS: ClassVar[bool] = False
    OWN_STATE: ClassVar[np.dtype[np.void] | None] = None  # The record of what only this policy counts.

    def __init__(self, model: BanditModel) -> None:
        self.model = model
        # Rewards of 0 and 1 make equal losses common. Counting them needs no division, which breaks ties.
        scored = model.means if model.bernoulli and self.FITS_ROWS else np.empty((0, 0))
        self.fit = RowFit(means=model.means, hit=(1 - scored) ** 2, miss=scored**2)
        self._local = threading.local()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_local": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _local=threading.local())

    @abstractmethod
    def new_workspace(self) -> Any:
        """The first argument of the policy's kernel."""

    def supply(self, workspace: Any) -> Any:
        """The workspace, with the allocation that the kernel asked for."""
        raise TypeError(f"{type(self).__name__} needs no allocations")

    def forget_run(self, workspace: Any) -> None:  # noqa: B027
        """Clear what the workspace remembers of one run, because another is about to use it."""

    def reasons(self, workspace: Any, state: PolicyState, branch: int) -> Reasons:
        """Those of the decision that the workspace has just made."""
        return Reasons()

    def warn_about(self, horizon: int) -> None:  # noqa: B027
        """Warn if the policy cannot show what it does within this many rounds."""

    def decision_cells(self) -> int:
        """About the most cells that one decision touches."""
        return self.model.means.size

    def is_safe(self, state: PolicyState) -> bool:
        """Whether the policy's own part of a restored state is safe to play from."""
        return True

    def new_state(self, seed: int) -> PolicyState:
        return PolicyState(
            seed=seed,
            counters=np.zeros(1, COUNTERS),
            own=np.zeros(0) if self.OWN_STATE is None else np.zeros(1, self.OWN_STATE),
            pulls=np.zeros(self.model.arms, np.int64),
            sums=np.zeros(self.model.arms),
            losses=np.zeros(self.model.rows if self.FITS_ROWS else 0),
            branches=np.zeros(max(1, len(self.BRANCHES)), np.int64),
        )

    def play(self, state: PolicyState, environment: Environment, curve: Array) -> tuple[int, int]:
        """Play the environment's rounds, unless the budget ends first. Return what `engine.play` last did."""
        local = self._local
        rounds = len(environment.noise)
        if not hasattr(local, "workspace"):
            local.workspace = self.new_workspace()
        elif local.state is not state:
            self.forget_run(local.workspace)
        local.state = state
        quota = max(1, _SLICE_CELLS // self.decision_cells())
        while True:
            arm, branch = play(local.workspace, self.fit, state, environment, curve, quota)
            is_played = rounds > 0 and rounds_played(state) == environment.first + rounds
            if is_played or self.model.budget.spent():
                return arm, branch
            if arm == ASK:
                local.workspace = self.supply(local.workspace)
            elif rounds == 0:
                return arm, branch

    def explain(self, state: PolicyState, environment: Environment, curve: Array) -> Reasons:
        """Play as `play` does, and return the reasons of the decision that comes next."""
        _, branch = self.play(state, environment, curve)
        return self.reasons(self._local.workspace, state, branch)
