"""The claim about one given strategy: what it costs, and a bound on every other that needs no search."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.haystack.bounds import query_bounds
from hdsolve.haystack.witness import find_witness
from hdsolve.model.counting import counting_bounds, parted_rows
from hdsolve.model.problem import Problem
from hdsolve.model.rules import Rules
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import Proof
from hdsolve.trees.costs import cost_of, weights_of
from hdsolve.trees.task import Task
from hdsolve.trees.witness_bound import witness_need, witness_rows

_WITNESS_SECONDS = 0.5
# So many cells are read in the search for rows that can be parted.
_PARTED_CELLS = 200_000


def cheap_bound(task: Task, objective: str, budget: Budget) -> tuple[Fraction, list[int]]:
    """A lower bound on the objective, as users count costs, and the rows of the witness that it rests on."""
    problem = task.problem
    rules = problem.rules
    weights = weights_of(task) if objective == "average" else (1,) * problem.rows
    rows = []
    if rules.stops_at_one_label and not rules.certain_cells:
        heaviest_first = sorted(range(problem.rows), key=weights.__getitem__, reverse=True)
        rows = parted_rows(problem, heaviest_first[: _PARTED_CELLS // problem.queries])
    worst_case, average = counting_bounds(problem, weights, rows)
    units = worst_case if objective == "depth" else average
    if _haystack_bounds(rules, objective) and not budget.spent():
        share = budget.part(min(_WITNESS_SECONDS, budget.remaining / 4))
        witnessed, witness = _witnessed(problem, objective, share)
        if witnessed > units:
            units = witnessed
            rows = witness.tolist()
    return units * problem.cost_unit, rows


def _witnessed(problem: Problem, objective: str, budget: Budget) -> tuple[Fraction, Array]:
    """The bound that a witness gives, in units, and its rows."""
    if problem.rules.stops_at_one_label:
        rows = witness_rows(problem, budget)
        return Fraction(witness_need(problem, rows)), rows
    witness = find_witness(problem, budget)
    if objective == "randomized":
        return query_bounds(witness.value, witness.value, problem.rows).randomized, witness.rows
    return Fraction(math.ceil(witness.value)), witness.rows


def _haystack_bounds(rules: Rules, objective: str) -> bool:
    """Whether a haystack is a lower bound on the objective."""
    if objective == "average":
        return False
    if rules.stops_at_one_label:
        return objective == "depth" and rules.certain_cells
    return objective == "depth" or (rules.unit_cost and rules.certain_cells)


@contextmanager
def strategy_claim(
    proof: Proof,
    task: Task,
    objective: str,
    bounds: tuple[Fraction, Fraction],
    witness: Sequence[int],
    is_greedy: bool = True,
) -> Iterator[None]:
    """The steps written inside the block give the strategy."""
    fields = {
        "goal": task.problem.goal,
        "eps": task.problem.eps,
        "objective": objective,
        "weights": task.weights if objective == "average" else None,
        "lower": bounds[0],
        "upper": bounds[1],
    }
    if task.problem.eps and task.problem.rules.exact_answers:
        fields["side"] = task.problem.side
    if is_greedy:
        fields["greedy"] = True
    with proof.claim("strategy", fields):
        proof.step("witness", witness)
        yield


def prove_plan(
    proof: Proof,
    task: Task,
    objective: str,
    plan: Array,
    lower: Fraction,
    witness: Sequence[int],
    is_greedy: bool = True,
) -> None:
    with strategy_claim(proof, task, objective, (lower, cost_of(task, objective, plan)), witness, is_greedy):
        proof.step("plan", plan)
