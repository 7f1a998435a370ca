"""Witnesses: sets of rows S whose ratio |S| / k(S) bounds HD from below.

With costs, k(S) gives way to the *rate*: the most rows for each unit of cost that a query is sure to remove.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.blocks import largest_blocks
from hdsolve.haystack.capacities import finishing_cost
from hdsolve.haystack.peeling import peel
from hdsolve.haystack.swaps import MAX_MEMBERS, swap_search
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget

_FIRST_SWAPS = 6  # For each unit of k, at the least effort.
_FLOAT_MARGIN = 1e-9
# A table is peeled at once if it has more rows than this, and no query is sure to remove two thirds of them.
_PEELED_ROWS = 256
_PEELED_RATIO = Fraction(3, 2)


class Witness(NamedTuple):
    """Rows, ascending, and k: the most of them that some query removes whatever its response.

    A witness for HD* gives each row a whole weight, and k is a total weight. `rate` is None if all costs are equal.
    """

    rows: Array
    k: int
    weights: tuple[int, ...] | None = None
    rate: Fraction | None = None

    @property
    def value(self) -> Fraction:
        """The ratio, in `Problem.cost_unit`."""
        size = len(self.rows) if self.weights is None else sum(self.weights)
        return Fraction(size, self.rate or self.k)


def measure(problem: Problem, rows: Array) -> Witness:
    """A non-empty set of rows as a witness."""
    rows = np.sort(rows).astype(np.int64)
    removed = len(rows) - largest_blocks(problem, rows).sizes
    # Every row has a query, or a guess, that finishes it.
    k = max(1, int(removed.max()))
    if problem.rules.unit_cost:
        return Witness(rows=rows, k=k)
    costs = problem.costs[: problem.queries]
    rates = removed / costs
    is_close = rates > rates.max() * (1 - _FLOAT_MARGIN)
    contenders = set(zip(removed[is_close].tolist(), costs[is_close].tolist(), strict=True))
    contenders.add((1, finishing_cost(problem)))
    return Witness(rows=rows, k=k, rate=max(Fraction(count, cost) for count, cost in contenders))


def best_query(problem: Problem, witness: Witness) -> int:
    """The first query that attains the rate of a witness without weights, or else the guess of its first row."""
    rows = witness.rows
    removed = len(rows) - largest_blocks(problem, rows).sizes
    rate = witness.rate or witness.k
    for query, count in enumerate(removed.tolist()):
        if count == rate * int(problem.costs[query]):
            return query
    return problem.queries + int(rows[0])


def better(first: Witness, second: Witness) -> Witness:
    """The one with the larger ratio, or else with fewer rows, or else the first."""
    return max(first, second, key=lambda witness: (witness.value, -len(witness.rows)))


def swaps_suffice(problem: Problem) -> bool:
    """The swaps know nothing of costs, and take uncertain cells for responses of their own."""
    return problem.rules.unit_cost and problem.rules.certain_cells


def find_witness(
    problem: Problem, budget: Budget, ceiling: Fraction | None = None, *, may_peel: bool = True
) -> Witness:
    """A good witness, quickly. Nothing beats `ceiling`, if one is known.

    Swaps build small sets up. Peeling takes a few passes over the table, so it waits for a sign of a large set.
    """
    best = measure(problem, np.arange(problem.rows))
    is_sparse = problem.rows > _PEELED_ROWS and best.value >= _PEELED_RATIO
    if may_peel and (is_sparse or not swaps_suffice(problem)):
        best = improve_by_peeling(problem, best, budget, ceiling)
        return improve_by_swaps(problem, best, budget, ceiling, effort=0)
    best = improve_by_swaps(problem, best, budget, ceiling, effort=0)
    if may_peel and problem.rows > MAX_MEMBERS and best.value > MAX_MEMBERS // 4:
        best = improve_by_peeling(problem, best, budget, ceiling)
    return best


def improve_by_peeling(problem: Problem, best: Witness, budget: Budget, ceiling: Fraction | None) -> Witness:
    if best.value == ceiling or budget.spent():
        return best
    found = measure(problem, peel(problem, budget))
    return found if found.value > best.value else best


def improve_by_swaps(
    problem: Problem, best: Witness, budget: Budget, ceiling: Fraction | None, effort: int
) -> Witness:
    """Try each small k in turn, if all costs are equal. More `effort` takes longer, and starts from other rows."""
    if not problem.rules.unit_cost:
        return best
    for k in range(1, 4 + effort):
        while best.value != ceiling and not budget.spent():
            size = int(best.value * k) + 1
            if size > min(problem.rows, MAX_MEMBERS):
                return best
            found = swap_search(problem, k, size, _FIRST_SWAPS * k * 2**effort, effort, budget)
            if found is None:
                break
            best = measure(problem, found)
    return best
