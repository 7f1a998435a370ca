"""A look one query ahead, where few labels leave Huffman's bound nothing to say.

Every row of a block pays for one query, and for a second unless the first leaves it among rows of its own label.
Each row has a bit for each of its responses, so a few words tell which responses belong to one label alone.
"""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.average.kernels.frames import new_stamp
from hdsolve.trees.average.kernels.layout import AverageBlock, AverageData, AverageFrame, AverageState

_WORD_WORK = 6
_PURE_WORK = 4


@inner_kernel
def lookahead_bound(data: AverageData, state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """Twice the block's weight, less the most that one query leaves in blocks of one label."""
    rows_at = frame.sorted_rows_at + block.start
    rows = state.rows[rows_at : rows_at + block.size]
    labels = data.game.labels
    count = 0
    stamp = new_stamp(state)
    for row in rows:
        if state.label_marks[labels[row]] != stamp:
            state.label_marks[labels[row]] = stamp
            state.block_labels[count] = labels[row]
            count += 1
    most_done = int64(0)
    work = _WORD_WORK * block.size * len(data.response_bits)
    for word in range(len(data.response_bits)):
        bits = data.response_bits[word]
        for row in rows:
            state.bits_by_label[labels[row]] |= bits[row]
        seen = np.uint64(0)
        mixed = np.uint64(0)
        for label in state.block_labels[:count]:
            mixed |= seen & state.bits_by_label[label]
            seen |= state.bits_by_label[label]
            state.bits_by_label[label] = 0
        pure = seen & ~mixed
        if pure == 0:
            continue
        # A query's responses lie within one word.
        queries = data.query_by_bit[word]
        for row in rows:
            own = bits[row] & pure
            while own:
                state.done_weights[queries[lowest_bit(own)]] += data.weights[row]
                own &= own - np.uint64(1)
                work += _PURE_WORK
        while pure:
            query = queries[lowest_bit(pure)]
            most_done = max(most_done, state.done_weights[query])
            state.done_weights[query] = 0
            pure &= pure - np.uint64(1)
    state.counters[0].work += work
    state.counters[0].lookaheads += 1
    return 2 * block.weight - most_done
