"""The bounds on the number of queries, or on their cost, that follow from bounds on HD, or on HD*."""

import math
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.problem import Problem

# Past so many rows, 1 + 1/2 + … + 1/n has too many digits to show, and is rounded up.
_EXACT_HARMONIC_ROWS = 20
_HARMONIC_DENOMINATOR = 10**4
_TERM_DENOMINATOR = 2**60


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
    """What lower ≤ HD ≤ upper, in real costs, implies for a problem."""
    if problem.setting.is_priced:
        return WorstCaseBounds(worst_case=lower, randomized=None, greedy=upper * _harmonic(problem.rows))
    bounds = query_bounds(lower, upper, problem.rows)
    if problem.rules.certain_cells:
        return bounds
    # HD lets an adversary pick an uncertain cell's response, where an expectation leaves it to chance.
    return WorstCaseBounds(worst_case=bounds.worst_case, randomized=None, greedy=bounds.greedy)


def _harmonic(count: int) -> Fraction:
    """1 + 1/2 + … + 1/count, or a little more."""
    if count <= _EXACT_HARMONIC_ROWS:
        return sum((Fraction(1, term) for term in range(1, count + 1)), Fraction(0))
    above = Fraction(sum(_TERM_DENOMINATOR // term + 1 for term in range(1, count + 1)), _TERM_DENOMINATOR)
    return Fraction(math.ceil(above * _HARMONIC_DENOMINATOR), _HARMONIC_DENOMINATOR)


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
