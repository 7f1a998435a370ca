"""The teaching and extended teaching dimensions: the hardest row, or vector of responses, to specify.

The queries on a path of any tree that identifies the rows specify the responses along it. So greedy's tree
gives the first upper bounds, and only the rows that lie deeper in it than the lower bound need a look.
"""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.anytime import Pausable, Standing
from hdsolve.covering.specifying import Cover

_FREE = -1


def teaching_dimension(columns: Array, depths: Array, standing: Standing) -> Pausable[None]:
    """Close `standing` on the teaching dimension. `depths[f]` queries are known to teach row f."""
    order = list(range(len(columns)))
    for column in columns:
        # In games, every row has an entry that is its alone.
        depths[(np.bincount(column)[column] == 1) & (depths > 1)] = 1
        yield
    for row in np.argsort(-depths, kind="stable").tolist():
        standing.upper = max(standing.lower, min(standing.upper, int(depths[row])))
        if standing.closed:
            return
        yield
        yield from Cover(columns, columns[:, row]).smallest(standing, order)
    standing.upper = standing.lower


def extended_teaching_dimension(columns: Array, standing: Standing) -> Pausable[None]:
    """Close `standing` on XTD, for a 0/1 table.

    A node fixes some responses. It completes them as an adversary would, and finds a specifying set for that
    vector within the lower bound. The set serves every vector that agrees on it, so each child differs on it.
    """
    waiting = [np.full(len(columns), _FREE, np.int8)]
    while waiting and not standing.closed:
        yield
        fixed = waiting.pop()
        known, free = np.flatnonzero(fixed != _FREE), np.flatnonzero(fixed == _FREE)
        live = (columns[known] == fixed[known, None]).all(axis=0)
        # After the fixed queries, one more is enough for each live row but the last.
        if len(known) + max(0, int(live.sum()) - 1) <= standing.lower:
            continue
        responses = _majority(columns[:, live] if live.any() else columns)
        responses[known] = fixed[known]
        cover = Cover(columns, responses)
        for query in (yield from cover.smallest(standing, [*known.tolist(), *free.tolist()])):
            if fixed[query] == _FREE:
                waiting.append(fixed.copy())
                waiting[-1][query], fixed[query] = 1 - responses[query], responses[query]
    standing.upper = standing.lower


def _majority(columns: Array) -> Array:
    """For each query, the response that keeps the most rows."""
    majority: Array = 2 * np.count_nonzero(columns, axis=1) > columns.shape[1]
    return majority.astype(np.uint8)
