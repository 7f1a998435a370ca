"""What a policy has seen so far, and the form in which it decides."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel, record_type

ASK = -1
FOREVER = 2**62


class PolicyCounters:
    """A streak is the latest pulls, all of one arm. Saved policies hold these fields in this order."""

    played: int
    streak_arm: int
    streak_length: int
    streak_sum: float


COUNTERS = record_type(PolicyCounters)


class PolicyState(NamedTuple):
    """All the state of one run of one policy."""

    seed: int
    counters: Array  # One PolicyCounters.
    own: Array  # One record of the policy's OWN_STATE; empty if it has none.
    pulls: Array  # (arms,)
    sums: Array  # (arms,) of the rewards
    losses: Array  # (rows,) before the streak; empty for a policy that fits no rows
    branches: Array  # The rounds that each of the policy's branches has decided.


class RowFit(NamedTuple):
    """How rows are scored: by `hit` and `miss` for Bernoulli rewards, by squared error if they are empty."""

    means: Array  # (arms, rows)
    hit: Array  # (arms, rows): the loss of a reward of 1
    miss: Array  # (arms, rows): the loss of a reward of 0


class Decision(NamedTuple):
    """The arm for the next round, or ASK if the policy needs an allocation first, with a lease on that arm.

    A lease, which is our own device, is a proof that deciding again would change nothing. It covers the rounds
    up to `until`, while the sum of (reward − centre) since the decision lies strictly between `low` and `high`,
    and the round's draw is further than `doubt` from both 0 and 1. A leased round costs a few instructions on
    any table.
    """

    arm: int
    branch: int
    until: int
    centre: float
    low: float
    high: float
    doubt: float


def rounds_played(state: PolicyState) -> int:
    """For Python, which cannot read a record by attribute as kernels do."""
    return int(state.counters["played"][0])


@inner_kernel
def fixed(arm: int, branch: int, until: int) -> Decision:
    """A decision that stands up to round `until` whatever the rewards."""
    return Decision(arm=arm, branch=branch, until=until, centre=0.0, low=-math.inf, high=math.inf, doubt=0.0)


@inner_kernel
def last_round_below(log_round: float) -> int:
    """A late round t with ln t < `log_round`, with room for rounding."""
    return int(math.exp(min(log_round, 42.0) - 1e-11))


@inner_kernel
def draw(seed: int, round_: int) -> float:
    """A uniform number for one round: SplitMix64 (Steele, Lea and Flood) of the round, with no state."""
    word = np.uint64(seed) + np.uint64(round_) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((word ^ (word >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53)


@inner_kernel
def current_losses(fit: RowFit, state: PolicyState, out: Array) -> None:
    """Each row's loss on all the rewards, up to a term that the rows share.

    Scoring a streak by its mean drops the spread within it, and nothing cancels however large the means are.
    """
    counters = state.counters[0]
    arm = counters.streak_arm
    length = counters.streak_length
    total = counters.streak_sum
    for f in range(len(state.losses)):
        out[f] = with_streak(state.losses[f], fit, arm, f, length, total)


@inner_kernel
def with_streak(loss: float, fit: RowFit, arm: int, f: int, length: int, total: float) -> float:
    """A row's loss, after `length` more pulls of an arm whose rewards sum to `total`."""
    if len(fit.hit):
        return float(loss + total * fit.hit[arm, f] + (length - total) * fit.miss[arm, f])
    error = fit.means[arm, f] - total / max(length, 1)
    return float(loss + length * error * error)


@inner_kernel
def best_fit(losses: Array, best_arms: Array) -> int:
    """The row with the least loss. Ties go to the lowest best arm, then to the lowest row."""
    leader = 0
    least = losses[0]
    for f in range(1, len(losses)):
        if losses[f] <= least and (losses[f] < least or best_arms[f] < best_arms[leader]):
            leader = f
            least = losses[f]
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
def open_streak(fit: RowFit, state: PolicyState, arm: int) -> None:
    """Make `arm` the streak's arm."""
    counters = state.counters[0]
    if arm != counters.streak_arm:
        current_losses(fit, state, state.losses)
        counters.streak_arm = arm
        counters.streak_length = 0
        counters.streak_sum = 0.0


@inner_kernel
def count_pulls(state: PolicyState, branch: int, pulls: int) -> None:
    """Count more pulls of the streak's arm."""
    counters = state.counters[0]
    counters.played += pulls
    counters.streak_length += pulls
    state.pulls[counters.streak_arm] += pulls
    state.branches[branch] += pulls


@lean_kernel
def record(fit: RowFit, state: PolicyState, arm: int, branch: int, reward: float) -> None:
    """Add one round."""
    open_streak(fit, state, arm)
    state.sums[arm] += reward
    state.counters[0].streak_sum += reward
    count_pulls(state, branch, 1)
