"""Shapes: how well a query splits a set. Every bound by counting starts from them."""

from collections.abc import Iterable, Sequence

from hdsolve.certificates.source.game import FINISHED

# The blocks that a query leaves of a set, and the rows of it that the query finishes.
Shape = tuple[int, int]


def shape_of(responses: Sequence[int]) -> Shape:
    finished = responses.count(FINISHED)
    blocks = len(set(responses))
    if finished:
        blocks -= 1
    return blocks, finished


def widest_shape(shapes: Iterable[Shape], at_least: Shape = (1, 1)) -> Shape:
    """The most blocks and the most finished rows of any of these queries. No subset of the set has more."""
    blocks, finished = zip(at_least, *set(shapes), strict=True)
    return max(blocks), max(finished)
