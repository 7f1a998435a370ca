"""The policies that track γ·ln t: OSSB for the row that fits best, and the oracle for the true row.

OSSB is that of Combes, Magureanu and Proutiere. The oracle is from Section 2 of Jun and Zhang's CROP paper.
"""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy, number
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.state import (
    ASK,
    Decision,
    PolicyState,
    RowFit,
    best_fit,
    current_losses,
    fixed,
    last_round_below,
    narrow,
)
from hdsolve.bandits.policies.tracking import furthest_behind, rates, shares
from hdsolve.model.errors import InputError, option

EXPLOIT = 0
EXPLORE = 1
ESTIMATE = 2


class TrackingTargets(NamedTuple):
    """γ of the rows asked for so far, as rates and as shares, both (rows, arms)."""

    rates: Array
    shares: Array
    known: Array
    wanted_row: Array  # (1,): the row that the kernel asks for


class OssbWorkspace(NamedTuple):
    targets: TrackingTargets
    epsilon: float
    margin: float
    best_arms: Array
    losses: Array


class OracleWorkspace(NamedTuple):
    targets: TrackingTargets
    truth: int
    best_arm: int


class _TrackingPolicy(BuiltinPolicy):
    def _new_targets(self) -> TrackingTargets:
        shape = self.model.rows, self.model.arms
        return TrackingTargets(
            rates=np.zeros(shape),
            shares=np.zeros(shape),
            known=np.zeros(self.model.rows, np.bool_),
            wanted_row=np.zeros(1, np.int64),
        )

    def supply(self, workspace: OssbWorkspace | OracleWorkspace) -> OssbWorkspace | OracleWorkspace:
        targets = workspace.targets
        row = int(targets.wanted_row[0])
        gamma = self.model.programs().gamma(row).vector
        targets.rates[row] = rates(gamma)
        targets.shares[row] = shares(gamma)
        targets.known[row] = True
        return workspace


class Ossb(_TrackingPolicy):
    """Exploit while every arm has (1 + margin)·γ·ln t pulls; otherwise track γ, with forced sampling."""

    PARAMETERS: ClassVar = {"epsilon": number(0), "margin": number(0)}
    BRANCHES = ("exploit", "explore", "estimate")
    FITS_ROWS = True

    def __init__(
        self, model: BanditModel, epsilon: Fraction | None = None, margin: Fraction = Fraction(0)
    ) -> None:
        super().__init__(model)
        if epsilon is not None and epsilon * model.arms >= 1:
            raise InputError(
                f"OSSB's epsilon is {float(epsilon):g}; give less than 1/{model.arms}, one over the arms"
            )
        self._epsilon = 1 / (2 * model.arms) if epsilon is None else float(epsilon)
        self._margin = float(margin)

    def new_workspace(self) -> OssbWorkspace:
        model = self.model
        return OssbWorkspace(
            targets=self._new_targets(),
            epsilon=self._epsilon,
            margin=self._margin,
            best_arms=model.best_arms,
            losses=np.empty(model.rows),
        )


class Oracle(_TrackingPolicy):
    """Pull an arm with γ > 0 and at most γ·ln t pulls if there is one, and otherwise the best arm."""

    BRANCHES = ("exploit", "explore")

    def __init__(self, model: BanditModel) -> None:
        super().__init__(model)
        if model.truth is None:
            raise InputError(f"the oracle knows the true row; name it, as in {option('truth', 'f1')}")
        self._truth = model.truth

    def new_workspace(self) -> OracleWorkspace:
        return OracleWorkspace(
            targets=self._new_targets(), truth=self._truth, best_arm=int(self.model.best_arms[self._truth])
        )


@inner_kernel
def _lag(targets: TrackingTargets, pulls: Array, row: int) -> tuple[int, float]:
    """The arm furthest behind a row's γ, and the ln t up to which its pulls suffice; or ASK."""
    if not targets.known[row]:
        targets.wanted_row[0] = row
        return ASK, 0.0
    arm, ratio = furthest_behind(pulls, targets.shares, row)
    if ratio == math.inf:
        return arm, math.inf
    return arm, pulls[arm] / targets.rates[row, arm]


@inner_kernel
def _decide_oracle(workspace: OracleWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    arm, enough = _lag(workspace.targets, state.pulls, workspace.truth)
    if enough <= math.log(t):
        return fixed(arm, EXPLORE, t)
    return fixed(workspace.best_arm, EXPLOIT, last_round_below(enough))


@inner_kernel
def _decide_ossb(workspace: OssbWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    pulls = state.pulls
    losses = workspace.losses
    current_losses(fit, state, losses)
    leader = best_fit(losses, workspace.best_arms)
    arm, enough = _lag(workspace.targets, pulls, leader)
    if arm == ASK:
        return fixed(ASK, EXPLORE, t)
    if enough < (1 + workspace.margin) * math.log(t):
        rarest = 0
        for other in range(len(pulls)):
            if pulls[other] < pulls[rarest]:
                rarest = other
        if pulls[rarest] <= workspace.epsilon * (state.branches[EXPLORE] + state.branches[ESTIMATE] + 1):
            return fixed(rarest, ESTIMATE, t)
        return fixed(arm, EXPLORE, t)
    # The leader stays while no row makes up its lead, by the bound in CROP's lease.
    arm = workspace.best_arms[leader]
    centre = fit.means[arm, leader]
    low = -math.inf
    high = math.inf
    for f in range(len(losses)):
        low, high = narrow(low, high, 2 * (fit.means[arm, f] - centre), 0.99 * (losses[f] - losses[leader]))
    until = last_round_below(enough / (1 + workspace.margin))
    return Decision(arm=arm, branch=EXPLOIT, until=until, centre=centre, low=low, high=high, doubt=0.0)


DECIDERS[OssbWorkspace] = _decide_ossb
DECIDERS[OracleWorkspace] = _decide_oracle
