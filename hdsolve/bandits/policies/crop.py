"""CROP: Algorithm 1 of Jun and Zhang, "Crush Optimism with Pessimism". Comments give its line numbers.

The kernel works in floats, but whatever rests on an allocation (lines 11 and 13) is decided exactly: the
kernel asks, and the answer is kept.
"""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.allocation.programs import PSI_RULES
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.player import Player, number, one_of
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
from hdsolve.bandits.policies.tracking import furthest_behind, shares

EXPLOIT, FEASIBLE, FALLBACK, CONFLICT = 0, 1, 2, 3
# The kernel asks for the allocation of one of the last three branches, or for line 13 on a pair of rows.
_PAIR = 4
_UNKNOWN, _COVERED, _UNCOVERED = 0, 1, 2


class CropRule(NamedTuple):
    width: float  # 4σ²
    alpha: float
    log_z: float
    alpha_ring: float
    log_z_ring: float
    best_arms: Array
    tops: Array  # The rank of each row's largest mean, which orders them exactly.
    losses: Array
    members: Array  # The confidence set, ascending.
    schedules: Array  # (3·rows, arms): γ, ψ and φ, in the order of their branches
    known: Array  # (3·rows,)
    directions: Array  # Rows whose γ are proportional have the same number here.
    slots: Array  # Each pessimist's line of `verdicts`; line 0 stays unknown.
    verdicts: Array
    wanted: Array  # What is asked for, for which row, and against which.


class Crop(Player):
    PARAMETERS: ClassVar = {
        "alpha": number(1, strictly=True),
        "alpha-ring": number(1, strictly=True),
        "z": number(1),
        "z-ring": number(1),
        "psi": one_of(PSI_RULES),
    }
    BRANCHES = ("exploit", "feasible", "fallback", "conflict")
    FITS_ROWS = True

    def __init__(
        self,
        model: Model,
        alpha: Fraction = Fraction(2),
        alpha_ring: Fraction = Fraction(3),
        z: Fraction | None = None,
        z_ring: Fraction | None = None,
        psi: str = "paper",
    ) -> None:
        super().__init__(model)
        model.rivals.require_unique("CROP")
        self._psi = psi
        self._directions: dict[tuple[int, ...], int] = {}
        logs = math.log(z or model.rows), math.log(z_ring or model.rows)
        self._constants = 4 * float(model.sigma2), float(alpha), logs[0], float(alpha_ring), logs[1]

    def new_rule(self) -> CropRule:
        rows, arms = self.model.rows, self.model.arms
        return CropRule(
            *self._constants,
            best_arms=self.model.best_arms,
            tops=self.model.tops,
            losses=np.empty(rows),
            members=np.empty(rows, np.int64),
            schedules=np.zeros((3 * rows, arms)),
            known=np.zeros(3 * rows, np.bool_),
            directions=np.zeros(rows, np.int64),
            slots=np.zeros(rows, np.int64),
            verdicts=np.zeros((2, rows), np.int8),
            wanted=np.zeros(3, np.int64),
        )

    def answer(self, rule: CropRule) -> CropRule:
        wanted, row, other = rule.wanted.tolist()
        if wanted == _PAIR:
            return self._judge(rule, row, other)
        programs = self.model.programs(self._psi)
        solve = {FEASIBLE: programs.gamma, FALLBACK: programs.psi, CONFLICT: programs.phi}[wanted]
        allocation = solve(row).vector
        rule.directions[row] = self._directions.setdefault(programs.direction(row), row)
        place = (wanted - FEASIBLE) * self.model.rows + row
        rule.schedules[place], rule.known[place] = shares(allocation), True
        return rule

    def _judge(self, rule: CropRule, row: int, other: int) -> CropRule:
        if not rule.slots[row]:
            rule.slots[row] = rule.slots.max() + 1
            if rule.slots[row] == len(rule.verdicts):
                rule = rule._replace(verdicts=np.concatenate([rule.verdicts, np.zeros_like(rule.verdicts)]))
        covered = self.model.programs(self._psi).covers(row, other)
        rule.verdicts[rule.slots[row], other] = _COVERED if covered else _UNCOVERED
        return rule


