"""A set of rows that changes one row at a time, with the size of each block within it. Blocks may overlap.

Its rates are floats, so a set that is chosen by them must be measured.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, guiding_kernel, inner_kernel, int64, lean_kernel, record_type
from hdsolve._jit.reference import refer
from hdsolve.haystack.capacities import finishing_cost
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.budget import Budget

SLICE_CELLS = 2**22
_TIE = 1e-12  # Ratios that differ by a smaller share count as equal.


class TallyTotals:
    size: int
    work: int  # In units of about a nanosecond.


_TALLY_TOTALS = record_type(TallyTotals)


class BlockTally(NamedTuple):
    codes: Array
    by_row: Array
    responses: Array
    set_masks: Array
    start: Array  # This and the next two are those of `Blocks`.
    low: Array
    high: Array
    overlapping: bool  # A block may span several codes.
    cheapness: Array  # 1 / cost, for each query.
    least_rate: float  # At this rate, a guess or the dearest query removes any one row.
    is_member: Array  # For each row.
    sizes: Array  # For each block, its members.
    largest: Array  # For each query, a block with the most members.
    kept: Array  # The size of that block.
    runner_up: Array  # No other block of the query is larger than this.
    totals: Array  # One TallyTotals.


def new_tally(problem: Problem, rows: Array) -> BlockTally:
    start, low, high = problem.blocks
    tally = BlockTally(
        codes=problem.codes,
        by_row=problem.by_row,
        responses=problem.responses,
        set_masks=problem.game.set_masks,
        start=start,
        low=low,
        high=high,
        overlapping=not problem.rules.exact_answers,
        cheapness=1 / problem.costs[: problem.queries],
        least_rate=1 / finishing_cost(problem),
        is_member=np.zeros(problem.rows, np.uint8),
        sizes=np.zeros(len(low), np.int32),
        largest=start[:-1].copy(),
        kept=np.zeros(problem.queries, np.int32),
        runner_up=np.zeros(problem.queries, np.int32),
        totals=np.zeros(1, _TALLY_TOTALS),
    )
    flip_rows(tally, rows, False)
    return tally


def members_of(tally: BlockTally) -> Array:
    return np.flatnonzero(tally.is_member)


def work_of(tally: BlockTally) -> int:
    return int(tally.totals[0]["work"])


def flip_gainers(tally: BlockTally, rows: Array, budget: Budget) -> int:
    """Flip those of the rows that gain, for one slice of time at least. Return how many."""
    step = max(1, SLICE_CELLS // len(tally.kept))
    flipped = 0
    for first in range(0, len(rows), step):
        flipped += flip_rows(tally, rows[first : first + step], True)
        if budget.spent():
            break
    return flipped


@lean_kernel
def flip_rows(tally: BlockTally, rows: Array, only_gains: bool) -> int:
    """Flip each row in turn, and return how many stay flipped.

    With `only_gains`, a row joins only if that raises the ratio, and leaves only if that does not lower it.
    """
    tally = refer(tally)
    totals: TallyTotals = tally.totals[0]
    flipped = 0
    ratio = totals.size / top_rate(tally)
    for row in rows:
        flip(tally, row)
        if only_gains:
            new_ratio = totals.size / top_rate(tally)
            margin = _TIE if tally.is_member[row] else -_TIE
            if new_ratio < ratio * (1 + margin):
                flip(tally, row)
                continue
            ratio = new_ratio
        flipped += 1
    return flipped


@inner_kernel
def flip(tally: BlockTally, row: int) -> None:
    """Take a member out of the set, or put another row in."""
    totals: TallyTotals = tally.totals[0]
    change = int64(-1 if tally.is_member[row] else 1)
    tally.is_member[row] ^= 1
    totals.size += change
    codes = tally.by_row[row]
    totals.work += 4 * len(codes)
    for query in range(len(codes)):
        code = int64(codes[query])
        first = tally.start[query]
        if code == FINISHED:
            continue
        if tally.overlapping:
            totals.work += tally.start[query + 1] - first
            for block in range(first, tally.start[query + 1]):
                if tally.low[block] <= code <= tally.high[block]:
                    _resize(tally, query, block, change)
        elif code <= tally.responses[query]:
            _resize(tally, query, first + code - 1, change)
        else:
            mask = tally.set_masks[query, code - tally.responses[query] - 1]
            while mask:
                _resize(tally, query, first + lowest_bit(mask), change)
                mask &= mask - np.uint64(1)


@inner_kernel
def _resize(tally: BlockTally, query: int, block: int, change: int) -> None:
    """The query's other blocks are looked at only when one of them may have become the largest."""
    size = tally.sizes[block] + change
    tally.sizes[block] = size
    if block == tally.largest[query]:
        tally.kept[query] = size
    else:
        tally.runner_up[query] = max(tally.runner_up[query], size)
    if tally.runner_up[query] > tally.kept[query]:
        _find_largest_block(tally, query)


@inner_kernel
def _find_largest_block(tally: BlockTally, query: int) -> None:
    largest = tally.largest[query]
    runner_up = 0
    for block in range(tally.start[query], tally.start[query + 1]):
        if tally.sizes[block] > tally.sizes[largest]:
            runner_up = max(runner_up, tally.sizes[largest])
            largest = block
        elif block != largest:
            runner_up = max(runner_up, tally.sizes[block])
    tally.largest[query] = largest
    tally.kept[query] = tally.sizes[largest]
    tally.runner_up[query] = runner_up
    tally.totals[0].work += 4 + tally.start[query + 1] - tally.start[query]


@guiding_kernel
def top_rate(tally: BlockTally) -> float:
    """The most members, for each unit of its cost, that a query or a guess is sure to remove."""
    size = tally.totals[0].size
    rate = tally.least_rate
    for query in range(len(tally.kept)):
        rate = max(rate, (size - tally.kept[query]) * tally.cheapness[query])
    return rate


@inner_kernel
def add_blame(tally: BlockTally, query: int, weight: int, blame: Array) -> None:
    """Add `weight` to the blame of every row, member or not, that lies outside the query's largest block."""
    codes = tally.codes[query]
    block = tally.largest[query]
    low = np.int32(tally.low[block])
    high = np.int32(tally.high[block])
    amount = np.int32(weight)
    # Multiplying by a boolean lets the loop vectorise.
    for row in range(len(codes)):
        code = np.int32(codes[row])
        blame[row] += np.int32(amount * ((code < low) | (code > high)))
    tally.totals[0].work += 20 + len(codes) // 8
    if tally.set_masks.shape[1] == 0:
        return
    last_code = tally.responses[query]
    for row in range(len(codes)):
        if (
            codes[row] > last_code
            and tally.set_masks[query, codes[row] - last_code - 1] >> np.uint64(low - 1) & 1
        ):
            blame[row] -= amount
    tally.totals[0].work += 2 * len(codes)
