"""Greedy's specifying set (Johnson, Lovász, Chvátal). It is small enough for most rows, which then need no search."""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, kernel

_MOST_TRIES = 32
_CELLS_FOR_TRIES = 2**20


@kernel
def greedy_specifying_set(by_row: Array, responses: Array, order: Array, enough: int) -> Array:
    """Queries on which at most one of the distinct rows gives these responses. Ties go to the first in `order`.

    While they are more than `enough`, it tries again from the next best first query, a few times.
    """
    rows, queries = by_row.shape
    live = np.empty(rows, np.int64)
    removals = np.empty(queries, np.int32)
    first_removals = np.empty(queries, np.int32)
    chosen = np.empty(queries, np.int64)
    best = np.empty(queries, np.int64)
    best_size = queries + 1
    for attempt in range(min(queries, _MOST_TRIES, 1 + _CELLS_FOR_TRIES // by_row.size)):
        for row in range(rows):
            live[row] = row
        if attempt == 0:
            _count_removals(by_row, responses, live, first_removals)
        count = rows
        size = 0
        while count > 1 and size < min(best_size, queries):
            if size == 0:
                query = _most_removing(first_removals, order)
                first_removals[query] = -1
            else:
                _count_removals(by_row, responses, live[:count], removals)
                query = _most_removing(removals, order)
            chosen[size] = query
            size += 1
            count = _keep_agreeing(by_row, responses, query, live[:count])
        if count <= 1 and size < best_size:
            best_size = size
            for at in range(size):
                best[at] = chosen[at]
        if best_size <= enough:
            break
    return best[:best_size]


@inner_kernel
def _count_removals(by_row: Array, responses: Array, live: Array, removals: Array) -> None:
    for query in range(len(removals)):
        removals[query] = 0
    for row in live:
        cells = by_row[row]
        for query in range(len(removals)):
            removals[query] += cells[query] != responses[query]


@inner_kernel
def _most_removing(removals: Array, order: Array) -> int:
    best = order[0]
    for query in order:
        if removals[query] > removals[best]:
            best = query
    return int64(best)


@inner_kernel
def _keep_agreeing(by_row: Array, responses: Array, query: int, live: Array) -> int:
    """Move the rows that give the response to the front, and count them."""
    kept = int64(0)
    for row in live:
        live[kept] = row
        kept += by_row[row, query] == responses[query]
    return kept
