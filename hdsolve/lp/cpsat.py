"""CP-SAT within a budget. What it finds is rechecked, and its status is never a certificate."""

from typing import Any

from hdsolve.runtime.budget import Budget


def solve_model(model: Any, budget: Budget, workers: int, *, linearise: bool = False) -> tuple[Any, Any]:
    """The status and the solver, once the model is solved or the budget is spent.

    `linearise` puts the clauses into the linear relaxation too.
    """
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = workers
    if linearise:
        solver.parameters.linearization_level = 2
        solver.parameters.extra_subsolvers.append("max_lp")
    # CP-SAT's own handler would break Ctrl-C for the rest of the process.
    solver.parameters.catch_sigint_signal = False
    solver.parameters.max_time_in_seconds = budget.remaining
    return budget.watch(lambda: solver.solve(model), solver.stop_search), solver
