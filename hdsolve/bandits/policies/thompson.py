"""Thompson sampling (Thompson, 1933): play the best arm of a row drawn from the posterior over the class."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.posterior import NEGLIGIBLE, BayesianPolicy
from hdsolve.bandits.policies.state import (
    Decision,
    PolicyState,
    RowFit,
    best_fit,
    current_losses,
    draw,
    fixed,
    narrow,
)

# During a lease, the odds of a row that counts may grow by this many nats.
_DRIFT = 0.5


class ThompsonWorkspace(NamedTuple):
    nats: float  # What a unit of loss takes off a row's log-likelihood.
    natural: Array  # (arms, rows): the natural parameter of each reward's distribution
    best_arms: Array
    losses: Array
    masses: Array  # For each arm, the weight of the rows whose best arm it is.


class Thompson(BayesianPolicy):
    def new_workspace(self) -> ThompsonWorkspace:
        model = self.model
        return ThompsonWorkspace(
            nats=self.nats,
            natural=self.natural,
            best_arms=model.best_arms,
            losses=np.empty(model.rows),
            masses=np.empty(model.arms),
        )


@inner_kernel
def _decide(workspace: ThompsonWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    """Only the drawn row's best arm matters, so draw the arm from the masses of the arms."""
    t = state.counters[0].played + 1
    losses = workspace.losses
    masses = workspace.masses
    current_losses(fit, state, losses)
    leader = best_fit(losses, workspace.best_arms)
    favourite = workspace.best_arms[leader]
    least = losses[leader]
    for arm in range(len(masses)):
        masses[arm] = 0.0
    total = 0.0
    # The weight of the rows whose odds against the leader no pull of the favourite changes.
    steady = 0.0
    for f in range(len(losses)):
        behind = (losses[f] - least) * workspace.nats
        if behind < NEGLIGIBLE:
            weight = math.exp(-behind)
            masses[workspace.best_arms[f]] += weight
            total += weight
            if (
                workspace.best_arms[f] == favourite
                and workspace.natural[favourite, f] == workspace.natural[favourite, leader]
            ):
                steady += weight
    chosen = favourite
    left = draw(state.seed, t) * total
    for arm in range(len(masses)):
        left -= masses[arm]
        if left < 0:
            chosen = arm
            break
    doubt = math.exp(_DRIFT) * (total - masses[favourite]) / steady + 2.0**-40
    if chosen != favourite or doubt > 0.25:
        return fixed(chosen, 0, t)
    return _lease(workspace, fit, leader, t, doubt)


@inner_kernel
def _lease(workspace: ThompsonWorkspace, fit: RowFit, leader: int, t: int, doubt: float) -> Decision:
    """Lease the leader's best arm while the other arms' share of the posterior stays below `doubt`.

    They lie at the two ends of the draw's range. After rewards that exceed the leader's mean by w in all, a
    row's log odds against the leader have grown by at most w times the gap in their natural parameters.
    """
    arm = workspace.best_arms[leader]
    low = -math.inf
    high = math.inf
    for f in range(len(workspace.losses)):
        if workspace.best_arms[f] != arm:
            room = max(_DRIFT, (workspace.losses[f] - workspace.losses[leader]) * workspace.nats - NEGLIGIBLE)
            low, high = narrow(low, high, workspace.natural[arm, f] - workspace.natural[arm, leader], room)
    return Decision(
        arm=arm, branch=0, until=2 * t, centre=fit.means[arm, leader], low=low, high=high, doubt=doubt
    )


DECIDERS[ThompsonWorkspace] = _decide
