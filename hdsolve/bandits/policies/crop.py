"""CROP: Algorithm 1 of Jun and Zhang, "Crush Optimism with Pessimism". Comments give its line numbers.

The kernel works in floats, but whatever rests on an allocation (lines 11 and 13) is decided exactly: the
kernel asks, and the supply is kept.

Tied best arms are our extension, which changes nothing without them. It has three parts: one arm that is best
for all rows of the confidence set is exploited, `_tied_arm`, and `_is_outdone`.
"""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, record_type
from hdsolve.bandits.allocation.oracle import UNKNOWN_DIRECTION
from hdsolve.bandits.allocation.programs import PSI_RULES, Vector
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy, Reasons, number, one_of
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.shortlist import Shortlist, clear, leader_within, new_shortlist
from hdsolve.bandits.policies.state import (
    ASK,
    Decision,
    PolicyState,
    RowFit,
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
TIE = 4
# The kernel asks for the allocation of FEASIBLE, FALLBACK or CONFLICT, or for one of these.
_DIRECTIONS = 5
_VERDICTS = 6
# The verdicts of line 13.
_UNKNOWN = 0
_COVERED = 1
_UNCOVERED = 2


class _CropNotes:
    """What the latest decision found, and what it asks for."""

    size: int  # Of the confidence set.
    optimist: int
    pessimist: int
    request: int
    beta_ring: float


_NOTES = record_type(_CropNotes)


class CropWorkspace(NamedTuple):
    four_sigma2: float
    alpha: float
    log_z: float
    alpha_ring: float
    log_z_ring: float
    best_arms: Array
    tops: Array  # The rank of each row's largest mean, which orders them exactly.
    is_best: Array  # (arms, rows); empty if no row has a tie
    shortlist: Shortlist
    losses: Array  # Up to date for the rows of the shortlist.
    members: Array  # The confidence set, ascending.
    schedules: Array  # (3·rows, arms): γ, ψ and φ, in the order of their branches
    known: Array  # (3·rows,)
    directions: Array  # The oracle's own array.
    slots: Array  # Each pessimist's line of `verdicts`; line 0 stays unknown.
    verdicts: Array
    notes: Array  # One _CropNotes.


class Crop(BuiltinPolicy):
    PARAMETERS: ClassVar = {
        "alpha": number(1, strictly=True),
        "alpha-ring": number(1, strictly=True),
        "z": number(1),
        "z-ring": number(1),
        "psi": one_of(PSI_RULES),
    }
    BRANCHES: tuple[str, ...] = ("exploit", "feasible", "fallback", "conflict")
    FITS_ROWS = True

    def __init__(
        self,
        model: BanditModel,
        alpha: Fraction = Fraction(2),
        alpha_ring: Fraction = Fraction(3),
        z: Fraction | None = None,
        z_ring: Fraction | None = None,
        psi: str | None = None,
    ) -> None:
        super().__init__(model)
        model.rivals.require_unique("CROP")
        self._psi = psi
        self._is_best = np.zeros((0, 0), np.bool_)
        if model.rivals.takes_first_best:
            self.BRANCHES = (*self.BRANCHES, "tie")
            self._is_best = np.ascontiguousarray(model.tops == model.table.codes.T)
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
            is_best=self._is_best,
            shortlist=new_shortlist(rows),
            losses=np.empty(rows),
            members=np.empty(rows, np.int64),
            schedules=np.zeros((3 * rows, arms)),
            known=np.zeros(3 * rows, np.bool_),
            directions=self.model.oracle(self._psi).directions,
            slots=np.zeros(rows, np.int64),
            verdicts=np.zeros((2, rows), np.int8),
            notes=np.zeros(1, _NOTES),
        )

    def forget_run(self, workspace: CropWorkspace) -> None:
        clear(workspace.shortlist)

    def reasons(self, workspace: CropWorkspace, state: PolicyState, branch: int) -> Reasons:
        notes = workspace.notes[0]
        members = workspace.members[: notes["size"]].tolist()
        if branch in (EXPLOIT, TIE):
            return Reasons(members)
        pessimist = int(notes["pessimist"])
        return Reasons(members, pessimist, self._allocation(branch, pessimist))

    def supply(self, workspace: CropWorkspace) -> CropWorkspace:
        notes = workspace.notes[0]
        request = int(notes["request"])
        pessimist = int(notes["pessimist"])
        if request == _VERDICTS:
            return self._judge(workspace, pessimist, int(notes["optimist"]))
        if request == _DIRECTIONS:
            members = workspace.members[: notes["size"]]
            pessimistic = np.intersect1d(members, self.model.rivals.equivalent(pessimist), assume_unique=True)
            is_close = workspace.losses[pessimistic] - workspace.losses[pessimist] <= notes["beta_ring"]
            self.model.oracle(self._psi).first_conflicting(pessimist, pessimistic[is_close])
            return workspace
        allocation = self._allocation(request, pessimist)
        place = (request - FEASIBLE) * self.model.rows + pessimist
        # Only a supplied allocation can be 0 here. Pulling all arms in turn still ends the doubt.
        workspace.schedules[place] = shares(allocation) if any(allocation) else 1.0
        workspace.known[place] = True
        return workspace

    def _allocation(self, branch: int, row: int) -> Vector:
        oracle = self.model.oracle(self._psi)
        return {FEASIBLE: oracle.gamma, FALLBACK: oracle.psi, CONFLICT: oracle.phi}[branch](row)

    def _judge(self, workspace: CropWorkspace, pessimist: int, optimist: int) -> CropWorkspace:
        """Line 13 for every row that can stand in an optimistic set with this optimist."""
        if not workspace.slots[pessimist]:
            workspace.slots[pessimist] = workspace.slots.max() + 1
            if workspace.slots[pessimist] == len(workspace.verdicts):
                workspace = workspace._replace(
                    verdicts=np.concatenate([workspace.verdicts, np.zeros_like(workspace.verdicts)])
                )
        oracle = self.model.oracle(self._psi)
        others = self.model.rivals.equivalent(optimist)
        is_covered = oracle.covers(oracle.gamma(pessimist), pessimist, others)
        workspace.verdicts[workspace.slots[pessimist], others] = np.where(is_covered, _COVERED, _UNCOVERED)
        return workspace


