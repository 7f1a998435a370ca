"""The counting bounds of all queries on a small set, 64 queries at a time. The method is our own.

A row's rank in its block is the number of heavier rows with its code, found by comparing it with each. That is
quadratic in the set, but has no branch and no scattered store. The bounds only grow from row to row, so the rows
that are left are skipped once all 64 queries are beaten.
"""

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.counting import capacity
from hdsolve.trees.average.kernels.lanes import LANE_INFINITY, lane_limit, list_level_rises, sum_up_lanes
from hdsolve.trees.average.kernels.layout import AverageData, AverageFrame, AverageState
from hdsolve.trees.average.kernels.options import offer_option

MOST_RANKED_ROWS = 255  # Ranks are bytes.
_OPTION_WORK = 15


@inner_kernel
def fits_rank_scan(data: AverageData, frame: AverageFrame) -> bool:
    return data.uses_simd and frame.size <= MOST_RANKED_ROWS and not data.game.rules.shared_labels


@inner_kernel
def scan_by_ranks(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List the queries whose bounds are below beta, and give the frame its branching and finishing."""
    rows = state.rows
    tile = state.tile
    rises = state.level_rises
    grains = state.grains
    owed = state.grains_owed
    size = frame.size
    grain = _weigh_in_grains(data, state, frame)
    list_level_rises(state, frame)
    limit = lane_limit(frame, grain)
    # A block of so many rows is the whole set, or does not fit the depth.
    too_large = min(size, capacity(data, frame) + 1)
    lone_rows_are_done = data.game.rules.stops_at_one_label
    may_stop_early = data.uses_early_exit
    branching = simd.zeros()
    finishing = simd.zeros()
    dismissed = simd.add(simd.widen(simd.zeros()), LANE_INFINITY)
    work = 0
    for first_query in range(0, data.stride, LANES):
        if lone_rows_are_done:
            for i in range(size):
                codes = simd.load(data.padded_codes, rows[frame.rows_at + i] * data.stride + first_query)
                simd.save(tile, i * LANES, codes)
        survivors = simd.zeros()
        followers = simd.zeros()  # The survivors that are not the first of their blocks.
        top_rank = simd.zeros()
        bounds = simd.widen(simd.zeros())
        pairs = simd.widen(simd.zeros())
        seen = 0
        while seen < size:
            codes = simd.load(data.padded_codes, rows[frame.rows_at + seen] * data.stride + first_query)
            simd.save(tile, seen * LANES, codes)
            rank = simd.zeros()
            for j in range(seen):
                rank = simd.add(rank, simd.equal(codes, simd.load(tile, j * LANES)))
            survives = simd.unequal(codes, FINISHED)
            rank = simd.where(rank, survives)
            level = survives
            if lone_rows_are_done:
                level = simd.at_least(rank, 1)
                for j in range(seen + 1, size):
                    level = simd.maximum(level, simd.equal(codes, simd.load(tile, j * LANES)))
            rise = 0
            while rises[rise] <= seen:
                level = simd.add(level, simd.at_least(rank, int64(rises[rise])))
                rise += 1
            bounds = simd.add(bounds, simd.times(simd.widen(level), grains[seen]))
            pairs = simd.add(pairs, simd.widen(rank))
            top_rank = simd.maximum(top_rank, rank)
            followers = simd.add(followers, simd.at_least(rank, 1))
            survivors = simd.add(survivors, survives)
            seen += 1
            if may_stop_early and not simd.bits_below(bounds, max(0, limit - owed[seen])):
                break
        work += seen * (seen + 30) // 2
        # Each row that was skipped may have a block to itself.
        blocks = simd.add(simd.subtract(survivors, followers), size - seen)
        branching = simd.maximum(branching, blocks)
        finished = simd.subtract(simd.add(simd.zeros(), size), survivors)
        finishing = simd.maximum(finishing, finished)
        is_hopeless = simd.where(simd.at_least(top_rank, too_large - 1), simd.at_least(survivors, 1))
        bounds = simd.add(bounds, owed[seen])
        bounds = simd.maximum(bounds, simd.times(simd.widen(is_hopeless), LANE_INFINITY))
        is_open = simd.less(bounds, limit)
        dismissed = simd.minimum(
            dismissed, simd.maximum(bounds, simd.times(simd.widen(is_open), LANE_INFINITY))
        )
        open_lanes = simd.bits_below(bounds, limit)
        if open_lanes:
            simd.save(state.lane_bounds, 0, bounds)
            simd.save(state.lane_pairs, 0, pairs)
            while open_lanes:
                lane = lowest_bit(open_lanes)
                open_lanes &= open_lanes - np.uint64(1)
                bound = frame.weight + int64(state.lane_bounds[lane]) * grain
                offer_option(state.options, frame, first_query + lane, bound, int64(state.lane_pairs[lane]))
                work += _OPTION_WORK
            limit = lane_limit(frame, grain)
        state.counters[0].early_exits += seen < size
    simd.save(state.lane_branching, 0, simd.widen(branching))
    simd.save(state.lane_finishing, 0, simd.widen(finishing))
    simd.save(state.lane_dismissed, 0, dismissed)
    sum_up_lanes(state, frame, grain)
    state.counters[0].work += work


@inner_kernel
def _weigh_in_grains(data: AverageData, state: AverageState, frame: AverageFrame) -> int:
    """Choose the grain. List the rows' weights in it, and what the rows from each rank on pay at least.

    No query's bound exceeds that of the set left whole. A row pays for one more query unless it is finished.
    """
    rows = state.rows[frame.rows_at : frame.rows_at + frame.size]
    total = 0
    for rank in range(frame.size):
        total += data.weights[rows[rank]] * state.levels[frame.levels_at + rank]
    shift = int64(0)
    while total >> shift >= LANE_INFINITY:
        shift += 1
    state.grains_owed[frame.size] = 0
    for rank in range(frame.size - 1, -1, -1):
        state.grains[rank] = data.weights[rows[rank]] >> shift
        state.grains_owed[rank] = 0
        if not data.game.rules.stops_at_one_label and rank + frame.finishing < frame.size:
            state.grains_owed[rank] = state.grains_owed[rank + 1] + state.grains[rank + frame.finishing]
    return 1 << shift
