"""Users' own policies: the protocol, and how the simulator plays one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.engine import Environment, regret, reward_of
from hdsolve.model.errors import InputError
from hdsolve.model.table import Table

_POLL_ROUNDS = 8
_reward_of = inspect.unwrap(reward_of)


@runtime_checkable
class Policy(Protocol):
    """Anything that can be asked for an arm and told a reward. Arms are the table's columns, from 0."""

    def choose(self) -> int:
        """The arm to pull next."""

    def report(self, arm: int, reward: float, /) -> None:
        """The reward that the arm gave."""


PolicyFactory = Callable[[Table, np.random.Generator], Policy]


def arm_index(names: Sequence[str], arm: object) -> int:
    """The arm that an index from 0, or a name, means."""
    if isinstance(arm, str) and arm in names:
        return names.index(arm)
    if isinstance(arm, int | np.integer) and not isinstance(arm, bool) and 0 <= arm < len(names):
        return int(arm)
    raise InputError(
        f"there is no arm {arm!r:.40}; give an index from 0 to {len(names) - 1}, or a name like {names[0]!r}"
    )


@dataclass
class UserPolicyState:
    """One run of a user's policy."""

    policy: Policy
    pulls: Array
    branches: Array


class UserPolicy:
    """A user's policy, with the methods that the simulator calls on a built-in one."""

    BRANCHES: ClassVar[tuple[str, ...]] = ()

    def __init__(self, name: str, factory: PolicyFactory, model: BanditModel) -> None:
        if not callable(factory):
            raise InputError(
                f"the policy {factory!r:.60} is neither a name nor callable; each run starts anew, so give "
                "a class or function that makes a policy from (table, rng)"
            )
        self._name = name
        self._factory = factory
        self._model = model

    def new_state(self, seed: int) -> UserPolicyState:
        policy: object = self._factory(self._model.table, np.random.default_rng(seed))
        if not isinstance(policy, Policy):
            raise InputError(f"the policy {self._name!r} lacks choose() or report(arm, reward); give it both")
        return UserPolicyState(
            policy=policy, pulls=np.zeros(self._model.arms, np.int64), branches=np.zeros(0, np.int64)
        )

    def warn_about(self, horizon: int) -> None:
        """Nothing is known of what a user's policy needs."""

    def play(self, state: UserPolicyState, environment: Environment, curve: Array) -> None:
        """Play the environment's rounds, unless the budget ends first."""
        names = self._model.table.query_names
        means = environment.means.tolist()
        marks = {mark: place for place, mark in enumerate(environment.marks.tolist())}
        for played, noise in enumerate(environment.noise.tolist(), environment.first + 1):
            if played % _POLL_ROUNDS == 0 and self._model.budget.spent():
                return
            chosen = state.policy.choose()
            try:
                arm = arm_index(names, chosen)
            except InputError as error:
                raise InputError(
                    f"the policy {self._name!r} chose badly in round {played}: {error}"
                ) from None
            state.policy.report(arm, _reward_of(means[arm], noise, environment.sigma, environment.bernoulli))
            state.pulls[arm] += 1
            if played in marks:
                curve[marks[played]] = regret(state.pulls, environment.gaps)
