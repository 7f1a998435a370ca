"""Does a set of rows fit in a depth, or in a budget?

It is a depth-first AND/OR search with its own stack, so that it runs in slices.
"""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.model.masks import WORD_BITS, bit_of, word_of
from hdsolve.model.partition import is_done
from hdsolve.trees.depth.blocks import (
    close_block,
    hardest_block,
    join_plans,
    lay_out_blocks,
    leaves_set_whole,
    open_block,
    spread_out_blocks,
)
from hdsolve.trees.depth.budgets import (
    affordable_depth,
    can_guess_all,
    finish_core_and_need,
    strike_dear_queries,
)
from hdsolve.trees.depth.cores import (
    absorb_child,
    absorb_handed,
    absorb_recent,
    finish_core,
    first_untried,
    remember_core,
    start_core,
    together,
)
from hdsolve.trees.depth.cost_counting import is_over_budget, rank_by_costs
from hdsolve.trees.depth.counting import is_overfull, rank_by_labels, rank_by_sizes
from hdsolve.trees.depth.covering import is_too_dear_to_cover
from hdsolve.trees.depth.last_levels import fits_two_levels
from hdsolve.trees.depth.parting import has_parting_query
from hdsolve.trees.depth.records import is_worth_caching, look_up, store_finding
from hdsolve.trees.depth.spine import best_of_spine, is_on_spine
from hdsolve.trees.depth.state import (
    CHOOSING,
    FITS,
    FOUND_PLAN,
    FRESH,
    LOG_WORDS,
    NONE,
    OUT_OF_QUERIES,
    OVERGROWN,
    READY,
    REFUTED,
    SPLIT,
    TWO_LEVEL_BLOCKS,
    WANTS_GROUP,
    DepthBlock,
    DepthCounters,
    DepthNode,
    DepthState,
    DepthStatus,
)

# From this depth up, a node looks all its blocks up in the cache before it searches one.
_LOOK_AHEAD_DEPTH = 3
# A spine may be thousands of queries long. Its nodes of so many cells are ranked only once a query has failed.
_DEAR_RANKING_CELLS = 2**15


@lean_kernel
def search(arrays: DepthState, work_limit: int) -> None:
    """Run until the root is decided, a node wants its group, the log is full or the work reaches its limit."""
    state: DepthState = refer(arrays)
    status: DepthStatus = state.stack.status[0]
    counters: DepthCounters = state.stack.counters[0]
    if status.handed_cores:
        absorb_handed(state, status.handed_level)
        status.handed_cores = 0
    while counters.work < work_limit and status.log_length < LOG_WORDS:
        level = status.level
        node: DepthNode = state.stack.nodes[level]
        if node.phase == FRESH:
            node.phase = _enter(state, level)
        elif node.phase == READY:
            _prepare(state, level)
            node.phase = CHOOSING
        elif node.phase == CHOOSING:
            node.phase = _try_next_query(state, level)
        elif node.phase == SPLIT:
            node.phase = _next_block(state, level)
        elif node.phase in (FOUND_PLAN, OUT_OF_QUERIES):
            _publish(state, level)
        elif node.phase in (WANTS_GROUP, OVERGROWN) or level == status.root_level:
            return
        else:
            _return_to(state, level - 1)


@inner_kernel
def _is_forced(state: DepthState, level: int) -> bool:
    status: DepthStatus = state.stack.status[0]
    return bool(level == status.root_level and status.is_forced)


