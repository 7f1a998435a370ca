"""A problem in the form that the search's kernels read."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, kernel, lean_kernel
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
    guide: Array  # (rows, queries): bytes that are equal where two rows share a block, and seldom elsewhere.
    shuffled: Array  # The rows in an order that favours none.
    members: Array  # A row of each block. It is empty until `with_members`, since only symmetry needs it.
    overlapping: bool  # A block may span several codes.
    uncertain: bool  # A code may stand for several blocks.
    most_places: int  # The largest sum of the sizes of one query's blocks, or the number of rows.


def lay_out(problem: Problem) -> BlockLayout:
    rows = problem.rows
    # Finished rows share no block, so they get bytes that differ from row to row, and from the usual codes.
    lone_bytes = (255 - np.arange(rows) % 64).astype(np.uint8)
    guide = problem.by_row.astype(np.uint8)
    np.copyto(guide, lone_bytes[:, None], where=problem.by_row == FINISHED)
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
        guide=guide,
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


def without_banned(layout: BlockLayout, banned: Array) -> BlockLayout:
    """The layout in whose guide the rows of a banned block do not collide: no child will keep them together."""
    return layout._replace(guide=_thin_guide(layout.codes, layout.start, layout.guide, banned))


@kernel
def _thin_guide(codes: Array, start: Array, guide: Array, banned: Array) -> Array:
    """Each query's bans are bits of one word, so that the loop vectorises. Blocks past the word stay as they are."""
    thinned = np.empty_like(guide)
    ban_words = np.empty(len(codes), np.uint32)
    for query in range(len(codes)):
        ban_words[query] = 0
        for block in range(min(start[query + 1] - start[query], _BANS_IN_A_WORD)):
            ban_words[query] |= banned[start[query] + block] << (block + 1)
    for row in range(len(guide)):
        lone_byte = np.uint8(255 - (row & 63))
        before = guide[row]
        after = thinned[row]
        for query in range(len(codes)):
            code = before[query]
            is_banned = np.uint32(ban_words[query] >> np.uint32(min(code, np.uint8(31)))) & 1
            after[query] = lone_byte if is_banned else code
    return thinned
