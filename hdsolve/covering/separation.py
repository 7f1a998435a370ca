"""Finding cliques whose cuts a fractional cover fails. This only guides: `cliques.py` makes the cuts themselves."""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.covering.cliques import LARGEST_CLIQUE
from hdsolve.covering.demands import SKETCH_BITS, Demands
from hdsolve.covering.layout import NONE
from hdsolve.runtime.driver import Steps

_MOST_ROWS = 2000
_WHOLE_SHARE = 100
_NEARLY_WHOLE_SHARE = 97
_LEAST_VIOLATION = 3
_CELLS_PER_SLICE = 2**25


def violated_cliques(demands: Demands, pairs: Array, shares: Array) -> Steps[Array]:
    """Lines of rows, descending and padded with NONE, from among the rows of the first of these pairs."""
    rows, first_places = np.unique(pairs, return_index=True)
    rows = rows[np.argsort(first_places)[:_MOST_ROWS]]
    whole_shares = np.rint(shares * _WHOLE_SHARE).astype(np.uint8)
    queries = np.flatnonzero(whole_shares)
    sketch = demands.sketch(rows, queries)
    # If a whole query parts a clique, its cut follows from those of the parts. So each group is searched alone.
    is_whole = (whole_shares[queries] >= _NEARLY_WHOLE_SHARE) & (np.bitwise_count(sketch) == 1).all(axis=0)
    numbers: dict[bytes, int] = {}
    groups = np.array([numbers.setdefault(bytes(cells), len(numbers)) for cells in sketch[:, is_whole]])
    order = np.argsort(groups, kind="stable")
    rows = rows[order]
    starts = np.searchsorted(groups[order], groups[order], "left")
    stops = np.searchsorted(groups[order], groups[order], "right")
    sketch = np.ascontiguousarray(sketch[order][:, ~is_whole])
    labels = demands.labels[rows].astype(np.int64)
    whole_shares = whole_shares[queries[~is_whole]]

    found = np.full((len(rows), LARGEST_CLIQUE), NONE, np.int64)
    found[:, 0] = np.arange(len(rows))
    scratch = np.zeros((SKETCH_BITS + 2, sketch.shape[1]), np.uint8)
    count = 1 + _CELLS_PER_SLICE // (1 + int((stops - starts).max()) * sketch.shape[1])
    for first in range(0, len(rows), count):
        _grow_cliques(sketch, labels, whole_shares, starts, stops, scratch, found[first : first + count])
        yield
    found = found[found[:, 1] != NONE]
    cliques = np.where(found == NONE, NONE, rows[found])
    return np.unique(np.sort(cliques, axis=1)[:, ::-1], axis=0)


@lean_kernel
def _grow_cliques(
    sketch: Array, labels: Array, shares: Array, starts: Array, stops: Array, scratch: Array, found: Array
) -> None:
    """Grow each line from its first row, by the row that raises the cut's sum least. Keep the most violated stage."""
    counts = scratch[:SKETCH_BITS]
    largest = scratch[SKETCH_BITS]
    commonest = scratch[SKETCH_BITS + 1]
    for line in range(len(found)):
        clique = found[line]
        start = starts[clique[0]]
        stop = stops[clique[0]]
        if stop - start == 1:
            continue
        for query in range(len(shares)):
            largest[query] = 0
            for bit in range(SKETCH_BITS):
                counts[bit, query] = 0
        violation = 0
        best_violation = _LEAST_VIOLATION
        best_size = 1
        for size in range(1, LARGEST_CLIQUE):
            _count_responses(sketch[clique[size - 1]], counts, largest, commonest)
            row, rise = _nearest_row(sketch, labels, shares, commonest, clique[:size], start, stop)
            if row == NONE:
                break
            clique[size] = row
            violation += _WHOLE_SHARE - rise
            if violation > best_violation:
                best_violation = violation + _LEAST_VIOLATION
                best_size = size + 1
        for at in range(best_size, LARGEST_CLIQUE):
            clique[at] = NONE


@inner_kernel
def _count_responses(cells: Array, counts: Array, largest: Array, commonest: Array) -> None:
    """Count one more row, and leave for each query the responses that the most rows allow."""
    for bit in range(SKETCH_BITS):
        for query in range(len(cells)):
            counts[bit, query] += (cells[query] >> bit) & 1
            largest[query] = max(largest[query], counts[bit, query])
    for query in range(len(cells)):
        commonest[query] = 0
    for bit in range(SKETCH_BITS):
        for query in range(len(cells)):
            commonest[query] |= (counts[bit, query] == max(largest[query], 1)) << bit


@inner_kernel
def _nearest_row(
    sketch: Array, labels: Array, shares: Array, commonest: Array, clique: Array, start: int, stop: int
) -> tuple[int, int]:
    """A row adds to a query's coefficient unless it allows one of the commonest responses."""
    nearest = int64(NONE)
    least = int64(2 * _WHOLE_SHARE)
    for row in range(start, stop):
        cells = sketch[row]
        rise = np.int32(0)
        for query in range(len(shares)):
            rise = np.int32(rise + shares[query] * (cells[query] & commonest[query] == 0))
        if rise < least and not _has_label(labels, clique, labels[row]):
            nearest = int64(row)
            least = int64(rise)
    return nearest, least


@inner_kernel
def _has_label(labels: Array, rows: Array, label: int) -> bool:
    for row in rows:
        if labels[row] == label:
            return True
    return False
