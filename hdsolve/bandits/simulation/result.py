"""The numbers that a simulation yields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.bandits.simulation.bounds import WorstRegretBounds
from hdsolve.model.names import counted
from hdsolve.model.reprs import first_few, short_name


class RegretPoint(NamedTuple):
    """The mean regret after some rounds, and its standard error."""

    round: int
    regret: float
    stderr: float


class NearestRow(NamedTuple):
    """The row nearest to a truth that is no row, and its largest difference on an arm."""

    row: str
    distance: Fraction


class CutShort(NamedTuple):
    """How far a simulation came before its time ran out, and what would have fitted.

    Attributes:
        played: the share of all rounds that every policy has played.
        runs, horizon: a setting that fits in the same time; a horizon of 0 if none is known to.
        slowest, slowest_share: the policy that took most of the time of play, and its share of it.
    """

    played: float
    runs: int
    horizon: int
    slowest: str
    slowest_share: float


@dataclass(frozen=True)
class Regret:
    """How one policy did. All numbers are means over the finished runs; with none, all is empty or None.

    Attributes:
        partial: apart from those means, the curve of the first run that was cut short, as far as it was played.
        worst_truth: if every row was played, the row with the most regret at the horizon. `pulls` and `branches`
            are then that row's, and `curve` has the worst row's point at each round.
    """

    curve: tuple[RegretPoint, ...]
    pulls: tuple[float, ...]
    branches: Mapping[str, float]
    partial: tuple[RegretPoint, ...] = ()
    worst_truth: str | None = None

    def __repr__(self) -> str:
        if not self.curve:
            return "<Regret: no run finished>"
        return (
            f"<Regret: {self.regret:.4g} ± {self.stderr:.2g} after {counted(self.curve[-1].round, 'round')}>"
        )

    @property
    def regret(self) -> float | None:
        """The mean regret at the horizon."""
        return self.curve[-1].regret if self.curve else None

    @property
    def stderr(self) -> float | None:
        """Its standard error."""
        return self.curve[-1].stderr if self.curve else None

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            "regret": self.regret,
            "stderr": self.stderr,
            "curve": [point._asdict() for point in self.curve],
            "pulls": list(self.pulls),
            "branches": dict(self.branches),
            "partial": [{"round": point.round, "regret": point.regret} for point in self.partial],
            "worst_truth": self.worst_truth,
        }


@dataclass(frozen=True, kw_only=True)
class RowRegrets:
    """Each policy's regret when one row is the truth. `runs` counts the finished runs on that row."""

    policies: Mapping[str, Regret]
    c: Fraction | None
    c_upper: Fraction | None
    runs: int

    def __repr__(self) -> str:
        return f"<RowRegrets: {regrets_in_short(self.policies)}>"

    def __getitem__(self, policy: str) -> Regret:
        return self.policies[policy]

    def __iter__(self) -> Iterator[str]:
        return iter(self.policies)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            "c": _exact(self.c),
            "c_upper": _exact(self.c_upper),
            "runs": self.runs,
            "policies": {name: policy.to_json() for name, policy in self.policies.items()},
        }


@dataclass(frozen=True, kw_only=True)
class SimulationResult:
    """Each policy's regret, keyed as it was given. `runs` counts the finished runs.

    Attributes:
        c, c_upper: proved ends of c(truth) under the simulated noise; equal if that is Gaussian.
        means, nearest: for a truth that is no row, its means and the row nearest to them. It has no c.
        truths, bounds: if every row was the truth in turn, each row's regrets, and the bounds on the worst of
            them. `policies` then holds the worst, `c` the largest, and `runs` the fewest of any row.
        cut_short: None if every run finished.
    """

    policies: Mapping[str, Regret]
    rows: int
    arms: tuple[str, ...]
    truth: str
    noise: str
    sigma2: Fraction
    c: Fraction | None
    horizon: int
    runs: int
    runs_asked: int
    seed: int
    seconds: float
    interrupted: bool
    warnings: tuple[str, ...] = field(default=(), repr=False)
    c_upper: Fraction | None = None
    means: tuple[Fraction, ...] | None = field(default=None, repr=False)
    nearest: NearestRow | None = field(default=None, repr=False)
    truths: Mapping[str, RowRegrets] | None = field(default=None, repr=False)
    bounds: WorstRegretBounds | None = field(default=None, repr=False)
    cut_short: CutShort | None = field(default=None, repr=False)

    def __getitem__(self, policy: str) -> Regret:
        return self.policies[policy]

    def __iter__(self) -> Iterator[str]:
        return iter(self.policies)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        nearest = None
        if self.nearest is not None:
            nearest = {"row": self.nearest.row, "distance": str(self.nearest.distance)}
        truths = None
        if self.truths is not None:
            truths = {name: row.to_json() for name, row in self.truths.items()}
        return {
            "rows": self.rows,
            "queries": len(self.arms),
            "arms": list(self.arms),
            "truth": self.truth,
            "noise": self.noise,
            "sigma2": str(self.sigma2),
            "c": _exact(self.c),
            "c_upper": _exact(self.c_upper),
            "horizon": self.horizon,
            "runs": self.runs,
            "runs_asked": self.runs_asked,
            "seed": self.seed,
            "seconds": self.seconds,
            "policies": {name: policy.to_json() for name, policy in self.policies.items()},
            "means": None if self.means is None else [str(mean) for mean in self.means],
            "nearest": nearest,
            "truths": truths,
            "bounds": None if self.bounds is None else self.bounds.to_json(self.horizon),
            "cut_short": None if self.cut_short is None else self.cut_short._asdict(),
            "warnings": list(self.warnings),
        }


def regrets_in_short(policies: Mapping[str, Regret]) -> str:
    """The first few policies with their regret, for a repr."""
    finished = [
        f"{short_name(name)} {policy.regret:.4g}" for name, policy in policies.items() if policy.curve
    ]
    return first_few(finished) or "no run finished"


def _exact(number: Fraction | None) -> str | None:
    return None if number is None else str(number)
