"""Lower bounds that need no search: from the widest split of any query, and from a haystack witness."""

import heapq
from collections.abc import Sequence
from fractions import Fraction

from hdsolve.model.problem import Problem


def counting_bounds(problem: Problem, weights: Sequence[int]) -> tuple[int, Fraction]:
    """A bound on the depth, and one on the average under `weights`."""
    width = max(1, int(problem.responses.max()))
    if problem.goal == "identify":
        pooled = [0] * (int(problem.labels.max()) + 1)
        for label, weight in zip(problem.labels.tolist(), weights, strict=True):
            pooled[label] += weight
        depth, total = _code_lengths(pooled, width)
    else:
        finishes = max(1, int(problem.finished_counts.max()))
        depth, total = _fill_levels(sorted(weights, reverse=True), finishes, width)
    return depth, Fraction(total, sum(weights))


def _fill_levels(weights: list[int], finishes: int, width: int) -> tuple[int, int]:
    """Level d has at most width^(d − 1) queries. Let each finish the most rows possible, heaviest first."""
    depth = total = placed = 0
    while placed < len(weights):
        depth += 1
        total += depth * sum(weights[placed : placed + finishes])
        placed, finishes = placed + finishes, finishes * width
    return depth, total


def _code_lengths(weights: list[int], width: int) -> tuple[int, int]:
    """A tree is a prefix code for the labels, so it beats neither the shortest code nor Huffman's."""
    depth = total = 0
    while width**depth < len(weights):
        depth += 1
    if depth:
        weights = sorted(weights + [0] * ((1 - len(weights)) % (width - 1)))
    while len(weights) > 1:
        merged = sum(heapq.heappop(weights) for _ in range(width))
        heapq.heappush(weights, merged)
        total += merged
    return depth, total
