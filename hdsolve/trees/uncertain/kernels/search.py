"""Depth-first branch and bound on states, with its own stack so that it can pause.

A search for a cost below a target ends in a record. Its value is a lower bound on the state's cost, since weights
are only ever rounded down. If that is below the target, the record has a plan, which costs just so much under
the rounded weights. With a beam, the values are no bounds and only the plans are of use.
"""

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve.model.partition import spread
from hdsolve.model.rules import FINISHED
from hdsolve.trees.uncertain.kernels.counting import least_cost, least_weighted_depth, tolls_due
from hdsolve.trees.uncertain.kernels.layout import (
    DONE,
    KEY,
    NEEDS_ROOM,
    NONE,
    PAUSED,
    QUERY,
    UNCAPPED,
    VALUE,
    WORD_BITS,
    UncertainBlock,
    UncertainFrame,
    UncertainState,
    UncertainTotals,
)
from hdsolve.trees.uncertain.kernels.options import list_options
from hdsolve.trees.uncertain.kernels.records import slot_of, store
from hdsolve.trees.uncertain.kernels.shares import ask_share, choose_block, weigh_up_blocks
from hdsolve.trees.uncertain.kernels.sorting import sort_descending

_WORK_PER_TRIED_ROW = 6


@lean_kernel
def advance(state: UncertainState, work: int) -> int:
    """Search for so much more work. When it is DONE, the first block of level 0 has the job's record."""
    totals: UncertainTotals = state.totals[0]
    until = totals.work + work
    while totals.level:
        if not _has_room(state):
            return NEEDS_ROOM
        level = totals.level
        frame: UncertainFrame = state.stack.frames[level]
        if frame.options == NONE:
            _open(state, level)
        elif frame.query != NONE:
            _continue_option(state, level)
        elif frame.next_option < frame.options:
            _try_options(state, level, until)
        else:
            _close(state, level)
        if totals.work >= until and totals.level:
            return PAUSED
    return DONE


@inner_kernel
def _has_room(state: UncertainState) -> bool:
    """Whether one more frame and one more record fit."""
    totals: UncertainTotals = state.totals[0]
    stack = state.stack
    longest_record = KEY + stack.keys.shape[1] + stack.children.shape[1] + stack.cited.shape[1]
    return (
        totals.level + 1 < len(stack.frames)
        and totals.used_words + longest_record <= len(state.cache.words)
        and 2 * totals.records < len(state.cache.slots)
    )


@inner_kernel
def _open(state: UncertainState, level: int) -> None:
    """Begin on a frame that has its rows, its weight, its key and its target."""
    stack = state.stack
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = stack.frames[level]
    totals.nodes += 1
    frame.best_query = NONE
    frame.best_children = 0
    frame.least_refuted = state.data.infinity
    frame.cited = 0
    frame.next_option = 0
    frame.query = NONE
    # Blocks keep this order, so Huffman's bound finds them all but sorted.
    sort_descending(stack.weights[level - 1], stack.rows[level - 1], frame.start, frame.stop)
    list_options(state, level)
    if level == 1 and totals.first != NONE:
        stack.options[level, 0] = totals.first
        frame.options = 1
    if level > 1 and totals.beam_width:
        frame.options = min(frame.options, totals.beam_width)


@inner_kernel
def _try_options(state: UncertainState, level: int, until: int) -> None:
    """Go on to the next option that counting does not refute."""
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = state.stack.frames[level]
    while frame.next_option < frame.options:
        query = state.stack.options[level, frame.next_option]
        frame.next_option += 1
        if level == 1 and state.scratch.is_excluded[query]:
            continue
        _form_blocks(state, level, query)
        if frame.price < frame.best:
            frame.query = query
            _look_up_blocks(state, level)
            if frame.price < frame.best:
                weigh_up_blocks(state, level)
            return
        frame.least_refuted = min(frame.least_refuted, frame.price)
        if totals.work >= until:
            return


