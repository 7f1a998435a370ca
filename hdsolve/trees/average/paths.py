"""Kraft's inequality with each row's own least path, under `identify`.

The queries on a row's path rule out every other label, so they are a specifying set for its responses, and the row
pays no less than the cheapest such set. The shallowest leaves of the labels also obey Kraft's inequality. One
multiplier for that inequality lets each label choose its depth alone.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.demands import Specifying
from hdsolve.covering.solver import CoverSolver
from hdsolve.model.problem import Problem
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import encode_step

# Leaves below so many levels take no room.
_CHARGED_LEVELS = 40
_BISECTIONS = 30
_ROW_WORK = 2_000_000
_CELL_WORK = 3
_LEAST_ROW_ALLOWANCE = 5_000_000


class KraftBound(NamedTuple):
    value: int
    multiplier: int
    row_costs: Array  # What each row pays at the depth that its label chooses.


class KraftProgram:
    """The least Σ weight × cost over the depths that a prefix code allows, if each row pays at least some amount."""

    def __init__(self, problem: Problem, weights: Array) -> None:
        self._problem = problem
        self._weights = weights
        self._branching = max(2, int(problem.responses.max()))
        # No path of an optimal tree repeats a query, so d queries cost at least the d cheapest.
        self._level_costs = np.cumsum(np.sort(problem.costs[: problem.queries])[: _CHARGED_LEVELS + 1])
        self._whole = self._branching**_CHARGED_LEVELS
        levels = range(1, len(self._level_costs) + 1)
        self._rooms = np.array([self._whole // self._branching**level for level in levels], object)

    def bound(self, least_costs: Array) -> KraftBound:
        labels = self._problem.labels
        row_costs = np.maximum(least_costs[:, None], self._level_costs)
        fits_word = int(self._weights.sum()) * int(row_costs.max()) < 2**63
        shape = self._problem.label_count, len(self._level_costs)
        costs = np.zeros(shape, np.int64 if fits_word else object)
        np.add.at(costs, labels, row_costs.astype(costs.dtype) * self._weights.astype(costs.dtype)[:, None])
        multiplier = self._best_multiplier(costs.astype(float))
        charged = costs.astype(object) * self._whole + self._rooms * multiplier
        value = -(-charged.min(axis=1).sum() // self._whole) - multiplier
        levels = charged.argmin(axis=1)[labels]
        return KraftBound(max(0, value), multiplier, row_costs[np.arange(len(labels)), levels])

    def _best_multiplier(self, costs: Array) -> int:
        """The least at which the labels' choices obey the inequality. Floats only guide here."""
        rooms = (self._rooms / self._whole).astype(float)
        low = 0.0
        high = 100.0
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            if rooms[(costs + 2**middle * rooms).argmin(axis=1)].sum() > 1:
                low = middle
            else:
                high = middle
        return round(2**high)


class OwnPaths:
    """Bounds on the rows' least paths, sought first where they may raise Kraft's bound the most.

    Attributes:
        lower: for each row, no path costs less. `take_steps` gives the proof.
        work, bounded: what the covering solver has spent, and how many bounds it has raised.
    """

    def __init__(self, problem: Problem, weights: Array, is_proving: bool) -> None:
        self._problem = problem
        self._weights = weights
        self._is_proving = is_proving
        self._program = KraftProgram(problem, weights)
        self._upper = np.full(problem.rows, problem.costs.sum())
        self._steps: dict[int, bytes] = {}
        self.lower = np.zeros(problem.rows, np.int64)
        self.work = 0
        self.bounded = 0

    def bound(self) -> KraftBound:
        return self._program.bound(self.lower)

    def offer(self, costs: Array) -> None:
        """Take note of what a tree costs each row, since those are paths too."""
        self._upper = np.minimum(self._upper, costs)

    def most_to_hope(self) -> int:
        return self._program.bound(self._upper).value

    def improve(self, allowance: int) -> Steps[None]:
        """Share some work among the rows, by weight times what the path may cost beyond the present bound's."""
        paid = self.bound().row_costs
        hopes = self._weights.astype(float) * np.maximum(0, self._upper - paid)
        until = self.work + allowance
        for row in np.argsort(-hopes, kind="stable").tolist():
            if hopes[row] == 0 or self.work >= until:
                return
            share = max(_LEAST_ROW_ALLOWANCE, allowance * hopes[row] / hopes.sum())
            yield from self._solve(row, int(paid[row]), share)

    def _solve(self, row: int, paid: int, allowance: float) -> Steps[None]:
        problem = self._problem
        removes = problem.by_row != problem.by_row[row]
        demands = Specifying(removes, problem.labels, problem.costs[: problem.queries])
        solver = CoverSolver(demands, is_proving=self._is_proving)
        yield from solver.find_first_cover()
        if solver.upper > paid:
            for _ in solver.search():
                yield
                if solver.upper <= paid or solver.statistics.work > allowance:
                    break
        self.work += _ROW_WORK + _CELL_WORK * removes.size + solver.statistics.work
        self._upper[row] = min(self._upper[row], solver.upper)
        if solver.lower > paid:
            self.lower[row] = solver.lower
            self.bounded += 1
            self._steps[row] = b"".join([encode_step("path", row, solver.lower), *solver.evidence.chunks()])

    def take_steps(self) -> bytes:
        """The proof of the bounds that have risen since the last call."""
        steps = b"".join(self._steps.values())
        self._steps.clear()
        return steps
