"""The bounds from HD to greedy, as bars on one scale."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.bounds import Bound
from hdsolve.trees.compare.result import ComparisonData
from hdsolve.trees.result import tree_costs


class BoundBar(NamedTuple):
    """`kind` is what the bar stands for: a `bound` from HD, an `optimum`, or `greedy`."""

    name: str
    meaning: str
    kind: str
    bound: Bound


class BoundScale(NamedTuple):
    """Bars by measure of cost, each at most the next, and the largest value of any of them."""

    groups: dict[str, list[BoundBar]]
    top: Fraction


def bound_scale(comparison: ComparisonData, dimensions: Mapping[str, Bound]) -> BoundScale:
    greedy_depth, greedy_average = tree_costs(comparison.greedy)
    worst = [
        BoundBar("Optimal", "the least depth of any tree", "optimum", comparison.depth),
        BoundBar("Greedy", "the depth of greedy's tree", "greedy", _exactly(greedy_depth)),
    ]
    average = [
        BoundBar("Optimal", "the least average of any tree", "optimum", comparison.average),
        BoundBar("Greedy", "the average of greedy's tree", "greedy", _exactly(greedy_average)),
    ]
    mixed = [BoundBar("Optimal", "the best mix of trees", "optimum", comparison.randomized)]
    if "hd_star" in dimensions:
        worst.insert(0, BoundBar("HD*", "HD with the rows weighted freely", "bound", dimensions["hd_star"]))
    if comparison.hd is not None:
        implied = comparison.hd.bounds
        worst.insert(0, BoundBar("HD", "no tree is shallower", "bound", dimensions.get("hd", comparison.hd)))
        worst.append(BoundBar("Guarantee", "HD keeps greedy within this", "bound", _exactly(implied.greedy)))
        mixed.insert(0, BoundBar("From HD", "no mix does better", "bound", _exactly(implied.randomized)))
    groups = {"Worst case": worst, "Average over the rows": average, "Randomized, on the worst row": mixed}
    top = max(bar.bound.upper or 0 for bars in groups.values() for bar in bars)
    return BoundScale(groups, Fraction(max(top, 1)))


def _exactly(value: Fraction | int) -> Bound:
    return Bound(status="optimal", lower=Fraction(value), upper=Fraction(value))
