"""Counting bounds, and the ranking of queries that shares their scan.

Let a query leave at most b blocks of a set, finish at most f of its rows, and surely remove at most k. None
of the three grows on a subset, so a tree of depth d finishes at most c(d) = min(f + b·c(d − 1), k + c(d − 1))
rows of it. The first term is the information-theoretic bound. The second is the haystack bound: every set that
the search meets is tried as a witness.

Ranking by the squares of the blocks is the expected-size heuristic of Mastermind, and ranking by the unlike
pairs that stay together is a form of Gini's impurity.
"""

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import count_bits, lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.model.masks import WORD_BITS, bit_of, word_of
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.cores import add_to_core
from hdsolve.trees.depth.lemmas import BY_COUNT, log_lemma
from hdsolve.trees.depth.state import LABEL_BINS, TILE_ROWS, DepthNode, DepthState, DepthStatus

# The sample that ranks queries on labels has so many rows at depth 0, and doubles with each depth up to a limit.
_SAMPLE_ROWS = 32
_SAMPLE_DOUBLINGS = 8
# A score by sizes has the sum of squares in its high bits, and the largest block, which breaks ties, in the low.
_SIZE_BITS = 24
_SIZE_MASK = 2**_SIZE_BITS - 1
_MOST_SQUARES = 2**36
SMALL_CORE = 32
# The untried queries are few once they are this part of all.
_FEW_PARTS = 8
_MOST_SIMD_ROWS = 2**16 - 1


@inner_kernel
def is_overfull(state: DepthState, level: int) -> bool:
    """Whether a node has more labels than its depth has room for. Just enough rows become its core."""
    data = state.data
    node: DepthNode = state.stack.nodes[level]
    room = data.capacity[node.depth]
    if min(node.size, data.label_count) <= room:
        return False
    # At depth 0 this is no bound but the end of the search, which no switch removes.
    if node.depth > 0 and not data.use_counting:
        return False
    return refute_by_count(state, level, room)


