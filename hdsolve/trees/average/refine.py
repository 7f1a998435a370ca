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
from hdsolve.trees.average.engine import AverageJob
from hdsolve.trees.average.prior_search import PriorSearch


class ExactPlan(NamedTuple):
    """A plan, and its cost in units under the weights as given."""

    cost: int
    plan: Array


class _Subproblem(NamedTuple):
    rows: Array
    depth: int

    @property
    def key(self) -> tuple[bytes, int]:
        return self.rows.tobytes(), min(self.depth, len(self.rows))


def priced_exactly(search: PriorSearch, plan: Array) -> ExactPlan:
    costs = evaluate(search.task.problem, plan).worst_costs.tolist()
    return ExactPlan(sum(weight * cost for weight, cost in zip(search.weights, costs, strict=True)), plan)


def refine(search: PriorSearch) -> Steps[ExactPlan | None]:
    """The optimum under the weights as given; None unless the search has closed on a plan, or if it gets stuck."""
    if search.plan is None or search.lower < search.upper:
        return None
    found = priced_exactly(search, search.plan)
    if found.cost == search.lower * search.scale:
        return found
    best = yield from _solve_all(search)
    # Of two plans that tie, the search's own is the shallower.
    return found if best is not None and best.cost == found.cost else best


def _solve_all(search: PriorSearch) -> Steps[ExactPlan | None]:
    """Run `_solve_one` with a memo. Generators stand in for recursion: a tree can be as deep as the table is long."""
    known: dict[tuple[bytes, int], ExactPlan] = {}
    root = _Subproblem(search.order, search.depth_cap)
    stack = [(root, _solve_one(search, root, search.task.first))]
    reply: ExactPlan | None = None
    try:
        while stack:
            current, solving = stack[-1]
            try:
                request = solving.send(reply)
            except StopIteration as stop:
                reply = stop.value
                if reply is None:
                    return None
                known[current.key] = reply
                stack.pop()
                continue
            if request is None:
                reply = None
                yield
                continue
            reply = known.get(request.key)
            if reply is None:
                stack.append((request, _solve_one(search, request, None)))
        return reply
    finally:
        for _, solving in stack:
            solving.close()


def _solve_one(
    search: PriorSearch, subproblem: _Subproblem, first: int | None
) -> Generator[_Subproblem | None, Any, ExactPlan | None]:
    """Take the queries in the order of their rounded costs, until those pass the best exact one.

    It yields a subproblem to be sent its optimum, and None between the slices of the compiled search.
    """
    problem = search.task.problem
    rows, depth = subproblem
    weight = sum(search.weights[row] for row in rows)
    queries = (
        _distinct_queries(problem, search.data.queries_by_cost, rows) if first is None else np.array([first])
    )
    best: ExactPlan | None = None
    while True:
        beta = search.infinity if best is None else -(-best.cost // search.scale)
        outcome = yield from search.solve(AverageJob(rows, depth, beta, queries=queries))
        if outcome is None:
            return None
        if outcome.plan is None:
            break
        query = int(outcome.plan[0])
        queries = queries[queries != query]
        cost = weight * int(problem.costs[query])
        pieces = [outcome.plan[:1]]
        for block in problem.split(query, rows):
            if not problem.is_done(block):
                below: ExactPlan = yield _Subproblem(block, depth - 1)
                cost += below.cost
                pieces.append(below.plan)
        if best is None or cost < best.cost:
            best = ExactPlan(cost, np.concatenate(pieces))
    if best is not None and first is None and search.run.proof is not None:
        search.pool.lemmas.add(encode_step("exactly", best.cost, min(depth, len(rows)), rows, []))
    return best


def _distinct_queries(problem: Problem, by_cost: Array, rows: Array) -> Array:
    """The cheapest query for each way of answering the rows, unless it tells nothing; and the rows' guesses."""
    patterns, places = np.unique(problem.codes[:, rows][by_cost], axis=0, return_index=True)
    is_useful = (patterns != patterns[:, :1]).any(axis=1) | (patterns[:, 0] == FINISHED)
    useful: Array = by_cost[places[is_useful]]
    if problem.rules.has_guesses:
        return np.concatenate((useful, problem.queries + rows))
    return useful
