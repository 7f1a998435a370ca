"""Trying one query on a set: its blocks, what is known of each, and the plan that they add up to."""

import numpy as np

from hdsolve._jit.kernels import inner_kernel
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.cheapest import cost_of_queries
from hdsolve.trees.average.kernels.counting import capacity
from hdsolve.trees.average.kernels.frames import block_plan_at, new_stamp
from hdsolve.trees.average.kernels.huffman import huffman_bound
from hdsolve.trees.average.kernels.layout import (
    NO_NAME,
    NONE,
    UNSORTED,
    AverageBlock,
    AverageData,
    AverageFrame,
    AverageState,
)
from hdsolve.trees.average.kernels.lookahead import lookahead_bound
from hdsolve.trees.average.kernels.memory import recall
from hdsolve.trees.average.kernels.sorting import sort_descending
from hdsolve.trees.average.kernels.spine_blocks import spine_bound
from hdsolve.trees.cache import Cache

_QUERY_WORK = 200
_ROW_WORK = 20
_RECALL_WORK = 100
_HUFFMAN_ROW_WORK = 20


@inner_kernel
def open_query(data: AverageData, state: AverageState, cache: Cache, frame: AverageFrame) -> None:
    """Sort the set into the blocks of `frame.query`, and bound each by counting and from the cache."""
    if not bound_query(data, state, frame):
        return
    frame.round = UNSORTED
    frame.block = NONE
    frame.blocks_away = 0
    state.counters[0].work += _QUERY_WORK + _ROW_WORK * frame.size
    if data.uses_cache:
        for at in range(frame.first_block, frame.end_block):
            if state.blocks[at].plan_length == NONE and frame.query_bound < frame.beta:
                known = recall(cache, state, frame, state.blocks[at])
                state.blocks[at].was_scanned = known > 2 * state.blocks[at].weight
                state.counters[0].work += _RECALL_WORK


@inner_kernel
def bound_query(data: AverageData, state: AverageState, frame: AverageFrame) -> bool:
    """Form the blocks of `frame.query`, and bound them without the cache. False if one does not fit the depth."""
    _split(data, state, frame)
    frame.query_bound = frame.weight * data.game.costs[frame.query]
    is_tightened = tightens_bounds(data)
    stops_at_one_label = data.game.rules.stops_at_one_label
    room = frame.size if frame.depth > frame.size else capacity(data, frame)
    for at in range(frame.first_block, frame.end_block):
        block: AverageBlock = state.blocks[at]
        block.plan_length = NONE
        block.was_scanned = 0
        block.is_away = 0
        count = _count_labels(data, state, frame, block) if stops_at_one_label else block.size
        if block.code == FINISHED or (stops_at_one_label and count == 1):
            block.value = 0
            block.plan_length = 0
        elif count > room:
            frame.query_bound = data.infinity
            return False
        else:
            if is_tightened:
                _tighten_block(data, state, frame, block, count)
            if _is_obvious(data, frame, block):
                block.plan_length = block.size
        block.counted = block.value
        frame.query_bound += block.value
    return True


@inner_kernel
def tightens_bounds(data: AverageData) -> bool:
    """Whether more is known of a block than its levels say."""
    return data.uses_huffman or data.uses_lookahead or not data.game.rules.unit_cost


@inner_kernel
def _tighten_block(
    data: AverageData, state: AverageState, frame: AverageFrame, block: AverageBlock, labels: int
) -> None:
    # If one query can part all the labels, Huffman's code is that query, as the levels have it already.
    if data.uses_huffman and labels > frame.branching:
        block.value = huffman_bound(data, state, frame, block)
        state.counters[0].huffman_bounds += 1
        state.counters[0].work += _HUFFMAN_ROW_WORK * block.size
    if not data.game.rules.unit_cost:
        block.value = cost_of_queries(data, state, frame, frame.query, block.weight, block.value)
    if frame.spine_scale > 0:
        block.value = max(block.value, spine_bound(state, frame, block))
    is_refuted = frame.query_bound + block.value >= frame.beta
    if data.uses_lookahead and block.value < 2 * block.weight and not is_refuted:
        block.value = max(block.value, lookahead_bound(data, state, frame, block))


