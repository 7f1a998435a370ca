"""A table as a bandit problem: what every policy is told before the first round."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.allocation.rivals import require_rewards
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.exact import spell, to_number
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget

NOISES = ("gaussian", "bernoulli")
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
    ) -> None:
        require_choice(option("noise"), noise, NOISES)
        require_rewards(table, "a bandit")
        self.table = table
        self.noise = noise
        self.budget = budget
        self.solve_hd = solve_hd
        self.bernoulli = noise == "bernoulli"
        self.rows, self.arms = table.shape
        self.truth = None if truth is None else table._row_index(truth)
        self.sigma2 = _variance(sigma2, self.bernoulli)
        self._programs: dict[str, Programs] = {}
        self.rivals = self.programs().rivals
        self._require_range()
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
            self._programs[psi] = Programs(self.table, self.sigma2, psi, stop=self.budget.spent)
        return self._programs[psi]

    def _require_range(self) -> None:
        values = self.rivals.values
        if self.bernoulli:
            low = 0
            high = 1
            rule = f"Bernoulli rewards need means from 0 to 1; use {option('noise', 'gaussian')}"
        else:
            low = -LARGEST
            high = LARGEST
            rule = "simulated means are limited to ±1e50; rescale the table"
        if low <= values[0] and values[-1] <= high:
            return
        code = 0 if values[0] < low else len(values) - 1
        row, arm = np.argwhere(self.table.codes == code)[0]
        raise InputError(
            f"row {self.table.row_names[row]!r}, column {self.table.query_names[arm]!r} holds "
            f"{spell(values[code]):.40}, and {rule}"
        )


def _variance(given: object, bernoulli: bool) -> Fraction:
    if given is None:
        return Fraction(1, 4) if bernoulli else Fraction(1)
    sigma2 = to_number(option("sigma2"), given)
    if bernoulli and sigma2 != Fraction(1, 4):
        raise InputError(
            f"{option('sigma2')} is {given!s:.40}, but Bernoulli rewards fix it at 1/4; leave it out"
        )
    if not Fraction(1, LARGEST) <= sigma2 <= LARGEST:
        raise InputError(f"{option('sigma2')} is {given!s:.40}; give a variance from 1e-50 to 1e50")
    return sigma2
