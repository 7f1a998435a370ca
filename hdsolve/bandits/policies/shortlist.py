"""The rows that may still be near the best fit, so that a round on a large class need not score the others.

A row's loss before the current streak never falls, and its loss with the streak is no less. So a row that has
passed the ceiling stays above it, and it matters again only when the best fit itself comes near the ceiling.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, record_type
from hdsolve.bandits.policies.state import PolicyState, RowFit, with_streak

# A new ceiling is this many margins above the best fit.
_HEADROOM = 1.5


class _ShortlistExtent:
    size: int
    ceiling: float  # Every row that is not listed has a larger loss.


_EXTENT = record_type(_ShortlistExtent)


class Shortlist(NamedTuple):
    rows: Array  # Ascending.
    extent: Array  # One _ShortlistExtent.


def new_shortlist(rows: int) -> Shortlist:
    return Shortlist(rows=np.empty(rows, np.int64), extent=np.zeros(1, _EXTENT))


def clear(shortlist: Shortlist) -> None:
    """An empty list is made anew at its next use."""
    shortlist.extent["size"] = 0


@inner_kernel
def leader_within(
    shortlist: Shortlist, fit: RowFit, state: PolicyState, best_arms: Array, margin: float, losses: Array
) -> int:
    """The row that `best_fit` gives. Every row within `margin` of it is then listed, with its loss in `losses`."""
    extent = shortlist.extent[0]
    leader = _score(shortlist, fit, state, best_arms, losses)
    if leader >= 0 and extent.ceiling - losses[leader] > margin:
        return leader
    for f in range(len(losses)):
        shortlist.rows[f] = f
    extent.size = len(losses)
    extent.ceiling = math.inf
    leader = _score(shortlist, fit, state, best_arms, losses)
    extent.ceiling = losses[leader] + _HEADROOM * margin
    return leader


@inner_kernel
def _score(shortlist: Shortlist, fit: RowFit, state: PolicyState, best_arms: Array, losses: Array) -> int:
    """Drop the rows that have passed the ceiling, and score the others. Return the best of them, or −1."""
    extent = shortlist.extent[0]
    counters = state.counters[0]
    arm = counters.streak_arm
    length = counters.streak_length
    total = counters.streak_sum
    ceiling = extent.ceiling
    leader = -1
    least = math.inf
    size = 0
    for i in range(extent.size):
        f = shortlist.rows[i]
        if state.losses[f] > ceiling:
            continue
        shortlist.rows[size] = f
        size += 1
        loss = with_streak(state.losses[f], fit, arm, f, length, total)
        losses[f] = loss
        if leader < 0 or loss < least or (loss == least and best_arms[f] < best_arms[leader]):
            leader = f
            least = loss
    extent.size = size
    return leader
