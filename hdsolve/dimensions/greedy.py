"""Greedy's specifying set (Johnson, Lovász, Chvátal). It is small enough for most rows, which then need no search."""

import numpy as np

from hdsolve._jit.kernels import Array, kernel


@kernel
def greedy_specifying_set(by_row: Array, responses: Array, order: Array) -> Array:
    """Queries on which at most one of the distinct rows gives these responses. Ties go to the first in `order`."""
    rows, queries = by_row.shape
    live = np.empty(rows, np.int64)
    for row in range(rows):
        live[row] = row
    count = rows
    chosen = np.empty(queries, np.int64)
    size = 0
    removals = np.empty(queries, np.int32)
    while count > 1:
        for query in range(queries):
            removals[query] = 0
        for row in live[:count]:
            cells = by_row[row]
            for query in range(queries):
                removals[query] += cells[query] != responses[query]
        best = order[0]
        for query in order:
            if removals[query] > removals[best]:
                best = query
        chosen[size] = best
        size += 1
        kept = 0
        for row in live[:count]:
            live[kept] = row
            kept += by_row[row, best] == responses[best]
        count = kept
    return chosen[:size]
