"""What it takes to beat a bound U on HD when queries differ in cost. All is counted in units of cost.

A set of s rows beats U exactly when every query x can be answered so as to remove fewer than s·c(x)/U of them. So
the size s fixes a whole *capacity* ⌈s·c(x)/U⌉ − 1 for each query, as k fixes one for all when costs are equal.
There are only as many sizes as rows, however many different costs there are. This formulation is ours.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem

# No set can exceed the capacity of a query whose slope is above 1, so all such slopes are alike.
_STEEPEST = Fraction(2)


class Capacities(NamedTuple):
    """At size s, query x may remove (s·rises[x] − 1) // runs[x] rows. No set below `least_size` beats the bound.

    The *slope* rises[x] / runs[x] stands for c(x)/U, and has terms of at most twice the number of rows.
    """

    rises: Array
    runs: Array
    least_size: int


def finishing_cost(problem: Problem) -> int:
    """A cost at which any one row can be removed: a guess's, or else the dearest query's."""
    if problem.rules.has_guesses:
        return int(problem.costs[-1])
    return int(problem.costs.max())


def trivial_bound(problem: Problem) -> Fraction:
    """HD is at most the cost of removing the rows one at a time."""
    return Fraction(problem.rows * finishing_cost(problem))


def capacities_for(problem: Problem, bound: Fraction) -> Capacities:
    costs, cost_of_query = np.unique(problem.costs[: problem.queries], return_inverse=True)
    slopes = [_round_up(min(cost / bound, _STEEPEST), problem.rows) for cost in costs.tolist()]
    return Capacities(
        rises=np.array([slope.numerator for slope in slopes], np.int64)[cost_of_query],
        runs=np.array([slope.denominator for slope in slopes], np.int64)[cost_of_query],
        least_size=min(bound // finishing_cost(problem), problem.rows) + 1,
    )


def _round_up(slope: Fraction, rows: int) -> Fraction:
    """The least fraction from `slope` up whose denominator is at most `rows`.

    A ratio of two numbers of rows is below the one exactly when it is below the other, so no capacity changes.
    """
    nearest = slope.limit_denominator(rows)
    if nearest >= slope:
        return nearest
    # The successor a/b of p/q in the Farey sequence has a·q − p·b = 1, with the largest such b.
    p = nearest.numerator
    q = nearest.denominator
    denominator = rows - (rows + pow(p, -1, q)) % q
    return Fraction((p * denominator + 1) // q, denominator)
