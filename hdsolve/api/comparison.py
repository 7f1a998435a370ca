"""What `compare` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hdsolve.api.tree_result import TreeResult
from hdsolve.haystack.bounds import QueryBounds
from hdsolve.model.bounds import Bound, status_of
from hdsolve.trees.compare.mistakes import Mistake
from hdsolve.views.text import comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hdsolve.api.hd import HaystackResult


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Greedy beside the three optima, between the bounds that the haystack dimension gives.

    `hd` and `implied` are None under the goal identify, and `hd_reason` says why. `mistakes` has an entry for
    each of depth and average on which a better tree than greedy's is known. `borrowed` says which bounds of
    one part came from another.
    """

    goal: str
    rows: int
    queries: int
    seconds: float
    interrupted: bool
    hd: "HaystackResult | None"
    hd_reason: str | None
    implied: QueryBounds | None
    depth: TreeResult
    average: TreeResult
    randomized: TreeResult
    greedy: TreeResult
    mistakes: tuple[Mistake, ...]
    borrowed: tuple[str, ...] = ()

    @property
    def ratios(self) -> Mapping[str, Bound]:
        """Greedy's cost over the optimum, for "depth" and "average"."""
        return {
            "depth": _ratio(self.greedy.depth, self.depth),
            "average": _ratio(self.greedy.average, self.average),
        }

    def ladder(self) -> list[tuple[str, str, str, str]]:
        """A header, then one row of text for each rung from HD's lower bounds to greedy's guarantee."""
        return comparison.ladder(self)

    def remarks(self) -> list[str]:
        """Sentences on HD, on where greedy goes wrong, and on what was cut short."""
        return comparison.remarks(self)

    def figure(self) -> "Figure":
        """The rows by number of queries, for greedy's tree and the optimal ones."""
        return comparison.figure(self)

    def to_json(self) -> dict[str, Any]:
        implied = self.implied and {
            "worst_case": self.implied.worst_case,
            "randomized": str(self.implied.randomized),
            "greedy": self.implied.greedy,
        }
        greedy = self.greedy._costs()
        return {
            **{name: getattr(self, name) for name in ("rows", "queries", "goal", "seconds")},
            "hd": self.hd and {**Bound.to_json(self.hd), "witness": list(self.hd.witness)},
            "hd_reason": self.hd_reason,
            "implied": implied,
            "depth": self.depth._costs(),
            "average": self.average._costs(),
            "randomized": Bound.to_json(self.randomized),
            "greedy": {name: greedy[name] for name in ("depth", "average", "total", "rows_by_depth")},
            "ratios": {objective: ratio.to_json() for objective, ratio in self.ratios.items()},
            "mistakes": [mistake.to_json() for mistake in self.mistakes],
            "borrowed": list(self.borrowed),
        }

    def __str__(self) -> str:
        return comparison.text(self)

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)


def _ratio(cost: Fraction | int | None, optimum: Bound) -> Bound:
    """Only a table with nothing to ask has an optimum of 0, and greedy asks nothing there either."""
    lower, upper = (cost / side if cost and side else Fraction(1) for side in (optimum.upper, optimum.lower))
    return Bound(status=status_of(lower, upper), lower=lower, upper=upper)
