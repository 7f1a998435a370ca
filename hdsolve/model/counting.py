"""Lower bounds that need no search: they count how many rows a tree of some depth can finish or tell apart."""

import heapq
from collections.abc import Sequence
from fractions import Fraction

from hdsolve.model.problem import Problem


def counting_bounds(problem: Problem, weights: Sequence[int]) -> tuple[int, Fraction]:
    """A bound on the depth, and one on the average under `weights`."""
    most_blocks = max(1, int(problem.responses.max()))
    if problem.rules.stops_at_one_label:
        label_weights = [0] * problem.label_count
        for label, weight in zip(problem.labels.tolist(), weights, strict=True):
            label_weights[label] += weight
        depth, total = _code_lengths(label_weights, most_blocks)
    else:
        most_finished = max(1, int(problem.finished_counts.max()))
        depth, total = _fill_levels(sorted(weights, reverse=True), most_finished, most_blocks)
    return depth, Fraction(total, sum(weights))


def _fill_levels(weights: list[int], most_finished: int, most_blocks: int) -> tuple[int, int]:
    """Level d has at most most_blocks^(d − 1) queries. Let each finish the most rows possible, heaviest first."""
    depth = 0
    total = 0
    placed = 0
    room = most_finished
    while placed < len(weights):
        depth += 1
        total += depth * sum(weights[placed : placed + room])
        placed += room
        room *= most_blocks
    return depth, total


def _code_lengths(weights: list[int], most_blocks: int) -> tuple[int, int]:
    """A tree is a prefix code for the labels, so it beats neither the shortest code nor Huffman's."""
    if len(weights) == 1:
        return 0, 0
    depth = 0
    while most_blocks**depth < len(weights):
        depth += 1
    # With these labels of weight 0, every merge takes a full set of blocks.
    padding = (1 - len(weights)) % (most_blocks - 1)
    heap = sorted(weights + [0] * padding)
    total = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range(most_blocks))
        heapq.heappush(heap, merged)
        total += merged
    return depth, total
