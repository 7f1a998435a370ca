"""A second look at the options that counting has left, where costs or Huffman's bound say more of their blocks."""

import math

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.blocks import bound_query
from hdsolve.trees.average.kernels.huffman import weigh_labels
from hdsolve.trees.average.kernels.layout import NONE, AverageBlock, AverageData, AverageFrame, AverageState
from hdsolve.trees.average.kernels.options import tightened_key

_QUERY_WORK = 100
_ROW_WORK = 20
_DIGEST_MIXER = 0x2545F4914F6CDD1D


@inner_kernel
def tighten_options(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Bound each option by its blocks, and keep those that may still beat beta: of equal splits, the cheapest."""
    options = state.options
    end = frame.end_option
    frame.end_option = frame.first_option
    for at in range(frame.first_option, end):
        frame.query = options[at].query
        bound_query(data, state, frame)
        if frame.query_bound >= frame.beta:
            frame.least_pruned = min(frame.least_pruned, frame.query_bound)
            continue
        place = _place_of_split(data, state, frame) if data.uses_equal_splits else frame.end_option
        if place == frame.end_option:
            frame.end_option += 1
        else:
            state.counters[0].equal_splits += 1
            if data.game.costs[options[place].query] <= data.game.costs[frame.query]:
                continue
        options[place].query = frame.query
        options[place].bound = frame.query_bound
        options[place].key = tightened_key(frame.query_bound, _disorder(data, state, frame))
    frame.query = NONE
    state.counters[0].work += (_QUERY_WORK + _ROW_WORK * frame.size) * (end - frame.first_option)


@inner_kernel
def _place_of_split(data: AverageData, state: AverageState, frame: AverageFrame) -> int:
    """The option that leaves the same blocks as `frame.query`, or else the end of the options.

    The table of digests is never cleared and keeps one option a slot, since it only says where to compare.
    """
    digest = int64(0)
    for at in range(frame.first_block, frame.end_block):
        block: AverageBlock = state.blocks[at]
        if block.code != FINISHED:
            digest += (block.digest ^ (block.digest >> 29)) * _DIGEST_MIXER
    slot = (digest >> 32) & (len(state.option_by_digest) - 1)
    place = state.option_by_digest[slot]
    is_listed = frame.first_option <= place < frame.end_option
    if is_listed and _leaves_same_blocks(data, state, frame, state.options[place].query):
        return int64(place)
    state.option_by_digest[slot] = frame.end_option
    return frame.end_option


@inner_kernel
def _leaves_same_blocks(data: AverageData, state: AverageState, frame: AverageFrame, other: int) -> bool:
    """Whether another query gives each block one code of its own, and finishes the same rows."""
    column = data.game.codes[other]
    rows = state.rows[frame.sorted_rows_at : frame.sorted_rows_at + frame.size]
    for at in range(frame.first_block, frame.end_block):
        state.block_by_other_code[column[rows[state.blocks[at].start]]] = at
    for at in range(frame.first_block, frame.end_block):
        block: AverageBlock = state.blocks[at]
        code = column[rows[block.start]]
        if state.block_by_other_code[code] != at or (code == FINISHED) != (block.code == FINISHED):
            return False
        for i in range(block.start + 1, block.start + block.size):
            if column[rows[i]] != code:
                return False
    return True


@inner_kernel
def _disorder(data: AverageData, state: AverageState, frame: AverageFrame) -> float:
    """What the blocks leave to find out: the entropy of shared labels, or the chance that two rows stay together."""
    # The set may weigh nothing.
    whole = frame.weight + 1e-9
    disorder = 0.0
    for at in range(frame.first_block, frame.end_block):
        block: AverageBlock = state.blocks[at]
        if block.plan_length == 0:
            continue
        if not data.game.rules.shared_labels:
            disorder += (block.weight / whole) * (block.weight / whole)
            continue
        for place in range(weigh_labels(data, state, frame, block)):
            weight = state.label_weights[place]
            if weight > 0:
                disorder += weight / whole * math.log(block.weight / weight)
    return disorder
