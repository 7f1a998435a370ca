"""The ladder of bounds from HD to greedy, on one scale."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.model.bounds import Bound, status_of


class Rung(NamedTuple):
    """`kind` is what the bar stands for: a `bound` from HD, an `optimum`, or `greedy`."""

    name: str
    meaning: str
    kind: str
    bound: Bound


class Ladder(NamedTuple):
    """Rungs by measure of cost, each at most the next, and the largest value on any of them."""

    groups: dict[str, list[Rung]]
    top: Fraction


def ladder(comparison: Any, dimensions: Mapping[str, Bound]) -> Ladder:
    hd, hd_star = dimensions.get("hd", comparison.hd), dimensions.get("hd_star")
    implied, greedy = comparison.implied, comparison.greedy
    worst = [
        Rung("Optimal", "the least depth of any tree", "optimum", comparison.depth),
        Rung("Greedy", "the depth of greedy's tree", "greedy", _exactly(greedy.depth)),
    ]
    average = [
        Rung("Optimal", "the least average of any tree", "optimum", comparison.average),
        Rung("Greedy", "the average of greedy's tree", "greedy", _exactly(greedy.average)),
    ]
    mixed = [Rung("Optimal", "the best mix of trees", "optimum", comparison.randomized)]
    if hd_star is not None:
        worst.insert(0, Rung("HD*", "HD with the rows weighted freely", "bound", hd_star))
    if hd is not None:
        worst.insert(0, Rung("HD", "no tree is shallower", "bound", hd))
        worst.append(Rung("Guarantee", "HD keeps greedy within this", "bound", _exactly(implied.greedy)))
        mixed.insert(0, Rung("From HD", "no mix does better", "bound", _exactly(implied.randomized)))
    groups = {"Worst case": worst, "Average over the rows": average, "Randomized, on the worst row": mixed}
    top = max(rung.bound.upper or 0 for rungs in groups.values() for rung in rungs)
    return Ladder(groups, Fraction(max(top, 1)))


def _exactly(value: Fraction | int) -> Bound:
    return Bound(status=status_of(value, value), lower=Fraction(value), upper=Fraction(value))
