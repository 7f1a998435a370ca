"""The claim about one given strategy: what it costs, and a bound on every other that needs no search."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.haystack.bounds import query_bounds
from hdsolve.haystack.witness import find_witness
from hdsolve.model.counting import counting_bounds
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import Proof
from hdsolve.trees.costs import cost_of, weights_of
from hdsolve.trees.task import Task

_WITNESS_SECONDS = 0.5


def cheap_bound(task: Task, objective: str, budget: Budget) -> tuple[Fraction, list[int]]:
    """A lower bound on the objective, and the rows of the haystack witness that it rests on, if any."""
    problem = task.problem
    weights = weights_of(task) if objective == "average" else (1,) * problem.rows
    depth, average = counting_bounds(problem, weights)
    counted = Fraction(depth) if objective == "depth" else average
    if objective == "average" or problem.rules.stops_at_one_label or budget.spent():
        return counted, []
    witness = find_witness(problem, budget.part(min(_WITNESS_SECONDS, budget.remaining / 4)))
    implied = query_bounds(witness.value, witness.value, problem.rows)
    witnessed = Fraction(implied.worst_case) if objective == "depth" else implied.randomized
    if witnessed > counted:
        return witnessed, witness.rows.tolist()
    return counted, []


@contextmanager
def strategy_claim(
    proof: Proof, task: Task, objective: str, bounds: tuple[Fraction, Fraction], witness: Sequence[int]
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
    with proof.claim("strategy", fields):
        proof.step("witness", witness)
        yield


def prove_plan(
    proof: Proof, task: Task, objective: str, plan: Array, lower: Fraction, witness: Sequence[int]
) -> None:
    with strategy_claim(proof, task, objective, (lower, cost_of(task, objective, plan)), witness):
        proof.step("plan", plan)
