"""Tracking an allocation: pull the arm that is furthest behind its share, as Garivier and Kaufmann's tracking does."""

import math
from collections.abc import Sequence
from fractions import Fraction

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.lp.program import over_one_denominator


def shares(allocation: Sequence[Fraction]) -> list[float]:
    """An allocation's direction, in floats.

    Where they fit they are whole numbers, so that division rounds once and an exact tie stays a tie.
    """
    whole = over_one_denominator(allocation)[0].tolist()
    scale = math.gcd(*whole) or 1
    if max(whole) > scale * 2**53:
        scale = max(whole)
    return [max(part / scale, 1e-280) if part else 0.0 for part in whole]


def rates(allocation: Sequence[Fraction]) -> list[float]:
    """An allocation in floats, kept away from overflow and with its zeros exact."""
    return [max(float(min(part, Fraction(10**280))), 1e-280) if part else 0.0 for part in allocation]


@inner_kernel
def furthest_behind(pulls: Array, weights: Array, row: int) -> tuple[int, float]:
    """The lowest arm with the least pulls / weights[row], and that ratio: infinite if all weights are 0."""
    chosen = 0
    least = math.inf
    for arm in range(len(pulls)):
        if weights[row, arm] > 0 and pulls[arm] / weights[row, arm] < least:
            chosen = arm
            least = pulls[arm] / weights[row, arm]
    return chosen, least
