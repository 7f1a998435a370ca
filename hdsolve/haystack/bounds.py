"""The bounds on the number of queries that follow from bounds on HD, or on HD*."""

import math
from fractions import Fraction
from typing import NamedTuple


class QueryBounds(NamedTuple):
    """Every strategy needs `worst_case` queries on some row, and every random one `randomized` in expectation.

    Greedy needs at most `greedy`.
    """

    worst_case: int
    randomized: Fraction
    greedy: int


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
