"""An adversary fixes one response for each query in advance. What any tree pays on that path is a covering problem.

The queries of the path must leave a done set, so they are a *specifying set*. Each row is removed by one of them, or
is *named* by a further column of the cover: the label that the path ends at or, where nodes have budgets, a guess.
That is a plain set cover, whose relaxation is far tighter than that of "one of every two rows must go".
docs/certificates/depth.md defines the problem in full.
"""

from collections.abc import Iterator

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.solver import CoverSolver
from hdsolve.haystack.blocks import block_members
from hdsolve.model.problem import Problem
from hdsolve.runtime.pieces import Piece
from hdsolve.runtime.proof import encode_step
from hdsolve.trees.depth.bounds import DepthRoot
from hdsolve.trees.depth.data import DepthData, is_parted_from
from hdsolve.trees.depth.groups import QueryPath

# Each name is a column, so only so many labels take part: those of the rows that the fewest answers remove.
_MOST_NAMES = 4096


class Adversary:
    """One vector of responses, as codes, and the search for the cheapest path that they allow.

    The bounds on that path's cost leave out the root's `outside_costs`.
    """

    def __init__(
        self, problem: Problem, data: DepthData, root: DepthRoot, responses: Array, is_proving: bool
    ) -> None:
        self.responses = responses
        self._queries = problem.queries
        removes = removed_by(problem, responses)
        removers = np.count_nonzero(removes, axis=1)
        rows = root.rows if root.forced is None else root.rows[~removes[root.rows, root.forced]]
        rows = rows[np.argsort(removers[rows], kind="stable")].astype(np.int64)
        # A row that nothing removes is an anchor: the path ends there.
        is_anchored = len(rows) > 0 and removers[rows[0]] == 0
        must_name = len(rows) > 1 and not is_anchored and not problem.rules.maxima_finish
        pays_for_guesses = problem.rules.has_guesses and data.has_budgets
        if problem.rules.stops_at_one_label:
            rows = _rows_apart(problem, data, rows, is_anchored)

        costs = problem.costs[: problem.queries]
        self._price = int(problem.costs[-1])
        names = np.zeros(0, np.int64)
        if must_name or pays_for_guesses:
            names = _numbered_as_met(problem.labels[rows])
            rows = rows[names < _MOST_NAMES]
            names = names[names < _MOST_NAMES]
        removes = removes[rows]
        if len(names):
            if not pays_for_guesses:
                self._price = _dearest_label(removes, names, costs)
            removes = np.hstack((removes, names[:, None] == np.arange(names.max() + 1)))
            costs = np.concatenate((costs, np.full(names.max() + 1, self._price)))

        self._rows = rows
        self._removes = removes
        self._path: QueryPath = ()
        self._path_cost: int | None = None
        must_name = must_name and len(rows) > 1
        self._ending_price = self._price if must_name else 0
        # A lone row is a done set too, unless maxima finish.
        first_demand = int(not (must_name or problem.rules.maxima_finish))
        demands = _Removals(
            rows[first_demand:], removes[first_demand:], costs, problem.queries if must_name else None
        )
        self.solver = CoverSolver(demands, is_proving=is_proving)

    @property
    def lower(self) -> int:
        return self.solver.lower - self._ending_price

    @property
    def upper(self) -> int:
        return self.solver.upper - self._ending_price

    @property
    def queries(self) -> Array:
        """The table's own queries on the cheapest path found."""
        queries: Array = self.solver.best[self.solver.best < self._queries]
        return queries

    def path(self) -> QueryPath:
        """Those queries with their responses. The larger the other blocks that one leaves, the sooner it comes."""
        if self._path_cost != self.solver.upper:
            queries = self.queries
            ordered = queries[_greedy_order(self._removes[:, queries])]
            self._path = tuple(zip(ordered.tolist(), self.responses[ordered].tolist(), strict=True))
            self._path_cost = self.solver.upper
        return self._path

    def evidence(self) -> Iterator[bytes | Piece]:
        """The proof of `lower`."""
        yield encode_step("specifying", self.lower, self._rows, self.responses - 1, self._price)
        yield from self.solver.evidence.pieces()


