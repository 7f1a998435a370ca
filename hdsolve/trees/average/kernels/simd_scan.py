"""The counting bounds of all queries on a small set, 64 queries at a time. The method is our own.

A row's rank in its block is the number of heavier rows with its code, found by comparing it with each. That is
quadratic in the set, but has no branch and no scattered store. Weights are rounded down so that sums fit 16
bits, which can only lower a bound.
"""

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.counting import capacity
from hdsolve.trees.average.kernels.layout import AverageData, AverageFrame, AverageState
from hdsolve.trees.average.kernels.options import offer_option

MOST_SIMD_ROWS = 255  # Ranks are bytes.
_LANE_INFINITY = 2**15 - 1


@inner_kernel
def fits_simd(data: AverageData, frame: AverageFrame) -> bool:
    return data.uses_simd and frame.size <= MOST_SIMD_ROWS and not data.game.rules.shared_labels


@inner_kernel
def scan_with_simd(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List the queries whose bounds are below beta, and give the frame its branching and finishing.

    A lane's bound leaves out the query itself, which costs the set's weight, and is shifted right by `shift`.
    """
    rows = state.rows
    tile = state.tile
    rises = state.level_rises
    size = frame.size
    shift = _weight_shift(data, state, frame)
    _list_level_rises(state, frame)
    rounded_up_beta = max(0, frame.beta - frame.weight + (1 << shift) - 1) >> shift
    limit = min(rounded_up_beta, _LANE_INFINITY)
    # A block of so many rows is the whole set, or does not fit the depth.
    too_large = min(size, capacity(data, frame) + 1)
    branching = simd.zeros()
    finishing = simd.zeros()
    least_gaps = simd.add(simd.widen(simd.zeros()), _LANE_INFINITY - limit)
    for first_query in range(0, data.stride, LANES):
        for i in range(size):
            codes = simd.load(data.padded_codes, rows[frame.rows_at + i] * data.stride + first_query)
            simd.save(tile, i * LANES, codes)
        survivors = simd.zeros()
        followers = simd.zeros()  # The survivors that are not the first of their blocks.
        top_rank = simd.zeros()
        bounds = simd.widen(simd.zeros())
        pairs = simd.widen(simd.zeros())
        for i in range(size):
            codes = simd.load(tile, i * LANES)
            rank = simd.zeros()
            for j in range(i):
                rank = simd.add(rank, simd.equal(codes, simd.load(tile, j * LANES)))
            survives = simd.unequal(codes, FINISHED)
            rank = simd.where(rank, survives)
            level = survives
            if data.game.rules.stops_at_one_label:
                # A row that is alone in its block needs no further query.
                level = simd.at_least(rank, 1)
                for j in range(i + 1, size):
                    level = simd.maximum(level, simd.equal(codes, simd.load(tile, j * LANES)))
            rise = 0
            while rises[rise] <= i:
                level = simd.add(level, simd.at_least(rank, int64(rises[rise])))
                rise += 1
            weight = data.weights[rows[frame.rows_at + i]] >> shift
            bounds = simd.add(bounds, simd.times(simd.widen(level), weight))
            pairs = simd.add(pairs, simd.widen(rank))
            top_rank = simd.maximum(top_rank, rank)
            followers = simd.add(followers, simd.at_least(rank, 1))
            survivors = simd.add(survivors, survives)
        branching = simd.maximum(branching, simd.subtract(survivors, followers))
        finished = simd.subtract(simd.add(simd.zeros(), size), survivors)
        finishing = simd.maximum(finishing, finished)
        is_hopeless = simd.where(simd.at_least(top_rank, too_large - 1), simd.at_least(survivors, 1))
        bounds = simd.maximum(bounds, simd.times(simd.widen(is_hopeless), _LANE_INFINITY))
        # Bounds below the limit wrap round to large gaps, so only pruned queries count here.
        least_gaps = simd.minimum(least_gaps, simd.subtract(bounds, limit))
        open_lanes = simd.bits_below(bounds, limit)
        if open_lanes:
            simd.save(state.lane_bounds, 0, bounds)
            simd.save(state.lane_pairs, 0, pairs)
            while open_lanes:
                lane = lowest_bit(open_lanes)
                open_lanes &= open_lanes - np.uint64(1)
                bound = frame.weight + (int64(state.lane_bounds[lane]) << shift)
                offer_option(state.options, frame, first_query + lane, bound, int64(state.lane_pairs[lane]))
    simd.save(state.lane_branching, 0, branching)
    simd.save(state.lane_finishing, 0, finishing)
    simd.save(state.lane_gaps, 0, least_gaps)
    _sum_up_lanes(state, frame, limit, shift)
    state.counters[0].simd_scans += 1
    state.counters[0].work += size * (size + 30) // 2 * (data.stride // LANES)


@inner_kernel
def _weight_shift(data: AverageData, state: AverageState, frame: AverageFrame) -> int:
    """How many bits the weights must lose. No query's bound exceeds that of the set left whole."""
    total = 0
    for rank in range(frame.size):
        total += data.weights[state.rows[frame.rows_at + rank]] * state.levels[frame.levels_at + rank]
    shift = int64(0)
    while total >> shift >= _LANE_INFINITY:
        shift += 1
    return shift


@inner_kernel
def _list_level_rises(state: AverageState, frame: AverageFrame) -> None:
    """List a rank once for each level that it lies below the rank before. The set's size ends the list."""
    count = 0
    for rank in range(1, frame.size):
        for _ in range(state.levels[frame.levels_at + rank] - state.levels[frame.levels_at + rank - 1]):
            state.level_rises[count] = rank
            count += 1
    state.level_rises[count] = frame.size


@inner_kernel
def _sum_up_lanes(state: AverageState, frame: AverageFrame, limit: int, shift: int) -> None:
    branching = 1
    finishing = 1
    gap = _LANE_INFINITY
    for lane in range(LANES):
        branching = max(branching, state.lane_branching[lane])
        finishing = max(finishing, state.lane_finishing[lane])
        gap = min(gap, state.lane_gaps[lane])
    frame.branching = branching
    frame.finishing = finishing
    if limit + gap < _LANE_INFINITY:
        frame.least_pruned = min(frame.least_pruned, frame.weight + ((limit + gap) << shift))
