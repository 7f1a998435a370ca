"""The haystack MILP in CP-SAT. Its witnesses are rechecked, and its status is never a certificate."""

from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.haystack.milp import block_members
from hdsolve.haystack.witness import Witness, measure
from hdsolve.lp.cpsat import solve_model
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget


def solve_each_k(
    problem: Problem, witness: Witness, upper: Fraction, budget: Budget, workers: int
) -> tuple[Witness, Fraction]:
    """Try to beat the witness with k = 1, 2, … in turn. Return the best, and the upper bound that CP-SAT claims."""
    from ortools.sat.python import cp_model

    for k in range(1, problem.rows):
        least = int(witness.value * k) + 1
        if least > problem.rows or witness.value == upper:
            break
        model, chosen = _model(problem, k, least, budget)
        status = cp_model.UNKNOWN
        if not budget.spent():
            status, solver = solve_model(model, budget, workers)
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            found = measure(problem, np.flatnonzero([solver.value(row) for row in chosen]))
            witness = max(witness, found, key=lambda each: each.value)
        if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            return witness, max(witness.value, min(upper, Fraction(problem.rows, k)))
    return witness, witness.value


def _model(problem: Problem, k: int, least: int, budget: Budget) -> tuple[Any, list[Any]]:
    """The largest S with k(S) ≤ k and at least `least` rows. It is left unfinished if the budget runs out."""
    from ortools.sat.python import cp_model

    model, total = cp_model.CpModel(), cp_model.LinearExpr.sum
    chosen = [model.new_bool_var("") for _ in range(problem.rows)]
    model.add(total(chosen) >= least)
    model.maximize(total(chosen))
    for query in range(problem.queries):
        answers = []
        for members in block_members(problem, query):
            if budget.spent():
                return model, chosen
            answers.append(model.new_bool_var(""))
            model.add(total([chosen[f] for f in np.flatnonzero(~members)]) <= k).only_enforce_if(answers[-1])
        model.add_exactly_one(answers)
    return model, chosen
