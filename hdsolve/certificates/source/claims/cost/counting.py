"""The claims `average` and `randomized`: counting.

The *cost* of a set of rows within a depth is the least Σ weight × queries of a tree for it that is no deeper.
Counting bounds it by the cost of an ideal tree, all of whose queries split as well as a shape allows.
"""

from typing import NamedTuple

from hdsolve.certificates.source.game import StatedGoal
from hdsolve.certificates.source.shapes import Shape


class IdealTree(NamedTuple):
    """What no tree beats, for sets up to some size."""

    levels: list[int]  # A set costs at least Σ weight × levels[rank], with ranks from its heaviest row down.
    room: list[int]  # d queries finish at most room[d] rows. Past the end of the list there is room for all.


def _ideal_queries(goal: StatedGoal, shape: Shape) -> list[Shape]:
    """The blocks left and the rows finished by each kind of query, at its best."""
    blocks, finished = shape
    if goal.maxima_finish:
        return [(blocks, finished)]
    if goal.has_guesses:
        return [(1, 1), (blocks, 0)]
    return [(0, blocks), (blocks, 0)]  # A row that is alone in its block counts as finished.


def ideal_tree(goal: StatedGoal, shape: Shape, size: int) -> IdealTree:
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
    return IdealTree(levels, room)
