"""Colour refinement on the matrix of codes, with hashes for colours.

A colour depends on nothing that a symmetry can change, so a symmetry keeps it. Colours that collide by chance
only hide symmetry, because `carries_blocks` has the last word.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, kernel, lean_kernel
from hdsolve.model.hashing import mix
from hdsolve.model.rules import FINISHED

_FINISHED_COLOUR = 0x5851F42D4C957F2D


class Matrix(NamedTuple):
    codes: Array
    start: Array  # Code c of query x is block start[x] + c; the finished rows count as a block.
    tints: Array  # A colour for each block, which tells rows apart even when few of them are looked at.
    sums: Array  # Scratch, one entry a code.


@inner_kernel
def _sum_blocks(matrix: Matrix, query: int, row_colours: Array) -> int:
    """Put the colour of each of a query's blocks in `sums`; return how many there are."""
    column, sums, count = matrix.codes[query], matrix.sums, matrix.start[query + 1] - matrix.start[query]
    for code in range(count):
        sums[code] = 0
    sums[FINISHED] = _FINISHED_COLOUR
    for row in range(len(column)):
        sums[column[row]] += row_colours[row]
    return int(count)


@lean_kernel
def colour_by_all_rows(matrix: Matrix, row_colours: Array, query_colours: Array, tint: bool) -> None:
    """Recolour every query by its blocks. With `tint`, the blocks keep their colours from now on."""
    for x in range(len(query_colours)):
        total = query_colours[x]
        for code in range(_sum_blocks(matrix, x, row_colours)):
            total += mix(matrix.sums[code])
            if tint:
                matrix.tints[matrix.start[x] + code] = mix(matrix.sums[code]) >> 32
        query_colours[x] = mix(total)


@lean_kernel
def colour_queries(matrix: Matrix, rows: Array, row_colours: Array, query_colours: Array) -> None:
    """Recolour every query by how it splits some rows."""
    sums = matrix.sums
    for x in range(len(query_colours)):
        column, total, start = matrix.codes[x], query_colours[x], matrix.start[x]
        for row in rows:
            sums[column[row]] = matrix.tints[start + column[row]]
        for row in rows:
            sums[column[row]] += row_colours[row]
        for row in rows:
            total += mix(sums[column[row]])
        query_colours[x] = mix(total)


@kernel
def colour_rows(
    matrix: Matrix, queries: Array, labels: Array, row_colours: Array, query_colours: Array
) -> Array:
    """New colours for the rows, by their labels' classes and their blocks at some queries."""
    rows = len(row_colours)
    totals, classes = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for row in range(rows):
        classes[row] = 0
    for row in range(rows):
        classes[labels[row]] += row_colours[row]
    for row in range(rows):
        totals[row] = row_colours[row] + mix(classes[labels[row]])
    for x in queries:
        for code in range(_sum_blocks(matrix, x, row_colours)):
            matrix.sums[code] = mix(mix(matrix.sums[code]) + query_colours[x])
        column = matrix.codes[x]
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
    owners, sizes = np.empty(slots, np.int64), np.empty(slots, np.int64)
    keys, cells, trace = np.empty(len(colours), np.int64), 0, 0
    for slot in range(slots):
        sizes[slot] = 0
    for point in range(len(colours)):
        mixed = mix(colours[point])
        slot = (mixed >> 24) & (slots - 1)
        while sizes[slot] and owners[slot] != mixed:
            slot = (slot + 1) & (slots - 1)
        cells += sizes[slot] == 0
        owners[slot], keys[point] = mixed, slot
        sizes[slot] += 1
        trace += mixed
    for point in range(len(colours)):
        keys[point] = sizes[keys[point]] << 32 | (colours[point] >> 32) & 0xFFFFFFFF
    return keys, cells, trace


@lean_kernel
def carries_blocks(matrix: Matrix, rows: Array, queries: Array) -> bool:
    """Whether two permutations map each block onto a block, and finished rows to finished rows.

    Each block of a query must land inside one block of its image. Every code is in use and the two queries
    have equally many, so that map of blocks is one to one.
    """
    images = matrix.sums
    for x in range(len(queries)):
        y, count = queries[x], matrix.start[x + 1] - matrix.start[x]
        if count != matrix.start[y + 1] - matrix.start[y]:
            return False
        ours, theirs, wrong = matrix.codes[x], matrix.codes[y], False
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
