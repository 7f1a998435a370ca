"""Counting and ranking for nodes with budgets.

The capacities of `counting` say how many queries some path must ask. Those all differ, so the path costs at
least as much as the cheapest so many. Overlapping blocks only make a set harder, provided that no two of the
counted rows can end in one leaf. Ranking by information for its cost is the usual rule of test sequencing.
"""

import math

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.masks import bit_of, word_of
from hdsolve.model.partition import set_mask
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.budgets import affordable_depth
from hdsolve.trees.depth.counting import SMALL_CORE, refute_by_count, take_unlike_pairs
from hdsolve.trees.depth.data import ENDLESS
from hdsolve.trees.depth.state import LABEL_BINS, DepthNode, DepthState

# A score is a logarithm in fixed point, shifted so that it is positive.
_SCORE_SCALE = 2.0**30
_SCORE_SHIFT = 64.0
_LEAST_GAIN = 1e-9


@inner_kernel
def is_over_budget(state: DepthState, level: int) -> bool:
    """Whether a node has more labels than the queries that it can pay for have room for."""
    data = state.data
    node: DepthNode = state.stack.nodes[level]
    if not data.use_counting:
        return False
    depth = affordable_depth(state, level)
    room = data.capacity[depth]
    if min(node.size, data.label_count) <= room:
        return False
    if data.is_capped and depth == node.depth:
        node.need = ENDLESS
    elif depth > 0 or data.game.rules.unit_cost:
        node.need = data.path_costs[depth + 1]
    else:
        # The cheapest query that parts two rows is a better bound, and nearly as quick to find.
        return False
    return node.need > node.budget and refute_by_count(state, level, int64(room))


@inner_kernel
def rank_by_costs(state: DepthState, level: int) -> None:
    """Score queries by their gain for their cost. Strike out the useless, and those that leave too many rows."""
    data = state.data
    game = data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    rows = stack.rows[node.start : node.start + node.size]
    may_count = data.use_counting and not game.rules.shared_labels
    for row in rows:
        may_count &= data.is_countable[row]
        stack.bin_sizes[game.labels[row] % LABEL_BINS] += 1
    unlike_pairs = take_unlike_pairs(state, int64(FINISHED))
    hardness = unlike_pairs if game.rules.shared_labels else len(rows)

    most_blocks = 0
    most_finished = 0
    for query in range(len(game.codes)):
        if not (may_count or stack.untried[level, word_of(query)] & bit_of(query)):
            continue
        _count_blocks(state, int64(query), rows)
        most_finished = max(most_finished, _size_of_block(state, int64(FINISHED)))
        take_unlike_pairs(state, int64(FINISHED))
        blocks, largest, hardness_left = _take_blocks(state, int64(query))
        most_blocks = max(most_blocks, blocks)
        stack.largest_blocks[query] = largest
        if largest == len(rows):
            stack.untried[level, word_of(query)] &= ~bit_of(query)
        gain = max(math.log((hardness + 1) / (hardness_left + 1)), _LEAST_GAIN)
        stack.scores[level, query] = int(_SCORE_SCALE * (_SCORE_SHIFT + math.log(game.costs[query] / gain)))
        stack.counters[0].work += 2 * len(rows) + 8 * game.responses[query] + 30
    if may_count:
        _fill_block_needs(state, level, most_blocks, most_finished)
        _strike_by_block_needs(state, level)


@inner_kernel
def _count_blocks(state: DepthState, query: int, rows: Array) -> None:
    """Count a query's blocks in `bin_sizes`, a row with an uncertain cell in each that it allows."""
    game = state.data.game
    sizes = state.stack.bin_sizes
    column = game.codes[query]
    for row in rows:
        label_bin = game.labels[np.uint32(row)] & (LABEL_BINS - 1)
        sizes[np.uint64(LABEL_BINS * column[np.uint32(row)] + label_bin)] += 1
    first_set = game.responses[query] + 1
    for code in range(first_set, first_set + game.set_masks.shape[1]):
        blocks = set_mask(game, query, code)
        while blocks:
            block = lowest_bit(blocks) + 1
            blocks &= blocks - np.uint64(1)
            for label_bin in range(LABEL_BINS):
                sizes[LABEL_BINS * block + label_bin] += sizes[LABEL_BINS * code + label_bin]
        for label_bin in range(LABEL_BINS):
            sizes[LABEL_BINS * code + label_bin] = 0


