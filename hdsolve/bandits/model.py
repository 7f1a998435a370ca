"""A table as a bandit problem: what every policy is told before the first round."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.allocation.rivals import require_rewards
from hdsolve.bandits.noise import Noise, read_noise, require_means_within
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget

SIMULATED_NOISES = ("gaussian", "bernoulli")
# Rewards are doubles. Within this size, no sum of squares that a policy keeps can overflow.
LARGEST = 10**50


class BanditModel:
    """The class, the noise and, in a simulation, the true row.

    Attributes:
        means: (arms, rows) in floats.
        best_arms, tops: each row's lowest best arm, and the rank of its largest mean. Both are exact.
        solve_hd: the certified haystack dimension of a table, for the one policy that can use it.
    """

    def __init__(
        self,
        table: Table,
        noise: str,
        sigma2: object,
        truth: str | int | None,
        budget: Budget,
        solve_hd: Callable[[Table, Budget], Fraction],
        ties: str | None = None,
    ) -> None:
        require_choice(option("noise"), noise, SIMULATED_NOISES)
        require_rewards(table, "a bandit")
        self.table = table
        self.noise = noise
        self.budget = budget
        self.solve_hd = solve_hd
        self.bernoulli = noise == "bernoulli"
        self.rows, self.arms = table.shape
        self.truth = None if truth is None else table._row_index(truth)
        self.sigma2 = read_noise(noise, sigma2).sigma2
        if not Fraction(1, LARGEST) <= self.sigma2 <= LARGEST:
            raise InputError(f"{option('sigma2')} is {sigma2!s:.40}; give a variance from 1e-50 to 1e50")
        self.ties = ties
        self._programs: dict[str, Programs] = {}
        self.rivals = self.programs().rivals
        require_means_within(
            table, -LARGEST, LARGEST, "simulated means are limited to ±1e50; rescale the table"
        )
        self.means = np.ascontiguousarray(np.array(self.rivals.values, np.float64)[table.codes.T])
        self.best_arms = self.rivals.best_arm.astype(np.int64)
        self.tops = self.rivals.top.astype(np.int64)

    def __getstate__(self) -> dict[str, Any]:
        """A copy in another process has no budget: it is only ever given short jobs."""
        return {**vars(self), "budget": None, "_programs": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, budget=Budget())

    def programs(self, psi: str = "paper") -> Programs:
        """The exact solver, which all runs share, so that each allocation is solved once."""
        if psi not in self._programs:
            self._programs[psi] = Programs(
                self.table, Noise(self.noise, self.sigma2), psi, stop=self.budget.spent, ties=self.ties
            )
        return self._programs[psi]
