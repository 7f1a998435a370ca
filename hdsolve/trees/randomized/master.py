"""The restricted master problem: the best mix of the trees found so far, and the prior that is hardest for them.

Averaging a tree over the table's symmetries treats the rows of an orbit alike. So a tree's column holds, for each
orbit, what its rows pay in all, in the problem's units. The LP finds the least mass x on the rows, equal within
each orbit, under which every tree costs at least 1. The game's value is 1 over that mass, and the duals
give the mix.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.lp import solve_covering
from hdsolve.model.evaluation import evaluate
from hdsolve.model.problem import Problem
from hdsolve.symmetry import Group


class PlanMix(NamedTuple):
    """Plans with their probabilities, the likeliest first, and the expected cost of their worst row."""

    plays: tuple[tuple[Fraction, Array], ...]
    value: Fraction


class RestrictedMaster:
    """The exact LP.

    Attributes:
        plans: one for each column.
        orbit_sizes: the number of rows in each orbit.
        is_wide: whether there are so many orbits that those which all plans treat alike share a variable.
    """

    def __init__(self, problem: Problem, group: Group, most_unmerged_orbits: int) -> None:
        self.plans: list[Array] = []
        self._problem = problem
        _, self._orbit_of_row, self.orbit_sizes = np.unique(
            group.row_orbits, return_inverse=True, return_counts=True
        )
        self._columns: list[Array] = []
        self._digests: set[int] = set()
        self.is_wide = len(self.orbit_sizes) > most_unmerged_orbits
        # Orbits of one kind have the same size and the same entry in every column. Only a wide LP keeps track.
        self._kinds = self.orbit_sizes

    def add(self, plan: Array) -> bool:
        """Give a plan a column; return False if an earlier plan has the same."""
        column = self.column_of(plan)
        digest = hash(tuple(column.tolist()))
        if digest in self._digests and any(np.array_equal(column, other) for other in self._columns):
            return False
        self._digests.add(digest)
        self.plans.append(plan)
        self._columns.append(column)
        if self.is_wide:
            _, ranks = np.unique(column, return_inverse=True)
            _, self._kinds = np.unique(self._kinds * len(ranks) + ranks, return_inverse=True)
        return True

    def mix_of(self, plays: Sequence[tuple[Fraction, Array]]) -> PlanMix:
        """These plays with their value. With certain cells the sums are whole, since a Fraction a row would be slow."""
        denominator = math.lcm(*(probability.denominator for probability, _ in plays))
        totals = np.zeros(len(self.orbit_sizes), object)
        for probability, plan in plays:
            totals += self.column_of(plan).astype(object) * int(probability * denominator)
        worst = max(
            Fraction(totals[self.orbit_sizes == size].max(), size)
            for size in np.unique(self.orbit_sizes).tolist()
        )
        return PlanMix(tuple(plays), worst / denominator)

    def solve(self, stop: Callable[[], bool] | None) -> tuple[PlanMix, tuple[int, ...]]:
        """The best mix, and its hardest prior as whole numbers. Raises the LP's StoppedError once `stop` says so."""
        orbits = self._variables()
        matrix = np.array([column[orbits] for column in self._columns])
        game = solve_covering(self.orbit_sizes[orbits].tolist(), matrix, [1] * len(matrix), stop=stop)
        plays = [(dual / game.value, plan) for dual, plan in zip(game.duals, self.plans, strict=True) if dual]
        plays.sort(key=lambda play: -play[0])
        masses = {orbit: mass for orbit, mass in zip(orbits.tolist(), game.primal, strict=True) if mass}
        denominator = math.lcm(*(mass.denominator for mass in masses.values()))
        whole = [int(mass * denominator) for mass in masses.values()]
        divisor = math.gcd(*whole)
        weights = np.zeros(len(self.orbit_sizes), object)
        weights[list(masses)] = [weight // divisor for weight in whole]
        return PlanMix(tuple(plays), 1 / game.value), self.by_row(weights)

    def by_row(self, by_orbit: Array) -> tuple[int, ...]:
        return tuple(by_orbit[self._orbit_of_row].tolist())

    def shares_of(self, weights: Sequence[int]) -> Array:
        """Each orbit's share of the rows' weights, as a float."""
        total = sum(weights)
        return np.bincount(self._orbit_of_row, [weight / total for weight in weights])

    def _variables(self) -> Array:
        """The orbits that the LP needs. Of each kind, its lexicographically least optimum uses only the last."""
        orbits = np.arange(len(self.orbit_sizes))
        if not self.is_wide:
            return orbits
        last_of_kind = np.zeros(self._kinds.max() + 1, np.int64)
        np.maximum.at(last_of_kind, self._kinds, orbits)
        return np.sort(last_of_kind)

    def column_of(self, plan: Array) -> Array:
        """Costs can outgrow a machine word, and uncertain cells make them fractions."""
        rules = self._problem.rules
        kind = np.int64 if rules.unit_cost and rules.certain_cells else object
        column = np.zeros(len(self.orbit_sizes), kind)
        np.add.at(column, self._orbit_of_row, evaluate(self._problem, plan).mean_costs.astype(kind))
        return column
