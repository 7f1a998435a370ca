"""The numbers that a simulation yields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple


class RegretPoint(NamedTuple):
    """The mean regret after some rounds, and its standard error."""

    round: int
    regret: float
    stderr: float


@dataclass(frozen=True)
class Regret:
    """How one policy did. All numbers are means over the finished runs; with none, all is empty or None."""

    curve: tuple[RegretPoint, ...]
    pulls: tuple[float, ...]
    branches: Mapping[str, float]

    def __repr__(self) -> str:
        return f"Regret(regret={self.regret}, stderr={self.stderr})"

    @property
    def regret(self) -> float | None:
        """The mean regret at the horizon."""
        return self.curve[-1].regret if self.curve else None

    @property
    def stderr(self) -> float | None:
        """Its standard error."""
        return self.curve[-1].stderr if self.curve else None

    def to_json(self) -> dict[str, Any]:
        return {
            "regret": self.regret,
            "stderr": self.stderr,
            "curve": [point._asdict() for point in self.curve],
            "pulls": list(self.pulls),
            "branches": dict(self.branches),
        }


@dataclass(frozen=True, kw_only=True)
class SimulationResult:
    """Each policy's regret, keyed as it was given. `runs` counts the finished runs, and `c` is c(truth)."""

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

    def __getitem__(self, policy: str) -> Regret:
        return self.policies[policy]

    def __iter__(self) -> Iterator[str]:
        return iter(self.policies)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "rows": self.rows,
            "queries": len(self.arms),
            "arms": list(self.arms),
            "truth": self.truth,
            "noise": self.noise,
            "sigma2": str(self.sigma2),
            "c": None if self.c is None else str(self.c),
            "horizon": self.horizon,
            "runs": self.runs,
            "runs_asked": self.runs_asked,
            "seed": self.seed,
            "seconds": self.seconds,
            "policies": {name: policy.to_json() for name, policy in self.policies.items()},
            "warnings": list(self.warnings),
        }
