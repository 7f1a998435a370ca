"""The haystack dimension as a mixed-integer program with whole coefficients.

Binary s_f says that row f is in S, and binary h_{x,y} that the adversary answers query x with block y. Each query
has an answer, and an answer leaves at most k rows of S outside its block. A guess removes one row, so k ≥ 1 covers it.
When costs differ there is no k, and each query's limit is a share of |S|: see `capacities`.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve.haystack.blocks import members_by_block
from hdsolve.haystack.capacities import capacities_for
from hdsolve.model.problem import Problem


class Constraint(NamedTuple):
    """Σ coefficient × variable ≥ `least`. Variables are numbered as `variable_names` lists them."""

    name: str
    variables: list[int]
    coefficients: list[int]
    least: int


def largest_k(problem: Problem, above: Fraction) -> int:
    """The largest k for which there are more than `above` × k rows; at least 1."""
    return max(1, min(problem.rows, (problem.rows * above.denominator - 1) // above.numerator))


def _k_bits(problem: Problem, above: Fraction | None) -> int:
    """How many bits spell k − 1. There are none if k is fixed, or if costs differ."""
    if above is None or not problem.rules.unit_cost:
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
    """With `k`, those of k(S) ≤ k. With `above`, those of a ratio above it, in units of cost."""
    if above is not None and not problem.rules.unit_cost:
        return _constraints_under_costs(problem, above)
    return _constraints_on_k(problem, k, above)


def _answers(problem: Problem, query: int) -> Constraint:
    """The query has an answer."""
    start = problem.blocks.start
    answers = list(range(problem.rows + start[query], problem.rows + start[query + 1]))
    return Constraint(name=f"answer{query + 1}", variables=answers, coefficients=[1] * len(answers), least=1)


def _constraints_under_costs(problem: Problem, above: Fraction) -> Iterator[Constraint]:
    rises, runs, least_size = capacities_for(problem, above)
    rows = problem.rows
    yield Constraint(name="beats", variables=list(range(rows)), coefficients=[1] * rows, least=least_size)
    for query, (rise, run) in enumerate(zip(rises.tolist(), runs.tolist(), strict=True)):
        answers = _answers(problem, query)
        yield answers
        if rise > run:
            # Its capacity is the whole set.
            continue
        for block, members in enumerate(members_by_block(problem, query)):
            # rise·|S| − run·Σ_removed s_f ≥ 1 − slack·(1 − h)
            coefficients = np.where(members, rise, rise - run)
            slack = 1 + (run - rise) * int(np.count_nonzero(~members))
            used = np.flatnonzero(coefficients)
            yield Constraint(
                name=f"keep{query + 1}_{block + 1}",
                variables=[*used.tolist(), answers.variables[block]],
                coefficients=[*coefficients[used].tolist(), -slack],
                least=1 - slack,
            )


def _constraints_on_k(problem: Problem, k: int | None, above: Fraction | None) -> Iterator[Constraint]:
    """With `above`, k is free and |S| > above × k."""
    rows = problem.rows
    first_bit = rows + len(problem.blocks.low)
    bit_count = _k_bits(problem, above)
    bits = [first_bit + bit for bit in range(bit_count)]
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
        answers = _answers(problem, query)
        yield answers
        for block, members in enumerate(members_by_block(problem, query)):
            removed = np.flatnonzero(~members).tolist()
            slack = len(removed) - least_k
            if slack > 0:
                # Σ_removed s_f ≤ k + slack·(1 − h)
                yield Constraint(
                    name=f"keep{query + 1}_{block + 1}",
                    variables=[*removed, answers.variables[block], *bits],
                    coefficients=[-1] * len(removed) + [-slack, *powers],
                    least=-len(removed),
                )
