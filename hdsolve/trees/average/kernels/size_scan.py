"""The counting bounds of all queries on a set of rows of equal weight, 64 queries at a time.

A bound then depends only on the sizes of the blocks. Those take one pass over the set for each code, which beats
the comparison of all pairs once the set has many more rows than the queries have responses.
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

MOST_SIZED_CODES = 256
_MOST_BYTE = 255
_ROWS_PER_CODE = 2


@inner_kernel
def fits_size_scan(data: AverageData, state: AverageState, frame: AverageFrame) -> bool:
    if not data.uses_size_scan or data.game.rules.shared_labels or data.branching >= MOST_SIZED_CODES:
        return False
    if frame.size <= min(_ROWS_PER_CODE * data.branching, _MOST_BYTE):
        return False
    heaviest = data.weights[state.rows[frame.rows_at]]
    lightest = data.weights[state.rows[frame.rows_at + frame.size - 1]]
    deepest = state.levels[frame.levels_at + frame.size - 1]
    return bool(heaviest == lightest > 0 and deepest * frame.size < LANE_INFINITY)


@inner_kernel
def scan_by_sizes(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List the queries whose bounds are below beta, and give the frame its branching and finishing."""
    rises = state.level_rises
    size = frame.size
    grain = data.weights[state.rows[frame.rows_at]]
    list_level_rises(state, frame)
    # A block of so many rows is the whole set, or does not fit the depth.
    too_large = min(size, capacity(data, frame) + 1)
    nothing = simd.widen(simd.zeros())
    branching = nothing
    finishing = nothing
    dismissed = simd.add(nothing, LANE_INFINITY)
    for first_query in range(0, data.stride, LANES):
        _count_codes(data, state, frame, int64(first_query))
        finishing = simd.maximum(finishing, simd.load(state.lane_sizes, FINISHED * LANES))
        bounds = nothing
        blocks = nothing
        largest = nothing
        for code in range(FINISHED + 1, data.branching + 1):
            sizes = simd.load(state.lane_sizes, code * LANES)
            blocks = simd.add(blocks, simd.minimum(sizes, 1))
            largest = simd.maximum(largest, sizes)
            bounds = simd.add(bounds, sizes)
            if data.game.rules.stops_at_one_label:
                # A row that is alone in its block needs no further query.
                bounds = simd.subtract(bounds, simd.widen(simd.equal(sizes, 1)))
            rise = 0
            while rises[rise] < size:
                rank = int64(rises[rise])
                bounds = simd.add(bounds, simd.subtract(simd.maximum(sizes, rank), rank))
                rise += 1
        branching = simd.maximum(branching, blocks)
        is_hopeless = simd.at_least(largest, too_large)
        bounds = simd.maximum(bounds, simd.times(simd.widen(is_hopeless), LANE_INFINITY))
        limit = lane_limit(frame, grain)
        is_open = simd.less(bounds, limit)
        dismissed = simd.minimum(
            dismissed, simd.maximum(bounds, simd.times(simd.widen(is_open), LANE_INFINITY))
        )
        open_lanes = simd.bits_below(bounds, limit)
        simd.save(state.lane_bounds, 0, bounds)
        while open_lanes:
            lane = lowest_bit(open_lanes)
            open_lanes &= open_lanes - np.uint64(1)
            bound = frame.weight + int64(state.lane_bounds[lane]) * grain
            offer_option(state.options, frame, first_query + lane, bound, _pairs_together(data, state, lane))
    simd.save(state.lane_branching, 0, branching)
    simd.save(state.lane_finishing, 0, finishing)
    simd.save(state.lane_dismissed, 0, dismissed)
    sum_up_lanes(state, frame, grain)
    state.counters[0].size_scans += 1
    state.counters[0].work += (size + 10) * (data.branching + 3) * (data.stride // LANES)


@inner_kernel
def _count_codes(data: AverageData, state: AverageState, frame: AverageFrame, first_query: int) -> None:
    """Fill `lane_sizes`. The rows are taken so few at a time that their counts fit bytes."""
    tile = state.tile
    for code in range(data.branching + 1):
        simd.save(state.lane_sizes, code * LANES, simd.widen(simd.zeros()))
    for start in range(0, frame.size, _MOST_BYTE):
        count = min(_MOST_BYTE, frame.size - start)
        for i in range(count):
            row = state.rows[frame.rows_at + start + i]
            simd.save(tile, i * LANES, simd.load(data.padded_codes, row * data.stride + first_query))
        for code in range(data.branching + 1):
            matches = simd.zeros()
            for i in range(count):
                matches = simd.add(matches, simd.equal(simd.load(tile, i * LANES), code))
            sizes = simd.load(state.lane_sizes, code * LANES)
            simd.save(state.lane_sizes, code * LANES, simd.add(sizes, simd.widen(matches)))


@inner_kernel
def _pairs_together(data: AverageData, state: AverageState, lane: int) -> int:
    pairs = int64(0)
    for code in range(FINISHED + 1, data.branching + 1):
        size = int64(state.lane_sizes[code * LANES + lane])
        pairs += size * (size - 1)
    state.counters[0].work += 15 + data.branching
    return pairs // 2
