"""The bounds from HD to greedy, as bars on one scale."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.bounds import Bound
from hdsolve.trees.compare.result import ComparisonData, paid_by
from hdsolve.views.text.comparison import greedy_title, has_guarantee, hd_name, measure_name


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
    worst_name = measure_name("depth", comparison.priced)
    average_name = measure_name("average", comparison.priced)
    worst = [_least(f"the least {worst_name} of any tree", comparison.depth)]
    average = [_least(f"the least {average_name} of any tree", comparison.average)]
    for tree in comparison.rules:
        title = greedy_title(comparison, tree.rule)
        worst_cost, average_cost = map(_exactly, paid_by(tree))
        worst.append(BoundBar(title, f"the {worst_name} of greedy's tree", "greedy", worst_cost))
        average.append(BoundBar(title, f"the {average_name} of greedy's tree", "greedy", average_cost))
    mixed = [_least("the best way to draw a tree at random", comparison.randomized)]
    if "hd_star" in dimensions:
        worst.insert(0, BoundBar("HD*", "HD with the rows weighted freely", "bound", dimensions["hd_star"]))
    if comparison.hd is not None:
        implied = comparison.hd.bounds
        hd = hd_name(comparison)
        meaning = f"the haystack dimension: no tree is {'cheaper' if comparison.priced else 'shallower'}"
        worst.insert(0, BoundBar(hd, meaning, "bound", dimensions.get("hd", comparison.hd)))
        if has_guarantee(comparison):
            meaning = f"{hd} keeps {greedy_title(comparison, 'largest').lower()} within this"
            worst.append(BoundBar("Guarantee", meaning, "bound", _exactly(implied.greedy)))
        if implied.randomized is not None:
            mixed.insert(
                0, BoundBar(f"From {hd}", "no mix does better", "bound", _exactly(implied.randomized))
            )
    groups = {"Worst case": worst, "Average over the rows": average, "Randomized, on the worst row": mixed}
    top = max(bar.bound.upper or 0 for bars in groups.values() for bar in bars)
    return BoundScale(groups, Fraction(top or 1))


def _least(meaning: str, bound: Bound) -> BoundBar:
    return BoundBar("Optimal" if bound.status == "optimal" else "Best possible", meaning, "optimum", bound)


def _exactly(value: Fraction | int) -> Bound:
    return Bound(status="optimal", lower=Fraction(value), upper=Fraction(value))
