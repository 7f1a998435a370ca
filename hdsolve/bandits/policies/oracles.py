"""The policies that know the true row, from Jun and Zhang's CROP paper.

The oracle is that of Section 2. Appendix B.4 plays UCB first, while that costs less, and then starts the oracle.
"""

import math
from bisect import bisect_right
from fractions import Fraction
from operator import mul
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, record_type
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import Reasons, number
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.state import (
    ASK,
    FOREVER,
    Decision,
    PolicyState,
    RowFit,
    fixed,
    last_round_below,
)
from hdsolve.bandits.policies.tracking import TrackingPolicy, TrackingTargets, lag
from hdsolve.bandits.policies.ucb import highest_index
from hdsolve.model.errors import InputError, option

EXPLOIT = 0
EXPLORE = 1
OPTIMISM = 2
# Past every horizon, and small enough to add a round to.
_NEVER = FOREVER // 4


class _ArmAtSwitch:
    pulls: int  # Those that UCB made.


class OracleWorkspace(NamedTuple):
    targets: TrackingTargets
    truth: int
    best_arm: int


class UcbThenOracleWorkspace(NamedTuple):
    targets: TrackingTargets
    truth: int
    best_arm: int
    four_sigma2: float
    switch: int  # UCB's last round, once γ is known.
    pulls: Array  # The oracle's own.


class Oracle(TrackingPolicy):
    """Pull an arm with γ > 0 and at most γ·ln t pulls if there is one, and otherwise the best arm."""

    BRANCHES: tuple[str, ...] = ("exploit", "explore")

    def __init__(self, model: BanditModel) -> None:
        super().__init__(model)
        if model.truth is None:
            raise InputError(f"the oracle knows the true row; name it, as in {option('truth', 'f1')}")
        self._truth = model.truth

    def new_workspace(self) -> Any:
        return OracleWorkspace(
            targets=self.new_targets(), truth=self._truth, best_arm=int(self.model.best_arms[self._truth])
        )

    def reasons(self, workspace: Any, state: PolicyState, branch: int) -> Reasons:
        return Reasons(allocation=None if branch == OPTIMISM else self.gamma(self._truth))


class UcbThenOracle(Oracle):
    """UCB up to the round t₀ at which ε·t overtakes c·ln t, and then the oracle, as if from its first round."""

    PARAMETERS: ClassVar = {"epsilon": number(0, strictly=True), "switch": number(0)}
    BRANCHES = ("exploit", "explore", "ucb")

    def __init__(
        self, model: BanditModel, epsilon: Fraction | None = None, switch: Fraction | None = None
    ) -> None:
        super().__init__(model)
        if epsilon is not None and switch is not None:
            raise InputError("ucb-then-oracle only uses epsilon to find its switch; give one of the two")
        self._epsilon = epsilon
        self._switch = switch

    def new_state(self, seed: int) -> PolicyState:
        return super().new_state(seed)._replace(own=np.zeros(self.model.arms, record_type(_ArmAtSwitch)))

    def new_workspace(self) -> UcbThenOracleWorkspace:
        return UcbThenOracleWorkspace(
            targets=self.new_targets(),
            truth=self._truth,
            best_arm=int(self.model.best_arms[self._truth]),
            four_sigma2=4 * float(self.model.sigma2),
            switch=0,
            pulls=np.zeros(self.model.arms, np.int64),
        )

    def supply(self, workspace: UcbThenOracleWorkspace) -> UcbThenOracleWorkspace:
        super().supply(workspace)
        return workspace._replace(switch=self._last_round_of_ucb())

    def is_safe(self, state: PolicyState) -> bool:
        return bool(((state.own["pulls"] >= 0) & (state.own["pulls"] <= state.pulls)).all())

    def _last_round_of_ucb(self) -> int:
        """The last t with ε·t ≤ c·ln t, or 0. By default ε is the true row's least positive gap."""
        if self._switch is not None:
            return int(self._switch)
        gaps = self.model.rivals.gaps(self._truth)
        epsilon = self._epsilon or min(filter(None, gaps), default=1)
        ratio = float(min(sum(map(mul, gaps, self.gamma(self._truth))) / epsilon, _NEVER))
        # t / ln t is least at t = 3, and rises from there.
        rounds = range(3, _NEVER)
        count = bisect_right(rounds, ratio, key=lambda t: t / math.log(t))
        return rounds[count - 1] if count else 0


@inner_kernel
def _track(targets: TrackingTargets, truth: int, best_arm: int, pulls: Array, start: int, t: int) -> Decision:
    """The decision in round t of an oracle that started after round `start`, and has made these pulls."""
    arm, enough = lag(targets, pulls, truth)
    if enough <= math.log(t - start):
        return fixed(arm, EXPLORE, t)
    return fixed(best_arm, EXPLOIT, start + last_round_below(enough))


@inner_kernel
def _decide_oracle(workspace: OracleWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    return _track(workspace.targets, workspace.truth, workspace.best_arm, state.pulls, int64(0), t)


@inner_kernel
def _decide_after_ucb(workspace: UcbThenOracleWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    if not workspace.targets.known[workspace.truth]:
        workspace.targets.wanted_row[0] = workspace.truth
        return fixed(ASK, EXPLORE, t)
    if t <= workspace.switch:
        ucb = highest_index(workspace.four_sigma2, state)
        until = min(ucb.until, workspace.switch)
        return Decision(
            arm=ucb.arm,
            branch=OPTIMISM,
            until=until,
            centre=ucb.centre,
            low=ucb.low,
            high=ucb.high,
            doubt=0.0,
        )
    for arm in range(len(state.pulls)):
        if t == workspace.switch + 1:
            state.own[arm].pulls = state.pulls[arm]
        workspace.pulls[arm] = state.pulls[arm] - state.own[arm].pulls
    return _track(
        workspace.targets, workspace.truth, workspace.best_arm, workspace.pulls, workspace.switch, t
    )


DECIDERS[OracleWorkspace] = _decide_oracle
DECIDERS[UcbThenOracleWorkspace] = _decide_after_ucb
