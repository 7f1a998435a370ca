"""Witnesses: sets of rows S whose ratio |S| / k(S) bounds HD from below."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, lean_kernel
from hdsolve.haystack.swaps import MAX_MEMBERS, swap_search
from hdsolve.model.problem import Blocks, Problem
from hdsolve.runtime.budget import Budget

_FIRST_SWAPS = 6  # For each unit of k, at the least effort.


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
    up_to_code = np.empty(int(problem.responses.max()) + 2, np.int64)
    kept = _least_largest_block(problem.codes, problem.responses, problem.blocks, rows, up_to_code)
    return Witness(rows=rows, k=len(rows) - kept)


@lean_kernel
def _least_largest_block(
    codes: Array, responses: Array, blocks: Blocks, rows: Array, up_to_code: Array
) -> int:
    """The fewest of `rows` that the adversary can keep. Blocks may overlap, so they are counted by prefix sums."""
    least = len(rows) - 1  # Every row has a query, or a guess, that finishes it.
    for query in range(len(codes)):
        code_count = responses[query] + 2
        for code in range(code_count):
            up_to_code[code] = 0
        for row in rows:
            up_to_code[codes[query, row]] += 1
        for code in range(1, code_count):
            up_to_code[code] += up_to_code[code - 1]
        largest = 0
        for block in range(blocks.start[query], blocks.start[query + 1]):
            largest = max(largest, up_to_code[blocks.high[block]] - up_to_code[blocks.low[block] - 1])
        least = min(least, largest)
    return least


def find_witness(problem: Problem, budget: Budget, ceiling: Fraction | None = None) -> Witness:
    """A good witness, quickly. Nothing beats `ceiling`, if one is known."""
    everyone = measure(problem, np.arange(problem.rows))
    return improve_witness(problem, everyone, budget, ceiling, effort=0)


def improve_witness(
    problem: Problem, best: Witness, budget: Budget, ceiling: Fraction | None, effort: int
) -> Witness:
    """Look for a better witness with each small k. More `effort` tries larger k, for longer, from other rows."""
    for k in range(1, 4 + effort):
        while best.value != ceiling and not budget.spent():
            size = int(best.value * k) + 1
            if size > min(problem.rows, MAX_MEMBERS):
                return best
            found = swap_search(problem, k, size, _FIRST_SWAPS * k * 2**effort, effort, budget)
            if found is None:
                break
            best = measure(problem, found)
    return best
