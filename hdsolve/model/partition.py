"""The two moves of the game: splitting a set of rows by a query, and asking whether a set is done.

Kernels call `partition` and `is_done`, and Python reaches the same two through `Problem.split` and
`Problem.is_done`. A search that fuses them into a loop of its own is tested against these.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.model.rules import FINISHED, Game

# The one block that a guess leaves.
NOT_GUESSED = FINISHED + 1


class Partition(NamedTuple):
    """After `partition`, the rows that have the code c are `rows[starts[c] : starts[c + 1]]`."""

    starts: Array
    unsorted: Array  # Room for a copy of the rows.


def new_partition(rows: int, last_code: int) -> Partition:
    """Room to split so many rows, by queries whose codes go up to `last_code`."""
    return Partition(
        starts=np.empty(max(last_code, NOT_GUESSED) + 3, np.int64),
        unsorted=np.empty(rows, np.int64),
    )


@inner_kernel
def code_of(game: Game, query: int, row: int) -> int:
    """What a query, or a guess, does to a row."""
    queries = len(game.codes)
    if query < queries:
        return int64(game.codes[query, row])
    return FINISHED if row == query - queries else NOT_GUESSED


@inner_kernel
def is_done(game: Game, rows: Array) -> bool:
    """Whether a set of surviving rows needs no further query."""
    if not game.rules.stops_at_one_label:
        return len(rows) == 0
    for i in range(1, len(rows)):
        if game.labels[rows[i]] != game.labels[rows[0]]:
            return False
    return True


@inner_kernel
def partition(game: Game, query: int, rows: Array, blocks: Partition) -> int:
    """Sort `rows` by their code, keeping their order within a block. Return the query's largest code.

    This is a counting sort. Each count is kept two places up, so that placing the rows leaves the starts.
    """
    last_code = game.responses[query] if query < len(game.codes) else NOT_GUESSED
    starts = blocks.starts
    for code in range(last_code + 3):
        starts[code] = 0
    for i in range(len(rows)):
        blocks.unsorted[i] = rows[i]
        starts[code_of(game, query, rows[i]) + 2] += 1
    for code in range(last_code + 1):
        starts[code + 2] += starts[code + 1]
    for i in range(len(rows)):
        row = blocks.unsorted[i]
        place = code_of(game, query, row) + 1
        rows[starts[place]] = row
        starts[place] += 1
    return int64(last_code)


@lean_kernel
def partition_from_python(game: Game, query: int, rows: Array, blocks: Partition) -> int:
    return partition(game, query, rows, blocks)


@lean_kernel
def is_done_from_python(game: Game, rows: Array) -> bool:
    return is_done(game, rows)
