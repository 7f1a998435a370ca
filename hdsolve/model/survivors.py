"""One pass over a table that turns its entries into the codes of the game."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve.model.rules import FINISHED

_BAND = 64  # Transposing this many queries at a time stays in the processor's cache.


class Survivors(NamedTuple):
    codes: Array  # (queries, rows): FINISHED, or the rank from 1 of the entry among the survivors' entries.
    responses: Array  # For each query, its largest code.
    finished_counts: Array  # For each query, how many rows it finishes.


class _Scratch(NamedTuple):
    band: Array  # Some columns of the table, transposed.
    ranks: Array  # By entry. It is all 0 between queries.
    present: Array  # The different entries of one query's survivors.


def rank_survivors(entries: Array, finishing: Array, value_count: int, code_type: type) -> Survivors:
    """The codes of `entries` (rows, queries), in which an entry from `finishing[f]` up finishes row f."""
    rows, queries = entries.shape
    survivors = Survivors(
        codes=np.empty((queries, rows), code_type),
        responses=np.empty(queries, np.int64),
        finished_counts=np.empty(queries, np.int64),
    )
    scratch = _Scratch(
        band=np.empty((min(_BAND, queries), rows), entries.dtype),
        ranks=np.zeros(value_count, np.int64),
        present=np.empty(rows, np.int64),
    )
    _rank_all(entries, finishing, survivors, scratch)
    return survivors


@lean_kernel
def _rank_all(entries: Array, finishing: Array, survivors: Survivors, scratch: _Scratch) -> None:
    queries, rows = survivors.codes.shape
    ranks = scratch.ranks
    for query in range(queries):
        if query % _BAND == 0:
            width = min(_BAND, queries - query)
            for row in range(rows):
                for i in range(width):
                    scratch.band[i, row] = entries[row, query + i]
        column = scratch.band[query % _BAND]
        count = 0
        finished = 0
        for row in range(rows):
            entry = column[row]
            if entry >= finishing[row]:
                finished += 1
            elif ranks[entry] == 0:
                ranks[entry] = 1
                scratch.present[count] = entry
                count += 1
        _sort(scratch.present[:count])
        for i in range(count):
            ranks[scratch.present[i]] = i + 1
        for row in range(rows):
            entry = column[row]
            survivors.codes[query, row] = ranks[entry] if entry < finishing[row] else FINISHED
        for i in range(count):
            ranks[scratch.present[i]] = 0
        survivors.responses[query] = count
        survivors.finished_counts[query] = finished


@inner_kernel
def _sort(items: Array) -> None:
    """Shell sort, with the gaps of Gonnet and Baeza-Yates. NumPy's own sort takes Numba seconds to compile."""
    gap = len(items)
    while gap > 1:
        gap = 1 if gap < 5 else gap * 5 // 11
        for i in range(gap, len(items)):
            item = items[i]
            place = i
            while place >= gap and items[place - gap] > item:
                items[place] = items[place - gap]
                place -= gap
            items[place] = item
