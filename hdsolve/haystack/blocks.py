"""Which rows a block holds, and each query's largest block within a set. Blocks may overlap."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.model.partition import set_mask
from hdsolve.model.problem import Blocks, Problem
from hdsolve.model.rules import Game


class LargestBlocks(NamedTuple):
    """For each query, the block that keeps the most of a set, numbered from 0, and how many rows it keeps."""

    numbers: Array
    sizes: Array


def is_in_block(codes: Array, last_code: int, set_masks: Array, low: int, high: int) -> Array:
    """For some codes of one query, whether each falls in the block of the codes from `low` to `high`."""
    inside: Array = (low <= codes) & (codes <= high)
    if len(set_masks):
        # Where cells are uncertain, each block has one code.
        is_uncertain = codes > last_code
        masks = set_masks[codes[is_uncertain].astype(np.int64) - last_code - 1]
        inside[is_uncertain] = masks >> np.uint64(low - 1) & np.uint64(1)
    return inside


def block_members(problem: Problem, query: int, block: int, rows: Array | slice = slice(None)) -> Array:
    """Whether each of `rows` is in a block of a query."""
    start, low, high = problem.blocks
    at = start[query] + block
    codes = problem.codes[query, rows]
    return is_in_block(codes, problem.responses[query], problem.game.set_masks[query], low[at], high[at])


def members_by_block(problem: Problem, query: int) -> list[Array]:
    """For each block of a query, whether each row is in it."""
    start = problem.blocks.start
    return [block_members(problem, query, block) for block in range(start[query + 1] - start[query])]


def largest_blocks(problem: Problem, rows: Array) -> LargestBlocks:
    largest = LargestBlocks(
        numbers=np.zeros(problem.queries, np.int64), sizes=np.zeros(problem.queries, np.int64)
    )
    counts = np.empty(int(problem.responses.max()) + 2, np.int64)
    # Two kernels, so that a table without uncertain cells does not wait for the compiling of the second.
    if problem.rules.certain_cells:
        _find_largest(problem.codes, problem.responses, problem.blocks, rows, counts, largest)
    else:
        _find_largest_uncertain(problem.game, rows, counts, largest)
    return largest


@lean_kernel
def _find_largest(
    codes: Array, responses: Array, blocks: Blocks, rows: Array, up_to_code: Array, largest: LargestBlocks
) -> None:
    """A block may span several codes, so blocks are counted by prefix sums."""
    for query in range(len(codes)):
        code_count = responses[query] + 2
        for code in range(code_count):
            up_to_code[code] = 0
        for row in rows:
            up_to_code[codes[query, row]] += 1
        for code in range(1, code_count):
            up_to_code[code] += up_to_code[code - 1]
        for block in range(blocks.start[query], blocks.start[query + 1]):
            size = up_to_code[blocks.high[block]] - up_to_code[blocks.low[block] - 1]
            if size > largest.sizes[query]:
                largest.sizes[query] = size
                largest.numbers[query] = block - blocks.start[query]


@lean_kernel
def _find_largest_uncertain(game: Game, rows: Array, counts: Array, largest: LargestBlocks) -> None:
    """Where cells are uncertain, block b has the one code b + 1."""
    for query in range(len(game.codes)):
        for code in range(game.responses[query] + 1):
            counts[code] = 0
        _count_uncertain(game, int64(query), rows, counts)
        for block in range(game.responses[query]):
            if counts[block + 1] > largest.sizes[query]:
                largest.sizes[query] = counts[block + 1]
                largest.numbers[query] = block


@inner_kernel
def _count_uncertain(game: Game, query: int, rows: Array, counts: Array) -> None:
    """Count each row at every code that its cell allows."""
    for row in rows:
        code = int64(game.codes[query, row])
        if code <= game.responses[query]:
            counts[code] += 1
            continue
        mask = set_mask(game, query, code)
        while mask:
            counts[lowest_bit(mask) + 1] += 1
            mask &= mask - np.uint64(1)
