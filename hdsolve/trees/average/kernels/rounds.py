"""Which block of a query to search next, and for how much. The rounds are our own.

To refute a query, its blocks' bounds must rise by some amount in all. The cost of raising one grows steeply with
the rise and with the block's size. So each round goes through all the blocks for what is cheap, the smallest first,
before the next round asks more of any.

A set with a spine bound has only the last round, and takes that from the smallest block up too. Its multipliers are
nearly tight for the block that stays on the spine, and weak for those that leave it. These are also cheaper to solve,
and come up again below many other sets.
"""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.average.kernels.layout import (
    FINISHERS_ROUND,
    FULL_ROUND,
    NONE,
    ONE_PLY_ROUND,
    SHARES_ROUND,
    UNSORTED,
    AverageBlock,
    AverageData,
    AverageFrame,
    AverageState,
)
from hdsolve.trees.average.kernels.sorting import sort_descending

_MOST_ROWS_FOR_FINISHERS_ROUND = 64


@inner_kernel
def choose_block(data: AverageData, state: AverageState, frame: AverageFrame) -> int:
    """Set `frame.block` to the next block to search, or NONE; return by how much its bound should rise."""
    if frame.round == UNSORTED:
        _sort_unsolved(state, frame)
        _start_round(data, state, frame, int64(FINISHERS_ROUND))
    while frame.turn < frame.unsolved_count or frame.round < FULL_ROUND:
        if frame.turn == frame.unsolved_count:
            _start_round(data, state, frame, frame.round + 1)
            continue
        # The last round solves blocks, and the largest is the likeliest to make that needless.
        is_largest_first = frame.round == FULL_ROUND and frame.spine_scale <= 0
        place = frame.turn if is_largest_first else frame.unsolved_count - 1 - frame.turn
        frame.turn += 1
        frame.block = state.unsolved[frame.first_block + place]
        block: AverageBlock = state.blocks[frame.block]
        if block.plan_length != NONE or block.is_away:
            continue
        rise = _rise_to_ask(state, frame, block)
        frame.waiting_weight -= block.weight
        if rise > 0:
            return rise
    frame.block = NONE
    return 0


@inner_kernel
def _sort_unsolved(state: AverageState, frame: AverageFrame) -> None:
    """List the blocks that have no plan, the largest first."""
    keys = state.block_keys
    blocks = frame.end_block - frame.first_block
    count = int64(0)
    # Each key holds a block's size, and below it the block's place.
    for i in range(blocks):
        block: AverageBlock = state.blocks[frame.first_block + i]
        if block.plan_length == NONE:
            keys[count] = (block.size << 32) + i
            count += 1
    sort_descending(keys, count)
    for place in range(count):
        state.unsolved[frame.first_block + place] = frame.first_block + (keys[place] & 0xFFFFFFFF)
    frame.unsolved_count = count


@inner_kernel
def _start_round(data: AverageData, state: AverageState, frame: AverageFrame, earliest: int) -> None:
    """Go to the first round from `earliest` on that is in use."""
    frame.turn = 0
    frame.waiting_weight = 0
    waiting = 0
    for at in range(frame.first_block, frame.first_block + frame.unsolved_count):
        block: AverageBlock = state.blocks[state.unsolved[at]]
        if block.plan_length == NONE:
            frame.waiting_weight += block.weight
            waiting += 1
    if frame.beam_width > 0 or frame.spine_scale > 0 or waiting <= 1:
        frame.round = FULL_ROUND
    elif earliest <= FINISHERS_ROUND and data.uses_finishers:
        frame.round = FINISHERS_ROUND
    elif earliest <= ONE_PLY_ROUND and data.uses_one_ply:
        frame.round = ONE_PLY_ROUND
    elif earliest <= SHARES_ROUND and data.uses_shares:
        frame.round = SHARES_ROUND
    else:
        frame.round = FULL_ROUND


@inner_kernel
def _rise_to_ask(state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """It is 0 or less if the round passes the block by."""
    lack = frame.beta - frame.query_bound
    if frame.round == FINISHERS_ROUND:
        # Only a query that finishes a row can cost less than two queries a row.
        return 2 * block.weight - block.value if block.size <= _MOST_ROWS_FOR_FINISHERS_ROUND else 0
    if frame.round == ONE_PLY_ROUND and block.was_scanned:
        return 0
    if frame.round != SHARES_ROUND or block.weight >= frame.waiting_weight:
        return lack
    state.counters[0].shares_asked += 1
    return min(lack, 1 + int(lack * (block.weight / frame.waiting_weight)))
