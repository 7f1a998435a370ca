"""The two moves of the game: splitting a set of rows by a query, and asking whether a set is done.

Kernels call `partition` (or `spread`, where cells may be uncertain) and `is_done`. Python reaches them through
`Problem.split` and `Problem.is_done`. A search that fuses them into a loop of its own is tested against these.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import lowest_bit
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
    """What a query, or a guess, does to a row. An uncertain cell has a code of its own: see `Game`."""
    queries = len(game.codes)
    if query < queries:
        return int64(game.codes[query, row])
    return FINISHED if row == query - queries else NOT_GUESSED


@inner_kernel
def set_mask(game: Game, query: int, code: int) -> np.uint64:
    """The blocks that the uncertain cell with this code falls in: bit c − 1 stands for the block c."""
    mask: np.uint64 = game.set_masks[query, code - game.responses[query] - 1]
    return mask


@inner_kernel
def is_done(game: Game, rows: Array) -> bool:
    """Whether a set of surviving rows needs no further query.

    Under `identify` it holds one label, or no query is sure to remove a row. Rows differ, so the second can
    only happen where cells are uncertain.
    """
    if not game.rules.stops_at_one_label:
        return len(rows) == 0
    same = 1
    while same < len(rows) and game.labels[rows[same]] == game.labels[rows[0]]:
        same += 1
    if same >= len(rows):
        return True
    if game.rules.certain_cells:
        return False
    for query in range(len(game.codes)):
        if not has_common_response(game, int64(query), rows):
            return False
    return True


@inner_kernel
def has_common_response(game: Game, query: int, rows: Array) -> bool:
    """Whether some response to a query, which finishes no row, leaves all the rows together."""
    certain_code = int64(FINISHED)
    common = ~np.uint64(0)
    for row in rows:
        code = int64(game.codes[query, row])
        if code > game.responses[query]:
            common &= set_mask(game, query, code)
        elif certain_code == FINISHED:
            certain_code = code
        elif certain_code != code:
            return False
    if certain_code == FINISHED:
        return bool(common != 0)
    # A column with more than 64 responses has no uncertain cell, and then every bit of `common` is set.
    return bool(common >> np.uint64((certain_code - 1) & 63) & np.uint64(1))


@inner_kernel
def partition(game: Game, query: int, rows: Array, blocks: Partition) -> int:
    """Sort `rows`, whose cells are certain, by code, keeping their order within a block. Return the last code.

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


@inner_kernel
def spread(game: Game, query: int, rows: Array, target: Array, blocks: Partition) -> int:
    """As `partition`, but into `target`, where a row with an uncertain cell stands once in each of its blocks.

    `target` lies apart from `rows`, and has room for `Problem.widest_cell` times as many.
    """
    last_code = game.responses[query] if query < len(game.codes) else NOT_GUESSED
    starts = blocks.starts
    for code in range(last_code + 3):
        starts[code] = 0
    for row in rows:
        code = code_of(game, query, row)
        if code <= last_code:
            starts[code + 2] += 1
            continue
        mask = set_mask(game, query, code)
        while mask:
            starts[lowest_bit(mask) + 3] += 1
            mask &= mask - np.uint64(1)
    for code in range(last_code + 1):
        starts[code + 2] += starts[code + 1]
    for row in rows:
        code = code_of(game, query, row)
        if code <= last_code:
            _place(target, starts, code, row)
            continue
        mask = set_mask(game, query, code)
        while mask:
            _place(target, starts, lowest_bit(mask) + 1, row)
            mask &= mask - np.uint64(1)
    return int64(last_code)


@inner_kernel
def _place(target: Array, starts: Array, code: int, row: int) -> None:
    target[starts[code + 1]] = row
    starts[code + 1] += 1


@lean_kernel
def spread_from_python(game: Game, query: int, rows: Array, target: Array, blocks: Partition) -> int:
    return spread(game, query, rows, target, blocks)


@lean_kernel
def is_done_from_python(game: Game, rows: Array) -> bool:
    return is_done(game, rows)