@inner_kernel
def _split(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """`partition`, fused with the sums that each block needs. Blocks come in the order of their heaviest rows.

    The indices are unsigned, which spares the hot loops their tests for negative ones.
    """
    rows = state.rows
    blocks = state.blocks
    block_by_code = state.block_by_code
    queries = len(data.game.codes)
    column = data.game.codes[min(frame.query, queries - 1)]
    guessed = frame.query - queries
    size = frame.size
    end = frame.first_block
    for rank in range(size):
        row = np.uint32(rows[frame.rows_at + rank])
        code = np.uint32(column[row] if guessed < 0 else row != guessed)
        if block_by_code[code] == 0:
            block = blocks[end]
            block.code = code
            block.size = 0
            block.weight = 0
            block.digest = 0
            block.value = 0
            block.lemma = NO_NAME
            end += 1
            block_by_code[code] = end
        block = blocks[np.uint64(block_by_code[code] - 1)]
        weight = data.weights[row]
        block.value += weight * state.levels[np.uint64(frame.levels_at + block.size)]
        block.weight += weight
        block.digest += data.salts[row]
        block.size += 1
        state.block_by_rank[rank] = block_by_code[code] - 1
    frame.end_block = end
    # Each block's start begins at its end, and moves down as the rows are placed from the lightest up.
    placed = 0
    for at in range(frame.first_block, end):
        placed += blocks[at].size
        blocks[at].start = placed
        block_by_code[blocks[at].code] = 0
    for rank in range(size - 1, -1, -1):
        block = blocks[np.uint32(state.block_by_rank[rank])]
        block.start -= 1
        rows[np.uint64(frame.sorted_rows_at + block.start)] = rows[frame.rows_at + rank]


@inner_kernel
def _is_obvious(data: AverageData, frame: AverageFrame, block: AverageBlock) -> bool:
    """Whether the best plan finishes the block's rows in turn: one row, or two that no query finishes together.

    With unequal costs that leaves only the guess of a single row.
    """
    if data.game.rules.stops_at_one_label:
        return False
    if not data.game.rules.unit_cost:
        return data.game.rules.has_guesses and block.size == 1
    return block.size == 1 or (block.size == 2 and frame.finishing == 1)


@inner_kernel
def _count_labels(data: AverageData, state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """Count a block's labels, and bound it anew: only the heaviest row of each has a level, the others take 1."""
    stamp = new_stamp(state)
    count = 0
    block.value = block.weight
    rows_at = frame.sorted_rows_at + block.start
    for at in range(rows_at, rows_at + block.size):
        row = state.rows[at]
        label = data.game.labels[row]
        if state.label_marks[label] != stamp:
            state.label_marks[label] = stamp
            block.value += data.weights[row] * (state.levels[frame.levels_at + count] - 1)
            count += 1
    return count


@inner_kernel
def adopt_plan(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Make the query, followed by its blocks' plans in the order of their codes, the frame's best."""
    plans = state.plans
    plans[frame.plan_at] = frame.query
    at = frame.plan_at + 1
    count = frame.end_block - frame.first_block
    # Each key holds a block's code, and below it the block's place.
    for i in range(count):
        state.block_keys[i] = state.blocks[frame.first_block + i].code * count + i
    sort_descending(state.block_keys, count)
    for place in range(count - 1, -1, -1):
        block: AverageBlock = state.blocks[frame.first_block + state.block_keys[place] % count]
        if block.code == FINISHED:
            continue
        if _is_obvious(data, frame, block):
            for i in range(block.size):
                plans[at + i] = _finisher_of(data, state.rows[frame.sorted_rows_at + block.start + i])
        else:
            for i in range(block.plan_length):
                plans[at + i] = plans[block_plan_at(frame, block) + i]
        at += block.plan_length
    frame.plan_length = at - frame.plan_at
    frame.best = frame.query_bound
    frame.beta = frame.query_bound


@inner_kernel
def _finisher_of(data: AverageData, row: int) -> int:
    if data.game.rules.has_guesses:
        return len(data.game.codes) + row
    return int(data.finishers[data.finisher_start[row]])
