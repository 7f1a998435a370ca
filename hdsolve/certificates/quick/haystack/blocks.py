"""The blocks of all the table's queries, in about a byte a cell.

Each cell has a *code*, and the rows with one code at a query lie in the same blocks of it. So a block is a list of
codes: one as a rule, and more under a window or with uncertain cells. Blocks are numbered through all the queries,
each query's in the reference's order.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates import checker
from hdsolve.certificates.quick import matrices
from hdsolve.certificates.quick.reader import UnconfirmedError

CODES = 256
NO_BLOCK = -1
_NO_ROW = -1


class CodedBlocks(NamedTuple):
    rows: int
    queries: int
    codes: Array  # At `query * rows + row`. Zeros follow, so that lanes can be loaded from any cell on.
    first_block: Array  # For each query. One more entry marks the end of the last.
    first_member: Array  # For each block, where its codes start in `members`. One more marks the end.
    members: Array
    member_rows: Array  # For each of `members`, a row that has this code.
    query_of: Array  # For each block.


def coded_blocks(game: checker.StatedGame) -> CodedBlocks:
    codes = matrices.byte_responses(game) if game.certain_cells else _ranked_entries(game.table)
    if codes is None:
        raise UnconfirmedError
    all_rows = np.arange(game.rows, dtype=np.int32)
    sizes = []
    members = []
    member_rows = []
    for query, column in enumerate(codes):
        row_with_code = np.full(CODES, _NO_ROW, np.int32)
        row_with_code[column.astype(np.intp)] = all_rows
        if game.certain_cells and not game.window:
            own_sizes, own_members = _disjoint_blocks(row_with_code)
        else:
            own_sizes, own_members = _overlapping_blocks(game.blocks(query), row_with_code)
        sizes.append(own_sizes)
        members.append(own_members.astype(np.uint8))
        member_rows.append(row_with_code[own_members])
    block_counts = np.array(list(map(len, sizes)))
    return CodedBlocks(
        rows=game.rows,
        queries=len(codes),
        codes=np.append(codes, np.zeros(simd.LANES, np.uint8)),
        first_block=_starts(block_counts),
        first_member=_starts(np.concatenate(sizes)),
        members=np.concatenate(members),
        member_rows=np.concatenate(member_rows),
        query_of=np.repeat(np.arange(len(codes)), block_counts),
    )


def _ranked_entries(table: checker.StatedTable) -> Array | None:
    """Each entry's rank among those of its query, or None if that does not fit a byte."""
    codes = np.empty((table.queries, table.rows), np.uint8)
    for query, column in enumerate(table.columns):
        entries, ranks = np.unique(matrices.as_array(column), return_inverse=True)
        if len(entries) > CODES:
            return None
        codes[query] = ranks
    return codes


def _disjoint_blocks(row_with_code: Array) -> tuple[Array, Array]:
    """How many codes each block of a query has, and all those codes. With no response left, one block is empty."""
    occurs = row_with_code != _NO_ROW
    occurs[checker.FINISHED] = False
    (responses,) = occurs.nonzero()
    if not len(responses):
        return np.zeros(1, np.int64), responses
    return np.ones(len(responses), np.int64), responses


def _overlapping_blocks(masks: list[int], row_with_code: Array) -> tuple[Array, Array]:
    """The same, from the reference's masks. One row tells for all that have its code."""
    if len(masks) > CODES:
        raise UnconfirmedError
    examples = [(code, row) for code, row in enumerate(row_with_code.tolist()) if row != _NO_ROW]
    blocks = [[code for code, row in examples if mask >> row & 1] for mask in masks]
    members = [code for block in blocks for code in block]
    return np.array(list(map(len, blocks)), np.int64), np.array(members, np.int64)


def _starts(lengths: Array) -> Array:
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


@inner_kernel
def named_block(blocks: CodedBlocks, query: int, number: int) -> int:
    """The block that two numbers from the file name, or NO_BLOCK."""
    if query >= blocks.queries or number >= blocks.first_block[query + 1] - blocks.first_block[query]:
        return int64(NO_BLOCK)
    return int64(blocks.first_block[query] + number)


@inner_kernel
def is_inside(blocks: CodedBlocks, block: int, row: int) -> bool:
    code = blocks.codes[blocks.query_of[block] * blocks.rows + row]
    for member in range(blocks.first_member[block], blocks.first_member[block + 1]):
        if blocks.members[member] == code:
            return True
    return False
