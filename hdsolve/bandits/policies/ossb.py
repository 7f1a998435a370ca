"""The policies that track γ·ln t: OSSB for the row that fits best, and the oracle for the true row."""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.player import Player, number
from hdsolve.bandits.policies.tally import (
    ASK,
    PLAYED,
    Decision,
    Fit,
    Tally,
    best_fit,
    current_losses,
    fixed,
    last_round_below,
    narrow,
)
from hdsolve.bandits.policies.tracking import furthest_behind, rates, shares
from hdsolve.model.errors import InputError

EXPLOIT, EXPLORE, ESTIMATE = 0, 1, 2


class Targets(NamedTuple):
    """γ of the rows asked for so far, as rates and as shares, both (rows, arms)."""

    rates: Array
    shares: Array
    known: Array
    wanted: Array


class OssbRule(NamedTuple):
    targets: Targets
    epsilon: float
    margin: float
    best_arms: Array
    losses: Array


class OracleRule(NamedTuple):
    targets: Targets
    truth: int
    best_arm: int


class _Tracker(Player):
    def _new_targets(self) -> Targets:
        shape = self.model.rows, self.model.arms
        return Targets(np.zeros(shape), np.zeros(shape), np.zeros(shape[0], np.bool_), np.zeros(1, np.int64))

    def answer(self, rule: OssbRule | OracleRule) -> OssbRule | OracleRule:
        targets = rule.targets
        row = int(targets.wanted[0])
        gamma = self.model.programs().gamma(row).vector
        targets.rates[row], targets.shares[row], targets.known[row] = rates(gamma), shares(gamma), True
        return rule


class Ossb(_Tracker):
    """Exploit while every arm has (1 + margin)·γ·ln t pulls; otherwise track γ, with forced sampling."""

    PARAMETERS: ClassVar = {"epsilon": number(0), "margin": number(0)}
    BRANCHES = ("exploit", "explore", "estimate")
    FITS_ROWS = True

    def __init__(self, model: Model, epsilon: Fraction | None = None, margin: Fraction = Fraction(0)) -> None:
        super().__init__(model)
        if epsilon is not None and epsilon * model.arms >= 1:
            raise InputError(
                f"OSSB's epsilon is {float(epsilon):g}; give less than 1/{model.arms}, one over the arms"
            )
        self._epsilon = 1 / (2 * model.arms) if epsilon is None else float(epsilon)
        self._margin = float(margin)

    def new_rule(self) -> OssbRule:
        model = self.model
        return OssbRule(
            self._new_targets(), self._epsilon, self._margin, model.best_arms, np.empty(model.rows)
        )


class Oracle(_Tracker):
    """Pull an arm with γ > 0 and at most γ·ln t pulls if there is one, and otherwise the best arm."""

    BRANCHES = ("exploit", "explore")

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if model.truth is None:
            raise InputError("the oracle knows the true row; name it with truth=")
        self._truth = model.truth

    def new_rule(self) -> OracleRule:
        return OracleRule(self._new_targets(), self._truth, int(self.model.best_arms[self._truth]))


@inner_kernel
def _lag(targets: Targets, pulls: Array, row: int) -> tuple[int, float]:
    """The arm furthest behind a row's γ, and the ln t up to which its pulls suffice; or ASK."""
    if not targets.known[row]:
        targets.wanted[0] = row
        return ASK, 0.0
    arm, ratio = furthest_behind(pulls, targets.shares, row)
    return arm, ratio if ratio == math.inf else pulls[arm] / targets.rates[row, arm]


@inner_kernel
def _decide_oracle(rule: OracleRule, fit: Fit, tally: Tally) -> Decision:
    t = tally.counters[PLAYED] + 1
    arm, enough = _lag(rule.targets, tally.pulls, rule.truth)
    if enough <= math.log(t):
        return fixed(arm, EXPLORE, t)
    return fixed(rule.best_arm, EXPLOIT, last_round_below(enough))


@inner_kernel
def _decide_ossb(rule: OssbRule, fit: Fit, tally: Tally) -> Decision:
    t, pulls, losses = tally.counters[PLAYED] + 1, tally.pulls, rule.losses
    current_losses(fit, tally, losses)
    leader = best_fit(losses, rule.best_arms)
    arm, enough = _lag(rule.targets, pulls, leader)
    if arm == ASK:
        return fixed(ASK, EXPLORE, t)
    if enough < (1 + rule.margin) * math.log(t):
        rarest = 0
        for other in range(len(pulls)):
            rarest = other if pulls[other] < pulls[rarest] else rarest
        if pulls[rarest] <= rule.epsilon * (tally.branches[EXPLORE] + tally.branches[ESTIMATE] + 1):
            return fixed(rarest, ESTIMATE, t)
        return fixed(arm, EXPLORE, t)
    # The leader stays while no row makes up its lead, by the bound in CROP's lease.
    arm = rule.best_arms[leader]
    centre, low, high = fit.means[arm, leader], -math.inf, math.inf
    for f in range(len(losses)):
        low, high = narrow(low, high, 2 * (fit.means[arm, f] - centre), 0.99 * (losses[f] - losses[leader]))
    return Decision(arm, EXPLOIT, last_round_below(enough / (1 + rule.margin)), centre, low, high, 0.0)


DECIDERS[OssbRule] = _decide_ossb
DECIDERS[OracleRule] = _decide_oracle
