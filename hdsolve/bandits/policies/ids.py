"""Information-directed sampling (Russo and Van Roy) in its variance form, with the posterior over the class.

An arm's regret Δ is its expected gap. Its information v is the variance, over which arm is best, of its expected
mean given that. IDS draws its arm from the distribution π with the least (π·Δ)² / π·v, which has at most two arms.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.posterior import NEGLIGIBLE, BayesianPolicy
from hdsolve.bandits.policies.state import (
    FOREVER,
    Decision,
    PolicyState,
    RowFit,
    best_fit,
    current_losses,
    draw,
    fixed,
    narrow,
)

# A later choice must have a ratio below this share of an earlier one's, so that rounding breaks no tie.
_CLEARLY = 1 - 1e-9


class IdsWorkspace(NamedTuple):
    nats: float
    natural: Array
    best_arms: Array
    maxima: Array  # (rows,): each row's largest mean
    losses: Array
    support: Array  # The rows that have weight.
    weights: Array  # Theirs, in the same order.
    masses: Array  # For each arm, the weight of the rows whose best arm it is.
    shifts: Array  # For each arm, those rows' weighted means on the arm in hand, less the leader's.
    regrets: Array  # Δ
    variances: Array  # v


class InformationDirected(BayesianPolicy):
    def new_workspace(self) -> IdsWorkspace:
        model = self.model
        return IdsWorkspace(
            nats=self.nats,
            natural=self.natural,
            best_arms=model.best_arms,
            maxima=model.means.max(axis=0),
            losses=np.empty(model.rows),
            support=np.empty(model.rows, np.int64),
            weights=np.empty(model.rows),
            masses=np.empty(model.arms),
            shifts=np.empty(model.arms),
            regrets=np.empty(model.arms),
            variances=np.empty(model.arms),
        )

    def decision_cells(self) -> int:
        return 4 * self.model.arms * (self.model.rows + self.model.arms)


@inner_kernel
def _decide(workspace: IdsWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    losses = workspace.losses
    masses = workspace.masses
    current_losses(fit, state, losses)
    leader = best_fit(losses, workspace.best_arms)
    for arm in range(len(masses)):
        masses[arm] = 0.0
    size = 0
    total = 0.0
    unanimous = True
    for f in range(len(losses)):
        behind = (losses[f] - losses[leader]) * workspace.nats
        if behind < NEGLIGIBLE:
            weight = math.exp(-behind)
            workspace.support[size] = f
            workspace.weights[size] = weight
            size += 1
            total += weight
            masses[workspace.best_arms[f]] += weight
            unanimous &= workspace.best_arms[f] == workspace.best_arms[leader]
    if unanimous:
        return _lease(workspace, fit, leader)
    for arm in range(len(masses)):
        _weigh(workspace, fit, arm, leader, size, total)
        if workspace.regrets[arm] == 0:
            return fixed(arm, 0, t)
    return fixed(_drawn_arm(workspace.regrets, workspace.variances, draw(state.seed, t)), 0, t)


@inner_kernel
def _weigh(workspace: IdsWorkspace, fit: RowFit, arm: int, leader: int, size: int, total: float) -> None:
    """Δ and v of one arm. Means are measured from the leader's, so that a small variance does not cancel."""
    masses = workspace.masses
    shifts = workspace.shifts
    for best in range(len(shifts)):
        shifts[best] = 0.0
    regret = 0.0
    shift = 0.0
    for i in range(size):
        f = workspace.support[i]
        regret += workspace.weights[i] * (workspace.maxima[f] - fit.means[arm, f])
        part = workspace.weights[i] * (fit.means[arm, f] - fit.means[arm, leader])
        shifts[workspace.best_arms[f]] += part
        shift += part
    variance = 0.0
    for best in range(len(shifts)):
        if masses[best] > 0:
            apart = shifts[best] / masses[best] - shift / total
            variance += masses[best] * apart * apart
    workspace.regrets[arm] = regret / total
    workspace.variances[arm] = variance / total


@inner_kernel
def _drawn_arm(regrets: Array, variances: Array, uniform: float) -> int:
    """An arm from the best distribution. Ties go to a single arm, and then to the lowest arms.

    A mixture can only help if one arm has both more regret and more information. The ratio is convex in that
    arm's chance, and its derivative is 0 at the chance below.
    """
    chosen = 0
    least = math.inf
    for arm in range(len(regrets)):
        ratio = regrets[arm] * regrets[arm] / variances[arm] if variances[arm] > 0 else math.inf
        if ratio < _CLEARLY * least or (least == math.inf and regrets[arm] < regrets[chosen]):
            chosen = arm
            least = ratio
    for cheap in range(len(regrets)):
        for dear in range(len(regrets)):
            more_regret = regrets[dear] - regrets[cheap]
            more_variance = variances[dear] - variances[cheap]
            if more_regret <= 0 or more_variance <= 0:
                continue
            chance = regrets[cheap] / more_regret - 2 * variances[cheap] / more_variance
            if not 0 < chance < 1:
                continue
            regret = regrets[cheap] + chance * more_regret
            ratio = regret * regret / (variances[cheap] + chance * more_variance)
            if ratio < _CLEARLY * least:
                chosen = dear if uniform < chance else cheap
                least = ratio
    return chosen


@inner_kernel
def _lease(workspace: IdsWorkspace, fit: RowFit, leader: int) -> Decision:
    """Lease the one best arm while the rows of other arms have no weight, by the bound in Thompson's lease."""
    arm = workspace.best_arms[leader]
    low = -math.inf
    high = math.inf
    for f in range(len(workspace.losses)):
        if workspace.best_arms[f] != arm:
            room = 0.99 * ((workspace.losses[f] - workspace.losses[leader]) * workspace.nats - NEGLIGIBLE)
            low, high = narrow(low, high, workspace.natural[arm, f] - workspace.natural[arm, leader], room)
    return Decision(
        arm=arm, branch=0, until=FOREVER, centre=fit.means[arm, leader], low=low, high=high, doubt=0.0
    )


DECIDERS[IdsWorkspace] = _decide