@inner_kernel
def _size_of_block(state: DepthState, code: int) -> int:
    size = 0
    for place in range(LABEL_BINS * code, LABEL_BINS * (code + 1)):
        size += state.stack.bin_sizes[place]
    return size


@inner_kernel
def _take_blocks(state: DepthState, query: int) -> tuple[int, int, float]:
    """The number of counted blocks, the largest size, and a hardness between their worst and their mean."""
    game = state.data.game
    blocks = 0
    largest = 0
    worst = 0.0
    total = 0.0
    squares = 0.0
    for code in range(FINISHED + 1, game.responses[query] + 1):
        size = _size_of_block(state, int64(code))
        if size == 0:
            continue
        unlike_pairs = take_unlike_pairs(state, int64(code))
        hardness = float(unlike_pairs if game.rules.shared_labels else size)
        blocks += 1
        largest = max(largest, size)
        worst = max(worst, hardness)
        total += hardness
        squares += hardness * hardness
    return blocks, largest, (worst + squares / max(total, 1.0)) / 2


@inner_kernel
def _fill_block_needs(state: DepthState, level: int, most_blocks: int, most_finished: int) -> None:
    """What a block of each size needs, if it is asked only the cheapest queries that are of use on the node."""
    data = state.data
    costs = data.game.costs
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    queries = len(data.by_cost)
    most_removed = 0
    for query in range(queries):
        most_removed = max(most_removed, node.size - stack.largest_blocks[query])
    guess_cost = ENDLESS
    if data.game.rules.has_guesses:
        guess_cost = costs[queries]
        most_blocks = max(most_blocks, 2)
        most_removed = max(most_removed, 1)

    room = data.capacity[0]
    depth = 0
    need = 0
    place = 0
    for size in range(node.size):
        while room < size and need < ENDLESS:
            while place < queries and stack.largest_blocks[data.by_cost[place]] == node.size:
                place += 1
            if place < queries and costs[data.by_cost[place]] < guess_cost:
                need += costs[data.by_cost[place]]
                place += 1
            else:
                need += guess_cost
            room = min(most_finished + most_blocks * room, most_removed + room)
            depth += 1
            if data.is_capped and depth >= node.depth:
                need = ENDLESS
        stack.block_needs[size] = min(need, ENDLESS)


@inner_kernel
def _strike_by_block_needs(state: DepthState, level: int) -> None:
    """Strike out the queries whose largest block puts them over the budget. The whole set is then the core."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    # At unit cost, blocks are left to `is_over_budget` if that finds small cores.
    small_room = data.capacity[max(affordable_depth(state, level) - 1, 0)]
    has_small_cores = data.game.rules.unit_cost and small_room <= SMALL_CORE
    for query in range(len(data.by_cost)):
        largest = stack.largest_blocks[query]
        is_untried = stack.untried[level, word_of(query)] & bit_of(query)
        if is_untried and data.game.costs[query] + stack.block_needs[largest] > node.budget:
            node.is_counted |= not (has_small_cores and largest > small_room)
    if not node.is_counted:
        return
    for query in range(len(data.by_cost)):
        largest = stack.largest_blocks[query]
        if largest < node.size:
            need = data.game.costs[query] + stack.block_needs[largest]
            stack.query_needs[level, query] = max(stack.query_needs[level, query], need)
            if need > node.budget:
                stack.untried[level, word_of(query)] &= ~bit_of(query)
