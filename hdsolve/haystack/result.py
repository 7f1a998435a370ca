"""Bounds on the haystack dimension, in the table's own names."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.haystack.bounds import QueryBounds, WorstCaseBounds
from hdsolve.model.bounds import Bound


@dataclass(frozen=True, kw_only=True)
class HaystackData(Bound):
    """The fields of `hdsolve.HaystackResult`, which describes them."""

    lower: Fraction
    upper: Fraction
    witness: tuple[str, ...]
    witness_names: tuple[tuple[str, ...], ...] = field(repr=False)
    witness_rows: tuple[int, ...] = field(repr=False)
    weights: tuple[int, ...] | None
    k: int
    bounds: QueryBounds | WorstCaseBounds
    goal: str
    fractional: bool
    eps: Fraction
    side: str
    rows: int
    queries: int
    nodes: int
    seconds: float
    interrupted: bool
    priced: bool = False
    warnings: tuple[str, ...] = field(default=(), repr=False)

    @property
    def theta(self) -> Fraction:
        """1 / `lower`: without costs, k / |S| of the witness."""
        return 1 / self.lower

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        from_below = bounds_every_strategy(self)
        worst_case, randomized, greedy = self.bounds
        return {
            **super().to_json(),
            "witness": list(self.witness),
            "witness_names": [list(names) for names in self.witness_names],
            "weights": None if self.weights is None else list(self.weights),
            "k": self.k,
            "theta": str(self.theta),
            "bounds": {
                "worst_case": _json_number(worst_case) if from_below else None,
                "randomized": str(randomized) if from_below and randomized is not None else None,
                "greedy": _json_number(greedy) if bounds_greedy(self) else None,
            },
            "priced": self.priced,
            "fractional": self.fractional,
            "eps": str(self.eps),
            "side": self.side if self.eps else None,
            "goal": self.goal,
            "rows": self.rows,
            "queries": self.queries,
            "nodes": self.nodes,
            "seconds": self.seconds,
            "warnings": list(self.warnings),
        }


def _json_number(number: Fraction | int) -> str | int:
    """A cost is a string, like every exact number, and a count of queries is not."""
    return str(number) if isinstance(number, Fraction) else number


def bounds_every_strategy(result: HaystackData) -> bool:
    """HD and HD⁻ bound every strategy from below. HD⁺ does not."""
    return not result.eps or result.side == "lower"


def bounds_greedy(result: HaystackData) -> bool:
    """HD bounds greedy from above, and HD⁺ bounds ε-greedy. HD⁻ bounds neither, and ε-greedy takes no costs."""
    return not result.eps or (result.side == "upper" and not result.priced)
