"""The optimistic policies. Both give an arm with T pulls the interval mean ± √(2σ²·ln t² / T) in round t.

UCB follows Auer, Cesa-Bianchi and Fischer, and UCB-S follows Lattimore and Munos.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.state import Decision, PolicyState, RowFit, fixed, last_round_below

# A lease of UCB lasts this share of the rounds so far.
_SPAN = 2.0**-10
# Leases stay this far inside what is proved, for rounding.
_SAFE = 0.999999


class UcbWorkspace(NamedTuple):
    four_sigma2: float


class StructuredUcbWorkspace(NamedTuple):
    four_sigma2: float
    order: Array  # The rows, most optimistic first.
    best_arms: Array
    excluders: Array  # For each row, the arm that last ruled it out: the one to try first.


class Ucb(BuiltinPolicy):
    """Each arm once, and then the arm whose interval reaches highest."""

    def new_workspace(self) -> UcbWorkspace:
        return UcbWorkspace(four_sigma2=4 * float(self.model.sigma2))


class StructuredUcb(BuiltinPolicy):
    """UCB-S: the best arm of the most optimistic row inside every interval; UCB's arm if there is none."""

    def new_workspace(self) -> StructuredUcbWorkspace:
        model = self.model
        order = np.lexsort((model.best_arms, -model.tops))
        return StructuredUcbWorkspace(
            four_sigma2=4 * float(model.sigma2),
            order=order,
            best_arms=model.best_arms,
            excluders=np.zeros(model.rows, np.int64),
        )


@inner_kernel
def highest_index(four_sigma2: float, state: PolicyState) -> Decision:
    """UCB's arm, leased for as long as its index stays above a ceiling on the other arms' indices."""
    t = state.counters[0].played + 1
    pulls = state.pulls
    sums = state.sums
    log_t = math.log(t)
    # ln t grows by less than _SPAN during the lease, so a radius grows by less than this share.
    growth = _SPAN / (2 * log_t)
    chosen = 0
    highest = -math.inf
    own_ceiling = -math.inf
    ceiling = -math.inf
    for arm in range(len(pulls)):
        if pulls[arm] == 0:
            return fixed(arm, 0, t)
        radius = math.sqrt(four_sigma2 * log_t / pulls[arm])
        index = sums[arm] / pulls[arm] + radius
        if index > highest:
            chosen = arm
            highest = index
            ceiling = max(ceiling, own_ceiling)
            own_ceiling = index + growth * radius
        else:
            ceiling = max(ceiling, index + growth * radius)
    # pulls·(index − ceiling) changes by the sum of (reward − ceiling), and by a part that only grows.
    low = -_SAFE * pulls[chosen] * (highest - ceiling)
    until = t + int(t * _SPAN)
    return Decision(arm=chosen, branch=0, until=until, centre=ceiling, low=low, high=math.inf, doubt=0.0)


@inner_kernel
def _decide_plain(workspace: UcbWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    return highest_index(workspace.four_sigma2, state)


@inner_kernel
def _decide_structured(workspace: StructuredUcbWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    reach = workspace.four_sigma2 * math.log(t)
    for place in range(len(workspace.order)):
        f = workspace.order[place]
        if _misfit(fit, state, workspace.excluders[f], f) > reach:
            continue
        worst = 0.0
        for arm in range(len(state.pulls)):
            misfit = _misfit(fit, state, arm, f)
            if misfit > worst:
                worst = misfit
                workspace.excluders[f] = arm
        if worst <= reach:
            return _lease(workspace, fit, state, place, reach)
    return fixed(highest_index(workspace.four_sigma2, state).arm, 0, t)


@inner_kernel
def _misfit(fit: RowFit, state: PolicyState, arm: int, f: int) -> float:
    """pulls·(mean − f(arm))². The row lies in the arm's interval while this is at most 4σ²·ln t."""
    pulls = state.pulls[arm]
    error = state.sums[arm] / max(pulls, 1) - fit.means[arm, f]
    return float(pulls * error * error)


@inner_kernel
def _lease(
    workspace: StructuredUcbWorkspace, fit: RowFit, state: PolicyState, place: int, reach: float
) -> Decision:
    """Lease a row's best arm while it stays in and the more optimistic rows of other arms stay out."""
    t = state.counters[0].played + 1
    arm = workspace.best_arms[workspace.order[place]]
    pulls = state.pulls[arm]
    centre = fit.means[arm, workspace.order[place]]
    span = pulls // 64 + 1
    # Intervals for the sum of (reward − centre) over all pulls of the arm: now, and at their widest.
    high = _SAFE * math.sqrt(reach * pulls)
    widest = math.sqrt(workspace.four_sigma2 * math.log(t + span) * (pulls + span)) / _SAFE
    low = -high
    nearest = math.inf
    for i in range(place):
        f = workspace.order[i]
        if workspace.best_arms[f] == arm:
            continue
        if workspace.excluders[f] != arm:
            nearest = min(nearest, _misfit(fit, state, workspace.excluders[f], f))
        elif fit.means[arm, f] > centre:
            high = min(high, pulls * (fit.means[arm, f] - centre) - widest)
        else:
            low = max(low, pulls * (fit.means[arm, f] - centre) + widest)
    drift = state.sums[arm] - pulls * centre
    until = min(t + span, last_round_below(nearest / workspace.four_sigma2))
    return Decision(
        arm=arm, branch=0, until=until, centre=centre, low=low - drift, high=high - drift, doubt=0.0
    )


DECIDERS[UcbWorkspace] = _decide_plain
DECIDERS[StructuredUcbWorkspace] = _decide_structured
