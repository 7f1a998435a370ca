"""OSSB, of Combes, Magureanu and Proutiere: track γ·ln t of the row that fits best."""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.allocation.programs import Vector
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import Reasons, number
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
from hdsolve.bandits.policies.tracking import TrackingPolicy, TrackingTargets, lag
from hdsolve.model.errors import InputError

EXPLOIT = 0
EXPLORE = 1
ESTIMATE = 2
# γ·ln t stays below 1 at this rate, which therefore asks for a single pull.
_ONE_PULL = Fraction(1, 100)


class OssbWorkspace(NamedTuple):
    targets: TrackingTargets
    epsilon: float
    margin: float
    best_arms: Array
    losses: Array


class Ossb(TrackingPolicy):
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
            targets=self.new_targets(),
            epsilon=self._epsilon,
            margin=self._margin,
            best_arms=model.best_arms,
            losses=np.empty(model.rows),
        )

    def gamma(self, row: int) -> Vector:
        """A rival that rules out a reward which the row can give needs no rate of pulls, but it needs one pull.

        Without it, OSSB would never leave the row when that rival is true.
        """
        gamma = super().gamma(row)
        model = self.model
        if not model.bernoulli:
            return gamma
        codes = model.table.codes
        theirs = codes[model.rivals.competing(row)]
        certain = [code for code in (0, len(model.rivals.values) - 1) if model.rivals.values[code] in (0, 1)]
        is_telling = (np.isin(theirs, certain) & (theirs != codes[row])).any(axis=0)
        return tuple(
            pulls or _ONE_PULL * int(telling) for pulls, telling in zip(gamma, is_telling, strict=True)
        )

    def reasons(self, workspace: OssbWorkspace, state: PolicyState, branch: int) -> Reasons:
        leader = np.lexsort((workspace.best_arms, workspace.losses))[0]
        return Reasons(allocation=self.gamma(int(leader)))


@inner_kernel
def _decide(workspace: OssbWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    pulls = state.pulls
    losses = workspace.losses
    current_losses(fit, state, losses)
    leader = best_fit(losses, workspace.best_arms)
    arm, enough = lag(workspace.targets, pulls, leader)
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


DECIDERS[OssbWorkspace] = _decide
