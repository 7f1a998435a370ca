"""Dropping the constraints of a covering program that another one implies."""

import numpy as np

from hdsolve.lp.polling import Array, Stop, poll

# Each pass keeps one constraint. The first few are always made, and more only if half of all have been dropped.
_FIRST_PASSES = 6
_MOST_PASSES = 64


def undominated(constraints: Array, stop: Stop | None) -> Array:
    """Some columns of (variables, constraints), such that each of the others is nowhere below one of them.

    If all have the same need and no variable is negative, a point that meets these meets all. A column of least
    sum is dominated by no other, so each pass keeps one such and drops all that it dominates.
    """
    total = constraints.shape[1]
    sums = constraints.sum(axis=0, dtype=np.int64)
    kept: list[Array] = []
    while len(sums) and len(kept) < (_MOST_PASSES if 2 * len(sums) <= total else _FIRST_PASSES):
        poll(stop)
        least = constraints[:, [sums.argmin()]]
        is_left = (constraints < least).any(axis=0)
        kept.append(least)
        constraints = constraints.compress(is_left, axis=1)
        sums = sums[is_left]
    return np.hstack([*kept, constraints])
