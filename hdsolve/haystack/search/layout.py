"""A problem in the form that the search's kernels read."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED

_BANS_IN_A_WORD = 30


class BlockLayout(NamedTuple):
    """Block b of query x, for start[x] <= b < start[x + 1], holds the rows with low[b] <= code <= high[b].

    It also holds the rows whose uncertain cells allow it: see `Game`.
    """

    codes: Array
    responses: Array
    set_masks: Array
    start: Array
    low: Array
    high: Array
    by_row: Array  # `codes` transposed.
    shuffled: Array  # The rows in an order that favours none.
    members: Array  # A row of each block. It is empty until `with_members`, since only symmetry needs it.
    overlapping: bool  # A block may span several codes.
    uncertain: bool  # A code may stand for several blocks.
    most_places: int  # The largest sum of the sizes of one query's blocks, or the number of rows.


def lay_out(problem: Problem) -> BlockLayout:
    rows = problem.rows
    # Steps of the golden ratio spread the rows most evenly.
    stride = int(rows * 0.618) + 1
    while math.gcd(stride, rows) != 1:
        stride += 1
    return BlockLayout(
        codes=problem.codes,
        responses=problem.responses,
        set_masks=problem.game.set_masks,
        start=problem.blocks.start,
        low=problem.blocks.low,
        high=problem.blocks.high,
        by_row=problem.by_row,
        shuffled=(np.arange(rows) * stride % rows).astype(np.int32),
        members=np.empty(0, np.int32),
        overlapping=not problem.rules.exact_answers,
        uncertain=not problem.rules.certain_cells,
        most_places=_most_places(problem),
    )


def _most_places(problem: Problem) -> int:
    if problem.rules.certain_cells:
        return problem.rows
    rows = np.arange(problem.rows)
    return max(int(problem.cell_sizes(query, rows).sum()) for query in range(problem.queries))


@inner_kernel
def blocks_of_cell(layout: BlockLayout, query: int, code: int) -> np.uint64:
    """For a code past the query's responses: bit c − 1 is set if the uncertain cell allows the code c."""
    mask: np.uint64 = layout.set_masks[query, code - layout.responses[query] - 1]
    return mask


@inner_kernel
def block_range(layout: BlockLayout, ends: Array, query: int, block: int) -> tuple[int, int]:
    """Where a block stands among rows that are sorted by their code, given where each code ends."""
    at = layout.start[query] + block
    return ends[layout.low[at] - 1], ends[layout.high[at]]


def with_members(layout: BlockLayout) -> BlockLayout:
    """The layout with one row of each block."""
    if len(layout.members):
        return layout
    members = np.zeros(len(layout.low), np.int32)
    _find_members(layout.codes, layout.start, members)
    return layout._replace(members=members)


@lean_kernel
def _find_members(codes: Array, start: Array, members: Array) -> None:
    for query in range(len(codes)):
        for row in range(codes.shape[1]):
            if codes[query, row] != FINISHED:
                members[start[query] + codes[query, row] - 1] = row


@inner_kernel
def pack_bans(layout: BlockLayout, banned: Array, ban_words: Array) -> None:
    """For each query, set bit c of its word if no child keeps the code c. Codes past the word are left out."""
    for query in range(len(ban_words)):
        first = layout.start[query]
        word = 1 << FINISHED
        for block in range(min(layout.start[query + 1] - first, _BANS_IN_A_WORD)):
            word |= banned[first + block] << (block + 1)
        ban_words[query] = word


@inner_kernel
def tag_row(layout: BlockLayout, ban_words: Array, row: int, tags: Array) -> None:
    """For each query, a byte that is equal for two rows if some child keeps them together, and seldom otherwise."""
    # A row that no child keeps gets a byte that differs from row to row, and from the usual codes.
    lone_byte = np.uint8(255 - (row & 63))
    codes = layout.by_row[row]
    for query in range(len(codes)):
        code = codes[query]
        # Spelt so, the shift stays in 32 bits.
        bit = np.uint32(1 << (code & 31))
        is_banned = (np.uint32(ban_words[query] & bit) != 0) & (code < 32)
        tags[query] = lone_byte if is_banned else np.uint8(code)
