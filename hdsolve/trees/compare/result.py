"""What a comparison of greedy with the optima finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.haystack.bounds import QueryBounds, WorstCaseBounds
from hdsolve.haystack.result import HaystackData
from hdsolve.model.bounds import Bound, status_of
from hdsolve.panels.result import PanelData
from hdsolve.trees.result import TreeData, costs_json


@dataclass(frozen=True)
class MistakeData:
    """After the queries and responses of `path`, greedy's `rule` asks `greedy_query`; `better_query` does better.

    The costs are those from here on. `proved` is false if time ran out before the fault was pinned on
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
    rule: str = "largest"
    _is_priced: bool = field(default=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            "objective": self.objective,
            "path": [list(step) for step in self.path],
            "rows": self.rows,
            "greedy_query": self.greedy_query,
            "better_query": self.better_query,
            "greedy_cost": str(self.greedy_cost),
            "better_cost": str(self.better_cost),
            "proved": self.proved,
            "rule": self.rule,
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
    implied: QueryBounds | WorstCaseBounds | None
    depth: TreeData
    average: TreeData
    randomized: TreeData
    greedy: TreeData
    mistakes: tuple[MistakeData, ...]
    borrowed: tuple[str, ...] = ()
    rules: tuple[TreeData, ...]
    panel: PanelData | None = None
    priced: bool = False
    eps: Fraction = Fraction(0)
    warnings: tuple[str, ...] = ()

    @property
    def ratios(self) -> Mapping[str, Bound]:
        """Greedy's cost over the optimum, for "depth" and "average"."""
        return self.ratios_of(self.greedy)

    def ratios_of(self, greedy: TreeData) -> Mapping[str, Bound]:
        """The same for any one of `rules`."""
        worst_cost, average_cost = paid_by(greedy)
        return {"depth": _ratio(worst_cost, self.depth), "average": _ratio(average_cost, self.average)}

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        hd = None
        implied = None
        if self.hd is not None:
            hd = {**Bound.to_json(self.hd), "witness": list(self.hd.witness)}
            hd["witness_names"] = [list(names) for names in self.hd.witness_names]
            implied = self.hd.to_json()["bounds"]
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
            "panel": self._panel_json(),
            "greedy": self._rule_json(self.greedy),
            "ratios": self._ratios_json(self.greedy),
            "rules": [self._rule_json(tree) | {"ratios": self._ratios_json(tree)} for tree in self.rules],
            "mistakes": [mistake.to_json() for mistake in self.mistakes],
            "borrowed": list(self.borrowed),
            "priced": self.priced,
            "eps": str(self.eps),
            "given": [list(answer) for answer in self.greedy.given],
            "warnings": list(self.warnings),
        }

    def _panel_json(self) -> dict[str, Any] | None:
        if self.panel is None:
            return None
        return {**Bound.to_json(self.panel), "panel": list(self.panel.panel), "unparted": self.panel.unparted}

    def _rule_json(self, greedy: TreeData) -> dict[str, Any]:
        return {"rule": greedy.rule, **costs_json(greedy)}

    def _ratios_json(self, greedy: TreeData) -> dict[str, Any]:
        return {objective: ratio.to_json() for objective, ratio in self.ratios_of(greedy).items()}


def paid_by(tree: TreeData) -> tuple[Fraction, Fraction]:
    """The worst-case and the average cost of a tree of a comparison. Without costs, they count queries."""
    if tree.worst_cost is None or tree.average_cost is None:
        raise ValueError("the result has no tree")
    return tree.worst_cost, tree.average_cost


def _ratio(cost: Fraction, optimum: Bound) -> Bound:
    lower = _quotient(cost, optimum.upper)
    upper = _quotient(cost, optimum.lower)
    return Bound(status=status_of(lower, upper), lower=lower, upper=upper)


def _quotient(cost: Fraction, optimum: Fraction | None) -> Fraction:
    """Only a table with nothing to ask has an optimum of 0, and greedy asks nothing there either."""
    return cost / optimum if cost and optimum else Fraction(1)
