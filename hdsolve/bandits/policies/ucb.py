"""The optimistic policies. Both give an arm with T pulls the interval mean ± √(2σ²·ln t² / T) in round t."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.player import Player
from hdsolve.bandits.policies.tally import PLAYED, Decision, Fit, Tally, fixed, last_round_below

# A lease of UCB lasts this share of the rounds so far.
_SPAN = 2.0**-10
# Leases stay this far inside what is proved, for rounding.
_SAFE = 0.999999


class UcbRule(NamedTuple):
    width: float  # 4σ²


class StructuredRule(NamedTuple):
    width: float
    order: Array  # The rows, most optimistic first.
    best_arms: Array
    excluders: Array  # For each row, the arm that last ruled it out: the one to try first.


class Ucb(Player):
    """Each arm once, and then the arm whose interval reaches highest."""

    def new_rule(self) -> UcbRule:
        return UcbRule(4 * float(self.model.sigma2))


class StructuredUcb(Player):
    """UCB-S: the best arm of the most optimistic row inside every interval; UCB's arm if there is none."""

    def new_rule(self) -> StructuredRule:
        model = self.model
        order = np.lexsort((model.best_arms, -model.tops))
        return StructuredRule(4 * float(model.sigma2), order, model.best_arms, np.zeros(model.rows, np.int64))


@inner_kernel
def _highest(width: float, tally: Tally) -> Decision:
    """UCB's arm, leased for as long as its index stays above a ceiling on the other arms' indices."""
    t, pulls, sums = tally.counters[PLAYED] + 1, tally.pulls, tally.sums
    log_t = math.log(t)
    # ln t grows by less than _SPAN during the lease, so a radius grows by less than this share.
    growth = _SPAN / (2 * log_t)
    chosen, highest, own_ceiling, ceiling = 0, -math.inf, -math.inf, -math.inf
    for arm in range(len(pulls)):
        if pulls[arm] == 0:
            return fixed(arm, 0, t)
        radius = math.sqrt(width * log_t / pulls[arm])
        index = sums[arm] / pulls[arm] + radius
        if index > highest:
            chosen, highest, own_ceiling, ceiling = (
                arm,
                index,
                index + growth * radius,
                max(ceiling, own_ceiling),
            )
        else:
            ceiling = max(ceiling, index + growth * radius)
    # pulls·(index − ceiling) changes by the sum of (reward − ceiling), and by a part that only grows.
    low = -_SAFE * pulls[chosen] * (highest - ceiling)
    return Decision(chosen, 0, t + int(t * _SPAN), ceiling, low, math.inf, 0.0)


@inner_kernel
def _decide_plain(rule: UcbRule, fit: Fit, tally: Tally) -> Decision:
    return _highest(rule.width, tally)


@inner_kernel
def _decide_structured(rule: StructuredRule, fit: Fit, tally: Tally) -> Decision:
    t = tally.counters[PLAYED] + 1
    reach = rule.width * math.log(t)
    for place in range(len(rule.order)):
        f = rule.order[place]
        if _misfit(fit, tally, rule.excluders[f], f) > reach:
            continue
        worst = 0.0
        for arm in range(len(tally.pulls)):
            misfit = _misfit(fit, tally, arm, f)
            if misfit > worst:
                worst, rule.excluders[f] = misfit, arm
        if worst <= reach:
            return _lease(rule, fit, tally, place, reach)
    return fixed(_highest(rule.width, tally).arm, 0, t)


@inner_kernel
def _misfit(fit: Fit, tally: Tally, arm: int, f: int) -> float:
    """pulls·(mean − f(arm))². The row lies in the arm's interval while this is at most 4σ²·ln t."""
    pulls = tally.pulls[arm]
    error = tally.sums[arm] / max(pulls, 1) - fit.means[arm, f]
    return float(pulls * error * error)


@inner_kernel
def _lease(rule: StructuredRule, fit: Fit, tally: Tally, place: int, reach: float) -> Decision:
    """Lease a row's best arm while it stays in and the more optimistic rows of other arms stay out."""
    t, arm = tally.counters[PLAYED] + 1, rule.best_arms[rule.order[place]]
    pulls, centre = tally.pulls[arm], fit.means[arm, rule.order[place]]
    span = pulls // 64 + 1
    # Intervals for the sum of (reward − centre) over all pulls of the arm: now, and at their widest.
    high = _SAFE * math.sqrt(reach * pulls)
    widest = math.sqrt(rule.width * math.log(t + span) * (pulls + span)) / _SAFE
    low, nearest = -high, math.inf
    for i in range(place):
        f = rule.order[i]
        if rule.best_arms[f] == arm:
            continue
        if rule.excluders[f] != arm:
            nearest = min(nearest, _misfit(fit, tally, rule.excluders[f], f))
        elif fit.means[arm, f] > centre:
            high = min(high, pulls * (fit.means[arm, f] - centre) - widest)
        else:
            low = max(low, pulls * (fit.means[arm, f] - centre) + widest)
    drift, until = tally.sums[arm] - pulls * centre, min(t + span, last_round_below(nearest / rule.width))
    return Decision(arm, 0, until, centre, low - drift, high - drift, 0.0)


DECIDERS[UcbRule] = _decide_plain
DECIDERS[StructuredRule] = _decide_structured
