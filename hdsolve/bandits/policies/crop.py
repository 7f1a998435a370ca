"""CROP: Algorithm 1 of Jun and Zhang, "Crush Optimism with Pessimism". Comments give its line numbers.

The kernel works in floats, but whatever rests on an allocation (lines 11 and 13) is decided exactly: the
kernel asks, and the supply is kept.
"""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, record_type
from hdsolve.bandits.allocation.programs import PSI_RULES
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy, number, one_of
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
from hdsolve.bandits.policies.tracking import furthest_behind, shares

EXPLOIT = 0
FEASIBLE = 1
FALLBACK = 2
CONFLICT = 3
# The kernel asks for the allocation of one of the last three branches, or for line 13 on a pair of rows.
_PAIR = 4
# The verdicts of line 13.
_UNKNOWN = 0
_COVERED = 1
_UNCOVERED = 2


class _CropRequest:
    """What the kernel asks for."""

    kind: int  # A branch, or _PAIR.
    row: int
    other: int  # The second row of a pair.


_REQUEST = record_type(_CropRequest)


class CropWorkspace(NamedTuple):
    four_sigma2: float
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
    request: Array  # One _CropRequest.


class Crop(BuiltinPolicy):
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
        model: BanditModel,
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
        self._alpha = float(alpha)
        self._alpha_ring = float(alpha_ring)
        self._log_z = math.log(z or model.rows)
        self._log_z_ring = math.log(z_ring or model.rows)

    def new_workspace(self) -> CropWorkspace:
        rows = self.model.rows
        arms = self.model.arms
        return CropWorkspace(
            four_sigma2=4 * float(self.model.sigma2),
            alpha=self._alpha,
            log_z=self._log_z,
            alpha_ring=self._alpha_ring,
            log_z_ring=self._log_z_ring,
            best_arms=self.model.best_arms,
            tops=self.model.tops,
            losses=np.empty(rows),
            members=np.empty(rows, np.int64),
            schedules=np.zeros((3 * rows, arms)),
            known=np.zeros(3 * rows, np.bool_),
            directions=np.zeros(rows, np.int64),
            slots=np.zeros(rows, np.int64),
            verdicts=np.zeros((2, rows), np.int8),
            request=np.zeros(1, _REQUEST),
        )

    def supply(self, workspace: CropWorkspace) -> CropWorkspace:
        request = workspace.request[0]
        kind = int(request["kind"])
        row = int(request["row"])
        if kind == _PAIR:
            return self._judge(workspace, row, int(request["other"]))
        programs = self.model.programs(self._psi)
        solve = {FEASIBLE: programs.gamma, FALLBACK: programs.psi, CONFLICT: programs.phi}[kind]
        allocation = solve(row).vector
        workspace.directions[row] = self._directions.setdefault(programs.direction(row), row)
        place = (kind - FEASIBLE) * self.model.rows + row
        workspace.schedules[place] = shares(allocation)
        workspace.known[place] = True
        return workspace

    def _judge(self, workspace: CropWorkspace, row: int, other: int) -> CropWorkspace:
        if not workspace.slots[row]:
            workspace.slots[row] = workspace.slots.max() + 1
            if workspace.slots[row] == len(workspace.verdicts):
                workspace = workspace._replace(
                    verdicts=np.concatenate([workspace.verdicts, np.zeros_like(workspace.verdicts)])
                )
        covered = self.model.programs(self._psi).covers(row, other)
        workspace.verdicts[workspace.slots[row], other] = _COVERED if covered else _UNCOVERED
        return workspace


