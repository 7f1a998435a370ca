"""Splitting a node's set by a query, and joining the plans of its blocks."""

import numpy as np

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.partition import spread
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.counting import take_unlike_pairs
from hdsolve.trees.depth.state import FRESH, LABEL_BINS, NONE, DepthBlock, DepthNode, DepthState


@inner_kernel
def lay_out_blocks(state: DepthState, level: int) -> None:
    """Copy out the blocks of a node's query. Rows keep their order, so a set has one spelling in the cache.

    This is the model's `partition`, fused with the count of labels that says how hard each block is.
    """
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    rows = stack.rows[node.start : node.start + node.size]
    column = game.codes[node.query]
    sizes = stack.bin_sizes
    for row in rows:
        label_bin = game.labels[np.uint32(row)] & (LABEL_BINS - 1)
        sizes[np.uint64(LABEL_BINS * column[np.uint32(row)] + label_bin)] += 1

    ends = stack.block_ends
    placed = 0
    node.block_count = 0
    for code in range(game.responses[node.query] + 1):
        size = 0
        for place in range(LABEL_BINS * code, LABEL_BINS * (code + 1)):
            size += sizes[place]
        if size == 0:
            continue
        unlike_pairs = take_unlike_pairs(state, code)
        if code != FINISHED:
            block: DepthBlock = stack.blocks[level, node.block_count]
            block.code = code
            block.start = node.blocks_start + placed
            block.size = size
            block.hardness = unlike_pairs if game.rules.shared_labels else size
            node.block_count += 1
            ends[code] = placed
            placed += size

    for row in rows:
        row_code = column[np.uint32(row)]
        if row_code != FINISHED:
            stack.rows[node.blocks_start + ends[row_code]] = row
            ends[row_code] += 1
    stack.counters[0].work += 4 * len(rows) + 2 * game.responses[node.query] + 20


@inner_kernel
def spread_out_blocks(state: DepthState, level: int) -> None:
    """As `lay_out_blocks`, where cells may be uncertain."""
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    rows = stack.rows[node.start : node.start + node.size]
    target = stack.rows[node.blocks_start :]
    last_code = spread(game, node.query, rows, target, stack.spread_blocks)
    starts = stack.spread_blocks.starts
    node.block_count = 0
    for code in range(FINISHED + 1, last_code + 1):
        if starts[code] == starts[code + 1]:
            continue
        block: DepthBlock = stack.blocks[level, node.block_count]
        node.block_count += 1
        block.code = code
        block.start = node.blocks_start + starts[code]
        block.size = starts[code + 1] - starts[code]
        block.hardness = block.size
        if game.rules.shared_labels:
            for row in target[starts[code] : starts[code + 1]]:
                stack.bin_sizes[LABEL_BINS * code + game.labels[row] % LABEL_BINS] += 1
            block.hardness = take_unlike_pairs(state, int64(code))
    stack.counters[0].work += 6 * starts[last_code + 1] + 2 * last_code + 20


@inner_kernel
def leaves_set_whole(state: DepthState, level: int) -> bool:
    """Whether one block of a node's query is the node's own set."""
    node: DepthNode = state.stack.nodes[level]
    if node.block_count > 1 and state.data.game.rules.certain_cells:
        return False
    largest = 0
    for b in range(node.block_count):
        largest = max(largest, state.stack.blocks[level, b].size)
    return largest == node.size


@inner_kernel
def hardest_block(state: DepthState, level: int) -> int:
    """The block to search next: the likeliest to fail, by the fail-first principle. NONE once all have plans."""
    blocks = state.stack.blocks[level]
    chosen = NONE
    greatest_hardness = NONE
    for b in range(state.stack.nodes[level].block_count):
        if blocks[b].hardness > greatest_hardness:
            chosen = b
            greatest_hardness = blocks[b].hardness
    return chosen


@inner_kernel
def open_block(state: DepthState, level: int, b: int) -> None:
    """Make a block the node's child. Its plan goes after those of the blocks that were searched before it."""
    node: DepthNode = state.stack.nodes[level]
    child: DepthNode = state.stack.nodes[level + 1]
    block: DepthBlock = state.stack.blocks[level, b]
    node.block = b
    node.code = block.code
    child.phase = FRESH
    child.start = block.start
    child.size = block.size
    child.depth = node.depth - 1
    child.budget = node.budget - state.data.game.costs[node.query]
    child.plan_start = node.plan_end
    last: DepthBlock = state.stack.blocks[level, node.block_count - 1]
    child.blocks_start = last.start + last.size


@inner_kernel
def close_block(state: DepthState, level: int) -> None:
    """Note where the child that fitted has left its plan."""
    node: DepthNode = state.stack.nodes[level]
    child: DepthNode = state.stack.nodes[level + 1]
    block: DepthBlock = state.stack.blocks[level, node.block]
    block.hardness = NONE
    block.plan_start = child.plan_start
    block.plan_end = child.plan_end
    node.plan_end = child.plan_end
    node.cost = max(node.cost, state.data.game.costs[node.query] + child.cost)


@inner_kernel
def join_plans(state: DepthState, level: int) -> None:
    """Put the node's query first, and its blocks' plans in the order of their codes."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    joined = stack.joined_plan
    joined[0] = node.query
    length = 1
    for b in range(node.block_count):
        block: DepthBlock = stack.blocks[level, b]
        for i in range(block.plan_start, block.plan_end):
            joined[length] = stack.plan[i]
            length += 1
    for i in range(length):
        stack.plan[node.plan_start + i] = joined[i]
