"""Finding a table's symmetry by individualisation and refinement, the method of McKay's nauty.

One descent singles out rows until every row has a colour of its own. Any other descent that sees the same
colours on its way pairs the rows off, and a pairing that passes the check against the whole table is a
symmetry. Random descents give random symmetries, and two or three of those generate most groups.

Refinement first looks at the few smallest cells only, which costs a sliver of the table. If that proves too
blunt, the search starts again with all of them.
"""

import math
import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.symmetry import refine
from hdsolve.symmetry.chain import Chain
from hdsolve.symmetry.group import MAX_GENERATORS, Group

_SAMPLE = 16
_MAX_BASE = 512
_PATIENCE = 7  # A random element lies in a given proper subgroup at most half of the time.
# The search may visit this many cells of the matrix; a call from Python counts as some, too.
_FREE_CELLS = 100_000_000
_PASSES = 150
_CALL_CELLS = 25_000


class _Colouring(NamedTuple):
    """A colouring, a hash of it, and its largest cell of rows."""

    rows: Array
    queries: Array
    trace: int
    cell: Array


class _OutOfWorkError(Exception):
    """The search ends with the generators that it has."""


class _TooBluntError(Exception):
    """Refining by a sample leads into too many dead ends."""


def find_symmetry(
    problem: Problem,
    budget: Budget,
    *,
    colours: Sequence[Hashable] | Array | None = None,
    fixed: Iterable[int] = (),
) -> Group:
    """The permutations of rows and queries that map blocks to blocks, or as many as bounded work finds.

    They keep each row's colour, the partition by labels, the costs, and each of the `fixed` queries and guesses.
    Queries that split the rows alike are never exchanged for each other.
    """
    if not problem.rules.disjoint_blocks:
        return Group.trivial(problem)
    search = _SymmetrySearch(problem, budget, colours, fixed)
    with suppress(_OutOfWorkError):
        try:
            search.collect(_SAMPLE)
        except _TooBluntError:
            search.collect(max(problem.rows, problem.queries))
    return replace(search.group, complete=not search.is_cut_short)


