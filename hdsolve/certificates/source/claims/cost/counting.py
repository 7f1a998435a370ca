"""The claims `average` and `randomized`: counting.

The *cost* of a set of rows within a depth is the least Σ weight × units paid of a tree for it that is no deeper.
Counting bounds it by the cost of an ideal tree, all of whose queries split as well as a shape allows.
"""

from collections.abc import Iterable
from typing import NamedTuple

from hdsolve.certificates.source.game import StatedGame, StatedGoal
from hdsolve.certificates.source.shapes import Shape


class IdealTree(NamedTuple):
    """What no tree beats, for sets up to some size."""

    levels: list[int]  # A set takes at least Σ weight × levels[rank], with ranks from its heaviest row down.
    room: list[int]  # d queries finish at most room[d] rows. Past the end of the list there is room for all.
    branching: int  # No query leaves more blocks.
    costs: list[int]  # Of the table's queries that may be of use, ascending. Not needed at unit cost.


def _ideal_queries(goal: StatedGoal, shape: Shape) -> list[Shape]:
    """The blocks left and the rows finished by each kind of query, at its best."""
    blocks, finished = shape
    if goal.maxima_finish:
        return [(blocks, finished)]
    if goal.has_guesses:
        return [(1, 1), (blocks, 0)]
    return [(0, blocks), (blocks, 0)]  # A row that is alone in its block counts as finished.


def ideal_tree(goal: StatedGoal, shape: Shape, size: int, costs: Iterable[int] = ()) -> IdealTree:
    """The levels and the room of an ideal tree for `size` rows.

    Let a row that is finished by its i-th query pay t + 1 − i. No tree earns more than φ(t), the most of
    finished·t + blocks·φ(t − 1) over the ideal queries, so any k rows take at least (t + 1)·k − φ(t) queries in all.
    The level of rank j is the least t with j < φ(t) − φ(t − 1), so the first k levels add up to the best such bound.
    """
    queries = _ideal_queries(goal, shape)
    levels: list[int] = []
    room = [0]
    earned_before = 0
    for level in range(1, size + 1):
        earned = max(finished * level + blocks * earned_before for blocks, finished in queries)
        ranks = min(size, earned - earned_before)
        levels += [level] * (ranks - len(levels))
        earned_before = earned

        most_finished = max(finished + blocks * room[-1] for blocks, finished in queries)
        room.append(min(size, most_finished))
        if len(levels) == size and room[-1] == size:
            break
    return IdealTree(levels, room, branching=shape[0], costs=sorted(costs))


def cost_of_queries(game: StatedGame, ideal: IdealTree, weight: int, queries: int) -> int:
    """The least cost of a set of this weight, if its trees have Σ weight × queries ≥ `queries`.

    An optimal tree has no useless query, so no path repeats one, and h queries cost at least the h cheapest. That
    is convex in h, so it holds for the mean too. Where there are guesses, a row pays for its own, and any other
    query on its path may be a guess as well.
    """
    costs = ideal.costs
    total = 0
    later_cost = 0  # Of each query past the list.
    if game.goal.has_guesses:
        later_cost = game.costs[game.guess_of(0)]
        costs = [later_cost, *(cost for cost in costs if cost < later_cost)]
    for cost in costs:
        if not queries:
            break
        paying = min(weight, queries)
        total += paying * cost
        queries -= paying
    return total + queries * later_cost