@inner_kernel
def _enter(state: DepthState, level: int) -> int:
    """Decide a node without trying a query, if that can be done."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    stack.counters[0].work += 20
    stack.counters[0].nodes += 1
    rows = stack.rows[node.start : node.start + node.size]
    if data.game.rules.has_guesses:
        if node.size == 1 or (data.has_budgets and can_guess_all(state, level)):
            _guess_all(state, level)
            return FITS
    elif is_done(data.game, rows):
        node.plan_end = node.plan_start
        node.cost = 0
        return FITS

    start_core(state, level)
    must_part = data.use_parting and node.depth > 0 and data.capacity[node.depth - 1] == 1
    # Parting finds a closer core than counting does.
    if not must_part:
        is_too_many = is_over_budget(state, level) if data.has_budgets else is_overfull(state, level)
        if is_too_many:
            return REFUTED
    if is_worth_caching(state, node.depth, node.size):
        known = look_up(state, level)
        if known != FRESH:
            stack.counters[0].cache_hits += 1
            return known
        # The look-up may have left a core that turned out to be of no use.
        start_core(state, level)
    if must_part:
        return _decide_by_parting(state, level)
    if data.use_covering and is_too_dear_to_cover(state, level):
        return REFUTED

    is_simple = not (data.has_budgets or data.game.rules.shared_labels)
    if is_simple and node.size <= node.depth + data.capacity[0]:
        # Taking off one row a query is enough, so any query that parts two rows, or finishes one, will work.
        one = int64(rows[0])
        other = int64(rows[data.capacity[0]])
        for word in range(len(data.all_queries)):
            stack.untried[level, word] &= ~together(state, one, other, word)
        return CHOOSING

    status: DepthStatus = stack.status[0]
    may_be_symmetric = status.has_group if level == status.root_level else stack.nodes[level - 1].is_symmetric
    if may_be_symmetric and _queries_left(state, level) >= status.symmetric_depth:
        return WANTS_GROUP
    return READY


@inner_kernel
def _decide_by_parting(state: DepthState, level: int) -> int:
    node: DepthNode = state.stack.nodes[level]
    state.stack.counters[0].partings += 1
    node.phase = FITS if has_parting_query(state, level) else REFUTED
    if is_worth_caching(state, node.depth, node.size):
        store_finding(state, level)
    return node.phase


@inner_kernel
def _queries_left(state: DepthState, level: int) -> int:
    node: DepthNode = state.stack.nodes[level]
    return affordable_depth(state, level) if state.data.has_budgets else node.depth


@inner_kernel
def _guess_all(state: DepthState, level: int) -> None:
    stack = state.stack
    game = state.data.game
    node: DepthNode = stack.nodes[level]
    for i in range(node.size):
        stack.plan[node.plan_start + i] = len(game.codes) + stack.rows[node.start + i]
    node.plan_end = node.plan_start + node.size
    node.cost = (node.size - 1) * game.costs[len(game.codes)]


@inner_kernel
def _prepare(state: DepthState, level: int) -> None:
    """Strike out queries by the cheap bounds, and rank the rest where that pays."""
    data = state.data
    node: DepthNode = state.stack.nodes[level]
    if data.has_budgets:
        strike_dear_queries(state, level)
        if first_untried(state, level) == NONE:
            return
    if data.use_similar and data.use_cores:
        absorb_recent(state, level)
    if first_untried(state, level) == NONE:
        return
    if data.has_budgets:
        rank_by_costs(state, level)
        node.is_ranked = data.use_ranking
    elif node.size * len(data.game.codes) >= _DEAR_RANKING_CELLS and is_on_spine(state, level):
        node.is_ranking_due = True
    else:
        _rank(state, level)


@inner_kernel
def _rank(state: DepthState, level: int) -> None:
    """Rank the queries of a node without a budget."""
    data = state.data
    node: DepthNode = state.stack.nodes[level]
    node.is_ranking_due = False
    if data.game.rules.shared_labels:
        if node.depth > 2:
            rank_by_labels(state, level)
            node.is_ranked = data.use_ranking
    elif data.capacity[node.depth - 1] > 1:
        rank_by_sizes(state, level)
        node.is_ranked = data.use_ranking


@inner_kernel
def _best_untried(state: DepthState, level: int) -> int:
    stack = state.stack
    best = first_untried(state, level)
    if best == NONE:
        return best
    if is_on_spine(state, level):
        favourite = best_of_spine(state, level)
        if favourite != NONE:
            return favourite
    if not stack.nodes[level].is_ranked:
        return best
    for word in range(word_of(best), len(state.data.all_queries)):
        unseen = stack.untried[level, word]
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            if stack.scores[level, query] < stack.scores[level, best]:
                best = query
            stack.counters[0].work += 1
    return best


@inner_kernel
def _try_next_query(state: DepthState, level: int) -> int:
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    if node.is_ranking_due and node.tries > 0:
        _rank(state, level)
    node.query = _best_untried(state, level)
    if node.query == NONE:
        return OUT_OF_QUERIES
    stack.untried[level, word_of(node.query)] ^= bit_of(node.query)
    stack.counters[0].queries_tried += 1
    if node.tries == 0:
        node.work_before = stack.counters[0].work
    node.tries += 1
    is_forced = _is_forced(state, level)
    is_last_but_one = data.use_last_levels and data.game.rules.shared_labels and node.depth == 2
    if is_last_but_one and not is_forced and data.game.responses[node.query] <= TWO_LEVEL_BLOCKS:
        return FOUND_PLAN if fits_two_levels(state, level) else CHOOSING

    if data.game.rules.certain_cells:
        lay_out_blocks(state, level)
    else:
        spread_out_blocks(state, level)
    node.cost = data.game.costs[node.query]
    node.plan_end = node.plan_start + 1
    node.block = NONE
    # A query that may leave the set as it is keeps any core together. So no query is asked twice on a path.
    return CHOOSING if leaves_set_whole(state, level) and not is_forced else SPLIT


@inner_kernel
def _next_block(state: DepthState, level: int) -> int:
    """Descend to the hardest block without a plan, or to a lesser one that the cache knows to fail."""
    node: DepthNode = state.stack.nodes[level]
    if node.plan_end > state.data.longest_plan and not state.data.game.rules.certain_cells:
        return OVERGROWN
    chosen = hardest_block(state, level)
    if chosen == NONE:
        join_plans(state, level)
        return FOUND_PLAN
    # Game programs call this look ahead an enhanced transposition cutoff.
    if node.block == NONE and node.depth >= _LOOK_AHEAD_DEPTH:
        for b in range(node.block_count):
            block: DepthBlock = state.stack.blocks[level, b]
            if b != chosen and block.hardness > 0 and is_worth_caching(state, node.depth - 1, block.size):
                open_block(state, level, b)
                if look_up(state, level + 1) == REFUTED:
                    chosen = b
                    break
    open_block(state, level, chosen)
    state.stack.status[0].level = level + 1
    return SPLIT


@inner_kernel
def _return_to(state: DepthState, level: int) -> None:
    """Hand a node the finding of its child."""
    state.stack.status[0].level = level
    if state.stack.nodes[level + 1].phase == REFUTED:
        remember_core(state, level + 1)
        absorb_child(state, level)
        state.stack.nodes[level].phase = CHOOSING
    else:
        close_block(state, level)


@inner_kernel
def _publish(state: DepthState, level: int) -> None:
    """Log and cache what a node has found."""
    node: DepthNode = state.stack.nodes[level]
    node.phase = FITS if node.phase == FOUND_PLAN else REFUTED
    if _is_forced(state, level):
        # What it finds is not true of its set, so it answers with the lemma of the block that failed.
        node.lemma = state.stack.citations[level, 0]
        child: DepthNode = state.stack.nodes[level + 1]
        node.need = node.budget - child.budget + child.need
        return
    if node.phase == REFUTED and state.data.has_budgets:
        finish_core_and_need(state, level)
    elif node.phase == REFUTED:
        finish_core(state, level)
    if is_worth_caching(state, node.depth, node.size):
        store_finding(state, level)
