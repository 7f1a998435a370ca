"""Witnesses: sets of rows S whose ratio |S| / k(S) bounds HD from below."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, kernel
from hdsolve.haystack.swaps import MAX_MEMBERS, swap_search
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget

_FIRST_STEPS = 6


class Witness(NamedTuple):
    """Rows, ascending, and k: the most of them that some query removes whatever its response.

    A witness for HD* gives each row a whole weight, and k is a total weight.
    """

    rows: Array
    k: int
    weights: tuple[int, ...] | None = None

    @property
    def value(self) -> Fraction:
        return Fraction(len(self.rows) if self.weights is None else sum(self.weights), self.k)


def measure(problem: Problem, rows: Array) -> Witness:
    """A non-empty set of rows as a witness."""
    rows = np.sort(rows).astype(np.int64)
    kept = _least_largest_block(problem.codes, problem.responses, *problem.blocks, rows)
    return Witness(rows, len(rows) - kept)


@kernel
def _least_largest_block(
    codes: Array, responses: Array, start: Array, low: Array, high: Array, rows: Array
) -> int:
    least = len(rows) - 1  # Every row has a query, or a guess, that finishes it.
    upto = np.empty(codes.shape[1] + 2, np.int64)
    for x in range(len(codes)):
        for code in range(responses[x] + 2):
            upto[code] = 0
        for row in rows:
            upto[codes[x, row]] += 1
        for code in range(1, responses[x] + 2):
            upto[code] += upto[code - 1]
        largest = 0
        for block in range(start[x], start[x + 1]):
            largest = max(largest, upto[high[block]] - upto[low[block] - 1])
        least = min(least, largest)
    return least


def find_witness(problem: Problem, budget: Budget, ceiling: Fraction | None = None) -> Witness:
    """A good witness, quickly. Nothing beats `ceiling`, if one is known."""
    everyone = measure(problem, np.arange(problem.rows))
    return improve_witness(problem, everyone, budget, ceiling, 0)


def improve_witness(
    problem: Problem, best: Witness, budget: Budget, ceiling: Fraction | None, effort: int
) -> Witness:
    """Look for a better witness with each small k. More `effort` tries larger k, for longer, from other rows."""
    for k in range(1, 4 + effort):
        while best.value != ceiling and not budget.spent():
            size = int(best.value * k) + 1
            if size > min(problem.rows, MAX_MEMBERS):
                return best
            found = swap_search(problem, k, size, _FIRST_STEPS * k * 2**effort, effort, budget)
            if found is None:
                break
            best = measure(problem, found)
    return best
