"""The cheapest panel by CP-SAT. Its panels are rechecked, and its lower bound is never a certificate."""

import math
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.pool import minimal_lines
from hdsolve.lp.cpsat import solve_model
from hdsolve.model.problem import Problem
from hdsolve.panels.solver import PanelSolver
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.run import Run

_BATCH = 2000
# CP-SAT's bound on a whole number is a float, which may be a little too high.
_BOUND_TOLERANCE = 1e-6


class PanelCpSatSolver(PanelSolver):
    """The model gets the hardest pairs, and then those that its panels fail.

    The certificate states the best panel, and the bound by counting in place of CP-SAT's.
    """

    def __init__(self, problem: Problem, run: Run) -> None:
        super().__init__(problem, run)
        self._claimed_lower = 0

    @property
    def _lower(self) -> int:
        # A panel that has been rechecked outranks CP-SAT's word.
        return max(self.cover.lower, min(self._claimed_lower, self.cover.upper))

    def search(self) -> Steps[None]:
        from ortools.sat.python import cp_model

        yield from self._first_cover
        model = cp_model.CpModel()
        is_asked = [model.new_bool_var("") for _ in range(self._problem.queries)]
        model.minimize(cp_model.LinearExpr.weighted_sum(is_asked, self._problem.costs.tolist()))
        pairs = self._parting.unsettled(np.zeros(0, np.int64), _BATCH)
        while self._lower < self.cover.upper:
            is_parted = self._parting.settling(pairs)
            for line in minimal_lines(is_parted):
                model.add_bool_or([is_asked[query] for query in np.flatnonzero(is_parted[line])])
                yield
            chosen = self._solve(model, is_asked)
            if chosen is None:
                return
            pairs = self._parting.unsettled(chosen, _BATCH)
            if len(pairs) == 0:
                self.cover.offer(chosen)
            yield

    def _solve(self, model: Any, is_asked: list[Any]) -> Array | None:
        """CP-SAT's best set for the pairs so far, or None if it had no time to find one."""
        from ortools.sat.python import cp_model

        # Without the full linear relaxation, CP-SAT on few workers bounds covering problems very badly.
        status, solver = solve_model(model, self._run.budget, self._run.workers.cores, linearise=True)
        if status == cp_model.UNKNOWN:
            return None
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            raise RuntimeError(f"CP-SAT calls a covering model {solver.status_name(status)}")
        chosen = np.flatnonzero([solver.value(variable) for variable in is_asked])
        lower = math.ceil(solver.best_objective_bound - _BOUND_TOLERANCE)
        if status == cp_model.OPTIMAL:
            lower = int(self._problem.costs[chosen].sum())
        self._claimed_lower = max(self._claimed_lower, lower)
        return chosen
