"""Colour refinement on the matrix of codes, with hashes for colours.

A colour depends on nothing that a symmetry can change, so a symmetry keeps it. Colours that collide by chance
only hide symmetry, because `carries_blocks` has the last word.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, kernel, lean_kernel
from hdsolve.model.hashing import mix
from hdsolve.model.rules import FINISHED

_BAND = 64
_FINISHED_COLOUR = 0x5851F42D4C957F2D


class CodeMatrix(NamedTuple):
    codes: Array
    start: Array  # Code c of query x is block start[x] + c; the finished rows count as a block.
    tints: Array  # A colour for each block, which tells rows apart even when few of them are looked at.
    sums: Array  # By code: the colour of each block of one query.
    images: Array  # By code: where a permutation takes each block of one query.


@inner_kernel
def _sum_blocks(matrix: CodeMatrix, query: int, row_colours: Array) -> int:
    """Put the colour of each of a query's blocks in `sums`; return how many there are."""
    column = matrix.codes[query]
    sums = matrix.sums
    count = matrix.start[query + 1] - matrix.start[query]
    for code in range(count):
        sums[code] = 0
    sums[FINISHED] = _FINISHED_COLOUR
    for row in range(len(column)):
        sums[column[row]] += row_colours[row]
    return int(count)


@lean_kernel
def colour_by_all_rows(matrix: CodeMatrix, row_colours: Array, query_colours: Array, tint: bool) -> None:
    """Recolour every query by its blocks. With `tint`, the blocks keep their colours from now on."""
    for query in range(len(query_colours)):
        total = query_colours[query]
        for code in range(_sum_blocks(matrix, query, row_colours)):
            total += mix(matrix.sums[code])
            if tint:
                matrix.tints[matrix.start[query] + code] = mix(matrix.sums[code]) >> 32
        query_colours[query] = mix(total)


@kernel
def colour_queries(matrix: CodeMatrix, rows: Array, row_colours: Array, query_colours: Array) -> None:
    """Recolour every query by how it splits some rows."""
    sums = matrix.sums
    gathered = np.empty((_BAND, len(rows)), matrix.codes.dtype)
    for first in range(0, len(query_colours), _BAND):
        band = min(_BAND, len(query_colours) - first)
        # Each of these cells misses the cache. In a loop of their own, the processor fetches many at once.
        for i in range(band):
            column = matrix.codes[first + i]
            for j in range(len(rows)):
                gathered[i, j] = column[rows[j]]
        for i in range(band):
            codes = gathered[i]
            start = matrix.start[first + i]
            total = query_colours[first + i]
            for code in codes:
                sums[code] = matrix.tints[start + code]
            for j in range(len(rows)):
                sums[codes[j]] += row_colours[rows[j]]
            for code in codes:
                total += mix(sums[code])
            query_colours[first + i] = mix(total)


@kernel
def colour_rows(
    matrix: CodeMatrix, queries: Array, labels: Array, row_colours: Array, query_colours: Array
) -> Array:
    """New colours for the rows, by their labels' classes and their blocks at some queries."""
    rows = len(row_colours)
    totals = np.empty(rows, np.int64)
    classes = np.empty(rows, np.int64)
    for row in range(rows):
        classes[row] = 0
    for row in range(rows):
        classes[labels[row]] += row_colours[row]
    for row in range(rows):
        totals[row] = row_colours[row] + mix(classes[labels[row]])
    for query in queries:
        for code in range(_sum_blocks(matrix, query, row_colours)):
            matrix.sums[code] = mix(mix(matrix.sums[code]) + query_colours[query])
        column = matrix.codes[query]
        for row in range(rows):
            totals[row] += matrix.sums[column[row]]
    for row in range(rows):
        totals[row] = mix(totals[row])
    return totals


@kernel
def rank_cells(colours: Array) -> tuple[Array, int, int]:
    """Keys that order points by cell size, then colour; the number of cells; a hash of the colouring."""
    slots = 4
    while slots < 2 * len(colours):
        slots *= 2
    # A hash table of the colours, with linear probing.
    owners = np.empty(slots, np.int64)
    sizes = np.empty(slots, np.int64)
    slot_of = np.empty(len(colours), np.int64)
    cells = 0
    trace = 0
    for slot in range(slots):
        sizes[slot] = 0
    for point in range(len(colours)):
        mixed = mix(colours[point])
        slot = (mixed >> 24) & (slots - 1)
        while sizes[slot] and owners[slot] != mixed:
            slot = (slot + 1) & (slots - 1)
        if sizes[slot] == 0:
            cells += 1
        owners[slot] = mixed
        slot_of[point] = slot
        sizes[slot] += 1
        trace += mixed
    keys = np.empty(len(colours), np.int64)
    for point in range(len(colours)):
        keys[point] = (sizes[slot_of[point]] << 32) | ((colours[point] >> 32) & 0xFFFFFFFF)
    return keys, cells, trace


@lean_kernel
def carries_blocks(matrix: CodeMatrix, rows: Array, queries: Array) -> bool:
    """Whether two permutations map each block onto a block, and finished rows to finished rows.

    Each block of a query must land inside one block of its image. Every code is in use and the two queries
    have equally many, so that map of blocks is one to one.
    """
    images = matrix.images
    for query in range(len(queries)):
        query_image = queries[query]
        count = matrix.start[query + 1] - matrix.start[query]
        if count != matrix.start[query_image + 1] - matrix.start[query_image]:
            return False
        ours = matrix.codes[query]
        theirs = matrix.codes[query_image]
        wrong = False
        for code in range(count):
            images[code] = -1
        images[FINISHED] = FINISHED
        for row in range(len(rows)):
            image = theirs[np.uint32(rows[row])]
            if images[ours[row]] != image:
                wrong |= images[ours[row]] >= 0 or image == FINISHED
                images[ours[row]] = image
        if wrong:
            return False
    return True
