"""The haystack MILP in CP-SAT. Its witnesses are rechecked, and its status is never a certificate."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.haystack.answer import HaystackAnswer
from hdsolve.haystack.first_bounds import StrategyMaker, first_bounds
from hdsolve.haystack.milp import block_members
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.witness import Witness, measure
from hdsolve.lp.cpsat import solve_model
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Solver, Steps, bounds_line
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run


class HaystackCpSatSolver(Solver[HaystackAnswer]):
    """The certificate states the best witness, and greedy's upper bound in place of CP-SAT's."""

    def __init__(
        self, problem: Problem, run: Run, greedy_strategy: StrategyMaker, parameters: HaystackParameters
    ) -> None:
        self._problem = problem
        self._run = run
        self._greedy_strategy = greedy_strategy
        # Whoever picks this engine wants a second opinion, and no part of our search.
        self._parameters = parameters.without("exact_nodes")
        self._statistics = HaystackStatistics()

    def start(self) -> None:
        self._state = first_bounds(
            self._problem,
            self._run,
            self._greedy_strategy,
            fractional=False,
            parameters=self._parameters,
            statistics=self._statistics,
        )
        self._claimed_upper = self._state.upper

    def search(self) -> Steps[None]:
        state = self._state
        run = self._run
        for witness, upper in solve_each_k(
            self._problem, state.witness, state.upper, run.budget, run.workers.cores
        ):
            state.witness = witness
            self._claimed_upper = upper
            yield

    def progress(self) -> str:
        return bounds_line("HD", self._state.witness.value, self._claimed_upper)

    def answer(self) -> HaystackAnswer:
        return HaystackAnswer(
            witness=self._state.witness,
            upper=self._claimed_upper,
            certified=self._claimed_upper == self._state.upper,
            statistics=self._statistics,
        )

    def write_claim(self, proof: Proof, answer: HaystackAnswer) -> None:
        self._state.write_claim(proof, self._problem, fractional=False)


def solve_each_k(
    problem: Problem, witness: Witness, upper: Fraction, budget: Budget, workers: int
) -> Iterator[tuple[Witness, Fraction]]:
    """Try to beat the witness with k = 1, 2, … After each, yield the best, and the upper bound that CP-SAT claims."""
    from ortools.sat.python import cp_model

    k = 1
    while witness.value < upper:
        built = _model(problem, k, int(witness.value * k) + 1, budget)
        if built is None:
            return
        model, is_chosen = built
        status, solver = solve_model(model, budget, workers)
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            found = measure(problem, np.flatnonzero([solver.value(row) for row in is_chosen]))
            witness = max(witness, found, key=lambda each: each.value)
        if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            yield witness, upper
            return
        # A better witness has a larger k, and at most all the rows.
        k += 1
        upper = max(witness.value, min(upper, Fraction(problem.rows, k)))
        yield witness, upper


def _model(problem: Problem, k: int, least: int, budget: Budget) -> tuple[Any, list[Any]] | None:
    """The largest S with k(S) ≤ k and at least `least` rows, and its rows' variables; None if the budget ends."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    total = cp_model.LinearExpr.sum
    is_chosen = []
    for _ in range(problem.rows):
        if budget.spent():
            return None
        is_chosen.append(model.new_bool_var(""))
    model.add(total(is_chosen) >= least)
    model.maximize(total(is_chosen))
    for query in range(problem.queries):
        answers = []
        for members in block_members(problem, query):
            if budget.spent():
                return None
            answer = model.new_bool_var("")
            removed = [is_chosen[row] for row in np.flatnonzero(~members)]
            model.add(total(removed) <= k).only_enforce_if(answer)
            answers.append(answer)
        model.add_exactly_one(answers)
    return model, is_chosen
