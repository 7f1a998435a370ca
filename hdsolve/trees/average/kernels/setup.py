"""One pass over the table that lays it out for the search."""

import numpy as np

from hdsolve._jit import simd as v
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, lean_kernel
from hdsolve._jit.simd import LANES
from hdsolve.model.rules import FINISHED


@lean_kernel
def fill_lanes(codes: Array, lanes: Array, stride: int, finishers: Array, finished: Array) -> None:
    """Transpose the codes; count row f's finishers in `finishers[f + 1]`, and the rows that each finishes."""
    queries, rows = codes.shape
    for start in range(0, stride, LANES):
        for row in range(rows):
            line = lanes[row * stride + start : row * stride + start + LANES]
            count = min(LANES, queries - start)
            for lane in range(count):
                line[lane] = codes[np.uint64(start + lane), row]
            for lane in range(count, LANES):
                line[lane] = FINISHED + 1
            found = v.bits_below(v.load(line, 0), FINISHED + 1)
            while found:
                finishers[row + 1] += 1
                finished[start + lowest_bit(found)] += 1
                found &= found - np.uint64(1)


@lean_kernel
def list_finishers(lanes: Array, stride: int, starts: Array, finishers: Array) -> None:
    """For each row, as many of the queries that finish it as its range has room for."""
    for row in range(len(starts) - 1):
        at, start = starts[row], 0
        while at < starts[row + 1]:
            found = v.bits_below(v.load(lanes, row * stride + start), FINISHED + 1)
            while found and at < starts[row + 1]:
                finishers[at] = start + lowest_bit(found)
                found &= found - np.uint64(1)
                at += 1
            start += LANES
