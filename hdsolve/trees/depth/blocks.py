"""Splitting a node's set by a query, and joining the plans of its blocks."""

import numpy as np

from hdsolve._jit.kernels import inner_kernel
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.counting import unlike_pairs
from hdsolve.trees.depth.layout import FRESH, LABEL_BINS, NONE, Work


@inner_kernel
def split(work: Work, level: int) -> None:
    """Lay out the blocks of a node's query. Rows keep their order, so a set has one spelling."""
    board, stack, node = work.board, work.stack, work.stack.nodes[level]
    rows, tally, column = stack.rows[node.at : node.at + node.count], stack.tally, board.codes[node.query]
    ends, end, node.blocks = stack.spare, node.top, 0
    for row in rows:
        place = board.labels[np.uint32(row)] & (LABEL_BINS - 1)
        tally[np.uint64(LABEL_BINS * column[np.uint32(row)] + place)] += 1
    for code in range(board.responses[node.query] + 1):
        count = 0
        for place in range(LABEL_BINS * code, LABEL_BINS * (code + 1)):
            count += tally[place]
        if count:
            pairs = unlike_pairs(work, code)
            if code != FINISHED:
                block = stack.blocks[level, node.blocks]
                block.code, block.at, block.count = code, end, count
                block.hardness = pairs if board.labelled else count
                ends[code] = end - node.top
                node.blocks += 1
                end += count
    for row in rows:
        code = column[np.uint32(row)]
        if code != FINISHED:
            stack.rows[node.top + ends[code]] = row
            ends[code] += 1
    stack.status[0].work += 4 * len(rows) + 2 * board.responses[node.query] + 20


@inner_kernel
def hardest_block(work: Work, level: int) -> int:
    """The block to search next: the likeliest to fail. NONE once all have plans."""
    blocks, chosen, hardest = work.stack.blocks[level], NONE, NONE
    for b in range(work.stack.nodes[level].blocks):
        if blocks[b].hardness > hardest:
            chosen, hardest = b, blocks[b].hardness
    return chosen


@inner_kernel
def open_block(work: Work, level: int, b: int) -> None:
    """Make a block the node's child. Its plan goes after those of the blocks before it."""
    node, child, block = work.stack.nodes[level], work.stack.nodes[level + 1], work.stack.blocks[level, b]
    node.block, node.code = b, block.code
    child.phase, child.at, child.count, child.depth = FRESH, block.at, block.count, node.depth - 1
    child.plan_at, child.top = node.plan_end, node.top + node.count


@inner_kernel
def close_block(work: Work, level: int) -> None:
    """Note where the child that fitted has left its plan."""
    node, child = work.stack.nodes[level], work.stack.nodes[level + 1]
    block = work.stack.blocks[level, node.block]
    block.hardness, block.plan_at, block.plan_end = NONE, child.plan_at, child.plan_end
    node.plan_end = child.plan_end


@inner_kernel
def join_plans(work: Work, level: int) -> None:
    """Put the node's query first, and its blocks' plans in the order of their codes."""
    stack, node, length = work.stack, work.stack.nodes[level], 1
    stack.spare[0] = node.query
    for b in range(node.blocks):
        for i in range(stack.blocks[level, b].plan_at, stack.blocks[level, b].plan_end):
            stack.spare[length] = stack.plan[i]
            length += 1
    for i in range(length):
        stack.plan[node.plan_at + i] = stack.spare[i]
