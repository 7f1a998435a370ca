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


def _k_bits(problem: Problem, above: Fraction | None) -> int:
    """How many bits spell k − 1. There are none if k is fixed."""
    if above is None:
        return 0
    return (largest_k(problem, above) - 1).bit_length()


def variable_names(problem: Problem, above: Fraction | None) -> list[str]:
    """s_f, then h_{x,y}, then, if k is free, the bits of k − 1. Names hold positions, and no user's text."""
    block_counts = np.diff(problem.blocks.start).tolist()
    return [
        *(f"s{row + 1}" for row in range(problem.rows)),
        *(f"h{query + 1}_{block + 1}" for query, count in enumerate(block_counts) for block in range(count)),
        *(f"k{bit}" for bit in range(_k_bits(problem, above))),
    ]


def constraints(problem: Problem, k: int | None, above: Fraction | None) -> Iterator[Constraint]:
    """With `k`, those of k(S) ≤ k. With `above`, k is free and |S| > above × k."""
    rows = problem.rows
    first_answer = (rows + problem.blocks.start).tolist()
    bit_count = _k_bits(problem, above)
    bits = [first_answer[-1] + bit for bit in range(bit_count)]
    powers = [2**bit for bit in range(bit_count)]
    least_k = k or 1
    if above is not None:
        # q·|S| ≥ p·k + 1, where above = p/q
        yield Constraint(
            name="beats",
            variables=[*range(rows), *bits],
            coefficients=[above.denominator] * rows + [-above.numerator * power for power in powers],
            least=above.numerator + 1,
        )
    for query in range(problem.queries):
        answers = list(range(first_answer[query], first_answer[query + 1]))
        yield Constraint(
            name=f"answer{query + 1}", variables=answers, coefficients=[1] * len(answers), least=1
        )
        for block, members in enumerate(block_members(problem, query)):
            removed = np.flatnonzero(~members).tolist()
            slack = len(removed) - least_k
            if slack > 0:
                # Σ_removed s_f ≤ k + slack·(1 − h)
                yield Constraint(
                    name=f"keep{query + 1}_{block + 1}",
                    variables=[*removed, answers[block], *bits],
                    coefficients=[-1] * len(removed) + [-slack, *powers],
                    least=-len(removed),
                )
