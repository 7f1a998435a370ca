"""Thompson sampling: play the best arm of a row drawn from the posterior over the class."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.player import Player
from hdsolve.bandits.policies.tally import (
    PLAYED,
    Decision,
    Fit,
    Tally,
    best_fit,
    current_losses,
    draw,
    fixed,
    narrow,
)

# A row this many nats behind the best fit weighs less than the spacing of the draws, and counts as 0.
_NEGLIGIBLE = 40.0
# During a lease, the odds of a row that counts may grow by this many nats.
_DRIFT = 0.5
# The log loss of a reward that a row rules out. It is finite so that a misfit class still has a best fit.
_IMPOSSIBLE = 1000.0


class ThompsonRule(NamedTuple):
    nats: float  # What a unit of loss takes off a row's log-likelihood.
    natural: Array  # (arms, rows): the natural parameter of each reward's distribution
    best_arms: Array
    losses: Array
    masses: Array  # For each arm, the weight of the rows whose best arm it is.


class Thompson(Player):
    FITS_ROWS = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if model.bernoulli:
            with np.errstate(divide="ignore"):
                hit, miss = np.minimum([-np.log(model.means), -np.log1p(-model.means)], _IMPOSSIBLE)
            self.fit = Fit(model.means, hit, miss)
            self._nats, self._natural = 1.0, miss - hit
        else:
            self._nats, self._natural = float(1 / (2 * model.sigma2)), model.means / float(model.sigma2)

    def new_rule(self) -> ThompsonRule:
        model = self.model
        return ThompsonRule(
            self._nats, self._natural, model.best_arms, np.empty(model.rows), np.empty(model.arms)
        )


@inner_kernel
def _decide(rule: ThompsonRule, fit: Fit, tally: Tally) -> Decision:
    """Only the drawn row's best arm matters, so draw the arm from the masses of the arms."""
    t, losses, masses = tally.counters[PLAYED] + 1, rule.losses, rule.masses
    current_losses(fit, tally, losses)
    leader = best_fit(losses, rule.best_arms)
    favourite, least = rule.best_arms[leader], losses[leader]
    for arm in range(len(masses)):
        masses[arm] = 0.0
    total = steady = 0.0
    for f in range(len(losses)):
        behind = (losses[f] - least) * rule.nats
        if behind < _NEGLIGIBLE:
            weight = math.exp(-behind)
            masses[rule.best_arms[f]] += weight
            total += weight
            if (
                rule.best_arms[f] == favourite
                and rule.natural[favourite, f] == rule.natural[favourite, leader]
            ):
                steady += weight
    chosen, left = favourite, draw(tally.seed, t) * total
    for arm in range(len(masses)):
        left -= masses[arm]
        if left < 0:
            chosen = arm
            break
    doubt = math.exp(_DRIFT) * (total - masses[favourite]) / steady + 2.0**-40
    if chosen != favourite or doubt > 0.25:
        return fixed(chosen, 0, t)
    return _lease(rule, fit, leader, t, doubt)


@inner_kernel
def _lease(rule: ThompsonRule, fit: Fit, leader: int, t: int, doubt: float) -> Decision:
    """Lease the leader's best arm while the other arms' share of the posterior stays below `doubt`.

    They lie at the two ends of the draw's range. After rewards that exceed the leader's mean by w in all, a
    row's log odds against the leader have grown by at most w times the gap in their natural parameters.
    """
    arm, low, high = rule.best_arms[leader], -math.inf, math.inf
    for f in range(len(rule.losses)):
        if rule.best_arms[f] != arm:
            room = max(_DRIFT, (rule.losses[f] - rule.losses[leader]) * rule.nats - _NEGLIGIBLE)
            low, high = narrow(low, high, rule.natural[arm, f] - rule.natural[arm, leader], room)
    return Decision(arm, 0, 2 * t, fit.means[arm, leader], low, high, doubt)


DECIDERS[ThompsonRule] = _decide
