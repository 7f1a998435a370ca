"""What both families of lemmas ask about a list of rows."""

from typing import Any

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.certificates.checker import FINISHED
from hdsolve.certificates.quick.depth.arrays import NO_ROW, DepthGameArrays, DepthScratch
from hdsolve.certificates.quick.depth.store import DepthFacts

# One word of a mask of queries.
Word = Any
# A lane of 8 bits counts so many rows.
_LANE_ROWS = 255


@inner_kernel
def has_query(mask: Array, query: int) -> bool:
    return bool(mask[query // LANES] >> np.uint64(query % LANES) & np.uint64(1))


@inner_kernel
def add_query(mask: Array, query: int) -> None:
    mask[query // LANES] |= np.uint64(1) << np.uint64(query % LANES)


@inner_kernel
def has_all_queries(game: DepthGameArrays, mask: Array) -> bool:
    missing = np.uint64(0)
    for word in range(len(mask)):
        missing |= game.all_queries[word] & ~mask[word]
    return not missing


@inner_kernel
def alike_in_pair(game: DepthGameArrays, one: int, other: int, word: int) -> Word:
    """The queries at which two rows have the same cell, and are not finished."""
    words = len(game.all_queries)
    ours = simd.load(game.responses, (one * words + word) * LANES)
    theirs = simd.load(game.responses, (other * words + word) * LANES)
    return simd.bits_below(simd.zeros(), simd.where(ours, simd.equal(ours, theirs)))


@inner_kernel
def alike_in_rows(game: DepthGameArrays, rows: Array, word: int) -> Word:
    alike = game.all_queries[word]
    for row in rows:
        alike &= alike_in_pair(game, rows[0], row, word)
        if not alike:
            break
    return alike


@inner_kernel
def new_mark(scratch: DepthScratch) -> int:
    scratch.last_mark[0] += 1
    return int64(scratch.last_mark[0])


@inner_kernel
def has_distinct_labels(game: DepthGameArrays, scratch: DepthScratch, rows: Array) -> bool:
    mark = new_mark(scratch)
    for row in rows:
        label = game.labels[row]
        if scratch.marks[label] == mark:
            return False
        scratch.marks[label] = mark
    return True


@inner_kernel
def add_orbits(
    game: DepthGameArrays,
    facts: DepthFacts,
    scratch: DepthScratch,
    number: int,
    rows: Array,
    symmetries: Array,
) -> bool:
    """Add the images of the failing queries, as `failing_by_symmetry` does. Return whether the lemma may use them."""
    if len(rows) == 0 or not game.certain_cells:
        return False
    for word in range(len(game.all_queries)):
        if facts.alike[number, word] != alike_in_rows(game, rows, word):
            return False
    mark = new_mark(scratch)
    for row in rows:
        scratch.marks[row] = mark
    for symmetry in symmetries:
        if game.guessed != NO_ROW and facts.row_images[symmetry, game.guessed] != game.guessed:
            return False
        # A permutation that maps a set into itself maps it onto itself.
        for row in rows:
            if scratch.marks[facts.row_images[symmetry, row]] != mark:
                return False

    waiting = 0
    for query in range(game.queries):
        if has_query(scratch.failing, query):
            scratch.waiting[waiting] = query
            waiting += 1
    while waiting:
        waiting -= 1
        query = scratch.waiting[waiting]
        for symmetry in symmetries:
            image = int64(facts.query_images[symmetry, query])
            if not has_query(scratch.failing, image):
                add_query(scratch.failing, image)
                scratch.waiting[waiting] = image
                waiting += 1
    return True


@inner_kernel
def _count_responses(game: DepthGameArrays, scratch: DepthScratch, rows: Array, word: int) -> None:
    """Fill `scratch.sizes` for the queries of one word. A row counts for each response that its cell allows."""
    sizes = scratch.sizes
    words = len(game.all_queries)
    for at in range(len(sizes)):
        sizes[at] = 0
    for start in range(0, len(rows), _LANE_ROWS):
        for cell in range(len(sizes) // LANES):
            counts = simd.zeros()
            for row in rows[start : start + _LANE_ROWS]:
                cells = simd.load(game.responses, (row * words + word) * LANES)
                counts = simd.add(counts, simd.equal(cells, cell))
            simd.save(scratch.lanes, 0, counts)
            for lane in range(LANES):
                sizes[cell * LANES + lane] += scratch.lanes[lane]
    for pair in range(len(game.cell_members)):
        cell_at = game.cell_members[pair, 0] * LANES
        response_at = game.cell_members[pair, 1] * LANES
        simd.save(sizes, response_at, simd.add(simd.load(sizes, response_at), simd.load(sizes, cell_at)))


@inner_kernel
def measure_blocks(game: DepthGameArrays, scratch: DepthScratch, rows: Array) -> tuple[int, int, int]:
    """Fill `scratch.largest` for some distinct rows.

    Return the most blocks that a query leaves, the most rows that one finishes, and the most that one surely removes.
    """
    sizes = scratch.sizes
    most_blocks = int64(0)
    most_finished = int64(0)
    most_removed = int64(0)
    for word in range(len(game.all_queries)):
        first = word * LANES
        _count_responses(game, scratch, rows, word)
        largest = simd.times(simd.load(sizes, 0), 0)
        blocks = simd.zeros()  # There are at most 255 responses.
        for response in range(FINISHED + 1, game.last_response + 1):
            size = simd.load(sizes, response * LANES)
            largest = simd.maximum(largest, size)
            blocks = simd.add(blocks, simd.at_least(size, 1))
        simd.save(scratch.largest, first, largest)
        simd.save(scratch.lanes, 0, blocks)
        for lane in range(min(LANES, game.queries - first)):
            most_blocks = max(most_blocks, int64(scratch.lanes[lane]))
            most_finished = max(most_finished, int64(sizes[FINISHED * LANES + lane]))
            most_removed = max(most_removed, len(rows) - int64(scratch.largest[first + lane]))
    return most_blocks, most_finished, most_removed