@inner_kernel
def _form_blocks(state: UncertainState, level: int, query: int) -> None:
    """Split the frame's rows, and price the query by counting."""
    data = state.data
    stack = state.stack
    scratch = state.scratch
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = stack.frames[level]
    rows = stack.rows[level - 1, frame.start : frame.stop]
    block_rows = stack.rows[level]
    block_weights = stack.weights[level]
    for i in range(len(rows)):
        weight = stack.weights[level - 1, frame.start + i]
        if query < len(data.sizes) and data.sizes[query, rows[i]] > 1:
            weight //= data.sizes[query, rows[i]]
        scratch.weight_of_row[rows[i]] = weight
    last_code = spread(data.game, query, rows, block_rows, scratch.partition)
    depth = _depth_below(stack.keys[level, 0])
    cost = data.game.costs[query]
    # A first query that is forced may be of no use, and is then not among the useful costs.
    asked_cost = 0 if level == 1 and totals.first != NONE else cost
    frame.price = cost * frame.weight
    frame.blocks = 0
    for code in range(FINISHED + 1, last_code + 1):
        start = scratch.partition.starts[code]
        stop = scratch.partition.starts[code + 1]
        if start == stop:
            continue
        weight = 0
        for i in range(start, stop):
            block_weights[i] = scratch.weight_of_row[block_rows[i]]
            weight += block_weights[i]
        bound = least_weighted_depth(
            data, scratch, block_rows[start:stop], block_weights[start:stop], frame.arity, depth
        )
        if bound == NONE:
            continue
        if bound < data.infinity:
            bound = least_cost(data, stack.useful_costs[level, : frame.useful], asked_cost, weight, bound)
        if len(data.tolls.contenders):
            asked = stack.keys[level, 1 + data.row_words :]
            due = tolls_due(data, scratch, block_rows[start:stop], block_weights[start:stop], asked, query)
            if due > bound:
                totals.toll_bounds += 1
                bound = due
        block: UncertainBlock = stack.blocks[level, frame.blocks]
        block.start = start
        block.stop = stop
        block.weight = weight
        block.counted = bound
        block.bound = bound
        block.record = NONE
        frame.blocks += 1
        frame.price = min(frame.price + bound, data.infinity)
    totals.tries += 1
    totals.work += _WORK_PER_TRIED_ROW * len(rows) + last_code


@inner_kernel
def _depth_below(depth: int) -> int:
    return depth if depth == UNCAPPED else depth - 1


@inner_kernel
def _write_key(state: UncertainState, level: int, block: UncertainBlock, key: Array) -> None:
    """The key of a block of the option being tried."""
    data = state.data
    own_key = state.stack.keys[level]
    query = state.stack.frames[level].query
    first_asked = 1 + data.row_words
    key[:] = 0
    key[0] = _depth_below(own_key[0])
    for row in state.stack.rows[level, block.start : block.stop]:
        key[1 + row // WORD_BITS] |= 1 << (row % WORD_BITS)
        for word in range(len(key) - first_asked):
            key[first_asked + word] |= data.uncertain_queries[row, word]
    for word in range(len(key) - first_asked):
        asked = own_key[first_asked + word]
        if word == query // WORD_BITS:
            asked |= 1 << (query % WORD_BITS)
        key[first_asked + word] &= asked


@inner_kernel
def _look_up_blocks(state: UncertainState, level: int) -> None:
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = state.stack.frames[level]
    for i in range(frame.blocks):
        block: UncertainBlock = state.stack.blocks[level, i]
        _write_key(state, level, block, state.scratch.key)
        record = state.cache.slots[slot_of(state.cache, state.scratch.key)]
        if record != NONE:
            totals.cache_hits += 1
            _take_record(state, frame, block, record)
        if frame.price >= frame.best:
            return


@inner_kernel
def _take_record(state: UncertainState, frame: UncertainFrame, block: UncertainBlock, record: int) -> None:
    value = state.cache.words[record + VALUE]
    if value > block.bound or state.cache.words[record + QUERY] != NONE:
        frame.price = min(frame.price + value - block.bound, state.data.infinity)
        block.bound = value
        block.record = record


@inner_kernel
def _continue_option(state: UncertainState, level: int) -> None:
    """Search the next block that has no plan, going round, until the option is refuted or all have one."""
    frame: UncertainFrame = state.stack.frames[level]
    blocks = state.stack.blocks[level]
    if frame.price >= frame.best:
        frame.least_refuted = min(frame.least_refuted, frame.price)
        _end_option(state, level)
        return
    frame.next_block = choose_block(state, level)
    if frame.next_block != NONE:
        _push(state, level)
        return
    frame.best = frame.price
    frame.best_query = frame.query
    frame.best_children = frame.blocks
    for i in range(frame.blocks):
        state.stack.children[level, i] = blocks[i].record
    _end_option(state, level)


@inner_kernel
def _end_option(state: UncertainState, level: int) -> None:
    """Cite the records that the option's price rests on."""
    frame: UncertainFrame = state.stack.frames[level]
    frame.query = NONE
    if not state.data.keeps_proof:
        return
    for i in range(frame.blocks):
        block: UncertainBlock = state.stack.blocks[level, i]
        if block.bound > block.counted:
            state.stack.cited[level, frame.cited] = block.record
            frame.cited += 1


@inner_kernel
def _push(state: UncertainState, level: int) -> None:
    totals: UncertainTotals = state.totals[0]
    block: UncertainBlock = state.stack.blocks[level, state.stack.frames[level].next_block]
    below: UncertainFrame = state.stack.frames[level + 1]
    below.start = block.start
    below.stop = block.stop
    below.weight = block.weight
    below.best = block.bound + ask_share(state, level)
    below.options = NONE
    _write_key(state, level, block, state.stack.keys[level + 1])
    totals.level += 1


@inner_kernel
def _close(state: UncertainState, level: int) -> None:
    totals: UncertainTotals = state.totals[0]
    record = store(state, level)
    totals.level -= 1
    above: UncertainFrame = state.stack.frames[level - 1]
    block: UncertainBlock = state.stack.blocks[level - 1, above.next_block]
    if level == 1:
        block.record = record
        return
    _take_record(state, above, block, record)
