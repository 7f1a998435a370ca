"""What `greedy_tree` and `optimal_tree` return."""

from dataclasses import dataclass, replace
from functools import cached_property

from hdsolve.api.querytree import QueryTree, checked_unfold, presented_tree
from hdsolve.model.errors import InputError, option, require_count
from hdsolve.model.names import counted
from hdsolve.model.reprs import short_number
from hdsolve.trees.named.mix import draw_plan
from hdsolve.trees.named.result import tree_of_plan
from hdsolve.trees.result import TreeData
from hdsolve.views.text.trees import describe_tree, summary

_COST_NAMES = {"depth": "worst-case cost", "average": "average cost", "randomized": "randomized cost"}


@dataclass(frozen=True, kw_only=True)
class TreeResult(TreeData):
    """A tree, and bounds on the least value of the objective.

    `depth`, `average` and `rows_by_depth` describe `tree`; entry d of the last counts the rows that take d
    queries. There is no tree if none fits the depth cap, or none was found in time. Under the randomized
    objective, `tree` is one tree of the `mix`: the likeliest, or the one drawn with `seed`.

    With costs, `lower` and `upper` are costs, as `worst_cost` and `average_cost` are; without, those two equal
    `depth` and `average`. `rows_by_depth` has a row with uncertain cells at the most queries that it may take.

    With `rank`, `ranking` lists the best first queries, each with `query`, `alike` and the fields of a bound. No tree
    that starts with one of the `unranked` others costs less than `unranked_lower`.
    """

    @cached_property
    def tree(self) -> QueryTree | None:
        """The tree, or None if there is none. Its nodes are named on first use, which takes a while if it is large."""
        return None if self._tree is None else presented_tree(self._tree)

    def draw(self, seed: int | None = None) -> QueryTree:
        """A tree to play, drawn from the randomized strategy. Without a seed, each call draws afresh."""
        if self.mix is None:
            raise InputError("there is no mix to draw from; it comes with the objective randomized")
        if seed is not None:
            require_count(option("seed"), seed, least=0)
        tree = tree_of_plan(self.mix._problem, draw_plan(self.mix, seed))
        return presented_tree(replace(tree, warnings=self.warnings))

    def summary(self) -> list[tuple[str, str]]:
        """Headings and their texts: all but the tree."""
        return summary(self)

    def _text(self, unfold: int | None) -> str:
        return describe_tree(self, checked_unfold(unfold))

    def __str__(self) -> str:
        return describe_tree(self)

    def __repr__(self) -> str:
        measure = _COST_NAMES[self.objective] if self._is_priced else self.objective
        found = self._verdict() if self.lower is None else f"{measure} {self._verdict()}"
        if self.status == "heuristic" and self.upper is not None:
            found = f"greedy's {measure} {short_number(self.upper)}, optimum {self._sides()}"
        return f"<TreeResult: {found}; goal {self.goal}, {counted(self.rows, 'row')}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import tree_result_html

        return tree_result_html(self)
