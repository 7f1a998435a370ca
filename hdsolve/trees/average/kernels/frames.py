"""Opening a frame for a set, and finding its places on the stacks."""

from hdsolve._jit.kernels import inner_kernel
from hdsolve.trees.average.kernels.layout import (
    NO_NAME,
    NONE,
    UNLISTED,
    AverageBlock,
    AverageData,
    AverageFrame,
    AverageRegisters,
    AverageState,
)

# A plan without a useless query has fewer than two queries a row, counting guesses.
PLAN_ROOM_PER_ROW = 2


@inner_kernel
def block_plan_at(frame: AverageFrame, block: AverageBlock) -> int:
    return frame.block_plans_at + PLAN_ROOM_PER_ROW * block.start


@inner_kernel
def new_stamp(state: AverageState) -> int:
    """A stamp that no mark holds yet, which clears all marks at no cost."""
    registers: AverageRegisters = state.registers[0]
    registers.stamp += 1
    return registers.stamp


@inner_kernel
def open_frame(data: AverageData, state: AverageState, parent: AverageFrame, block: AverageBlock) -> bool:
    """Put a frame for a block of `parent` on the stack; False if there is no room.

    The caller then gives it its depth, its beam width, its beta, its lower bound and its attempt, and says if it
    is one-ply.
    """
    registers: AverageRegisters = state.registers[0]
    frame: AverageFrame = state.frames[registers.top + 1]
    _lay_out(frame, parent, block)
    if not _has_room(data, state, frame):
        return False
    registers.top += 1
    registers.serial += 1
    frame.serial = registers.serial
    frame.opened_at = state.counters[0].work
    frame.stage = UNLISTED
    frame.weight = block.weight
    frame.digest = block.digest
    frame.branching = parent.branching
    frame.finishing = parent.finishing
    frame.best = data.infinity
    frame.least_pruned = data.infinity
    frame.plan_length = NONE
    frame.query = NONE
    frame.cited_count = 0
    frame.has_cited = 0
    frame.lemma = NO_NAME
    frame.options_away = 0
    frame.spine_scale = NONE
    for i in range(frame.symmetry_count):
        state.symmetries[frame.symmetries_at + i] = state.symmetries[parent.symmetries_at + i]
    return True


@inner_kernel
def _lay_out(frame: AverageFrame, parent: AverageFrame, block: AverageBlock) -> None:
    """A frame's rows and plan are its block's, in its parent's ranges. All else follows those ranges."""
    frame.size = block.size
    frame.rows_at = parent.sorted_rows_at + block.start
    frame.plan_at = block_plan_at(parent, block)
    frame.sorted_rows_at = parent.sorted_rows_at + parent.size
    frame.levels_at = parent.levels_at + parent.size
    # One more, since a query that is given with a job may be useless.
    frame.block_plans_at = parent.block_plans_at + PLAN_ROOM_PER_ROW * parent.size + 1
    frame.symmetries_at = parent.symmetries_at + parent.symmetry_count
    frame.symmetry_count = parent.symmetry_count
    frame.first_option = parent.end_option
    frame.next_option = parent.end_option
    frame.end_option = parent.end_option
    frame.first_block = parent.end_block


@inner_kernel
def _has_room(data: AverageData, state: AverageState, frame: AverageFrame) -> bool:
    most_options = len(data.game.codes) + frame.size
    most_blocks = min(frame.size, len(state.block_by_code))
    return (
        frame.sorted_rows_at + frame.size <= len(state.rows)
        and frame.levels_at + frame.size <= len(state.levels)
        and frame.block_plans_at + PLAN_ROOM_PER_ROW * frame.size <= len(state.plans)
        and frame.symmetries_at + frame.symmetry_count <= len(state.symmetries)
        and frame.first_option + most_options <= len(state.options)
        and frame.first_block + most_blocks <= len(state.blocks)
    )
