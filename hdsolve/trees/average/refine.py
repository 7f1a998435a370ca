"""The exact optimum under weights too large for a machine word.

The compiled search sees them rounded down. Its bounds, scaled up again, refute every query but those that all
but tie with the best, and only those are followed here, in Python's integers.
"""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.evaluation import evaluate
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import encode_step
from hdsolve.runtime.recursion import recurse
from hdsolve.trees.average.jobs import AverageJob, AverageOutcome
from hdsolve.trees.average.prior_search import PriorSearch

_Key = tuple[bytes, int]


class ExactPlan(NamedTuple):
    """A plan, and its cost in units under the weights as given."""

    cost: int
    plan: Array


class _ExactLemma(NamedTuple):
    """A set's exact cost, and the job that refuted the queries which were not followed."""

    cost: int
    subproblem: "_Subproblem"
    refutation: AverageOutcome

    def step(self) -> bytes:
        rows, depth = self.subproblem
        return encode_step("exactly", self.cost, min(depth, len(rows)), rows, [])


class _Subproblem(NamedTuple):
    rows: Array
    depth: int

    @property
    def key(self) -> _Key:
        return self.rows.tobytes(), min(self.depth, len(self.rows))

    def below(self, problem: Problem, query: int) -> "list[_Subproblem]":
        """What a query leaves to be done, in the order of a plan."""
        blocks = problem.split(query, self.rows)
        return [_Subproblem(block, self.depth - 1) for block in blocks if not problem.is_done(block)]


def priced_exactly(search: PriorSearch, plan: Array) -> ExactPlan:
    costs = evaluate(search.task.problem, plan).worst_costs.tolist()
    return ExactPlan(sum(weight * cost for weight, cost in zip(search.weights, costs, strict=True)), plan)


def refine(search: PriorSearch) -> Steps[ExactPlan | None]:
    """The optimum under the weights as given; None unless the search has closed on a plan, or if it gets stuck."""
    if search.plan is None or search.lower < search.upper:
        return None
    return (yield from _refined(search, search.plan, search.lower, search.task.first))


def least_with_first(search: PriorSearch, plan: Array, rounded_cost: int) -> Steps[ExactPlan | None]:
    """As `refine`, for a plan that is the best with its first query under the rounded weights."""
    return (yield from _refined(search, plan, rounded_cost, int(plan[0])))


def _refined(
    search: PriorSearch, plan: Array, rounded_cost: int, first: int | None
) -> Steps[ExactPlan | None]:
    found = priced_exactly(search, plan)
    if found.cost == rounded_cost * search.scale:
        return found
    best = yield from _solve_all(search, plan, first)
    # Of two plans that tie, the search's own is the shallower.
    return found if best is not None and best.cost == found.cost else best


def _solve_all(search: PriorSearch, plan: Array, first: int | None) -> Steps[ExactPlan | None]:
    openings: dict[_Key, int] = {}
    lemmas: list[_ExactLemma] = []
    root = _Subproblem(search.order, search.depth_cap)
    _note_openings(search.task.problem, root, plan, openings)

    def solve(subproblem: _Subproblem) -> Generator[_Subproblem | None, Any, ExactPlan | None]:
        return _solve_one(search, subproblem, openings, lemmas, first if subproblem is root else None)

    best = yield from recurse(root, solve)
    if best is not None:
        search.evidence.take((lemma.refutation for lemma in lemmas), map(_ExactLemma.step, lemmas))
    return best


def _note_openings(problem: Problem, top: _Subproblem, plan: Array, openings: dict[_Key, int]) -> None:
    """Note what a plan asks of each of its sets. Starting from that, the search has only the others to refute."""
    waiting = [top]
    for query in plan.tolist():
        subproblem = waiting.pop()
        openings[subproblem.key] = query
        waiting += reversed(subproblem.below(problem, query))


def _solve_one(
    search: PriorSearch,
    subproblem: _Subproblem,
    openings: dict[_Key, int],
    lemmas: list[_ExactLemma],
    first: int | None,
) -> Generator[_Subproblem | None, Any, ExactPlan | None]:
    """Follow a set's opening, then the other queries by their rounded costs, until those pass the best exact one.

    It yields a subproblem to be sent its optimum, and None between the slices of the compiled search.
    """
    if first is not None:
        return (yield from _follow(search, subproblem, first))
    problem = search.task.problem
    rows, depth = subproblem
    queries = _distinct_queries(problem, search.data.queries_by_cost, rows)
    query = openings[subproblem.key]
    best = yield from _follow(search, subproblem, query)
    while True:
        queries = queries[queries != query]
        beta = -(-best.cost // search.scale)
        outcome = yield from search.solve(AverageJob(rows, depth, beta, queries=queries))
        if outcome is None:
            return None
        if outcome.plan is None:
            break
        _note_openings(problem, subproblem, outcome.plan, openings)
        query = int(outcome.plan[0])
        other = yield from _follow(search, subproblem, query)
        if other.cost < best.cost:
            best = other
    lemmas.append(_ExactLemma(best.cost, subproblem, outcome))
    return best


def _follow(
    search: PriorSearch, subproblem: _Subproblem, query: int
) -> Generator[_Subproblem, Any, ExactPlan]:
    """The best plan that starts with a query."""
    problem = search.task.problem
    cost = sum(search.weights[row] for row in subproblem.rows) * int(problem.costs[query])
    pieces = [np.array([query], np.int32)]
    for block in subproblem.below(problem, query):
        below: ExactPlan = yield block
        cost += below.cost
        pieces.append(below.plan)
    return ExactPlan(cost, np.concatenate(pieces))


def _distinct_queries(problem: Problem, by_cost: Array, rows: Array) -> Array:
    """The cheapest query for each way of answering the rows, unless it tells nothing; and the rows' guesses."""
    patterns, places = np.unique(problem.codes[:, rows][by_cost], axis=0, return_index=True)
    is_useful = (patterns != patterns[:, :1]).any(axis=1) | (patterns[:, 0] == FINISHED)
    useful: Array = by_cost[places[is_useful]]
    if problem.rules.has_guesses:
        return np.concatenate((useful, problem.queries + rows))
    return useful
