"""The last two levels of a tree for labels, without building any block.

One query is enough for a block only if it parts every two rows of unlike labels. The first few rows nearly
always hold a pair that it fails to part, and that pair rules out every other query that keeps it together. So
a block is refuted after a handful of rows and of mask operations, however large it is.

A special solver for depth two is MurTree's idea (Demirović and others), which counts; this one by pairs is ours.
"""

import numpy as np

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.cores import (
    absorb_child,
    add_to_core,
    first_untried,
    remember_core,
    start_core,
    together,
)
from hdsolve.trees.depth.lemmas import BY_CASES, BY_COUNT, cite, log_lemma
from hdsolve.trees.depth.state import NONE, BlockMark, DepthNode, DepthState, DepthStatus


@inner_kernel
def fits_two_levels(state: DepthState, level: int) -> bool:
    """Whether one more query finishes each block of a node's query. The node gets a plan, or a larger core."""
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    status: DepthStatus = stack.status[0]
    column = game.codes[node.query]
    status.stamp += 1
    stamp = status.stamp
    for i in range(node.start, node.start + node.size):
        row = stack.rows[i]
        mark: BlockMark = stack.outer_marks[column[np.uint32(row)]]
        if mark.stamp != stamp:
            mark.stamp = stamp
            mark.row = row
            mark.query = NONE
        elif mark.query == NONE and game.labels[mark.row] != game.labels[row]:
            node.code = column[row]
            mark.query = _finishing_query(state, level + 1, mark.row, int64(row))
            if mark.query == NONE:
                stack.counters[0].work += 2 * (i - node.start) + 10
                remember_core(state, level + 1)
                absorb_child(state, level)
                return False
    _write_plan(state, level, stamp)
    return True


@inner_kernel
def _write_plan(state: DepthState, level: int, stamp: int) -> None:
    node: DepthNode = state.stack.nodes[level]
    plan = state.stack.plan
    plan[node.plan_start] = node.query
    node.plan_end = node.plan_start + 1
    blocks = 0
    for code in range(FINISHED + 1, state.data.game.responses[node.query] + 1):
        mark: BlockMark = state.stack.outer_marks[code]
        if mark.stamp == stamp:
            blocks += 1
            if mark.query != NONE:
                plan[node.plan_end] = mark.query
                node.plan_end += 1
    # A query that splits nothing is left out.
    if blocks == 1:
        plan[node.plan_start] = plan[node.plan_start + 1]
        node.plan_end = node.plan_start + 1


@inner_kernel
def _finishing_query(state: DepthState, level: int, one: int, other: int) -> int:
    """The query that finishes the parent's current block, which holds the unlike rows given; else NONE."""
    stack = state.stack
    start_core(state, level)
    stack.nodes[level].depth = 1
    query = NONE
    while one != NONE:
        _absorb_pair(state, level, one, other)
        query = first_untried(state, level)
        if query == NONE:
            log_lemma(state, level, BY_CASES, stack.core_rows[:0])
            break
        one, other = _unparted_pair(state, level - 1, query)
    stack.counters[0].work += 5
    return query


@inner_kernel
def _absorb_pair(state: DepthState, level: int, one: int, other: int) -> None:
    """Two rows of unlike labels are a core for depth 0."""
    stack = state.stack
    add_to_core(state, level, one)
    for word in range(len(state.data.all_queries)):
        defeated = together(state, one, other, word)
        stack.core_masks[level, word] &= defeated
        stack.untried[level, word] &= ~defeated
    if stack.status[0].is_logging:
        stack.core_rows[0] = min(one, other)
        stack.core_rows[1] = max(one, other)
        stack.nodes[level + 1].depth = 0
        log_lemma(state, level + 1, BY_COUNT, stack.core_rows[:2])
        cite(state, level, stack.nodes[level + 1].lemma)


@inner_kernel
def _unparted_pair(state: DepthState, level: int, query: int) -> tuple[int, int]:
    """Two rows of unlike labels in a node's current block that a query keeps together; else NONE twice."""
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    status: DepthStatus = stack.status[0]
    outer_column = game.codes[node.query]
    inner_column = game.codes[query]
    outer_code = node.code
    status.stamp += 1
    stamp = status.stamp
    for i in range(node.start, node.start + node.size):
        row = int64(np.uint32(stack.rows[i]))
        if outer_column[row] != outer_code:
            continue
        mark: BlockMark = stack.inner_marks[inner_column[row]]
        if mark.stamp != stamp:
            mark.stamp = stamp
            mark.row = row
        elif game.labels[mark.row] != game.labels[row]:
            stack.counters[0].work += 2 * (i - node.start) + 10
            return mark.row, row
    stack.counters[0].work += 2 * node.size
    return NONE, NONE
