"""A witness by peeling: start from all rows, and keep dropping those that the best queries remove.

This follows Charikar's greedy peeling for the densest subgraph. It works in floats, so its set must be measured.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve._jit.reference import refer
from hdsolve.haystack.tally import (
    BlockTally,
    TallyTotals,
    add_blame,
    flip,
    flip_gainers,
    flip_rows,
    members_of,
    new_tally,
    top_rate,
)
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget

_BATCHES = 64  # A step drops one row in so many, which keeps the steps logarithmic in the rows.
_TOP_WEIGHT = 64  # Of a query with the top rate. One whose weight rounds to 0 costs nothing.
_SPREAD = 0.3  # The weight falls e-fold over this many times √k rows.
_MAX_ADVISERS = 256
_SLICE_WORK = 20_000_000


class _PeelingRecord:
    dropped: int
    best_dropped: int  # How many had been dropped when the ratio was best.
    best_ratio: float


_PEELING_RECORD = record_type(_PeelingRecord)


class _PeelingState(NamedTuple):
    blame: Array
    order: Array  # The rows in the order in which they were dropped.
    record: Array  # One _PeelingRecord.


def peel(problem: Problem, budget: Budget) -> Array:
    """The best set on the way, with those of the dropped rows that then improve it."""
    tally = new_tally(problem, np.arange(problem.rows))
    state = _PeelingState(
        blame=np.empty(problem.rows, np.int32),
        order=np.empty(problem.rows, np.int64),
        record=np.zeros(1, _PEELING_RECORD),
    )
    while not _peel_slice(tally, state):
        if budget.spent():
            break
    dropped, best_dropped, _ = state.record[0].tolist()
    flip_rows(tally, state.order[best_dropped:dropped], False)
    flip_gainers(tally, state.order[:best_dropped][::-1].copy(), budget)
    return members_of(tally)


@lean_kernel
def _peel_slice(tally: BlockTally, state: _PeelingState) -> bool:
    """Go on for a slice of time; return whether the peeling is over."""
    tally = refer(tally)
    totals: TallyTotals = tally.totals[0]
    record: _PeelingRecord = state.record[0]
    work_limit = totals.work + _SLICE_WORK
    while totals.work < work_limit:
        rate = top_rate(tally)
        if totals.size / rate > record.best_ratio:
            record.best_ratio = totals.size / rate
            record.best_dropped = record.dropped
        # No set has a ratio above its size over the least rate.
        if (totals.size - 1) / tally.least_rate <= record.best_ratio:
            return True
        _blame_members(tally, rate, record.dropped, state.blame)
        batch = max(1, totals.size // _BATCHES)
        threshold = _threshold(state.blame, batch)
        for row in range(len(state.blame)):
            if batch > 0 and state.blame[row] >= threshold:
                flip(tally, row)
                state.order[record.dropped] = row
                record.dropped += 1
                batch -= 1
        totals.work += 4 * len(state.blame) + 10 * len(tally.kept)
    return False


@inner_kernel
def _blame_members(tally: BlockTally, rate: float, first_query: int, blame: Array) -> None:
    """Queries near the top rate advise. If they are too many, they take turns. Other rows get the blame −1."""
    size = tally.totals[0].size
    queries = len(tally.kept)
    for row in range(len(blame)):
        blame[row] = 0
    advisers = 0
    for i in range(queries):
        query = (first_query * _MAX_ADVISERS + i) % queries
        removed = size - tally.kept[query]
        own_rate = removed * tally.cheapness[query]
        if own_rate <= tally.least_rate or (advisers >= _MAX_ADVISERS and own_rate < rate):
            continue
        weight = int64(_TOP_WEIGHT * math.exp((1 - rate / own_rate) * math.sqrt(removed) / _SPREAD))
        if weight > 0:
            add_blame(tally, query, weight, blame)
            advisers += 1
        if advisers == 2 * _MAX_ADVISERS:
            break
    for row in range(len(blame)):
        blame[row] = blame[row] if tally.is_member[row] else -1


@inner_kernel
def _threshold(blame: Array, batch: int) -> int:
    """The least blame, from half the highest up, that at most `batch` rows reach; or else the highest."""
    high = 0
    for row in range(len(blame)):
        high = max(high, blame[row])
    low = (high + 1) // 2
    while low < high:
        middle = np.int32((low + high) // 2)
        reaching = 0
        for row in range(len(blame)):
            reaching += blame[row] >= middle
        if reaching <= batch:
            high = int64(middle)
        else:
            low = int64(middle) + 1
    return low
