"""The demands of a panel: every two rows with different labels that some query parts must be parted."""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.covering.demands import SKETCH_BITS
from hdsolve.model.masks import WORD_BITS, to_mask
from hdsolve.model.partition import set_mask
from hdsolve.model.problem import Problem
from hdsolve.model.rules import Game

# For each pair that is wanted, so many are looked at, and the hardest kept.
_SEEN_PER_PAIR = 64
_MOST_SEEN_CELLS = 2**24


class _Cells(NamedTuple):
    game: Game
    by_row: Array
    is_certain: Array  # By query: whether all its cells are.


def certain_queries(problem: Problem) -> Array:
    """For each query, whether all its cells are certain."""
    is_certain: Array = problem.codes.max(axis=1) <= problem.responses
    return is_certain


def answer_groups(problem: Problem, queries: Array) -> Array:
    """For each row, a number that it shares with the rows that answer these certain queries as it does."""
    widths = problem.responses[queries].tolist()
    if math.prod(widths) < 2**62:
        # Numbers sort far faster than strings of bytes do.
        keys = np.zeros(problem.rows, np.int64)
        for query, width in zip(queries.tolist(), widths, strict=True):
            keys = keys * width + problem.codes[query]
        return np.unique(keys, return_inverse=True)[1]
    answers = np.ascontiguousarray(problem.by_row[:, queries])
    whole_rows = answers.view(np.dtype((np.void, answers.shape[1] * answers.itemsize))).ravel()
    return np.unique(whole_rows, return_inverse=True)[1]


class Parting:
    """A query parts two rows if their cells have no response in common. The goal must finish no row."""

    def __init__(self, problem: Problem) -> None:
        self.costs = problem.costs[: problem.queries]
        self.labels = problem.labels
        self._problem = problem
        self._cells = _Cells(game=problem.game, by_row=problem.by_row, is_certain=certain_queries(problem))

    def unsettled(self, chosen: Array, most: int) -> Array:
        problem = self._problem
        is_certain = self._cells.is_certain[chosen]
        groups = answer_groups(problem, chosen[is_certain])
        rows = np.argsort(groups * problem.label_count + problem.labels, kind="stable")
        group_ends = np.searchsorted(groups[rows], groups[rows], "right")
        keys = groups[rows] * problem.label_count + problem.labels[rows]
        label_ends = np.searchsorted(keys, keys, "right")
        seen = max(most, min(most * _SEEN_PER_PAIR, _MOST_SEEN_CELLS // problem.queries))
        found = np.empty((seen, 3), np.int64)
        uncertain = chosen[~is_certain]
        count = _list_unparted(
            self._cells, uncertain, self._sides(rows, uncertain), rows, label_ends, group_ends, found
        )
        hardest = np.argsort(found[:count, 2], kind="stable")[:most]
        return np.sort(found[hardest, :2], axis=1)

    def _sides(self, rows: Array, queries: Array) -> Array:
        """Two words for each row: where it surely gives the first response, and where surely another.

        They show most parted pairs in one step, which matters since uncertain cells make us compare every two rows.
        """
        queries = queries[:WORD_BITS]
        if len(queries) == 0:
            return np.zeros((len(rows), 2), np.uint64)
        codes = self._problem.by_row[np.ix_(rows, queries)]
        is_other = (codes > 1) & (codes <= self._problem.responses[queries])
        return np.hstack((to_mask(codes == 1), to_mask(is_other)))

    def settling(self, pairs: Array) -> Array:
        is_parted = np.empty((len(pairs), self._problem.queries), np.bool_)
        _fill_parted(self._cells, np.ascontiguousarray(pairs), is_parted)
        return is_parted

    def sketch(self, rows: Array, queries: Array) -> Array:
        sketch = np.empty((len(rows), len(queries)), np.uint8)
        _fill_sketch(self._cells, rows, queries, sketch)
        return sketch


@inner_kernel
def _parts(cells: _Cells, query: int, row: int, other: int) -> bool:
    ours = int64(cells.by_row[row, query])
    theirs = int64(cells.by_row[other, query])
    if ours == theirs or cells.is_certain[query]:
        return ours != theirs
    return bool(_responses(cells.game, query, ours) & _responses(cells.game, query, theirs) == 0)


@inner_kernel
def _responses(game: Game, query: int, code: int) -> np.uint64:
    if code > game.responses[query]:
        return set_mask(game, query, code)
    return np.uint64(1) << np.uint64(code - 1)


@inner_kernel
def _count_parting(cells: _Cells, row: int, other: int) -> int:
    count = int64(0)
    if cells.game.rules.certain_cells:
        ours = cells.by_row[row]
        theirs = cells.by_row[other]
        for query in range(len(ours)):
            count += ours[query] != theirs[query]
        return count
    for query in range(len(cells.is_certain)):
        count += _parts(cells, int64(query), row, other)
    return count


@inner_kernel
def _any_parts(cells: _Cells, queries: Array, row: int, other: int) -> bool:
    for query in queries:
        if _parts(cells, query, row, other):
            return True
    return False


@lean_kernel
def _list_unparted(
    whole_cells: _Cells,
    uncertain: Array,
    sides: Array,
    rows: Array,
    label_ends: Array,
    group_ends: Array,
    found: Array,
) -> int:
    """Fill `found` with pairs that the chosen queries fail, and how many queries part each. Return the count.

    `rows` is sorted by group and label. Each round gives every row its next rival, so the pairs are spread evenly.
    """
    cells = refer(whole_cells)
    count = int64(0)
    offset = 0
    has_rivals = True
    while has_rivals:
        has_rivals = False
        for at in range(len(rows)):
            if label_ends[at] + offset >= group_ends[at]:
                continue
            has_rivals = True
            rival = label_ends[at] + offset
            if (sides[at, 0] & sides[rival, 1]) | (sides[at, 1] & sides[rival, 0]):
                continue
            row = rows[at]
            other = rows[rival]
            if _any_parts(cells, uncertain, row, other):
                continue
            found[count, 0] = row
            found[count, 1] = other
            found[count, 2] = _count_parting(cells, row, other)
            count += found[count, 2] > 0
            if count == len(found):
                return len(found)
        offset += 1
    return count


@lean_kernel
def _fill_parted(whole_cells: _Cells, pairs: Array, is_parted: Array) -> None:
    cells = refer(whole_cells)
    for at in range(len(pairs)):
        for query in range(is_parted.shape[1]):
            is_parted[at, query] = _parts(cells, int64(query), pairs[at, 0], pairs[at, 1])


@lean_kernel
def _fill_sketch(whole_cells: _Cells, rows: Array, queries: Array, sketch: Array) -> None:
    """Responses share a bit where they are too many, and an uncertain cell is then known by its first ones."""
    cells = refer(whole_cells)
    for at in range(len(rows)):
        for place in range(len(queries)):
            query = queries[place]
            code = int64(cells.by_row[rows[at], query])
            if code > cells.game.responses[query]:
                sketch[at, place] = set_mask(cells.game, query, code)
            else:
                sketch[at, place] = 1 << ((code - 1) % SKETCH_BITS)
