"""What `compare` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hdsolve.api.hd import HaystackResult
from hdsolve.api.panel import PanelResult
from hdsolve.api.presenting import presented
from hdsolve.api.tree_result import TreeResult
from hdsolve.model.names import counted
from hdsolve.model.reprs import short_name, short_number
from hdsolve.trees.compare.result import ComparisonData, MistakeData, paid_by
from hdsolve.views.exports.frames import comparison_frame
from hdsolve.views.exports.latex import latex_text_table
from hdsolve.views.plots.comparison import comparison_figure
from hdsolve.views.text.comparison import (
    bounds_table,
    describe_comparison,
    describe_mistake,
    measure_name,
    remarks,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Mistake(MistakeData):
    """Where greedy first goes wrong, which prints as a sentence."""

    def __str__(self) -> str:
        return describe_mistake(self)

    def __repr__(self) -> str:
        return (
            f"<Mistake for the {self.objective}, after {counted(len(self.path), 'answer')}: "
            f"{short_name(self.greedy_query)} in place of {short_name(self.better_query)}>"
        )


@dataclass(frozen=True, kw_only=True)
class Comparison(ComparisonData):
    """Greedy beside the three optima, between the bounds that the haystack dimension gives.

    `hd` and `implied` are None under the goal identify, and `hd_reason` says why. `mistakes` has an entry for
    each rule and each of depth and average on which a better tree is known. `borrowed` says which bounds of
    one part came from another. Under identify, `panel` is the cheapest fixed set of queries: the price of not adapting.

    `rules` has the tree of each greedy rule, and `greedy` is the first of them. `implied.greedy` bounds the rule
    `largest` only. If the comparison is `priced`, its bounds are costs and not numbers of queries.
    If `eps` is above 0, all the trees seek an ε-maximum from exact answers, and `hd` is HD⁻.
    """

    hd: HaystackResult | None
    depth: TreeResult
    average: TreeResult
    randomized: TreeResult
    greedy: TreeResult
    rules: tuple[TreeResult, ...]
    panel: PanelResult | None = None
    mistakes: tuple[Mistake, ...]

    def ladder(self) -> list[tuple[str, str, str, str]]:
        """A header, then one row of text for each bound, from HD's lower bounds to greedy's guarantee."""
        return bounds_table(self)

    def remarks(self) -> list[str]:
        """Sentences on HD, on where greedy goes wrong, and on what was cut short."""
        return remarks(self)

    def to_latex(self) -> str:
        """The table of `ladder`, as a `tabular` that needs no package."""
        return latex_text_table(self.ladder())

    def to_pandas(self, *, exact: bool = True) -> Any:
        """A data frame with a line for each cost: its `strategy`, `objective`, `value`, `lower` and `upper`.

        The strategies are "optimal", each rule, as in "greedy (largest)", and, where they apply, "panel",
        "lower bound from HD" and "guarantee from HD". `value` is missing where a search did not close.
        The numbers are `Fraction`s, or floats with `exact=False`.
        """
        return comparison_frame(self, exact)

    def figure(self) -> "Figure":
        """The rows by number of queries, or else the costs, for greedy's trees and the optimal ones."""
        return comparison_figure(self)

    def __str__(self) -> str:
        return describe_comparison(self)

    def __repr__(self) -> str:
        worst, average = map(short_number, paid_by(self.greedy))
        return (
            f"<Comparison: {measure_name('depth', self.priced)} {self.depth._sides()} (greedy {worst}), "
            f"{measure_name('average', self.priced)} {self.average._sides()} (greedy {average}), "
            f"randomized {self.randomized._sides()}>"
        )

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import comparison_html

        return comparison_html(self)


def presented_comparison(data: ComparisonData) -> Comparison:
    rules = tuple(presented(TreeResult, tree) for tree in data.rules)
    return presented(
        Comparison,
        data,
        hd=None if data.hd is None else presented(HaystackResult, data.hd),
        depth=presented(TreeResult, data.depth),
        average=presented(TreeResult, data.average),
        randomized=presented(TreeResult, data.randomized),
        greedy=rules[0],
        rules=rules,
        panel=None if data.panel is None else presented(PanelResult, data.panel),
        mistakes=tuple(presented(Mistake, mistake) for mistake in data.mistakes),
    )
