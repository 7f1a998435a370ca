"""The bounds on the number of queries, or on their cost, that follow from bounds on HD, or on HD*."""

import math
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.problem import Problem

_HARMONIC_SCALE = 2**128


class QueryBounds(NamedTuple):
    """Every strategy needs `worst_case` queries on some row, and every random one `randomized` in expectation.

    Greedy needs at most `greedy`.
    """

    worst_case: int
    randomized: Fraction
    greedy: int


class WorstCaseBounds(NamedTuple):
    """The same under costs, where both are costs, or with uncertain cells. HD then bounds no random strategy."""

    worst_case: Fraction | int
    randomized: None
    greedy: Fraction | int


def implied_bounds(problem: Problem, lower: Fraction, upper: Fraction) -> QueryBounds | WorstCaseBounds:
    """What lower ≤ HD ≤ upper, in real costs, implies for a problem.

    Every path costs a whole number of units, so both bounds are rounded inwards to one.
    """
    unit = problem.cost_unit
    if not problem.rules.unit_cost:
        return WorstCaseBounds(
            worst_case=math.ceil(lower / unit) * unit,
            randomized=None,
            greedy=math.floor(upper / unit * _harmonic(problem.rows)) * unit,
        )
    counts = query_bounds(lower / unit, upper / unit, problem.rows)
    if unit != 1:
        return WorstCaseBounds(
            worst_case=counts.worst_case * unit, randomized=None, greedy=counts.greedy * unit
        )
    if not problem.rules.certain_cells:
        # HD lets an adversary pick an uncertain cell's response, where an expectation leaves it to chance.
        return WorstCaseBounds(worst_case=counts.worst_case, randomized=None, greedy=counts.greedy)
    return counts


def _harmonic(count: int) -> Fraction:
    """1 + 1/2 + … + 1/count, with each term rounded up, since the exact sum has about `count` digits."""
    return Fraction(sum(_HARMONIC_SCALE // term + 1 for term in range(1, count + 1)), _HARMONIC_SCALE)


def query_bounds(lower: Fraction, upper: Fraction, rows: int) -> QueryBounds:
    """What lower ≤ HD ≤ upper implies for a table of `rows` rows."""
    worst_case = math.ceil(lower)
    # This is Σ_{t ≥ 0} max(0, 1 − t/HD).
    randomized = worst_case - Fraction(worst_case * (worst_case - 1), 2) / lower
    greedy = 0
    while rows:
        # Each of greedy's queries removes at least ⌈rows / HD⌉.
        rows -= -(-rows * upper.denominator // upper.numerator)
        greedy += 1
    return QueryBounds(worst_case=worst_case, randomized=randomized, greedy=greedy)
