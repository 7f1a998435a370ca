"""The bound that a search is to prove, and how many rows it lets each query remove.

The search splits and refutes ranges of one whole number, k. When all costs are equal, every query may remove k rows,
and S needs more than U·k. Otherwise k is the size that S needs, and fixes each query's capacity: see `capacities`.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.haystack.capacities import capacities_for
from hdsolve.model.problem import Problem

_LARGEST_DENOMINATOR = 2**16
_NO_SLOPES = np.empty(0, np.int64)


class TargetBound(NamedTuple):
    """The bound to prove on HD or, if `fractional`, on HD*. When all costs are equal, it is U = p/q."""

    p: int  # Both are 1 if `by_size`, since S then grows by one row with k.
    q: int
    fractional: bool
    by_size: bool  # Costs differ, and k is a size.
    least_k: int  # No smaller k can beat the bound.
    rises: Array  # As in `Capacities`. Both are empty unless `by_size`.
    runs: Array


def target_bound(problem: Problem, bound: Fraction, fractional: bool) -> TargetBound:
    """A bound with a huge denominator, which only HD* has, is rounded down: that asks for a stronger proof."""
    if not problem.rules.unit_cost:
        rises, runs, least_size = capacities_for(problem, bound)
        return TargetBound(
            p=1, q=1, fractional=False, by_size=True, least_k=least_size, rises=rises, runs=runs
        )
    q = bound.denominator
    if fractional:
        q = min(q, _LARGEST_DENOMINATOR)
    return TargetBound(
        p=int(bound * q),
        q=q,
        fractional=fractional,
        by_size=False,
        least_k=1,
        rises=_NO_SLOPES,
        runs=_NO_SLOPES,
    )


@inner_kernel
def last_possible_k(target: TargetBound, rows: int) -> int:
    """For a larger k, the table has too few rows."""
    if target.by_size:
        return rows
    return (rows * target.q - 1) // target.p


@inner_kernel
def needed_size(target: TargetBound, k: int) -> int:
    """The fewest rows with which S beats the bound at k."""
    if target.by_size:
        return k
    return target.p * k // target.q + 1


@inner_kernel
def capacity(target: TargetBound, query: int, k: int) -> int:
    """How many rows of S a query may remove."""
    if target.by_size:
        return int64((k * target.rises[query] - 1) // target.runs[query])
    return k


@inner_kernel
def slope(target: TargetBound, query: int) -> float:
    """How fast a query's capacity grows with k."""
    if target.by_size:
        return float(target.rises[query] / target.runs[query])
    return 1.0


@inner_kernel
def lp_capacity(target: TargetBound, query: int, k: float, alone: bool) -> float:
    """The capacity as the LP has it. For a whole k `alone` it is exact; over a range it cannot be rounded down."""
    if not target.by_size:
        return k
    if alone:
        return float(capacity(target, query, int(k)))
    return float((k * target.rises[query] - 1) / target.runs[query])
