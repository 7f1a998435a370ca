"""The blocks of a set that has multipliers for the spine bound: what those say of each, and which goes first."""

from hdsolve._jit.kernels import inner_kernel
from hdsolve.trees.average.kernels.layout import NONE, AverageBlock, AverageFrame, AverageState


@inner_kernel
def spine_bound(state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """The multipliers of a set bound each of its subsets, as if one step of the spine had been taken."""
    prices = state.prices[state.registers[0].top]
    rows_at = frame.sorted_rows_at + block.start
    total = -frame.spine_tail
    for at in range(rows_at, rows_at + block.size):
        total += prices[state.rows[at]]
    return (total + frame.spine_scale - 1) // frame.spine_scale - block.weight


@inner_kernel
def choose_smallest_block(state: AverageState, frame: AverageFrame) -> int:
    """As `choose_block`, but the smallest block is asked for all that a refutation lacks.

    The multipliers are nearly tight for the block that stays on the spine, and weak for those that leave it. These
    are also cheaper to solve, and come up again below many other sets.
    """
    frame.block = NONE
    for at in range(frame.first_block, frame.end_block):
        block: AverageBlock = state.blocks[at]
        if block.plan_length == NONE and (frame.block == NONE or block.size < state.blocks[frame.block].size):
            frame.block = at
    return frame.beta - frame.query_bound
