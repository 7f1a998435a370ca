"""The haystack MILP in CP-SAT. Its witnesses are rechecked, and its status is never a certificate."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.answer import HaystackAnswer
from hdsolve.haystack.blocks import members_by_block
from hdsolve.haystack.capacities import capacities_for
from hdsolve.haystack.first_bounds import StrategyMaker, first_bounds
from hdsolve.haystack.local_search import simplified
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
        self,
        problem: Problem,
        run: Run,
        greedy_strategy: StrategyMaker,
        parameters: HaystackParameters,
        start: Array | None,
    ) -> None:
        self._problem = problem
        self._run = run
        self._start = start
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
            start=self._start,
        )
        self._state.await_strategy()
        self._claimed_upper = self._state.upper

    def search(self) -> Steps[None]:
        state = self._state
        run = self._run
        solve = solve_each_k if self._problem.rules.unit_cost else solve_until_unbeaten
        for witness, upper in solve(self._problem, state.witness, state.upper, run.budget, run.workers.cores):
            if witness.value > state.witness.value:
                state.witness = simplified(self._problem, witness, run.budget)
            self._claimed_upper = upper
            yield

    def progress(self) -> str:
        unit = self._problem.cost_unit
        return bounds_line("HD", self._state.witness.value * unit, self._claimed_upper * unit)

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
        built = _model_for_k(problem, k, int(witness.value * k) + 1, budget)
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


def solve_until_unbeaten(
    problem: Problem, witness: Witness, upper: Fraction, budget: Budget, workers: int
) -> Iterator[tuple[Witness, Fraction]]:
    """For costs that differ: ask for any set that beats the witness, until CP-SAT claims that there is none."""
    from ortools.sat.python import cp_model

    while witness.value < upper:
        built = _model_above(problem, witness.value, budget)
        if built is None:
            return
        model, is_chosen = built
        status, solver = solve_model(model, budget, workers)
        if status == cp_model.INFEASIBLE:
            upper = witness.value
        elif status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            found = measure(problem, np.flatnonzero([solver.value(row) for row in is_chosen]))
            if found.value <= witness.value:
                return
            witness = found
        else:
            return
        yield witness, upper


def _model_for_k(problem: Problem, k: int, least: int, budget: Budget) -> tuple[Any, list[Any]] | None:
    """The largest S with k(S) ≤ k and at least `least` rows, and its rows' variables; None if the budget ends."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    is_chosen = _add_rows(model, problem, budget)
    if is_chosen is None:
        return None
    size = cp_model.LinearExpr.sum(is_chosen)
    model.add(size >= least)
    model.maximize(size)
    if not _add_answers(model, problem, is_chosen, lambda _query, removed: removed <= k, budget):
        return None
    return model, is_chosen


def _model_above(problem: Problem, bound: Fraction, budget: Budget) -> tuple[Any, list[Any]] | None:
    """The same for any S whose ratio under costs is above `bound`."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    is_chosen = _add_rows(model, problem, budget)
    if is_chosen is None:
        return None
    rises, runs, least_size = capacities_for(problem, bound)
    size = model.new_int_var(1, problem.rows, "")
    model.add(size == cp_model.LinearExpr.sum(is_chosen))
    model.add(size >= least_size)

    def fits(query: int, removed: Any) -> Any:
        return int(runs[query]) * removed <= int(rises[query]) * size - 1

    if not _add_answers(model, problem, is_chosen, fits, budget):
        return None
    return model, is_chosen


def _add_rows(model: Any, problem: Problem, budget: Budget) -> list[Any] | None:
    is_chosen = []
    for _ in range(problem.rows):
        if budget.spent():
            return None
        is_chosen.append(model.new_bool_var(""))
    return is_chosen


def _add_answers(
    model: Any, problem: Problem, is_chosen: list[Any], fits: Callable[[int, Any], Any], budget: Budget
) -> bool:
    """Each query has one answer, and the number of rows that it removes `fits`. False means that the budget ended."""
    from ortools.sat.python import cp_model

    for query in range(problem.queries):
        answers = []
        for members in members_by_block(problem, query):
            if budget.spent():
                return False
            answer = model.new_bool_var("")
            removed = cp_model.LinearExpr.sum([is_chosen[row] for row in np.flatnonzero(~members)])
            model.add(fits(query, removed)).only_enforce_if(answer)
            answers.append(answer)
        model.add_exactly_one(answers)
    return True
