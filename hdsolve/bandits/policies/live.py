"""A built-in policy that its user drives one round at a time."""

import math
import numbers
from decimal import Decimal

import numpy as np

from hdsolve.bandits.model import LARGEST, Model
from hdsolve.bandits.policies.catalogue import build_player
from hdsolve.bandits.policies.engine import World
from hdsolve.bandits.policies.guest import arm_index
from hdsolve.bandits.policies.saving import write_policy
from hdsolve.bandits.policies.tally import PLAYED, record
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike

# With no rounds to play, the simulator's loop only decides.
_NOWHERE = World(np.empty(0), np.empty(0), 0.0, False, np.empty(0), 0, np.empty(0, np.int64))


class LivePolicy:
    """A policy in the middle of a run: `choose` an arm, pull it, `report` the reward. Arms count from 0."""

    def __init__(self, spelling: str, model: Model, seed: int) -> None:
        self._spelling = spelling
        self._player = build_player(spelling, model)
        self._tally = self._player.new_tally(seed)
        self._decision: tuple[int, int] | None = None

    def __repr__(self) -> str:
        return f"<policy {self._spelling!r} on {len(self.arms)} arms, after {self.rounds} rounds>"

    @property
    def arms(self) -> tuple[str, ...]:
        """The arms' names."""
        return self._player.model.table.query_names

    @property
    def rounds(self) -> int:
        """How many rewards have been reported."""
        return int(self._tally.counters[PLAYED])

    @property
    def pulls(self) -> tuple[int, ...]:
        """How many rewards have been reported for each arm."""
        return tuple(self._tally.pulls.tolist())

    @property
    def branches(self) -> dict[str, int]:
        """How many rounds each branch of the policy has decided."""
        return dict(zip(self._player.BRANCHES, self._tally.branches.tolist(), strict=False))

    def choose(self) -> int:
        """The arm to pull next. It stays the same until a reward is reported."""
        return self._decide()[0]

    def report(self, arm: int | str, reward: float) -> None:
        """Record the reward of an arm, given by index or name. It need not be the arm that was chosen."""
        index, value = arm_index(self.arms, arm), self._checked(reward)
        record(self._player.fit, self._tally, index, self._decide()[1], value)
        self._decision = None

    def save(self, path: PathLike) -> None:
        """Write the policy, its table and its state to a file that `hdsolve.load_policy` reads."""
        write_policy(path, self._spelling, self._player.model, self._tally)

    def _decide(self) -> tuple[int, int]:
        if self._decision is None:
            self._decision = self._player.play(self._tally, _NOWHERE, _NOWHERE.gaps)
        return self._decision

    def _checked(self, reward: object) -> float:
        try:
            value = float(reward) if isinstance(reward, numbers.Real | Decimal | np.bool_) else math.nan
        except (OverflowError, ValueError):
            value = math.nan
        if not abs(value) <= 100.0 * LARGEST:
            raise InputError(f"the reward is {reward!r:.40}; give a finite number, within ±1e52")
        if self._player.model.bernoulli and not 0 <= value <= 1:
            raise InputError(f"the reward is {reward!r}; Bernoulli rewards lie from 0 to 1")
        return value
