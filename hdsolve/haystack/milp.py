"""The haystack dimension as a mixed-integer program with whole coefficients.

Binary s_f says that row f is in S, and binary h_{x,y} that the adversary answers query x with block y. Each query
has an answer, and an answer leaves at most k rows of S outside its block. A guess removes one row, so k ≥ 1 covers it.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem


class Constraint(NamedTuple):
    """Σ coefficient × variable ≥ `least`. Variables are numbered as `variable_names` lists them."""

    name: str
    variables: list[int]
    coefficients: list[int]
    least: int


def block_members(problem: Problem, query: int) -> list[Array]:
    """For each block of a query, whether each row is in it."""
    start, low, high = problem.blocks
    codes = problem.codes[query]
    return [(low[at] <= codes) & (codes <= high[at]) for at in range(start[query], start[query + 1])]


def largest_k(problem: Problem, above: Fraction) -> int:
    """The largest k for which there are more than `above` × k rows; at least 1."""
    return max(1, min(problem.rows, (problem.rows * above.denominator - 1) // above.numerator))


def variable_names(problem: Problem, above: Fraction | None) -> list[str]:
    """s_f, then h_{x,y}, then, if k is free, the bits of k − 1. Names hold positions, and no user's text."""
    blocks = np.diff(problem.blocks.start).tolist()
    return [
        *(f"s{f + 1}" for f in range(problem.rows)),
        *(f"h{x + 1}_{y + 1}" for x, count in enumerate(blocks) for y in range(count)),
        *(f"k{i}" for i in range(0 if above is None else (largest_k(problem, above) - 1).bit_length())),
    ]


def constraints(problem: Problem, k: int | None, above: Fraction | None) -> Iterator[Constraint]:
    """With `k`, those of k(S) ≤ k. With `above`, k is free and |S| > above × k."""
    n, start = problem.rows, problem.blocks.start.tolist()
    count = 0 if above is None else (largest_k(problem, above) - 1).bit_length()
    bits, powers, least_k = [n + start[-1] + i for i in range(count)], [2**i for i in range(count)], k or 1
    if above is not None:
        p, q = above.numerator, above.denominator
        yield Constraint("beats", [*range(n), *bits], [q] * n + [-p * power for power in powers], p + 1)
    for x in range(problem.queries):
        answers = list(range(n + start[x], n + start[x + 1]))
        yield Constraint(f"answer{x + 1}", answers, [1] * len(answers), 1)
        for y, members in enumerate(block_members(problem, x)):
            removed = np.flatnonzero(~members).tolist()
            if (slack := len(removed) - least_k) > 0:
                # Σ_removed s_f ≤ k + slack·(1 − h)
                coefficients = [-1] * len(removed) + [-slack, *powers]
                yield Constraint(
                    f"keep{x + 1}_{y + 1}", [*removed, answers[y], *bits], coefficients, -len(removed)
                )
