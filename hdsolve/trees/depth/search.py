"""Does a set of rows fit in a depth? A depth-first search with its own stack, so that it runs in slices."""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.trees.depth.blocks import close_block, hardest_block, join_plans, open_block, split
from hdsolve.trees.depth.cores import absorb, absorb_recent, bit, close_cases, remember, start_core, together
from hdsolve.trees.depth.counting import overflows, rank_by_labels, rank_by_sizes
from hdsolve.trees.depth.last_levels import first_untried, two_levels
from hdsolve.trees.depth.layout import (
    CHOOSING,
    FAILED,
    FITS,
    FITTED,
    FRESH,
    LOG_WORDS,
    NONE,
    READY,
    REFUTED,
    SPLIT,
    WANTS_GROUP,
    Work,
)
from hdsolve.trees.depth.records import is_cached, recall, record

_LOOK_AHEAD_DEPTH = 2


@lean_kernel
def search(arrays: Work, until: int) -> None:
    """Run until the root is decided, a node wants its group, the log is full or the work is `until`."""
    work: Work = refer(arrays)
    status, nodes = work.stack.status[0], work.stack.nodes
    while status.work < until and status.logged < LOG_WORDS:
        level = status.level
        node = nodes[level]
        if node.phase == FRESH:
            node.phase = _enter(work, level)
        elif node.phase == READY:
            _prepare(work, level)
        elif node.phase == CHOOSING:
            node.phase = _try_next_query(work, level)
        elif node.phase == SPLIT:
            node.phase = _next_block(work, level)
        elif node.phase in (FITTED, FAILED):
            _publish(work, level)
        elif node.phase == WANTS_GROUP or level == status.root:
            return
        else:
            _return_to(work, level - 1)


@inner_kernel
def _is_forced(work: Work, level: int) -> bool:
    return bool(level == work.stack.status[0].root and work.stack.status[0].forced)


@inner_kernel
def _enter(work: Work, level: int) -> int:
    """Decide a node without trying a query, if that can be done."""
    board, stack, node = work.board, work.stack, work.stack.nodes[level]
    stack.status[0].work += 20
    if not board.finishing and _one_label(work, level):
        stack.plan[node.plan_at] = len(board.codes) + stack.rows[node.at]
        node.plan_end = node.plan_at + board.guess
        return FITS
    start_core(work, level)
    if overflows(work, level):
        return REFUTED
    if is_cached(work, node.depth, node.count):
        known = recall(work, level)
        if known != FRESH:
            return known
        start_core(work, level)
    if not board.labelled and node.count <= node.depth + board.capacity[0]:
        # Taking off one row a query is enough, so the first query that does will work.
        one, other = int64(stack.rows[node.at]), int64(stack.rows[node.at + board.capacity[0]])
        for word in range(len(board.everything)):
            stack.untried[level, word] &= ~together(work, one, other, word)
        return CHOOSING
    status = stack.status[0]
    under_group = status.grouped if level == status.root else stack.nodes[level - 1].symmetric
    return WANTS_GROUP if under_group and node.depth >= status.symmetric_depth else READY


@inner_kernel
def _one_label(work: Work, level: int) -> bool:
    node, rows, labels = work.stack.nodes[level], work.stack.rows, work.board.labels
    i = node.at + 1
    while i < node.at + node.count and labels[rows[i]] == labels[rows[node.at]]:
        i += 1
    return bool(i == node.at + node.count)


@inner_kernel
def _prepare(work: Work, level: int) -> None:
    """Strike out queries by the cheap bounds, and rank the rest where that pays."""
    board, node = work.board, work.stack.nodes[level]
    node.phase = CHOOSING
    if board.use_similar and board.use_cores:
        absorb_recent(work, level)
    if first_untried(work, level) == NONE:
        return
    if board.labelled and node.depth > 2:
        rank_by_labels(work, level)
        node.ranked = board.use_ranking
    elif not board.labelled and board.capacity[node.depth - 1] > 1:
        rank_by_sizes(work, level)
        node.ranked = board.use_ranking


@inner_kernel
def _next_query(work: Work, level: int) -> int:
    stack, chosen = work.stack, first_untried(work, level)
    if stack.nodes[level].ranked and chosen != NONE:
        for word in range(chosen >> 6, len(work.board.everything)):
            left = stack.untried[level, word]
            while left:
                x = 64 * word + lowest_bit(left)
                left &= left - np.uint64(1)
                chosen = x if stack.scores[level, x] < stack.scores[level, chosen] else chosen
                stack.status[0].work += 1
    return chosen


@inner_kernel
def _try_next_query(work: Work, level: int) -> int:
    board, stack, node = work.board, work.stack, work.stack.nodes[level]
    forced, node.query = _is_forced(work, level), _next_query(work, level)
    if node.query == NONE:
        return FAILED
    stack.untried[level, node.query >> 6] ^= bit(node.query)
    if board.labelled and board.use_last_levels and node.depth == 2 and not forced:
        return FITTED if two_levels(work, level) else CHOOSING
    split(work, level)
    node.plan_end, node.block = node.plan_at + 1, NONE
    # A query that leaves the set as it is fails with any other, whose core it keeps together.
    return SPLIT if forced or node.blocks != 1 or stack.blocks[level, 0].count < node.count else CHOOSING


@inner_kernel
def _next_block(work: Work, level: int) -> int:
    """Descend to the hardest block without a plan, or to a lesser one that the cache knows to fail."""
    blocks, node, chosen = work.stack.blocks[level], work.stack.nodes[level], hardest_block(work, level)
    if chosen == NONE:
        join_plans(work, level)
        return FITTED
    for b in range(node.blocks if node.block == NONE and node.depth > _LOOK_AHEAD_DEPTH else 0):
        if b != chosen and blocks[b].hardness and is_cached(work, node.depth - 1, blocks[b].count):
            open_block(work, level, b)
            if recall(work, level + 1) == REFUTED:
                chosen = b
                break
    open_block(work, level, chosen)
    work.stack.status[0].level = level + 1
    return SPLIT


@inner_kernel
def _return_to(work: Work, level: int) -> None:
    work.stack.status[0].level = level
    if work.stack.nodes[level + 1].phase == REFUTED:
        remember(work, level + 1)
        absorb(work, level)
        work.stack.nodes[level].phase = CHOOSING
    else:
        close_block(work, level)


@inner_kernel
def _publish(work: Work, level: int) -> None:
    """What a node with a forced query finds is not true of its set, so it answers with its block's lemma."""
    node = work.stack.nodes[level]
    node.phase = FITS if node.phase == FITTED else REFUTED
    if _is_forced(work, level):
        node.lemma = work.stack.children[level, 0]
        return
    if node.phase == REFUTED:
        close_cases(work, level)
    if is_cached(work, node.depth, node.count):
        record(work, level)
