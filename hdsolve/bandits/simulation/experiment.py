"""What all the runs of a simulation share: the model, the policies, and the source of each run's noise.

All policies meet the same noise (common random numbers), which depends on the seed and the run's number alone.
So do all truths.
"""

import logging
import math
from collections.abc import Iterable, Mapping

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.catalogue import build_policy, knows_the_truth
from hdsolve.bandits.policies.engine import Environment
from hdsolve.bandits.policies.user import PolicyFactory, UserPolicy
from hdsolve.bandits.simulation.truths import Truths, one_row
from hdsolve.model.errors import InputError, option, require_count

MAX_HORIZON = 10**15
MAX_RUNS = 10**9
DEFAULT_POLICIES = ("crop", "ucb", "thompson", "oracle")
_MARKS_PER_DECADE = 10

GivenPolicy = str | PolicyFactory
GivenPolicies = GivenPolicy | Iterable[GivenPolicy] | Mapping[str, GivenPolicy] | None


class Experiment:
    """Some policies, to be played `runs` times for `horizon` rounds against each truth: by default, the model's.

    A *trial* is one run against one truth. Trial i is run i // truth_count against truth i % truth_count, so a
    simulation that is cut short has played all truths about equally often.

    Attributes:
        policies: each policy, by the name that the result gives it.
        marks: the rounds at which the regret is noted.
    """

    def __init__(
        self,
        model: BanditModel,
        policies: GivenPolicies,
        horizon: int,
        runs: int,
        seed: int,
        truths: Truths | None = None,
    ) -> None:
        self.horizon = _count(option("horizon"), horizon, MAX_HORIZON)
        self.runs = _count(option("runs"), runs, MAX_RUNS)
        require_count(option("seed"), seed, 0)
        self.seed = int(seed)
        self.model = model
        self.truths = truths or one_row(model.table, model.truth or 0)
        self.truth_count = max(len(self.truths.rows), 1)
        self.trials = self.runs * self.truth_count
        named = _named(_default_policies(model, self.truths) if policies is None else policies)
        self._oracles = {
            name: given for name, given in named.items() if isinstance(given, str) and knows_the_truth(given)
        }
        if self._oracles and not self.truths.rows:
            raise InputError(
                f"the policy {next(iter(self._oracles.values())):.80} needs the true row, and the means in "
                f"{option('truth')} are no row; leave the policy out, or name a row"
            )
        self.policies = {name: _built(name, given, model) for name, given in named.items()}
        for policy in self.policies.values():
            if isinstance(policy, BuiltinPolicy):
                policy.warn_about(self.horizon)
        self.marks = log_spaced(self.horizon)
        self._rewards: dict[int, tuple[Array, Array]] = {}

    def policies_against(self, truth: int) -> list[BuiltinPolicy | UserPolicy]:
        """All truths share a policy, and what it has solved, unless it knows the truth."""
        if truth == 0 or not self._oracles:
            return list(self.policies.values())
        model = self.model.with_truth(self.truths.rows[truth])
        oracles = {name: build_policy(spelling, model) for name, spelling in self._oracles.items()}
        return list((self.policies | oracles).values())

    def rewards(self, truth: int) -> tuple[Array, Array]:
        """The arms' means and gaps."""
        if truth not in self._rewards:
            means = self.truths.means
            if means is None:
                codes = self.model.table.codes[self.truths.rows[truth]]
                means = tuple(self.model.rivals.values[code] for code in codes)
            best = max(means)
            gaps = [best - mean for mean in means]
            self._rewards[truth] = np.array(means, np.float64), np.array(gaps, np.float64)
        return self._rewards[truth]

    def environment(self, noise: Array, played: int, truth: int = 0) -> Environment:
        """The rounds that follow the first `played`, with this noise."""
        means, gaps = self.rewards(truth)
        return Environment(
            means=means,
            gaps=gaps,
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


def _named(
    policies: GivenPolicy | Iterable[GivenPolicy] | Mapping[str, GivenPolicy],
) -> dict[str, GivenPolicy]:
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


def _default_policies(model: BanditModel, truths: Truths) -> list[str]:
    log = logging.getLogger("hdsolve")
    names = list(DEFAULT_POLICIES)
    if model.rivals.ties:
        log.info(f"CROP is left out, because {model.rivals.ties}; {option('ties', 'first')} lets it play.")
        names.remove("crop")
    if not truths.rows:
        log.info("The oracle is left out, because the truth is no row.")
        names.remove("oracle")
    return names
