"""A table as a bandit problem: what every policy is told before the first round."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.bandits.allocation.oracle import AllocationOracle
from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.allocation.rivals import require_rewards
from hdsolve.bandits.allocation.supplied import read_supplied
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
        supplied: the allocations that the user gave, if any.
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
        allocations: object = None,
    ) -> None:
        """`allocations` is anything that `read_supplied` takes: a certificate must have been verified."""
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
        self._programs: Programs | None = None
        self._oracles: dict[str | None, AllocationOracle] = {}
        self.rivals = self.programs().rivals
        self.supplied = read_supplied(allocations, self.programs())
        require_means_within(
            table, -LARGEST, LARGEST, "simulated means are limited to ±1e50; rescale the table"
        )
        self.means = np.ascontiguousarray(np.array(self.rivals.values, np.float64)[table.codes.T])
        self.best_arms = self.rivals.best_arm.astype(np.int64)
        self.tops = self.rivals.top.astype(np.int64)

    def __getstate__(self) -> dict[str, Any]:
        """A copy in another process has no budget: it is only ever given short jobs."""
        return {**vars(self), "budget": None, "_programs": None, "_oracles": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, budget=Budget())

    def with_truth(self, row: int) -> "BanditModel":
        """This model with another true row, counted from 0. The two share all that is solved, now or later."""
        model = object.__new__(type(self))
        vars(model).update(vars(self), truth=row, _programs=self.programs())
        return model

    def programs(self) -> Programs:
        """The exact solver, which all runs share, so that each program is solved once."""
        if self._programs is None:
            noise = Noise(self.noise, self.sigma2)
            self._programs = Programs(self.table, noise, stop=self.budget.spent, ties=self.ties)
        return self._programs

    def oracle(self, psi_rule: str | None = None) -> AllocationOracle:
        """Where policies get their allocations. All runs share it too."""
        if psi_rule not in self._oracles:
            self._oracles.setdefault(psi_rule, AllocationOracle(self.programs(), self.supplied, psi_rule))
        return self._oracles[psi_rule]
