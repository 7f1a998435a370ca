"""Bounds on the haystack dimension, in the table's own names."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.haystack.bounds import QueryBounds
from hdsolve.model.bounds import Bound


@dataclass(frozen=True, kw_only=True)
class HaystackData(Bound):
    """The fields of `hdsolve.HaystackResult`, which describes them."""

    lower: Fraction
    upper: Fraction
    witness: tuple[str, ...]
    witness_rows: tuple[int, ...] = field(repr=False)
    weights: tuple[int, ...] | None
    k: int
    bounds: QueryBounds
    goal: str
    fractional: bool
    eps: Fraction
    side: str
    rows: int
    queries: int
    nodes: int
    seconds: float
    interrupted: bool

    @property
    def theta(self) -> Fraction:
        """k / |S| of the witness."""
        return 1 / self.lower

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        from_below = bounds_every_strategy(self)
        return {
            **super().to_json(),
            "witness": list(self.witness),
            "weights": None if self.weights is None else list(self.weights),
            "k": self.k,
            "theta": str(self.theta),
            "bounds": {
                "worst_case": self.bounds.worst_case if from_below else None,
                "randomized": str(self.bounds.randomized) if from_below else None,
                "greedy": self.bounds.greedy if bounds_greedy(self) else None,
            },
            "fractional": self.fractional,
            "eps": str(self.eps),
            "side": self.side if self.eps else None,
            "goal": self.goal,
            "rows": self.rows,
            "queries": self.queries,
            "nodes": self.nodes,
            "seconds": self.seconds,
        }


def bounds_every_strategy(result: HaystackData) -> bool:
    """HD and HD⁻ bound every strategy from below. HD⁺ does not."""
    return not result.eps or result.side == "lower"


def bounds_greedy(result: HaystackData) -> bool:
    """HD bounds greedy from above, and HD⁺ bounds ε-greedy. HD⁻ bounds neither."""
    return not result.eps or result.side == "upper"