@inner_kernel
def _decide(workspace: CropWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    losses = workspace.losses
    best_arms = workspace.best_arms
    current_losses(fit, state, losses)
    leader = best_fit(losses, best_arms)
    log_t = math.log(t)
    beta = workspace.four_sigma2 * (workspace.log_z + workspace.alpha * log_t)
    size = 0
    unanimous = True
    for f in range(len(losses)):  # Line 2
        if losses[f] - losses[leader] <= beta:
            workspace.members[size] = f
            size += 1
            unanimous &= best_arms[f] == best_arms[leader]
    if unanimous:  # Lines 3 to 6
        return _exploit(workspace, fit, leader, beta, log_t)
    optimist, pessimist = _extremes(workspace, size)
    beta_ring = math.inf
    if t > 1:
        beta_ring = workspace.four_sigma2 * (
            workspace.log_z_ring + workspace.alpha_ring * math.log(math.log2(t))
        )
    branch = _branch(workspace, size, optimist, pessimist, beta_ring)
    if branch == ASK or _asks(workspace, branch, pessimist):
        return fixed(ASK, EXPLOIT, t)
    arm, _ = furthest_behind(state.pulls, workspace.schedules, (branch - FEASIBLE) * len(losses) + pessimist)
    return fixed(arm, branch, t)  # Line 18


@inner_kernel
def _exploit(workspace: CropWorkspace, fit: RowFit, leader: int, beta: float, log_t: float) -> Decision:
    """Lease the leader's best arm for as long as no row with another best arm can come back.

    After n more pulls whose rewards exceed the leader's mean by w in all, a row whose mean is d above the
    leader's has fallen n·d² − 2·d·w further behind. Its lead over β is shared between w and the growth of β.
    """
    arm = workspace.best_arms[leader]
    centre = fit.means[arm, leader]
    low = -math.inf
    high = math.inf
    growth = math.inf
    for f in range(len(workspace.losses)):
        if workspace.best_arms[f] != arm:
            lead = workspace.losses[f] - workspace.losses[leader] - beta
            apart = fit.means[arm, f] - centre
            low, high = narrow(low, high, 2 * apart, 0.49 * lead)
            growth = min(growth, lead if apart == 0 else 0.49 * lead)
    until = last_round_below(log_t + 0.9999 * growth / (workspace.four_sigma2 * workspace.alpha))
    return Decision(arm=arm, branch=EXPLOIT, until=until, centre=centre, low=low, high=high, doubt=0.0)


@inner_kernel
def _extremes(workspace: CropWorkspace, size: int) -> tuple[int, int]:
    """Lines 7 to 9: a row of the optimistic set, and the best-fitting row of the pessimistic set."""
    best_arms = workspace.best_arms
    tops = workspace.tops
    optimist = workspace.members[0]
    pessimist = -1
    for i in range(1, size):
        f = workspace.members[i]
        if tops[f] > tops[optimist] or (tops[f] == tops[optimist] and best_arms[f] < best_arms[optimist]):
            optimist = f
    for i in range(size):
        f = workspace.members[i]
        if best_arms[f] == best_arms[optimist]:
            continue
        if pessimist < 0 or tops[f] < tops[pessimist]:
            pessimist = f
        elif tops[f] == tops[pessimist] and best_arms[f] <= best_arms[pessimist]:
            is_closer = (
                best_arms[f] < best_arms[pessimist] or workspace.losses[f] < workspace.losses[pessimist]
            )
            if is_closer:
                pessimist = f
    return optimist, pessimist


@inner_kernel
def _branch(workspace: CropWorkspace, size: int, optimist: int, pessimist: int, beta_ring: float) -> int:
    """Lines 10 to 17, or ASK."""
    if _asks(workspace, FEASIBLE, pessimist):
        return ASK
    for i in range(size):
        f = workspace.members[i]
        if (
            _equivalent(workspace, f, pessimist)
            and workspace.losses[f] - workspace.losses[pessimist] <= beta_ring
        ):
            if _asks(workspace, FEASIBLE, f):
                return ASK
            if workspace.directions[f] != workspace.directions[pessimist]:
                return CONFLICT
    for i in range(size):
        f = workspace.members[i]
        if _equivalent(workspace, f, optimist):
            verdict = workspace.verdicts[workspace.slots[pessimist], f]
            if verdict == _UNCOVERED:
                return FALLBACK
            if verdict == _UNKNOWN:
                request = workspace.request[0]
                request.kind = _PAIR
                request.row = pessimist
                request.other = f
                return ASK
    return FEASIBLE


@inner_kernel
def _equivalent(workspace: CropWorkspace, f: int, g: int) -> bool:
    return bool(workspace.best_arms[f] == workspace.best_arms[g] and workspace.tops[f] == workspace.tops[g])


@inner_kernel
def _asks(workspace: CropWorkspace, branch: int, row: int) -> bool:
    """Ask for the allocation that a branch tracks, unless it is known."""
    if workspace.known[(branch - FEASIBLE) * len(workspace.losses) + row]:
        return False
    request = workspace.request[0]
    request.kind = branch
    request.row = row
    return True


DECIDERS[CropWorkspace] = _decide