class _SymmetrySearch:
    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        colours: Sequence[Hashable] | Array | None,
        fixed: Iterable[int],
    ) -> None:
        self.group = Group.trivial(problem)
        self.is_cut_short = False
        self._problem = problem
        self._budget = budget
        self._chance = random.Random(0)
        self._cells_left = _FREE_CELLS + _PASSES * problem.codes.size
        self._sample = 0
        self._dead_ends = 0
        start = np.concatenate(([0], np.cumsum(problem.responses + 1)))
        code_count = int(problem.responses.max()) + 1
        self._matrix = refine.CodeMatrix(
            codes=problem.codes,
            start=start,
            tints=np.zeros(start[-1], np.int32),
            sums=np.zeros(code_count, np.int64),
            images=np.zeros(code_count, np.int64),
        )
        # A symmetry maps each row, and each query, to one of the same kind.
        self._row_kinds = np.zeros(problem.rows, np.int64)
        cost_ranks = np.unique(problem.costs[: problem.queries], return_inverse=True)[1]
        self._query_kinds = problem.responses + cost_ranks * (problem.responses.max() + 1)
        if colours is not None:
            index: dict[Hashable, int] = {}
            self._row_kinds[:] = [index.setdefault(colour, len(index)) for colour in colours]
        for query in fixed:
            if query < problem.queries:
                self._query_kinds[query] = -1 - query
            else:
                self._row_kinds[query - problem.queries] = -1 - query

    def collect(self, sample: int) -> None:
        """Gather generators, refining by `sample` rows and queries at a time."""
        self._sample = sample
        self._dead_ends = 0
        path = [self._root()]
        base: list[int] = []
        while len(path[-1].cell) > 1:
            if len(base) == _MAX_BASE:
                raise _OutOfWorkError
            base.append(self._chance.choice(path[-1].cell.tolist()))
            path.append(self._single_out(path[-1], base[-1]))
        if not base:
            return
        points = np.array(base, np.int32)
        leaf_rows = np.argsort(path[-1].rows)
        leaf_queries = self._query_order(path[-1])
        chain = Chain(points, self._problem.rows, math.prod(len(node.cell) for node in path))
        queries = self.group.queries[:0]
        misses = 0
        while misses < _PATIENCE and len(queries) < MAX_GENERATORS and not chain.full:
            row_images, query_images = self._random_symmetry(path, leaf_rows, leaf_queries, chain)
            misses += 1
            if not chain.holds(row_images):
                chain.add(row_images)
                queries = np.vstack((queries, query_images))
                misses = 0
                if chain.order >= self.group.order:
                    self.group = replace(
                        self.group, rows=chain.generators, queries=queries, base=points, order=chain.order
                    )

    def _spend(self, cells: int) -> None:
        self._cells_left -= cells + _CALL_CELLS
        if self._cells_left < 0:
            raise _OutOfWorkError
        if self._budget.spent():
            self.is_cut_short = True
            raise _OutOfWorkError

    def _root(self) -> _Colouring:
        """The colouring before any choice. A few queries dismiss most tables that have no symmetry."""
        rows = self._colour_rows(self._row_kinds, self._query_kinds, np.empty(0, np.int64))
        node = self._refine(rows, self._query_kinds.copy())
        if len(node.cell) == 1:
            return node
        self._spend(self._problem.codes.size)
        refine.colour_by_all_rows(self._matrix, node.rows, node.queries, True)
        # One cell of queries, whatever its size, so that regular tables get a start.
        keys = refine.rank_cells(node.queries)[0]
        chosen = np.flatnonzero(keys <= np.sort(keys)[: self._sample][-1])
        return self._refine(self._colour_rows(node.rows, node.queries, chosen), node.queries)

    def _single_out(self, node: _Colouring, row: int) -> _Colouring:
        rows = node.rows.copy()
        rows[row] = (rows[row] & 0xFFFFFFFF) + 1  # A small colour comes first among the cells of one row.
        return self._refine(rows, node.queries.copy())

    def _refine(self, rows: Array, queries: Array) -> _Colouring:
        row_keys, cells, trace = refine.rank_cells(rows)
        cells_before = 0
        while cells_before < cells < len(rows):
            chosen = self._smallest(row_keys)
            self._spend(2 * len(chosen) * len(queries))
            refine.colour_queries(self._matrix, chosen, rows, queries)
            query_keys, _, query_trace = refine.rank_cells(queries)
            rows = self._colour_rows(rows, queries, self._smallest(query_keys, largest=True))
            cells_before = cells
            row_keys, cells, row_trace = refine.rank_cells(rows)
            trace = hash((trace, query_trace, row_trace))
        return _Colouring(
            rows=rows, queries=queries, trace=trace, cell=np.flatnonzero(row_keys == row_keys.max())
        )

    def _colour_rows(self, rows: Array, queries: Array, chosen: Array) -> Array:
        self._spend(2 * len(chosen) * len(rows))
        return refine.colour_rows(self._matrix, chosen, self._problem.labels, rows, queries)

    def _smallest(self, keys: Array, largest: bool = False) -> Array:
        """The points of as many of the smallest cells as the sample holds, and maybe of the largest."""
        if len(keys) <= self._sample:
            return np.arange(len(keys))
        chosen = keys < np.partition(keys, self._sample)[self._sample]
        # Small cells are the ones that symmetry leaves nearly still, and they tell little apart on their own.
        if largest and keys.max() >> 32 <= 4 * self._sample:
            chosen |= keys == keys.max()
        return np.flatnonzero(chosen)

    def _query_order(self, leaf: _Colouring) -> Array:
        """The queries of a leaf by colour. Those that still tie split the rows alike."""
        queries = leaf.queries.copy()
        refine.colour_queries(self._matrix, np.argsort(leaf.rows)[: 2 * _SAMPLE], leaf.rows, queries)
        if refine.rank_cells(queries)[1] < len(queries):
            self._spend(self._problem.codes.size)
            refine.colour_by_all_rows(self._matrix, leaf.rows, queries, False)
        return np.argsort(queries, kind="stable")

    def _random_symmetry(
        self, path: list[_Colouring], leaf_rows: Array, leaf_queries: Array, chain: Chain
    ) -> tuple[Array, Array]:
        """Search depth first, in random order, for a leaf like the path's own, which itself is one.

        A pairing that `chain` holds is of no use, so it is returned unchecked.
        """
        stack = [self._children(path[0])]
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif node.trace != path[len(stack)].trace:
                self._dead_end()
            elif len(stack) + 1 < len(path):
                stack.append(self._children(node))
            else:
                rows = np.empty(len(leaf_rows), np.int32)
                queries = np.empty(len(leaf_queries), np.int32)
                rows[leaf_rows] = np.argsort(node.rows)
                if chain.holds(rows):
                    return rows, queries
                queries[leaf_queries] = self._query_order(node)
                if self._is_symmetry(rows, queries):
                    return rows, queries
                self._dead_end()
        raise _OutOfWorkError

    def _children(self, node: _Colouring) -> Iterator[_Colouring]:
        rows = node.cell.tolist()
        while rows:
            yield self._single_out(node, rows.pop(self._chance.randrange(len(rows))))

    def _dead_end(self) -> None:
        self._dead_ends += 1
        # The shorter side over the sample is about how many blunt refinements one sharp one costs.
        shape = self._problem.codes.shape
        if self._sample < max(shape) and self._dead_ends > 4 * min(shape) // self._sample:
            raise _TooBluntError

    def _is_symmetry(self, rows: Array, queries: Array) -> bool:
        labels = self._problem.labels
        renamed = np.empty_like(labels)
        renamed[labels] = labels[rows]
        self._spend(self._problem.codes.size)
        return bool(
            (self._row_kinds[rows] == self._row_kinds).all()
            and (self._query_kinds[queries] == self._query_kinds).all()
            and (renamed[labels] == labels[rows]).all()
            and refine.carries_blocks(self._matrix, rows, queries)
        )
