"""The trees of a comparison as a page presents them: the best ones first, and then greedy's."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.bounds import Bound
from hdsolve.trees.compare.result import ComparisonData, MistakeData, paid_by
from hdsolve.trees.result import TreeData
from hdsolve.views.html.numbers import share
from hdsolve.views.text.comparison import greedy_title

MEASURES = {"depth": "the worst case", "average": "the average"}
_MOST_BARS = 16


class TreeScore(NamedTuple):
    """What a tree pays on one objective, beside the bounds on what any tree must."""

    objective: str
    paid: Fraction
    optimum: Bound

    @property
    def is_optimal(self) -> bool:
        return self.paid == self.optimum.lower

    @property
    def standing(self) -> str:
        """How the tree stands to the best possible one, as far as that is proved."""
        if self.is_optimal:
            return "proved optimal"
        if not self.optimum.lower:
            return "not proved to be the best"
        excess = self.paid / self.optimum.lower - 1
        if self.optimum.status == "optimal":
            return f"{share(excess)} above the best possible"
        return f"at most {share(excess, ROUND_CEILING)} above the best possible"


class ShownTree(NamedTuple):
    """`colour` is `greedy`, or the objective of a best tree. Of the `scores`, the one that matters most is first."""

    title: str
    anchor: str
    colour: str
    result: TreeData
    scores: tuple[TreeScore, ...]
    mistakes: tuple[MistakeData, ...] = ()


def best_trees(comparison: ComparisonData) -> list[ShownTree]:
    """One tree if it is best on both counts, and otherwise two. Whoever gives a prior cares for the average."""
    objectives = ["average", "depth"] if comparison.greedy._is_weighted else ["depth", "average"]
    depth = comparison.depth
    average = comparison.average
    for tree in (average, depth):
        if paid_by(tree) == (depth.upper, average.upper):
            scores = _scores(comparison, tree, objectives)
            return [ShownTree(_title_of_sole_tree(scores), "best-tree", "depth", tree, scores)]
    shown = []
    for anchor, order in (("best-tree", objectives), ("other-tree", objectives[::-1])):
        tree = depth if order[0] == "depth" else average
        scores = _scores(comparison, tree, order)
        kind = "The optimal tree" if scores[0].is_optimal else "The best tree found"
        shown.append(ShownTree(f"{kind} for {MEASURES[order[0]]}", anchor, order[0], tree, scores))
    return shown


def _title_of_sole_tree(scores: Sequence[TreeScore]) -> str:
    if not scores[0].is_optimal:
        return "The best tree found"
    if not scores[1].is_optimal:
        return f"The optimal tree for {MEASURES[scores[0].objective]}"
    return "The optimal tree"


def greedy_trees(comparison: ComparisonData) -> list[ShownTree]:
    objectives = [score.objective for score in best_trees(comparison)[0].scores]
    return [
        ShownTree(
            title=greedy_title(comparison, tree.rule),
            anchor=f"greedy-{number}",
            colour="greedy",
            result=tree,
            scores=_scores(comparison, tree, objectives),
            mistakes=tuple(mistake for mistake in comparison.mistakes if mistake.rule == tree.rule),
        )
        for number, tree in enumerate(comparison.rules, 1)
    ]


def _scores(comparison: ComparisonData, tree: TreeData, objectives: Sequence[str]) -> tuple[TreeScore, ...]:
    worst_cost, average_cost = paid_by(tree)
    scores = {
        "depth": TreeScore("depth", worst_cost, comparison.depth),
        "average": TreeScore("average", average_cost, comparison.average),
    }
    return tuple(scores[objective] for objective in objectives)


def depth_bars(trees: Sequence[ShownTree]) -> list[tuple[str, list[tuple[int, float]]]]:
    """For each depth, or range of depths, each tree's count of rows and its bar's length in percent."""
    histograms = [tree.result.rows_by_depth for tree in trees]
    depths = [depth for histogram in histograms for depth, rows in enumerate(histogram) if rows]
    start = min(depths)
    stop = max(depths) + 1
    step = math.ceil((stop - start) / _MOST_BARS)
    counts = {}
    for low in range(start, stop, step):
        high = min(low + step, stop) - 1
        name = str(low) if low == high else f"{low}–{high}"
        counts[name] = [sum(histogram[low : high + 1]) for histogram in histograms]
    most = max(map(max, counts.values()))
    return [(name, [(rows, round(100 * rows / most, 1)) for rows in each]) for name, each in counts.items()]