@inner_kernel
def _decide(workspace: CropWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    t = state.counters[0].played + 1
    notes = workspace.notes[0]
    losses = workspace.losses
    best_arms = workspace.best_arms
    log_t = math.log(t)
    beta = workspace.four_sigma2 * (workspace.log_z + workspace.alpha * log_t)
    leader = leader_within(workspace.shortlist, fit, state, best_arms, beta, losses)
    size = 0
    unanimous = True
    for i in range(workspace.shortlist.extent[0].size):  # Line 2
        f = workspace.shortlist.rows[i]
        if losses[f] - losses[leader] <= beta:
            workspace.members[size] = f
            size += 1
            unanimous &= best_arms[f] == best_arms[leader]
    notes.size = size
    arm = best_arms[leader] if unanimous else -1
    if len(workspace.is_best):
        arm = _shared_best_arm(workspace, state)
    if arm >= 0:  # Lines 3 to 6
        return _exploit(workspace, fit, state, leader, arm, beta)
    arm = _tied_arm(workspace, fit, state, leader)
    if arm >= 0:
        return fixed(arm, TIE, t)
    notes.beta_ring = math.inf
    if t > 1:
        notes.beta_ring = workspace.four_sigma2 * (
            workspace.log_z_ring + workspace.alpha_ring * math.log(math.log2(t))
        )
    notes.optimist = _optimist(workspace)
    notes.pessimist = _pessimist(workspace, leader)
    branch = _branch(workspace)
    place = (branch - FEASIBLE) * len(losses) + notes.pessimist
    if branch > CONFLICT or not workspace.known[place]:
        notes.request = branch
        return fixed(ASK, EXPLOIT, t)
    arm, _ = furthest_behind(state.pulls, workspace.schedules, place)
    return fixed(arm, branch, t)  # Line 18


@inner_kernel
def _shared_best_arm(workspace: CropWorkspace, state: PolicyState) -> int:
    """An arm that is best for every row of the confidence set, or −1.

    It is the arm pulled last if that will do, so that a lease outlasts rows that leave; and otherwise the lowest.
    """
    last = state.counters[0].streak_arm
    if _is_best_for_all(workspace, last):
        return int(last)
    for arm in range(len(workspace.is_best)):
        if _is_best_for_all(workspace, arm):
            return arm
    return -1


@inner_kernel
def _is_best_for_all(workspace: CropWorkspace, arm: int) -> bool:
    for i in range(workspace.notes[0].size):
        if not workspace.is_best[arm, workspace.members[i]]:
            return False
    return True


@inner_kernel
def _tied_arm(workspace: CropWorkspace, fit: RowFit, state: PolicyState, leader: int) -> int:
    """Of a tied leader's best arms, the least pulled on which a row of the confidence set differs; or −1.

    Exploiting pulls only one best arm, so the rows that the others would rule out come back. c(f) pays nothing
    for those rows, and an allocation of another pessimist would.
    """
    chosen = -1
    best_count = 0
    for arm in range(len(workspace.is_best)):
        if not workspace.is_best[arm, leader]:
            continue
        best_count += 1
        if chosen >= 0 and state.pulls[arm] >= state.pulls[chosen]:
            continue
        for i in range(workspace.notes[0].size):
            if fit.means[arm, workspace.members[i]] != fit.means[arm, leader]:
                chosen = arm
                break
    return chosen if best_count > 1 else -1


@inner_kernel
def _exploit(
    workspace: CropWorkspace, fit: RowFit, state: PolicyState, leader: int, arm: int, beta: float
) -> Decision:
    """Lease an arm for as long as no row for which it is not best can come back.

    After n more pulls whose rewards exceed the leader's mean by w in all, a row whose mean is d above the
    leader's has fallen n·d² − 2·d·w further behind. Its lead over β is shared between w and the growth of β.
    """
    current_losses(fit, state, workspace.losses)
    log_t = math.log(state.counters[0].played + 1)
    centre = fit.means[arm, leader]
    low = -math.inf
    high = math.inf
    growth = math.inf
    for f in range(len(workspace.losses)):
        if workspace.best_arms[f] != arm and not (len(workspace.is_best) and workspace.is_best[arm, f]):
            lead = workspace.losses[f] - workspace.losses[leader] - beta
            apart = fit.means[arm, f] - centre
            low, high = narrow(low, high, 2 * apart, 0.49 * lead)
            growth = min(growth, lead if apart == 0 else 0.49 * lead)
    until = last_round_below(log_t + 0.9999 * growth / (workspace.four_sigma2 * workspace.alpha))
    return Decision(arm=arm, branch=EXPLOIT, until=until, centre=centre, low=low, high=high, doubt=0.0)


@inner_kernel
def _optimist(workspace: CropWorkspace) -> int:
    """Lines 7 and 8: a row of the optimistic set."""
    best_arms = workspace.best_arms
    tops = workspace.tops
    optimist = workspace.members[0]
    for i in range(1, workspace.notes[0].size):
        f = workspace.members[i]
        if tops[f] > tops[optimist] or (tops[f] == tops[optimist] and best_arms[f] < best_arms[optimist]):
            optimist = f
    return int(optimist)


@inner_kernel
def _pessimist(workspace: CropWorkspace, leader: int) -> int:
    """Line 9: the best-fitting row of the pessimistic set."""
    notes = workspace.notes[0]
    best_arms = workspace.best_arms
    tops = workspace.tops
    pessimist = -1
    for i in range(notes.size):
        f = workspace.members[i]
        if best_arms[f] == best_arms[notes.optimist] or _is_outdone(workspace, f, leader):
            continue
        if pessimist < 0 or tops[f] < tops[pessimist]:
            pessimist = f
        elif tops[f] == tops[pessimist] and best_arms[f] <= best_arms[pessimist]:
            is_closer = (
                best_arms[f] < best_arms[pessimist] or workspace.losses[f] < workspace.losses[pessimist]
            )
            if is_closer:
                pessimist = f
    return pessimist


@inner_kernel
def _is_outdone(workspace: CropWorkspace, f: int, leader: int) -> bool:
    """Whether a row shares the leader's best arm and maximum, but has a lower first best arm and fits worse by β̊.

    Exploiting never rules it out, and it would be the pessimist until β did, at a cost that grows like ln t. So it
    is held to β̊, as line 10 holds the equivalent rows. The leader must be able to take its place.
    """
    notes = workspace.notes[0]
    arm = workspace.best_arms[leader]
    return bool(
        len(workspace.is_best) > 0
        and workspace.best_arms[f] < arm
        and workspace.is_best[arm, f]
        and workspace.tops[f] == workspace.tops[leader]
        and workspace.losses[f] - workspace.losses[leader] > notes.beta_ring
        and arm != workspace.best_arms[notes.optimist]
    )


@inner_kernel
def _branch(workspace: CropWorkspace) -> int:
    """Lines 10 to 17: the branch, or what must be asked for to tell it."""
    notes = workspace.notes[0]
    pessimist = notes.pessimist
    own = workspace.directions[pessimist]
    if own == UNKNOWN_DIRECTION:
        return _DIRECTIONS
    is_open = False
    for i in range(notes.size):
        f = workspace.members[i]
        if (
            _equivalent(workspace, f, pessimist)
            and workspace.losses[f] - workspace.losses[pessimist] <= notes.beta_ring
        ):
            direction = workspace.directions[f]
            if direction == UNKNOWN_DIRECTION:
                is_open = True
            elif direction != own:
                return CONFLICT
    if is_open:
        return _DIRECTIONS
    for i in range(notes.size):
        f = workspace.members[i]
        if _equivalent(workspace, f, notes.optimist):
            verdict = workspace.verdicts[workspace.slots[pessimist], f]
            if verdict == _UNCOVERED:
                return FALLBACK
            if verdict == _UNKNOWN:
                return _VERDICTS
    return FEASIBLE


@inner_kernel
def _equivalent(workspace: CropWorkspace, f: int, g: int) -> bool:
    return bool(workspace.best_arms[f] == workspace.best_arms[g] and workspace.tops[f] == workspace.tops[g])


DECIDERS[CropWorkspace] = _decide
