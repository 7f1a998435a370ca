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
    terms = math.ceil(lower)
    steps = 0
    while rows:
        rows += -rows * upper.denominator // upper.numerator
        steps += 1
    # The middle one is Σ_{t ≥ 0} max(0, 1 − t/HD).
    return QueryBounds(terms, terms - Fraction(terms * (terms - 1), 2) / lower, steps)
