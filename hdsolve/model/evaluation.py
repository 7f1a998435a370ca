"""What a plan costs each row."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.model.replay import replay


class PlanCosts(NamedTuple):
    """One entry a row. Costs are in `Problem.cost_unit`.

    A row with uncertain cells reaches several leaves, each response of a cell being equally likely. The means
    are then Fractions, in arrays of objects. Otherwise they equal the worst cases.
    """

    worst_depths: Array
    worst_costs: Array
    mean_depths: Array
    mean_costs: Array


def evaluate(problem: Problem, plan: Array) -> PlanCosts:
    if not problem.rules.certain_cells:
        return _evaluate_with_chance(problem, plan)
    rows, nodes, depths = replay(problem, plan)
    costs = depths
    if not problem.rules.unit_cost:
        # Each query adds its cost to one range of `rows`.
        changes = np.zeros(problem.rows + 1, np.int64)
        np.add.at(changes, nodes["start"], problem.costs[plan])
        np.subtract.at(changes, nodes["stop"], problem.costs[plan])
        costs = np.empty_like(depths)
        costs[rows] = np.cumsum(changes[:-1])
    return PlanCosts(worst_depths=depths, worst_costs=costs, mean_depths=depths, mean_costs=costs)


def _evaluate_with_chance(problem: Problem, plan: Array) -> PlanCosts:
    """A row reaches a node with chance 1 / `ways`, the product of the sizes of its cells on the way."""
    worst_depths = np.zeros(problem.rows, np.int64)
    worst_costs = np.zeros(problem.rows, np.int64)
    visits: Counter[tuple[int, int, int]] = Counter()  # By row, ways, and the cost of the query.
    queries = iter(plan.tolist())
    waiting = [(np.arange(problem.rows), np.ones(problem.rows, object), 0, 0)]
    while waiting:
        rows, ways, depth, spent = waiting.pop()
        if problem.is_done(rows):
            continue
        query = next(queries)
        cost = int(problem.costs[query])
        worst_depths[rows] = np.maximum(worst_depths[rows], depth + 1)
        worst_costs[rows] = np.maximum(worst_costs[rows], spent + cost)
        visits.update((row, row_ways, cost) for row, row_ways in zip(rows.tolist(), ways, strict=True))
        ways_below = ways * problem.cell_sizes(query, rows).astype(object)
        for block in reversed(problem.split(query, rows)):
            waiting.append((block, ways_below[rows.searchsorted(block)], depth + 1, spent + cost))
    mean_depths = np.full(problem.rows, Fraction(0), object)
    mean_costs = np.full(problem.rows, Fraction(0), object)
    for (row, row_ways, cost), count in visits.items():
        mean_depths[row] += Fraction(count, row_ways)
        mean_costs[row] += Fraction(count * cost, row_ways)
    return PlanCosts(worst_depths, worst_costs, mean_depths, mean_costs)
