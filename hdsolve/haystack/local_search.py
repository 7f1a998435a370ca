"""Making a witness better, and making it simpler."""

import math
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.capacities import capacities_for
from hdsolve.haystack.exchanges import exchange_rows
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.swaps import MAX_MEMBERS, swap_search
from hdsolve.haystack.tally import SLICE_CELLS, flip_gainers, members_of, new_tally
from hdsolve.haystack.witness import (
    Witness,
    better,
    improve_by_peeling,
    improve_by_swaps,
    measure,
    swaps_suffice,
)
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget

_FEW_BLOCKS = 4
_MANY_ROWS = 16
_EXCHANGE_WORK = 2_000_000  # It triples with each effort, up to the next.
_MOST_EXCHANGE_WORK = 2_000_000_000
_TELLING_QUERIES = 8
_SMALLER_SETS = 4  # So many sizes are tried for a set with the same ratio,
_SHRINKING_SWAPS = 24  # with so many swaps for each unit of k,
_SHRINKING_WORK = 200_000  # and so much work on exchanges.


def improve_witness(
    problem: Problem,
    best: Witness,
    budget: Budget,
    ceiling: Fraction,
    effort: int,
    parameters: HaystackParameters,
) -> tuple[Witness, HaystackStatistics]:
    """Look for a better witness. More `effort`, from 1 up, takes longer and makes other choices."""
    statistics = HaystackStatistics(local_searches=1)
    is_large = _may_have_large_witness(problem, best)
    if is_large and parameters.peeling and effort == 1:
        statistics.peelings += 1
        best = improve_by_peeling(problem, best, budget, ceiling)
    if is_large and parameters.exchanges:
        statistics.exchange_searches += 1
        best = _improve_by_exchanges(problem, best, budget, ceiling, effort)
    return improve_by_swaps(problem, best, budget, ceiling, effort), statistics


def _may_have_large_witness(problem: Problem, best: Witness) -> bool:
    """Where queries have many responses, as in the games, only a few rows can stay together on all of them."""
    has_few_blocks = problem.blocks.start[-1] <= _FEW_BLOCKS * problem.queries
    return bool(has_few_blocks or len(best.rows) >= _MANY_ROWS or not swaps_suffice(problem))


def _improve_by_exchanges(
    problem: Problem, best: Witness, budget: Budget, ceiling: Fraction, effort: int
) -> Witness:
    """Take the best set to one size after another. A range of sizes is tried again for as long as it pays."""
    ranges = _size_ranges(problem, best)
    work = min(_EXCHANGE_WORK * 3**effort, _MOST_EXCHANGE_WORK) // len(ranges)
    for sizes in ranges:
        while best.value != ceiling and not budget.spent():
            aim = _easiest_size(problem, best.value, sizes)
            if aim is None:
                break
            tally = new_tally(problem, best.rows)
            if not exchange_rows(tally, *aim, work, effort, budget):
                break
            best = measure(problem, members_of(tally))
    return best


def _size_ranges(problem: Problem, best: Witness) -> list[range]:
    """Ranges that grow by half, from well below the witness's size to well past it. The nearest come first."""
    size = len(best.rows)
    ranges = []
    low = 1 + size // 4
    while low <= min(problem.rows, 2 * (size + _MANY_ROWS)):
        high = min(problem.rows + 1, low + max(1, low // 2))
        ranges.append(range(low, high))
        low = high
    return sorted(ranges, key=lambda sizes: abs(math.log(sizes.start / size)))


def _easiest_size(problem: Problem, bound: Fraction, sizes: range) -> tuple[int, Array] | None:
    """The size at which the capacities that beat the bound lose least by rounding, and those capacities.

    None if a set of these sizes is too small to beat it.
    """
    rises, runs, least_size = capacities_for(problem, bound)
    possible = np.arange(max(sizes.start, least_size), sizes.stop)
    if not len(possible):
        return None
    # The cheapest queries have the least capacity, so they lose most. At equal costs one stands for all.
    cheapest = np.argsort(problem.costs[: problem.queries], kind="stable")[:_TELLING_QUERIES, None]
    capacities = (possible * rises[cheapest] - 1) // runs[cheapest]
    shares = capacities.sum(axis=0) / possible
    size = int(possible[shares.argmax()])
    return size, (size * rises - 1) // runs


def completed(problem: Problem, witness: Witness, budget: Budget) -> Witness:
    """The witness with the rows that raise its ratio, taken one at a time."""
    if budget.spent():
        return witness
    tally = new_tally(problem, witness.rows)
    flip_gainers(tally, np.flatnonzero(tally.is_member == 0), budget)
    return better(witness, measure(problem, members_of(tally)))


def simplified(problem: Problem, witness: Witness, budget: Budget) -> Witness:
    """A witness that is no worse, with the least k that a short search finds, and no row that it can do without.

    Once the time is up, a large witness stays as it is.
    """
    unit_cost = problem.rules.unit_cost
    if witness.weights is not None or (unit_cost and witness.k == 1):
        return witness
    if budget.spent() and len(witness.rows) * problem.queries > SLICE_CELLS:
        return witness
    witness = _without_needless_rows(problem, witness, budget)
    smaller = _smaller_with_equal_ratio(problem, witness, budget) if unit_cost else None
    if smaller is None:
        return witness
    return simplified(problem, smaller, budget)


def _without_needless_rows(problem: Problem, witness: Witness, budget: Budget) -> Witness:
    tally = new_tally(problem, witness.rows)
    rows = witness.rows
    while flip_gainers(tally, rows, budget):
        rows = members_of(tally)
        if budget.spent() and len(rows) * problem.queries > SLICE_CELLS:
            break
    if len(rows) == len(witness.rows):
        return witness
    return better(witness, measure(problem, rows))


def _smaller_with_equal_ratio(problem: Problem, witness: Witness, budget: Budget) -> Witness | None:
    """Such a set's k is a multiple of the ratio's denominator."""
    ratio = witness.value
    for k in range(ratio.denominator, witness.k, ratio.denominator)[:_SMALLER_SETS]:
        if budget.spent():
            break
        size = int(ratio * k)
        if size <= MAX_MEMBERS:
            rows = swap_search(problem, k, size, _SHRINKING_SWAPS * k, 0, budget)
            if rows is not None:
                return measure(problem, rows)
        if _may_have_large_witness(problem, witness):
            tally = new_tally(problem, witness.rows)
            if exchange_rows(tally, size, np.full(problem.queries, k), _SHRINKING_WORK, 0, budget):
                return measure(problem, members_of(tally))
    return None
