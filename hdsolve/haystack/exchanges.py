"""Local search for a set of a given size from which no query must remove more than its capacity.

A step adds the row that the full queries remove least, and drops the member that the overfull ones remove most. Each
query that stays overfull counts for more: this is tabu search with constraint weighting, as in `swaps`. That one
compares the members in pairs, which suits a few rows and many responses. This one counts them by block, so a step
costs the same for a set of any size, and it knows costs and overlapping blocks.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve._jit.reference import refer
from hdsolve.haystack.tally import BlockTally, TallyTotals, add_blame, flip, work_of
from hdsolve.model.hashing import mix
from hdsolve.runtime.budget import Budget

_SLICE_WORK = 20_000_000
_MAX_BLAME = 2**30
_UNIT_WEIGHT = 64
# A full query has the urgency 1. It grows so much with each row of excess, and falls so with each row of room.
_URGENCY_RISE = 1.0
_URGENCY_FALL = 0.3
_PENALTY_RISE = 0.1
_PENALTY_FADE = 0.995
_TABU_STEPS = 3


class _ExchangeCounters:
    step: int


_EXCHANGE_COUNTERS = record_type(_ExchangeCounters)


class _ExchangeState(NamedTuple):
    size: int  # That is wanted.
    seed: int
    capacities: Array  # Of each query, at that size.
    penalty: Array  # Each query's weight.
    blame: Array  # For each row, the weight of the queries that remove it.
    tabu_until: Array  # The step from which a row may move again.
    counters: Array  # One _ExchangeCounters.


def exchange_rows(
    tally: BlockTally, size: int, capacities: Array, work: int, seed: int, budget: Budget
) -> bool:
    """Change the tally's set for so much work. Return whether it then has the size and fits the capacities."""
    rows = len(tally.is_member)
    state = _ExchangeState(
        size=size,
        seed=seed,
        capacities=capacities,
        penalty=np.ones(len(capacities)),
        blame=np.empty(rows, np.int32),
        tabu_until=np.zeros(rows, np.int32),
        counters=np.zeros(1, _EXCHANGE_COUNTERS),
    )
    work_limit = work_of(tally) + work
    while work_of(tally) < work_limit and not budget.spent():
        if _exchange_slice(tally, state, min(work_limit, work_of(tally) + _SLICE_WORK)):
            return True
    return False


@lean_kernel
def _exchange_slice(tally: BlockTally, state: _ExchangeState, work_limit: int) -> bool:
    tally = refer(tally)
    state = refer(state)
    totals: TallyTotals = tally.totals[0]
    counters: _ExchangeCounters = state.counters[0]
    while totals.work < work_limit:
        counters.step += 1
        if totals.size == state.size and _penalise_overfull(tally, state) == 0:
            return True
        if totals.size <= state.size and totals.size < len(state.blame):
            _move_one(tally, state, int64(0))
        else:
            totals.work += len(state.capacities)
        if totals.size > state.size:
            _move_one(tally, state, int64(1))
    return False


@inner_kernel
def _penalise_overfull(tally: BlockTally, state: _ExchangeState) -> int:
    """Raise the weights of the overfull queries, let all weights fade towards 1, and count the overfull."""
    overfull = 0
    for query in range(len(state.capacities)):
        is_overfull = state.size - tally.kept[query] > state.capacities[query]
        state.penalty[query] = 1 + (state.penalty[query] - 1) * _PENALTY_FADE + _PENALTY_RISE * is_overfull
        overfull += is_overfull
    return overfull


@inner_kernel
def _move_one(tally: BlockTally, state: _ExchangeState, leaving: int) -> None:
    """Drop the member with the most blame if `leaving` is 1, and otherwise add the row with the least."""
    blame = state.blame
    rows = len(blame)
    step = np.int32(state.counters[0].step)
    noise = mix(state.seed * 2**32 + 2 * int64(step) + leaving) >> 8 & 0xFFFFFFFF
    _blame_rows(tally, state, leaving)
    # A tabu row moves only if all are tabu.
    sign = np.int32(1 if leaving else -1)
    best = np.int32(-_MAX_BLAME - 1)
    for row in range(rows):
        score = np.int32(sign * blame[row]) if state.tabu_until[row] <= step else np.int32(-_MAX_BLAME)
        blame[row] = score if tally.is_member[row] == leaving else np.int32(-_MAX_BLAME - 1)
        best = max(best, blame[row])
    chosen = noise % rows
    while blame[chosen] != best:
        chosen = chosen + 1 if chosen + 1 < rows else 0
    flip(tally, chosen)
    state.tabu_until[chosen] = step + 1 + leaving + (noise >> 20) % _TABU_STEPS
    tally.totals[0].work += rows + 4 * len(state.capacities)


@inner_kernel
def _blame_rows(tally: BlockTally, state: _ExchangeState, leaving: int) -> None:
    """A query weighs more the further a row that it removes would take it past its capacity, or keeps it there."""
    size = tally.totals[0].size
    queries = len(state.capacities)
    # On the way to the wanted size, capacities are in proportion.
    proportion = 1.0 if abs(size - state.size) <= 1 else size / state.size
    heaviest = min(2**16, _MAX_BLAME // (queries + 1))
    for row in range(len(state.blame)):
        state.blame[row] = 0
    for query in range(queries):
        excess = size - tally.kept[query] - leaving - int64(state.capacities[query] * proportion)
        if excess < -2:
            continue
        urgency = 1 + _URGENCY_RISE * excess
        if excess < 0:
            urgency = _URGENCY_FALL if excess == -1 else _URGENCY_FALL**2
        weight = min(heaviest, int64(_UNIT_WEIGHT * urgency * state.penalty[query]))
        if weight > 0:
            add_blame(tally, query, weight, state.blame)
