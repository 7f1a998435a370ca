"""What a policy has seen so far, and the form in which it decides."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel

ASK = -1
FOREVER = 2**62

# The places of `Tally.counters`.
PLAYED, STREAK_ARM, STREAK_LENGTH = 0, 1, 2
# The places of `Tally.levels`.
STREAK_SUM = 0


class Tally(NamedTuple):
    """All the state of one run of one policy. A streak is the latest pulls, all of one arm."""

    seed: int
    counters: Array  # The rounds played, the streak's arm and length, and then what is the policy's own.
    levels: Array  # The sum of the streak's rewards, and then what is the policy's own.
    pulls: Array  # (arms,)
    sums: Array  # (arms,) of the rewards
    losses: Array  # (rows,) before the streak; empty for a policy that fits no rows
    branches: Array  # The rounds that each of the policy's branches has decided.


class Fit(NamedTuple):
    """How rows are scored: by `hit` and `miss` for Bernoulli rewards, by squared error if they are empty."""

    means: Array  # (arms, rows)
    hit: Array  # (arms, rows): the loss of a reward of 1
    miss: Array  # (arms, rows): the loss of a reward of 0


class Decision(NamedTuple):
    """The arm for the next round, or ASK if the policy needs an allocation first, with a lease on that arm.

    A lease is a proof that deciding again would change nothing. It covers the rounds up to `until`, while
    the sum of (reward − centre) since the decision lies strictly between `low` and `high`, and the round's
    draw is further than `doubt` from both 0 and 1. A leased round costs a few instructions on any table.
    """

    arm: int
    branch: int
    until: int
    centre: float
    low: float
    high: float
    doubt: float


@inner_kernel
def fixed(arm: int, branch: int, until: int) -> Decision:
    """A decision that stands up to round `until` whatever the rewards."""
    return Decision(arm, branch, until, 0.0, -math.inf, math.inf, 0.0)


@inner_kernel
def last_round_below(log_round: float) -> int:
    """A late round t with ln t < `log_round`, with room for rounding."""
    return int(math.exp(min(log_round, 42.0) - 1e-11))


@inner_kernel
def draw(seed: int, round_: int) -> float:
    """A uniform number for one round: SplitMix64 as a function of the round, so there is no state."""
    word = np.uint64(seed) + np.uint64(round_) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((word ^ (word >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53)


@inner_kernel
def current_losses(fit: Fit, tally: Tally, out: Array) -> None:
    """Each row's loss on all the rewards, up to a term that the rows share.

    Scoring a streak by its mean drops the spread within it, and nothing cancels however large the means are.
    """
    arm, length = tally.counters[STREAK_ARM], tally.counters[STREAK_LENGTH]
    total, losses = tally.levels[STREAK_SUM], tally.losses
    if len(fit.hit):
        for f in range(len(losses)):
            out[f] = losses[f] + total * fit.hit[arm, f] + (length - total) * fit.miss[arm, f]
    else:
        mean = total / max(length, 1)
        for f in range(len(losses)):
            error = fit.means[arm, f] - mean
            out[f] = losses[f] + length * error * error


@inner_kernel
def best_fit(losses: Array, best_arms: Array) -> int:
    """The row with the least loss. Ties go to the lowest best arm, then to the lowest row."""
    leader, least = 0, losses[0]
    for f in range(1, len(losses)):
        if losses[f] <= least and (losses[f] < least or best_arms[f] < best_arms[leader]):
            leader, least = f, losses[f]
    return leader


@inner_kernel
def narrow(low: float, high: float, slope: float, room: float) -> tuple[float, float]:
    """Shrink the interval (low, high) until slope·w ≤ room holds for each w in it."""
    if slope > 0 and slope * high > room:
        return low, room / slope
    if slope < 0 and slope * low > room:
        return room / slope, high
    return low, high


@inner_kernel
def open_streak(fit: Fit, tally: Tally, arm: int) -> None:
    """Make `arm` the streak's arm."""
    if arm != tally.counters[STREAK_ARM]:
        current_losses(fit, tally, tally.losses)
        tally.counters[STREAK_ARM], tally.counters[STREAK_LENGTH], tally.levels[STREAK_SUM] = arm, 0, 0.0


@inner_kernel
def count_pulls(tally: Tally, branch: int, pulls: int) -> None:
    """Count more pulls of the streak's arm."""
    tally.counters[PLAYED] += pulls
    tally.counters[STREAK_LENGTH] += pulls
    tally.pulls[tally.counters[STREAK_ARM]] += pulls
    tally.branches[branch] += pulls


@lean_kernel
def record(fit: Fit, tally: Tally, arm: int, branch: int, reward: float) -> None:
    """Add one round."""
    open_streak(fit, tally, arm)
    tally.sums[arm] += reward
    tally.levels[STREAK_SUM] += reward
    count_pulls(tally, branch, 1)
