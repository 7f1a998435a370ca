"""A witness by peeling: start from all rows, and keep dropping those that the best queries remove.

This follows Charikar's greedy peeling for the densest subgraph. It works in floats, so its set must be measured.
"""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.blocks import block_members, largest_blocks
from hdsolve.haystack.capacities import finishing_cost
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget

_ADVISERS = 24  # So many of the queries with the highest rates choose the rows to drop.
_SHARPNESS = 8  # An adviser's weight is its rate to this power.
_BATCHES = 32  # A step drops one row in so many, which keeps the steps logarithmic in the rows.
_NOISE = 0.5


def peel(problem: Problem, seed: int, budget: Budget) -> Array:
    """The best set on the way. Each seed above 0 disturbs the choices in its own way."""
    generator = np.random.default_rng(seed)
    costs = problem.costs[: problem.queries]
    least_rate = 1 / finishing_cost(problem)
    rows = np.arange(problem.rows)
    best = rows
    best_ratio = 0.0
    # No set has a ratio above its size over the least rate.
    while len(rows) / least_rate > best_ratio and not budget.spent():
        largest = largest_blocks(problem, rows)
        rates = (len(rows) - largest.sizes) / costs
        top_rate = max(rates.max(), least_rate)
        if len(rows) / top_rate > best_ratio:
            best = rows
            best_ratio = len(rows) / top_rate
        blame = np.zeros(len(rows))
        for query in np.argsort(-rates, kind="stable")[:_ADVISERS]:
            is_removed = ~block_members(problem, query, largest.numbers[query], rows)
            blame[is_removed] += (rates[query] / top_rate) ** _SHARPNESS
        if seed:
            blame *= 1 + _NOISE * generator.random(len(rows))
        dropped = max(1, len(rows) // _BATCHES)
        rows = np.sort(rows[np.argsort(blame, kind="stable")[:-dropped]])
    return best
