"""Which block of an option to search next, and for how much. This only guides the search.

To refute an option, its blocks' bounds must rise by some gap in all. Several small rises are far easier to prove than
one large, so the blocks are asked in rounds, each for a share of what is lacking. A bound rises most easily where a row
is heavy: Huffman's code gives it a short word, and real queries can seldom part it from all the others so soon.
"""

import math

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.trees.uncertain.kernels.layout import (
    NONE,
    QUERY,
    UncertainBlock,
    UncertainFrame,
    UncertainState,
    UncertainTotals,
)

# A query that a heavy row is likely to need beyond its word counts as so many times its weight.
_HEAVY_ROW_FACTOR = 12.0


@inner_kernel
def weigh_up_blocks(state: UncertainState, level: int) -> None:
    """Begin the first round of an option."""
    totals: UncertainTotals = state.totals[0]
    for i in range(state.stack.frames[level].blocks):
        block: UncertainBlock = state.stack.blocks[level, i]
        block.is_asked = False
        block.heaviest = 0
        block.promise = block.weight + 1.0
        if not state.data.heavy_rows:
            continue
        weights = state.stack.weights[level, block.start : block.stop]
        for weight in weights:
            block.heaviest = max(block.heaviest, weight)
        shortfall = _shortfall(weights, block.weight)
        if shortfall > 0:
            totals.heavy_blocks += 1
            block.promise += _HEAVY_ROW_FACTOR * shortfall


@inner_kernel
def _shortfall(weights: Array, total: int) -> float:
    """Σ weight × how far a row's ideal word falls short of log₂ √rows, which is about what parting it takes."""
    heavy = (total + 1.0) / math.sqrt(len(weights))
    shortfall = 0.0
    for weight in weights:
        if weight > heavy:
            shortfall += weight * math.log2(weight / heavy)
    return shortfall


@inner_kernel
def _is_waiting(state: UncertainState, block: UncertainBlock) -> bool:
    """Whether a block has no plan, and has not been asked in this round."""
    if block.is_asked:
        return False
    return bool(block.record == NONE or state.cache.words[block.record + QUERY] == NONE)


@inner_kernel
def choose_block(state: UncertainState, level: int) -> int:
    """The next block of this round, or else the first of a new one. NONE if all blocks have a plan."""
    chosen = _heaviest_waiting(state, level)
    if chosen != NONE:
        return chosen
    for i in range(state.stack.frames[level].blocks):
        state.stack.blocks[level, i].is_asked = False
    return _heaviest_waiting(state, level)


@inner_kernel
def _heaviest_waiting(state: UncertainState, level: int) -> int:
    """A bound often rises by more than was asked, and most so where the heaviest row is."""
    blocks = state.stack.blocks[level]
    chosen = int64(NONE)
    for i in range(state.stack.frames[level].blocks):
        if _is_waiting(state, blocks[i]) and (chosen == NONE or blocks[i].heaviest > blocks[chosen].heaviest):
            chosen = i
    return chosen


@inner_kernel
def ask_share(state: UncertainState, level: int) -> int:
    """How far the chosen block's bound should rise.

    The last open block of a round gets the whole gap, so each round refutes the option or solves a block.
    """
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = state.stack.frames[level]
    blocks = state.stack.blocks[level]
    block: UncertainBlock = blocks[frame.next_block]
    block.is_asked = True
    gap = frame.best - frame.price
    later_promise = 0.0
    for i in range(frame.blocks):
        if _is_waiting(state, blocks[i]):
            later_promise += blocks[i].promise
    if not state.data.shares or later_promise == 0:
        return gap
    totals.shares_asked += 1
    return max(1, min(gap, int64(gap * (block.promise / (block.promise + later_promise)))))
