"""A built-in policy that its user drives one round at a time."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction

import numpy as np

from hdsolve.bandits.model import LARGEST, BanditModel
from hdsolve.bandits.policies.builtin import Reasons
from hdsolve.bandits.policies.catalogue import build_policy
from hdsolve.bandits.policies.engine import Environment
from hdsolve.bandits.policies.saving import write_policy
from hdsolve.bandits.policies.state import record, rounds_played
from hdsolve.bandits.policies.user import arm_index
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike

# With no rounds to play, the simulator's loop only decides.
_NO_ROUNDS = Environment(
    means=np.empty(0),
    gaps=np.empty(0),
    sigma=0.0,
    bernoulli=False,
    noise=np.empty(0),
    first=0,
    marks=np.empty(0, np.int64),
)
_NO_CURVE = np.empty(0)


class LivePolicy:
    """A policy in the middle of a run: `choose` an arm, pull it, `report` the reward. Arms count from 0."""

    def __init__(self, spelling: str, model: BanditModel, seed: int) -> None:
        self._spelling = spelling
        self._policy = build_policy(spelling, model)
        self._state = self._policy.new_state(seed)
        self._decision: tuple[int, int] | None = None

    def __repr__(self) -> str:
        return f"<policy {self._spelling!r} on {len(self.arms)} arms, after {self.rounds} rounds>"

    @property
    def arms(self) -> tuple[str, ...]:
        """The arms' names."""
        return self._policy.model.table.query_names

    @property
    def rounds(self) -> int:
        """How many rewards have been reported."""
        return rounds_played(self._state)

    @property
    def pulls(self) -> tuple[int, ...]:
        """How many rewards have been reported for each arm."""
        return tuple(self._state.pulls.tolist())

    @property
    def branches(self) -> dict[str, int]:
        """How many rounds each branch of the policy has decided."""
        return dict(zip(self._policy.BRANCHES, self._state.branches.tolist(), strict=False))

    @property
    def branch(self) -> str | None:
        """The branch that decides the next round, if the policy has branches."""
        _, branch = self._decide()
        return self._policy.BRANCHES[branch] if self._policy.BRANCHES else None

    @property
    def confidence_set(self) -> tuple[str, ...] | None:
        """The rows that CROP still holds possible. None for the other policies."""
        rows = self._reasons().confidence_set
        names = self._policy.model.table.row_names
        return None if rows is None else tuple(names[row] for row in rows)

    @property
    def pessimist(self) -> str | None:
        """The row whose allocation CROP tracks in the next round. None if it tracks none."""
        row = self._reasons().pessimist
        return None if row is None else self._policy.model.table.row_names[row]

    @property
    def allocation(self) -> dict[str, Fraction] | None:
        """The allocation that the policy tracks in the next round, by arm and without zeros; or None."""
        vector = self._reasons().allocation
        if vector is None:
            return None
        return {arm: pulls for arm, pulls in zip(self.arms, vector, strict=True) if pulls}

    def choose(self) -> int:
        """The arm to pull next. It stays the same until a reward is reported."""
        arm, _ = self._decide()
        return arm

    def report(self, arm: int | str, reward: float) -> None:
        """Record the reward of an arm, given by index or name. It need not be the arm that was chosen."""
        index = arm_index(self.arms, arm)
        value = self._checked(reward)
        _, branch = self._decide()
        record(self._policy.fit, self._state, index, branch, value)
        self._decision = None

    def save(self, path: PathLike) -> None:
        """Write the policy, its table and its state to a file that `hdsolve.load_policy` reads."""
        write_policy(path, self._spelling, self._policy.model, self._state)

    def _decide(self) -> tuple[int, int]:
        if self._decision is None:
            self._decision = self._policy.play(self._state, _NO_ROUNDS, _NO_CURVE)
        return self._decision

    def _reasons(self) -> Reasons:
        return self._policy.explain(self._state, _NO_ROUNDS, _NO_CURVE)

    def _checked(self, reward: object) -> float:
        try:
            value = float(reward) if isinstance(reward, numbers.Real | Decimal | np.bool_) else math.nan
        except (OverflowError, ValueError):
            value = math.nan
        if not abs(value) <= 100.0 * LARGEST:
            raise InputError(f"the reward is {reward!r:.40}; give a finite number, within ±1e52")
        if self._policy.model.bernoulli and not 0 <= value <= 1:
            raise InputError(f"the reward is {reward!r}; Bernoulli rewards lie from 0 to 1")
        return value
