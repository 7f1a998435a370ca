"""What all the runs of a simulation share: the model, the policies, and the source of each run's noise.

All policies meet the same noise (common random numbers), which depends on the seed and the run's number alone.
"""

import logging
import math
from collections.abc import Iterable, Mapping

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.catalogue import build_policy
from hdsolve.bandits.policies.engine import Environment
from hdsolve.bandits.policies.user import PolicyFactory, UserPolicy
from hdsolve.model.errors import InputError, option, require_count

MAX_HORIZON = 10**15
MAX_RUNS = 10**9
DEFAULT_POLICIES = ("crop", "ucb", "thompson", "oracle")
_MARKS_PER_DECADE = 10

GivenPolicy = str | PolicyFactory
GivenPolicies = GivenPolicy | Iterable[GivenPolicy] | Mapping[str, GivenPolicy] | None


class Experiment:
    """Some policies, to be played `runs` times for `horizon` rounds against the model's true row.

    Attributes:
        policies: each policy, by the name that the result gives it.
        marks: the rounds at which the regret is noted.
    """

    def __init__(
        self, model: BanditModel, policies: GivenPolicies, horizon: int, runs: int, seed: int
    ) -> None:
        self.horizon = _count(option("horizon"), horizon, MAX_HORIZON)
        self.runs = _count(option("runs"), runs, MAX_RUNS)
        require_count(option("seed"), seed, 0)
        self.seed = int(seed)
        self.model = model
        self.truth = model.truth or 0
        self.policies = {name: _built(name, given, model) for name, given in _named(policies, model).items()}
        self.marks = log_spaced(self.horizon)
        self._means = model.means[:, self.truth].copy()
        self._gaps = np.array(model.rivals.gaps(self.truth), np.float64)

    def environment(self, noise: Array, played: int) -> Environment:
        """The rounds that follow the first `played`, with this noise."""
        return Environment(
            means=self._means,
            gaps=self._gaps,
            sigma=math.sqrt(self.model.sigma2),
            bernoulli=self.model.bernoulli,
            noise=noise,
            first=played,
            marks=self.marks,
        )


def log_spaced(horizon: int) -> Array:
    """Ten rounds to each power of ten, and the horizon."""
    steps = range(math.ceil(_MARKS_PER_DECADE * math.log10(horizon)))
    rounds = [min(round(10 ** (step / _MARKS_PER_DECADE)), horizon) for step in steps]
    return np.unique([*rounds, horizon])


def noise_source(seed: int, run: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(run, 0))))


def policy_seed(seed: int, run: int) -> int:
    """The seed of a policy's own random choices."""
    return int(np.random.SeedSequence(seed, spawn_key=(run, 1)).generate_state(1, np.uint64)[0]) >> 1


def _count(what: str, value: float, most: int) -> int:
    """A whole number, which may be written as 1e6."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    require_count(what, value)
    if value > most:
        raise InputError(f"{what} is past the limit of {most:.0e}; give a smaller number")
    return int(value)


def _built(name: str, given: GivenPolicy, model: BanditModel) -> BuiltinPolicy | UserPolicy:
    if isinstance(given, str):
        return build_policy(given, model)
    return UserPolicy(name, given, model)


def _named(policies: GivenPolicies, model: BanditModel) -> dict[str, GivenPolicy]:
    if policies is None:
        policies = _default_policies(model)
    if isinstance(policies, str) or not isinstance(policies, Iterable):
        policies = [policies]
    if isinstance(policies, Mapping):
        pairs = [(str(name), given) for name, given in policies.items()]
    else:
        pairs = [(str(getattr(given, "__name__", given)), given) for given in policies]
    named: dict[str, GivenPolicy] = {}
    for name, given in pairs:
        if named.setdefault(name, given) != given:
            raise InputError(f"two policies are named {name!r}; give a mapping from names to policies")
    if not named:
        raise InputError("there is no policy to simulate; give one, such as 'ucb'")
    return named


def _default_policies(model: BanditModel) -> Iterable[str]:
    if not model.rivals.ties:
        return DEFAULT_POLICIES
    logging.getLogger("hdsolve").info(f"CROP is left out, because {model.rivals.ties}.")
    return [name for name in DEFAULT_POLICIES if name != "crop"]
