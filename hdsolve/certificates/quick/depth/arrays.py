"""The game as the kernels read it, and the room that each thread works in.

A mask of queries is a line of 64-bit words, and its bits past the last query are 0.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.certificates import checker
from hdsolve.certificates.quick.matrices import byte_responses, entry_matrix, transposed
from hdsolve.certificates.quick.reader import UnconfirmedError

# The numbers of a batch, the needs and depths of stored lemmas, and the sum of all costs are below this. The kernels
# add up at most two of them. Their products are the cost of distinct guesses, and rows times blocks: there are under
# 2^8 blocks, and under 2^28 rows, since a column fits a line of the file. So nothing overflows.
NUMBER_LIMIT = 2**60
NO_ROW = -1


class DepthGameArrays(NamedTuple):
    rows: int
    queries: int
    all_queries: Array
    # Row after row, a byte for each bit of a mask. A row counts as finished past the last query.
    responses: Array
    last_response: int
    # Each uncertain cell has a byte after the last response. These pairs give it with each response that it allows.
    cell_members: Array
    allowed: Array  # (rows, responses, words): the reference's masks of that name. Certain tables have none.
    certain_cells: bool
    labels: Array  # Numbered from 0.
    guessed: int  # The row that is guessed first, or NO_ROW.
    maxima_finish: bool
    has_guesses: bool
    most_blocks: int
    most_finished: int
    costs: Array  # Of the queries, and then of the guesses.
    by_cost: Array  # All of those, the cheapest first.


class DepthScratch(NamedTuple):
    failing: Array  # A mask of queries.
    marks: Array  # For each row or label. Those that hold `last_mark[0]` are marked.
    last_mark: Array
    waiting: Array  # Room for a list of distinct queries.
    sizes: Array  # For each byte that a cell can be, a lane of counts for each query of one word.
    largest: Array  # For each query, the rows in its largest block.
    lanes: Array  # A byte for each query of one word.
    unshared: Array  # For each query, what is left of its cost.
    capacities: Array
    path_costs: Array


def words_of(mask: int, words: int) -> Array:
    return np.frombuffer(mask.to_bytes(8 * words, "little"), "<u8").astype(np.uint64)


def mask_from(words: Array) -> int:
    return int.from_bytes(words.astype("<u8").tobytes(), "little")


def allowed_words(allowed: int, queries: int, responses: int) -> Array:
    """The reference's mask `allowed`, with a line of words for each response."""
    lines = np.zeros((responses, -(-queries // LANES)), np.uint64)
    for place, line in enumerate(lines):
        line[:] = words_of(allowed >> (place * queries) & ((1 << queries) - 1), len(line))
    return lines


def game_arrays(proof: checker.DepthClaimState) -> DepthGameArrays:
    """Raise UnconfirmedError if a cell does not fit a byte, or the costs a word."""
    game = proof.game
    table = game.table
    by_query = _cell_bytes(game)
    if by_query is None or sum(game.costs) >= NUMBER_LIMIT:
        raise UnconfirmedError
    words = -(-table.queries // LANES)
    responses = aligned_zeros(game.rows * words * LANES, np.uint8)
    responses.reshape(game.rows, -1)[:, : table.queries] = transposed(by_query)

    most_blocks, most_finished = proof.shape
    cell_members = []
    allowed = np.zeros((game.rows, 0, words), np.uint64)
    if isinstance(proof, checker.WorstCostState) and not game.certain_cells:
        for cell, entries in enumerate(table.sets, table.values):
            cell_members += [(cell + 1, entry + 1) for entry in entries]
        places = -(-max(proof.allowed).bit_length() // table.queries)
        allowed = np.array([allowed_words(mask, table.queries, places) for mask in proof.allowed])
    label_numbers = {label: number for number, label in enumerate(dict.fromkeys(game.labels))}
    costs = np.array(game.costs, np.int64)
    return DepthGameArrays(
        rows=game.rows,
        queries=table.queries,
        all_queries=words_of(proof.all_queries, words),
        responses=responses,
        last_response=int(by_query.max()) if game.certain_cells else table.values,
        cell_members=np.array(cell_members, np.int64).reshape(-1, 2),
        allowed=allowed,
        certain_cells=game.certain_cells,
        labels=np.array([label_numbers[label] for label in game.labels], np.int64),
        guessed=NO_ROW if proof.guessed is None else proof.guessed,
        maxima_finish=game.goal.maxima_finish,
        has_guesses=game.goal.has_guesses,
        most_blocks=most_blocks,
        most_finished=most_finished,
        costs=costs,
        by_cost=np.argsort(costs, kind="stable"),
    )


def _cell_bytes(game: checker.StatedGame) -> Array | None:
    """A line for each query. Where cells are uncertain no query finishes a row, and each cell stands for itself."""
    if game.certain_cells:
        return byte_responses(game)
    # This type has room for one more than the last entry.
    entries = entry_matrix(game.table)
    return entries + 1 if entries.dtype == np.uint8 else None


def new_scratch(game: DepthGameArrays) -> DepthScratch:
    words = len(game.all_queries)
    last_cell = int(game.cell_members.max(initial=game.last_response))
    return DepthScratch(
        failing=aligned_zeros(words, np.uint64),
        marks=aligned_zeros(game.rows, np.int64),
        last_mark=aligned_zeros(1, np.int64),
        waiting=aligned_zeros(game.queries, np.int64),
        sizes=aligned_zeros((last_cell + 1) * LANES, np.uint32),
        largest=aligned_zeros(words * LANES, np.uint32),
        lanes=aligned_zeros(LANES, np.uint8),
        unshared=aligned_zeros(game.queries, np.int64),
        capacities=aligned_zeros(game.rows + 1, np.int64),
        path_costs=aligned_zeros(game.rows + 1, np.int64),
    )
