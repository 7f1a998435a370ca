"""What a comparison of greedy with the optima finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hdsolve.haystack.bounds import QueryBounds
from hdsolve.haystack.result import HaystackData
from hdsolve.model.bounds import Bound, status_of
from hdsolve.trees.result import TreeData, costs_json


@dataclass(frozen=True)
class MistakeData:
    """After the queries and responses of `path`, greedy asks `greedy_query`; `better_query` does better.

    The costs count the queries from here on. `proved` is false if time ran out before the fault was pinned on
    this query rather than on a later one. A guess reads "the guess NAME".
    """

    objective: str
    path: tuple[tuple[str, str], ...]
    rows: int
    greedy_query: str
    better_query: str
    greedy_cost: Fraction
    better_cost: Fraction
    proved: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "objective": self.objective,
            "path": [list(step) for step in self.path],
            "rows": self.rows,
            "greedy_query": self.greedy_query,
            "better_query": self.better_query,
            "greedy_cost": str(self.greedy_cost),
            "better_cost": str(self.better_cost),
            "proved": self.proved,
        }


@dataclass(frozen=True, kw_only=True)
class ComparisonData:
    """The fields of `hdsolve.Comparison`, which describes them."""

    goal: str
    rows: int
    queries: int
    seconds: float
    interrupted: bool
    hd: HaystackData | None
    hd_reason: str | None
    implied: QueryBounds | None
    depth: TreeData
    average: TreeData
    randomized: TreeData
    greedy: TreeData
    mistakes: tuple[MistakeData, ...]
    borrowed: tuple[str, ...] = ()

    @property
    def ratios(self) -> Mapping[str, Bound]:
        """Greedy's cost over the optimum, for "depth" and "average"."""
        return {
            "depth": _ratio(self.greedy.depth, self.depth),
            "average": _ratio(self.greedy.average, self.average),
        }

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        hd = None
        if self.hd is not None:
            hd = {**Bound.to_json(self.hd), "witness": list(self.hd.witness)}
        implied = None
        if self.implied is not None:
            implied = {
                "worst_case": self.implied.worst_case,
                "randomized": str(self.implied.randomized),
                "greedy": self.implied.greedy,
            }
        return {
            "rows": self.rows,
            "queries": self.queries,
            "goal": self.goal,
            "seconds": self.seconds,
            "hd": hd,
            "hd_reason": self.hd_reason,
            "implied": implied,
            "depth": Bound.to_json(self.depth) | costs_json(self.depth),
            "average": Bound.to_json(self.average) | costs_json(self.average),
            "randomized": Bound.to_json(self.randomized),
            "greedy": costs_json(self.greedy),
            "ratios": {objective: ratio.to_json() for objective, ratio in self.ratios.items()},
            "mistakes": [mistake.to_json() for mistake in self.mistakes],
            "borrowed": list(self.borrowed),
        }


def _ratio(cost: Fraction | int | None, optimum: Bound) -> Bound:
    lower = _quotient(cost, optimum.upper)
    upper = _quotient(cost, optimum.lower)
    return Bound(status=status_of(lower, upper), lower=lower, upper=upper)


def _quotient(cost: Fraction | int | None, optimum: Fraction | None) -> Fraction:
    """Only a table with nothing to ask has an optimum of 0, and greedy asks nothing there either."""
    return cost / optimum if cost and optimum else Fraction(1)
