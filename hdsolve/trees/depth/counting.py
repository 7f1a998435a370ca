"""Counting bounds, and the ranking of queries that shares their scan.

Let a query leave at most b blocks of a set, finish at most f of its rows, and surely remove at most k. None
of the three grows on a subset, so a tree of depth d finishes at most c(d) = min(f + b·c(d − 1), k + c(d − 1))
rows of it. The second term is the haystack bound: every set that the search meets is tried as a witness.
"""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.cores import add_row, bit, conclude
from hdsolve.trees.depth.layout import COUNT, LABEL_BINS, Work

_SAMPLE_ROWS = 256
_SIZE_BITS = 24
_SMALL_CORE = 32


@inner_kernel
def overflows(work: Work, level: int) -> bool:
    """Whether a node has more labels than its depth has room for. Just enough rows become its core."""
    board, stack, node = work.board, work.stack, work.stack.nodes[level]
    room, chosen = board.capacity[node.depth], 0
    if min(node.count, board.label_count) <= room or not (board.use_counting or node.depth == 0):
        return False
    at = len(stack.rows) - room - 1
    for i in range(node.at, node.at + node.count):
        row, new = stack.rows[i], True
        for j in range(chosen if board.labelled else 0):
            new &= board.labels[stack.rows[at + j]] != board.labels[row]
        if new:
            stack.rows[at + chosen] = row
            chosen += 1
        if chosen > room:
            for j in range(chosen):
                add_row(work, level, int64(stack.rows[at + j]))
            conclude(work, level, COUNT, at, chosen)
            return True
    return False


@inner_kernel
def rank_by_sizes(work: Work, level: int) -> None:
    """Score every query by the squares of its blocks, and strike out those with a block too large to fit."""
    board, stack, node = work.board, work.stack, work.stack.nodes[level]
    rows, tally, scores = stack.rows[node.at : node.at + node.count], stack.tally, stack.scores[level]
    width = finished = removed = 0
    for x in range(len(board.codes)):
        column = board.codes[x]
        for row in rows:
            tally[column[np.uint32(row)]] += 1
        finished, tally[FINISHED] = max(finished, tally[FINISHED]), 0
        largest = blocks = squares = 0
        few_codes = board.responses[x] < len(rows)
        for i in range(board.responses[x] if few_codes else len(rows)):
            code = i + 1 if few_codes else int64(column[np.uint32(rows[i])])
            size, tally[code] = int64(tally[code]), 0
            largest, blocks, squares = max(largest, size), blocks + (size > 0), squares + size * size
        width, removed = max(width, blocks), max(removed, len(rows) - largest)
        scores[x] = min(squares, 2**36) << _SIZE_BITS | min(largest, 2**_SIZE_BITS - 1)
    stack.status[0].work += len(board.codes) * (len(rows) + 8)
    if board.use_counting:
        room = board.capacity[0]
        for _ in range(node.depth - 1):
            room = min(finished + width * room, removed + room, len(rows))
        _strike_overfull(work, level, room)


@inner_kernel
def _strike_overfull(work: Work, level: int, room: int) -> None:
    """Blocks that `overflows` will catch are left to it if it finds a small core."""
    stack, node = work.stack, work.stack.nodes[level]
    if work.board.capacity[node.depth - 1] <= min(room, _SMALL_CORE):
        return
    for x in range(len(work.board.codes)):
        if stack.scores[level, x] & (2**_SIZE_BITS - 1) > room and stack.untried[level, x >> 6] & bit(x):
            stack.untried[level, x >> 6] ^= bit(x)
            node.counted = 1


@inner_kernel
def rank_by_labels(work: Work, level: int) -> None:
    """Score the untried queries by the pairs of unlike labels that they keep together in a sample."""
    board, stack, node = work.board, work.stack, work.stack.nodes[level]
    rows = stack.rows[node.at : node.at + min(node.count, _SAMPLE_ROWS << min(node.depth, 8) >> 3)]
    tally, bins = stack.tally, stack.spare
    for i in range(len(rows)):
        bins[i] = board.labels[rows[i]] % LABEL_BINS
    for word in range(len(board.everything)):
        left = stack.untried[level, word]
        while left:
            x = 64 * word + lowest_bit(left)
            left ^= bit(x)
            column, score = board.codes[x], 0
            for i in range(len(rows)):
                tally[np.uint64(LABEL_BINS * column[np.uint32(rows[i])] + bins[i])] += 1
            for code in range(1, board.responses[x] + 1):
                score += unlike_pairs(work, code)
            stack.scores[level, x] = score
            stack.status[0].work += len(rows) + 4 * board.responses[x]


@inner_kernel
def unlike_pairs(work: Work, code: int) -> int:
    """The pairs of a tallied block whose labels differ. Clears the tally."""
    tally, size, pairs = work.stack.tally, 0, 0
    for place in range(LABEL_BINS * code, LABEL_BINS * (code + 1)):
        pairs += size * tally[place]
        size += tally[place]
        tally[place] = 0
    return pairs
