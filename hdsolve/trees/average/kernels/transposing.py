"""Two passes over the table that lay it out by row for the search."""

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, lean_kernel
from hdsolve._jit.simd import LANES
from hdsolve.model.rules import FINISHED


@lean_kernel
def fill_padded_codes(codes: Array, padded_codes: Array, stride: int, finisher_counts: Array) -> None:
    """Transpose the codes, and count the queries that finish each row."""
    queries, rows = codes.shape
    for first_query in range(0, stride, LANES):
        count = min(LANES, queries - first_query)
        for row in range(rows):
            at = row * stride + first_query
            line = padded_codes[at : at + LANES]
            for lane in range(count):
                line[lane] = codes[np.uint64(first_query + lane), row]
            for lane in range(count, LANES):
                line[lane] = FINISHED + 1
            found = simd.bits_below(simd.load(line, 0), FINISHED + 1)
            while found:
                finisher_counts[row] += 1
                found &= found - np.uint64(1)


@lean_kernel
def fill_finishers(padded_codes: Array, stride: int, starts: Array, finishers: Array) -> None:
    """For each row, as many of the queries that finish it as its range has room for."""
    for row in range(len(starts) - 1):
        at = starts[row]
        first_query = 0
        while at < starts[row + 1]:
            found = simd.bits_below(simd.load(padded_codes, row * stride + first_query), FINISHED + 1)
            while found and at < starts[row + 1]:
                finishers[at] = first_query + lowest_bit(found)
                found &= found - np.uint64(1)
                at += 1
            first_query += LANES
