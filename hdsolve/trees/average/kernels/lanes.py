"""What the two scans that take 64 queries at a time share.

A lane's bound leaves out the query itself, which costs the set's weight. It counts in *grains*, so that it fits
16 bits. Weights are rounded down to whole grains, which can only lower a bound.
"""

from hdsolve._jit.kernels import inner_kernel
from hdsolve._jit.simd import LANES
from hdsolve.trees.average.kernels.layout import AverageFrame, AverageState

LANE_INFINITY = 2**15 - 1


@inner_kernel
def lane_limit(frame: AverageFrame, grain: int) -> int:
    """The least bound of a lane whose query cannot beat beta."""
    return min(max(0, frame.beta - frame.weight + grain - 1) // grain, LANE_INFINITY)


@inner_kernel
def list_level_rises(state: AverageState, frame: AverageFrame) -> None:
    """List a rank once for each level that it lies below the rank before. The set's size ends the list."""
    count = 0
    for rank in range(1, frame.size):
        for _ in range(state.levels[frame.levels_at + rank] - state.levels[frame.levels_at + rank - 1]):
            state.level_rises[count] = rank
            count += 1
    state.level_rises[count] = frame.size


@inner_kernel
def sum_up_lanes(state: AverageState, frame: AverageFrame, grain: int) -> None:
    """Give the frame the largest branching and finishing of any lane, and the least bound that was dismissed."""
    branching = 1
    finishing = 1
    least = LANE_INFINITY
    for lane in range(LANES):
        branching = max(branching, state.lane_branching[lane])
        finishing = max(finishing, state.lane_finishing[lane])
        least = min(least, state.lane_dismissed[lane])
    frame.branching = min(frame.branching, branching)
    frame.finishing = min(frame.finishing, finishing)
    if least < LANE_INFINITY:
        frame.least_pruned = min(frame.least_pruned, frame.weight + least * grain)
    state.counters[0].simd_scans += 1