class _Removals:
    """Each row, paired with itself, needs a column that `removes` it. They come hardest first.

    If `first_name` is given, some column from there on must be chosen. The first two rows, as a pair, say so.
    """

    def __init__(self, rows: Array, removes: Array, costs: Array, first_name: int | None) -> None:
        self.costs = costs
        self._rows = rows
        self._removes = removes
        self._first_name = first_name
        self._places = np.zeros(rows.max(initial=0) + 1, np.int64)
        self._places[rows] = np.arange(len(rows))
        # No row has to be told from another, so all count as one label and are sketched alike.
        self.labels = np.zeros(len(self._places), np.int64)

    def sketch(self, rows: Array, queries: Array) -> Array:
        return np.ones((len(rows), len(queries)), np.uint8)

    def unsettled(self, chosen: Array, most: int) -> Array:
        live = self._rows[~self._removes[:, chosen].any(axis=1)]
        pairs = np.column_stack((live, live))
        if self._first_name is not None and not (chosen >= self._first_name).any():
            pairs = np.vstack((self._rows[:2], pairs))
        return pairs[:most]

    def settling(self, pairs: Array) -> Array:
        is_settled: Array = self._removes[self._places[pairs[:, 0]]]
        if self._first_name is not None:
            is_settled[pairs[:, 0] != pairs[:, 1]] = np.arange(len(self.costs)) >= self._first_name
        return is_settled


def removed_by(problem: Problem, responses: Array) -> Array:
    """(rows, queries): whether the response rules the row out, or the query finishes it."""
    removes: Array = problem.by_row != responses.astype(problem.codes.dtype)
    for query in np.flatnonzero(problem.game.set_masks.any(axis=1)).tolist():
        removes[:, query] = ~block_members(problem, query, responses[query] - 1)
    return removes


def _rows_apart(problem: Problem, data: DepthData, rows: Array, is_anchored: bool) -> Array:
    """Leave out the rows that may share the anchor's leaf or, without an anchor, a leaf of another label."""
    if not is_anchored:
        countable: Array = rows[data.is_countable[rows]]
        return countable
    is_kept = problem.labels[rows] != problem.labels[rows[0]]
    if not problem.rules.certain_cells:
        is_kept &= is_parted_from(data.planes, data.allowed, rows[0], rows)
    is_kept[0] = True
    kept: Array = rows[is_kept]
    return kept


def _numbered_as_met(labels: Array) -> Array:
    _, first_places, numbers = np.unique(labels, return_index=True, return_inverse=True)
    renumbered: Array = np.argsort(np.argsort(first_places))[numbers]
    return renumbered


def _dearest_label(removes: Array, names: Array, costs: Array) -> int:
    """A price at which queries remove any one label, so that no cover gains by a second name. Any price is sound."""
    by_cost = np.argsort(costs, kind="stable")
    price = int(costs[by_cost[removes[:, by_cost].argmax(axis=1)]].max())
    ordered = np.argsort(names, kind="stable")
    ordered = ordered[np.bincount(names)[names[ordered]] > 1]
    for rows in np.split(ordered, np.flatnonzero(np.diff(names[ordered])) + 1):
        price = max(price, _greedy_cost(removes[rows], costs))
    return price


def _greedy_order(removes: Array) -> list[int]:
    gains = np.count_nonzero(removes, axis=0)
    is_live = np.ones(len(removes), bool)
    order = []
    for _ in range(len(gains)):
        column = int(gains.argmax())
        order.append(column)
        is_removed = is_live & removes[:, column]
        is_live &= ~is_removed
        gains -= np.count_nonzero(removes[is_removed], axis=0)
        gains[column] = -1
    return order


def _greedy_cost(removes: Array, costs: Array) -> int:
    cost = 0
    while len(removes):
        query = (np.count_nonzero(removes, axis=0) / costs).argmax()
        cost += int(costs[query])
        removes = removes[~removes[:, query]]
    return cost
