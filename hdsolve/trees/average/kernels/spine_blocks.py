"""What the multipliers of a set's spine bound say of its blocks."""

from hdsolve._jit.kernels import inner_kernel
from hdsolve.trees.average.kernels.layout import AverageBlock, AverageFrame, AverageState


@inner_kernel
def spine_bound(state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """The multipliers of a set bound each of its subsets, as if one step of the spine had been taken."""
    prices = state.prices[state.registers[0].top]
    rows_at = frame.sorted_rows_at + block.start
    total = -frame.spine_tail
    for at in range(rows_at, rows_at + block.size):
        total += prices[state.rows[at]]
    return (total + frame.spine_scale - 1) // frame.spine_scale - block.weight
