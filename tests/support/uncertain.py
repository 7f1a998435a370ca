"""Tables of unreliable tests, and parameters under which small ones take many rounds."""

import random
from fractions import Fraction

from hdsolve.trees.uncertain.parameters import UncertainParameters
from tests.support.real_tables import RealCase

SHORT_ROUNDS = UncertainParameters(slice_work=5000, job_work=100, first_round_work=20_000, closing_share=1)


def unreliable(seed, rows, queries, *, dearest=1):
    """Binary tests with a skewed prior. One cell in six may go either way."""
    rng = random.Random(seed)

    def cell():
        return frozenset([0, 1] if rng.random() < 1 / 6 else [rng.randrange(2)])

    lines = [[cell() for _ in range(queries)] for _ in range(rows)]
    lines[0][-1] = frozenset([0, 1])
    cells = tuple(dict.fromkeys(map(tuple, lines)))
    return RealCase(
        cells,
        "identify",
        costs=tuple(Fraction(rng.randint(1, dearest)) for _ in range(queries)),
        weights=tuple(1 + int(rng.random() ** 3 * 100) for _ in cells),
    )