@inner_kernel
def refute_by_count(state: DepthState, level: int, room: int) -> bool:
    """Whether a node has more than `room` countable rows of distinct labels, which then become its core."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    status: DepthStatus = stack.status[0]
    status.stamp += 1
    stamp = status.stamp
    chosen = 0
    for i in range(node.start, node.start + node.size):
        row = stack.rows[i]
        if not (data.game.rules.certain_cells or data.is_countable[row]):
            continue
        if data.game.rules.shared_labels:
            label = data.game.labels[row]
            if stack.label_stamps[label] == stamp:
                continue
            stack.label_stamps[label] = stamp
        stack.core_rows[chosen] = row
        chosen += 1
        if chosen > room:
            core = stack.core_rows[:chosen]
            for member in core:
                add_to_core(state, level, int64(member))
            log_lemma(state, level, BY_COUNT, core)
            return True
    return False


@inner_kernel
def rank_by_sizes(state: DepthState, level: int) -> None:
    """Score the queries by the squares of their blocks, and strike out those with a block too large to fit."""
    data = state.data
    node: DepthNode = state.stack.nodes[level]
    untried = 0
    for word in range(len(data.all_queries)):
        untried += count_bits(state.stack.untried[level, word])
    # Counting needs the blocks of every query. That is not worth it once cores have left few.
    is_counting = data.use_counting and untried * _FEW_PARTS > len(data.game.codes)
    if is_counting and data.use_simd and node.size <= _MOST_SIMD_ROWS:
        most_blocks, most_finished, most_removed = _score_with_simd(state, level)
    else:
        most_blocks, most_finished, most_removed = _score_one_by_one(state, level, is_counting)
    if is_counting:
        room = data.capacity[0]
        for _ in range(node.depth - 1):
            room = min(most_finished + most_blocks * room, most_removed + room, node.size)
        _strike_overfull(state, level, room)


@inner_kernel
def _score_one_by_one(state: DepthState, level: int, scores_all: bool) -> tuple[int, int, int]:
    """Score all queries, or the untried. Return the most blocks, finished rows and removed rows of any."""
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    rows = stack.rows[node.start : node.start + node.size]
    sizes = stack.block_sizes
    scores = stack.scores[level]
    most_blocks = 0
    most_finished = 0
    most_removed = 0
    scored = 0
    for query in range(len(game.codes)):
        if not (scores_all or stack.untried[level, word_of(query)] & bit_of(query)):
            continue
        scored += 1
        column = game.codes[query]
        for row in rows:
            sizes[column[np.uint32(row)]] += 1
        most_finished = max(most_finished, sizes[FINISHED])
        sizes[FINISHED] = 0
        largest = 0
        blocks = 0
        squares = 0
        # The sizes are read and cleared by code or by row, whichever are fewer.
        by_code = game.responses[query] < len(rows)
        for i in range(min(game.responses[query], len(rows))):
            code = i + 1 if by_code else int64(column[np.uint32(rows[i])])
            size = int64(sizes[code])
            sizes[code] = 0
            largest = max(largest, size)
            blocks += size > 0  # A branch here could not be predicted.
            squares += size * size
        most_blocks = max(most_blocks, blocks)
        most_removed = max(most_removed, len(rows) - largest)
        scores[query] = (min(squares, _MOST_SQUARES) << _SIZE_BITS) | min(largest, _SIZE_MASK)
    stack.counters[0].work += scored * (len(rows) + 7) + len(game.codes)
    return most_blocks, most_finished, most_removed


@inner_kernel
def _score_with_simd(state: DepthState, level: int) -> tuple[int, int, int]:
    """The same for all queries, a vector of them at a time."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    queries = len(data.game.codes)
    sizes = stack.lane_sizes
    lane_values = stack.lane_values
    most_blocks = simd.widen(simd.zeros())
    most_finished = simd.widen(simd.zeros())
    most_removed = simd.widen(simd.zeros())
    size = simd.add(most_removed, node.size)
    for start in range(0, queries, LANES):
        # The last vector overlaps the one before.
        first = min(start, queries - LANES)
        _count_lanes(state, level, first)
        most_finished = simd.maximum(most_finished, simd.load(sizes, FINISHED * LANES))
        largest = simd.widen(simd.zeros())
        blocks = simd.zeros()
        scores = stack.scores[level, first : first + LANES]
        for lane in range(LANES):
            scores[lane] = 0
        for code in range(FINISHED + 1, data.last_code + 1):
            largest = simd.maximum(largest, simd.load(sizes, code * LANES))
            blocks = simd.add(blocks, simd.at_least(simd.load(sizes, code * LANES), 1))
            for lane in range(LANES):
                block = int64(sizes[code * LANES + lane])
                scores[lane] += block * block
        most_blocks = simd.maximum(most_blocks, simd.widen(blocks))
        most_removed = simd.maximum(most_removed, simd.subtract(size, largest))
        simd.save(lane_values, 0, largest)
        for lane in range(LANES):
            scores[lane] = (scores[lane] << _SIZE_BITS) | int64(lane_values[lane])
    stack.counters[0].simd_scans += 1
    stack.counters[0].work += queries * ((node.size + 16) * (data.last_code + 8) // LANES + 1)
    simd.save(lane_values, 0, most_blocks)
    branching = _largest_lane(state)
    simd.save(lane_values, 0, most_finished)
    finishing = _largest_lane(state)
    simd.save(lane_values, 0, most_removed)
    return branching, finishing, _largest_lane(state)


@inner_kernel
def _count_lanes(state: DepthState, level: int, first_query: int) -> None:
    """Fill `lane_sizes` by comparing every row with every code, which has no branch and no scattered store."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    queries = len(data.game.codes)
    for code in range(data.last_code + 1):
        simd.save(stack.lane_sizes, code * LANES, simd.widen(simd.zeros()))
    for start in range(node.start, node.start + node.size, TILE_ROWS):
        count = min(TILE_ROWS, node.start + node.size - start)
        for i in range(count):
            simd.save(
                stack.tile,
                i * LANES,
                simd.load(data.row_codes, stack.rows[start + i] * queries + first_query),
            )
        for code in range(data.last_code + 1):
            block = simd.zeros()
            for i in range(count):
                block = simd.add(block, simd.equal(simd.load(stack.tile, i * LANES), code))
            total = simd.add(simd.load(stack.lane_sizes, code * LANES), simd.widen(block))
            simd.save(stack.lane_sizes, code * LANES, total)


@inner_kernel
def _largest_lane(state: DepthState) -> int:
    largest = 0
    for value in state.stack.lane_values:
        largest = max(largest, int64(value))
    return largest


@inner_kernel
def _strike_overfull(state: DepthState, level: int, room: int) -> None:
    """Strike out the queries that leave a block of more than `room` rows."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    # This makes the node's whole set its core. So blocks are left to `is_overfull` if that finds small cores.
    if state.data.capacity[node.depth - 1] <= min(room, SMALL_CORE):
        return
    for query in range(len(state.data.game.codes)):
        largest = stack.scores[level, query] & _SIZE_MASK
        if largest > room and stack.untried[level, word_of(query)] & bit_of(query):
            stack.untried[level, word_of(query)] ^= bit_of(query)
            node.is_counted = True


@inner_kernel
def rank_by_labels(state: DepthState, level: int) -> None:
    """Score the untried queries by the pairs of unlike labels that they keep together in a sample."""
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    sample_size = min(node.size, _SAMPLE_ROWS << min(node.depth, _SAMPLE_DOUBLINGS))
    rows = stack.rows[node.start : node.start + sample_size]
    sizes = stack.bin_sizes
    bins = stack.sample_bins
    for i in range(len(rows)):
        bins[i] = game.labels[rows[i]] % LABEL_BINS
    for word in range(len(state.data.all_queries)):
        unscored = stack.untried[level, word]
        while unscored:
            query = WORD_BITS * word + lowest_bit(unscored)
            unscored ^= bit_of(query)
            column = game.codes[query]
            for i in range(len(rows)):
                sizes[np.uint64(LABEL_BINS * column[np.uint32(rows[i])] + bins[i])] += 1
            score = 0
            for code in range(FINISHED + 1, game.responses[query] + 1):
                score += take_unlike_pairs(state, code)
            stack.scores[level, query] = score
            stack.counters[0].work += len(rows) + 4 * game.responses[query]


@inner_kernel
def take_unlike_pairs(state: DepthState, code: int) -> int:
    """The pairs of rows in different label bins, in a block that `bin_sizes` counts. It clears the counts."""
    sizes = state.stack.bin_sizes
    earlier_rows = 0
    pairs = 0
    for place in range(LABEL_BINS * code, LABEL_BINS * (code + 1)):
        pairs += earlier_rows * sizes[place]
        earlier_rows += sizes[place]
        sizes[place] = 0
    return pairs
