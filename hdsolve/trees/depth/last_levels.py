"""The last two levels of a tree for labels, without building any block.

One query is enough for a block only if it parts every two rows of unlike labels. The first few rows nearly
always hold a pair that it fails to part, and that pair rules out every other query that keeps it together. So
a block is refuted after a handful of rows and of mask operations, however large it is.
"""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.depth.cores import absorb, add_row, conclude, remember, start_core, together
from hdsolve.trees.depth.layout import CASES, COUNT, NONE, Work

_SEEN, _ROW, _QUERY = 0, 1, 2


@inner_kernel
def first_untried(work: Work, level: int) -> int:
    for word in range(len(work.board.everything)):
        if work.stack.untried[level, word]:
            return int(64 * word + lowest_bit(work.stack.untried[level, word]))
    return NONE


@inner_kernel
def two_levels(work: Work, level: int) -> bool:
    """Whether one more query finishes each block of a node's query. The node gets a plan, or a core."""
    board, stack, node, status = work.board, work.stack, work.stack.nodes[level], work.stack.status[0]
    column, marks = board.codes[node.query], stack.marks[0]
    status.stamp += 1
    stamp = status.stamp
    for i in range(node.at, node.at + node.count):
        row = stack.rows[i]
        mark = marks[column[np.uint32(row)]]
        if mark[_SEEN] != stamp:
            mark[_SEEN], mark[_ROW], mark[_QUERY] = stamp, row, NONE
        elif mark[_QUERY] == NONE and board.labels[mark[_ROW]] != board.labels[row]:
            node.code = column[row]
            mark[_QUERY] = _one_level(work, level + 1, mark[_ROW], int64(row))
            if mark[_QUERY] == NONE:
                status.work += 2 * (i - node.at) + 10
                remember(work, level + 1)
                absorb(work, level)
                return False
    _write_plan(work, level, stamp)
    return True


@inner_kernel
def _write_plan(work: Work, level: int, stamp: int) -> None:
    node, plan, marks = work.stack.nodes[level], work.stack.plan, work.stack.marks[0]
    plan[node.plan_at], node.plan_end, blocks = node.query, node.plan_at + 1, 0
    for code in range(1, work.board.responses[node.query] + 1):
        blocks += marks[code, _SEEN] == stamp
        if marks[code, _SEEN] == stamp and marks[code, _QUERY] != NONE:
            plan[node.plan_end] = marks[code, _QUERY]
            node.plan_end += 1
    if blocks == 1:
        plan[node.plan_at], node.plan_end = plan[node.plan_at + 1], node.plan_at + 1


@inner_kernel
def _one_level(work: Work, level: int, one: int, other: int) -> int:
    """The query that finishes the parent's current block, which holds the unlike rows given; else NONE."""
    stack, node = work.stack, work.stack.nodes[level]
    start_core(work, level)
    node.depth, query = 1, 0
    while one != NONE:
        _absorb_pair(work, level, one, other)
        query = first_untried(work, level)
        if query == NONE:
            conclude(work, level, CASES, int64(0), int64(0))
            break
        one, other = _unparted_pair(work, level - 1, query)
    stack.status[0].work += 5
    return query


@inner_kernel
def _absorb_pair(work: Work, level: int, one: int, other: int) -> None:
    stack, node = work.stack, work.stack.nodes[level]
    add_row(work, level, one)
    for word in range(len(work.board.everything)):
        mask = together(work, one, other, word)
        stack.whole[level, word] &= mask
        stack.untried[level, word] &= ~mask
    if stack.status[0].logging:
        at = len(stack.rows) - 2
        stack.rows[at], stack.rows[at + 1], stack.nodes[level + 1].depth = min(one, other), max(one, other), 0
        conclude(work, level + 1, COUNT, at, int64(2))
        stack.children[level, node.children] = stack.nodes[level + 1].lemma
        node.children += 1


@inner_kernel
def _unparted_pair(work: Work, level: int, query: int) -> tuple[int, int]:
    """Two rows of unlike labels in a node's current block that a query keeps together."""
    board, stack, node, status = work.board, work.stack, work.stack.nodes[level], work.stack.status[0]
    outer, inner, marks, code = board.codes[node.query], board.codes[query], stack.marks[1], node.code
    status.stamp += 1
    stamp = status.stamp
    for i in range(node.at, node.at + node.count):
        row = int64(np.uint32(stack.rows[i]))
        if outer[row] == code:
            mark = marks[inner[row]]
            if mark[_SEEN] != stamp:
                mark[_SEEN], mark[_ROW] = stamp, row
            elif board.labels[mark[_ROW]] != board.labels[row]:
                status.work += 2 * (i - node.at) + 10
                return mark[_ROW], row
    status.work += 2 * node.count
    return NONE, NONE
