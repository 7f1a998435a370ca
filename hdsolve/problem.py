"""A table and a goal as small integer codes: all that the solvers see."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from hdsolve.coding import transposed
from hdsolve.errors import InputError, require_choice
from hdsolve.exact import Value
from hdsolve.jit import Array, kernel
from hdsolve.table import Table, code_type

GOALS = ("max", "guess", "identify")
SIDES = ("lower", "upper")
FINISHED = 0
_BAND = 64  # Transposing this many queries at a time stays in the cache.


class Blocks(NamedTuple):
    """Block b of query x, for start[x] <= b < start[x + 1], holds the rows with low[b] <= code <= high[b]."""

    start: Array
    low: Array
    high: Array


class Problem:
    """What each query does to each row.

    `codes[x, f]` is FINISHED if query x ends the search for row f. Otherwise it is the rank, from 1, of f's entry
    among those of the rows that survive x, and `responses[x]` is the largest such rank. Under `guess` the guess
    columns are implicit: query `queries + f` finishes row f and leaves the others together.
    """

    def __init__(self, table: Table, goal: str, eps: Fraction = Fraction(0), side: str = "lower") -> None:
        require_choice("the goal", goal, GOALS)
        require_choice("the side", side, SIDES)
        if table.labels is not None and goal != "identify":
            raise InputError(f"a label goes with --goal identify only, and the goal is {goal}")
        if eps < 0 or (eps and goal != "max"):
            raise InputError(f"--eps is {eps}; it must be 0 or more, and goes with --goal max only")
        table._check_goal(goal)
        if goal == "max":
            table._require_numbers("the goal max")
        self.table, self.goal, self.eps, self.side = table, goal, eps, side
        self.rows, self.queries = table.shape
        self.overlapping = bool(eps) and side == "upper"
        self.codes = np.empty((self.queries, self.rows), code_type(min(self.rows, len(table.values)) + 1))
        self.responses = _rank_survivors(table.codes, self._finishing_codes(), len(table.values), self.codes)

    def _finishing_codes(self) -> Array:
        """For each row, the least code in the table that finishes it."""
        if self.goal != "max":
            return np.full(self.rows, len(self.table.values), np.int64)
        best: Array = self.table.codes.max(axis=1).astype(np.int64)
        if self.eps and self.side == "lower":
            numbers = cast("tuple[Fraction, ...]", self.table.values)
            return np.array([bisect_left(numbers, numbers[code] - self.eps) for code in best], np.int64)
        return best

    @cached_property
    def by_row(self) -> Array:
        """`codes` transposed: (rows, queries)."""
        return transposed(self.codes)

    @cached_property
    def labels(self) -> Array:
        """Each row's label as a number from 0. Without a label column, every row is its own label."""
        if self.table.labels is None:
            return np.arange(self.rows, dtype=np.int32)
        index: dict[str, int] = {}
        return np.array([index.setdefault(label, len(index)) for label in self.table.labels], np.int32)

    def response_values(self, query: int) -> list[Value]:
        """The entries behind a query's codes 1, 2, …"""
        survivors = self.table.codes[self.codes[query] != FINISHED, query]
        return [self.table.values[code] for code in np.unique(survivors)]

    @cached_property
    def blocks(self) -> Blocks:
        """Every query's maximal blocks. A query with no survivors has one empty block."""
        if self.overlapping:
            windows = [self._windows(query) for query in range(self.queries)]
            low, high = np.array([window for each in windows for window in each], np.int64).T.copy()
            return Blocks(np.cumsum([0, *map(len, windows)]), low, high)
        counts = np.maximum(self.responses, 1)
        start = np.concatenate(([0], np.cumsum(counts)))
        low = np.arange(1, start[-1] + 1) - np.repeat(start[:-1], counts)
        return Blocks(start, low, low)

    def _windows(self, query: int) -> list[tuple[int, int]]:
        values = cast("list[Fraction]", self.response_values(query))
        lowest: dict[int, int] = {}
        for low, value in enumerate(values, 1):
            lowest.setdefault(bisect_right(values, value + 2 * self.eps), low)
        return [(low, high) for high, low in lowest.items()] or [(1, 1)]


@kernel
def _rank_survivors(entries: Array, finishing: Array, value_count: int, codes: Array) -> Array:
    """Fill `codes` (queries, rows) from `entries` (rows, queries); return each query's number of responses."""
    queries, rows = codes.shape
    responses = np.zeros(queries, np.int64)
    rank = np.zeros(value_count + 1, np.int64)
    band = np.empty((min(_BAND, queries), rows), entries.dtype)
    column = np.empty(rows, np.int64)
    present = np.empty(rows, np.int64)
    for x in range(queries):
        for f in range(rows if x % _BAND == 0 else 0):
            for i in range(min(_BAND, queries - x)):
                band[i, f] = entries[f, x + i]
        count = 0
        for f in range(rows):
            entry = np.int64(band[x % _BAND, f])
            column[f] = entry if entry < finishing[f] else value_count
            if entry < finishing[f] and rank[entry] == 0:
                rank[entry] = 1
                present[count] = entry
                count += 1
        _sort(present, count)
        for i in range(count):
            rank[present[i]] = i + 1
        for f in range(rows):
            codes[x, f] = rank[column[f]]
        for i in range(count):
            rank[present[i]] = 0
        responses[x] = count
    return responses


@kernel
def _sort(items: Array, count: int) -> None:
    """Shell sort: NumPy's own sort takes Numba seconds to compile."""
    gap = count
    while gap > 1:
        gap = 1 if gap < 5 else gap * 5 // 11
        for i in range(gap, count):
            item, j = items[i], i
            while j >= gap and items[j - gap] > item:
                items[j] = items[j - gap]
                j -= gap
            items[j] = item