@inner_kernel
def _decide(rule: CropRule, fit: Fit, tally: Tally) -> Decision:
    t, losses, best_arms = tally.counters[PLAYED] + 1, rule.losses, rule.best_arms
    current_losses(fit, tally, losses)
    leader, log_t = best_fit(losses, best_arms), math.log(t)
    beta = rule.width * (rule.log_z + rule.alpha * log_t)
    size, unanimous = 0, True
    for f in range(len(losses)):  # Line 2
        if losses[f] - losses[leader] <= beta:
            rule.members[size] = f
            size += 1
            unanimous &= best_arms[f] == best_arms[leader]
    if unanimous:  # Lines 3 to 6
        return _exploit(rule, fit, leader, beta, log_t)
    optimist, pessimist = _extremes(rule, size)
    ring = math.inf if t == 1 else rule.width * (rule.log_z_ring + rule.alpha_ring * math.log(math.log2(t)))
    branch = _branch(rule, size, optimist, pessimist, ring)
    if branch == ASK or _asks(rule, branch, pessimist):
        return fixed(ASK, EXPLOIT, t)
    arm, _ = furthest_behind(tally.pulls, rule.schedules, (branch - FEASIBLE) * len(losses) + pessimist)
    return fixed(arm, branch, t)  # Line 18


@inner_kernel
def _exploit(rule: CropRule, fit: Fit, leader: int, beta: float, log_t: float) -> Decision:
    """Lease the leader's best arm for as long as no row with another best arm can come back.

    After n more pulls whose rewards exceed the leader's mean by w in all, a row whose mean is d above the
    leader's has fallen n·d² − 2·d·w further behind. Its lead over β is shared between w and the growth of β.
    """
    arm = rule.best_arms[leader]
    centre, low, high, growth = fit.means[arm, leader], -math.inf, math.inf, math.inf
    for f in range(len(rule.losses)):
        if rule.best_arms[f] != arm:
            lead, apart = rule.losses[f] - rule.losses[leader] - beta, fit.means[arm, f] - centre
            low, high = narrow(low, high, 2 * apart, 0.49 * lead)
            growth = min(growth, lead if apart == 0 else 0.49 * lead)
    until = last_round_below(log_t + 0.9999 * growth / (rule.width * rule.alpha))
    return Decision(arm, EXPLOIT, until, centre, low, high, 0.0)


@inner_kernel
def _extremes(rule: CropRule, size: int) -> tuple[int, int]:
    """Lines 7 to 9: a row of the optimistic set, and the best-fitting row of the pessimistic set."""
    best_arms, tops = rule.best_arms, rule.tops
    optimist, pessimist = rule.members[0], -1
    for i in range(1, size):
        f = rule.members[i]
        if tops[f] > tops[optimist] or (tops[f] == tops[optimist] and best_arms[f] < best_arms[optimist]):
            optimist = f
    for i in range(size):
        f = rule.members[i]
        if best_arms[f] == best_arms[optimist]:
            continue
        if pessimist < 0 or tops[f] < tops[pessimist]:
            pessimist = f
        elif tops[f] == tops[pessimist] and best_arms[f] <= best_arms[pessimist]:
            closer = best_arms[f] < best_arms[pessimist] or rule.losses[f] < rule.losses[pessimist]
            pessimist = f if closer else pessimist
    return optimist, pessimist


@inner_kernel
def _branch(rule: CropRule, size: int, optimist: int, pessimist: int, ring: float) -> int:
    """Lines 10 to 17, or ASK."""
    if _asks(rule, FEASIBLE, pessimist):
        return ASK
    for i in range(size):
        f = rule.members[i]
        if _equivalent(rule, f, pessimist) and rule.losses[f] - rule.losses[pessimist] <= ring:
            if _asks(rule, FEASIBLE, f):
                return ASK
            if rule.directions[f] != rule.directions[pessimist]:
                return CONFLICT
    for i in range(size):
        f = rule.members[i]
        if _equivalent(rule, f, optimist):
            verdict = rule.verdicts[rule.slots[pessimist], f]
            if verdict == _UNCOVERED:
                return FALLBACK
            if verdict == _UNKNOWN:
                rule.wanted[0], rule.wanted[1], rule.wanted[2] = _PAIR, pessimist, f
                return ASK
    return FEASIBLE


@inner_kernel
def _equivalent(rule: CropRule, f: int, g: int) -> bool:
    return bool(rule.best_arms[f] == rule.best_arms[g] and rule.tops[f] == rule.tops[g])


@inner_kernel
def _asks(rule: CropRule, branch: int, row: int) -> bool:
    """Ask for the allocation that a branch tracks, unless it is known."""
    if rule.known[(branch - FEASIBLE) * len(rule.losses) + row]:
        return False
    rule.wanted[0], rule.wanted[1] = branch, row
    return True


DECIDERS[CropRule] = _decide
