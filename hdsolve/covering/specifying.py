"""Specifying sets: queries on which at most one row agrees with a given vector of responses.

Finding a smallest one is a set cover that may leave one row out. The greedy cover (Johnson, Lovász, Chvátal)
solves most, and a short branch and bound proves most of the rest. CP-SAT takes over those that need its linear
relaxation; its sets are rechecked, its refutations are not.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.row_sets import all_rows, first_two_rows, row_sets
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Steps

# CP-SAT's bound on a whole number is a float, which may be a little too high.
_BOUND_TOLERANCE = 1e-6


class _CoverNode(NamedTuple):
    live: int  # The rows that agree with the responses on all the chosen queries.
    allowed: list[int]
    chosen: list[int]


class CoverSearch:
    """The search for a small specifying set, when a (queries, rows) table is asked and `responses` come back.

    Ties go to the queries that come first in `order`. The branch and bound may visit `branch_work` pairs of a
    node and a query for one size; after that CP-SAT is the better tool.

    Attributes:
        best: the smallest specifying set found. Call `find_greedily` for the first.
        lower: no specifying set has fewer queries.
        certified: false if `lower` rests on CP-SAT's word.
    """

    def __init__(self, columns: Array, responses: Array, order: list[int], branch_work: int) -> None:
        self.best: list[int] = []
        self.lower = 0
        self.certified = True
        self._order = order
        self._branch_work = branch_work
        self._differs = columns != responses[:, None]
        self._removes = row_sets(self._differs)
        self._all_rows = all_rows(columns.shape[1])
        self._has_hard_rows_first = False
        self._needs_cpsat = False

    def specifies(self, queries: list[int]) -> bool:
        live = self._all_rows
        for query in queries:
            live &= ~self._removes[query]
        return live.bit_count() <= 1

    def find_greedily(self) -> Steps[None]:
        live = self._all_rows
        chosen = []
        while live.bit_count() > 1:
            yield
            gains = [(self._removes[query] & live).bit_count() for query in self._order]
            query = self._order[gains.index(max(gains))]
            chosen.append(query)
            live &= ~self._removes[query]
        self.best = chosen

    def try_size(self, size: int, budget: Budget, workers: int) -> Steps[None]:
        """One attempt to bring `best` down to `size`, or `lower` above it. Repeat it while neither is so.

        CP-SAT cannot be paused, so it stops when `budget` ends.
        """
        if self._needs_cpsat:
            self._ask_cpsat(size, budget, workers)
        else:
            yield from self._branch(size)

    def _branch(self, size: int) -> Steps[None]:
        self._put_hard_rows_first()
        work = 0
        stack = [iter([_CoverNode(live=self._all_rows, allowed=self._order, chosen=[])])]
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
                continue
            if node.live.bit_count() <= 1:
                self.best = node.chosen
                return
            work += len(node.allowed)
            if work > self._branch_work:
                self._needs_cpsat = True
                return
            stack.append(self._children(node, size - len(node.chosen)))
            yield
        self.lower = size + 1

    def _put_hard_rows_first(self) -> None:
        """The rows that few queries remove take the low bits, where the search branches first."""
        if not self._has_hard_rows_first:
            ranking = np.argsort(self._differs.sum(axis=0, dtype=np.int32), kind="stable")
            self._removes = row_sets(self._differs.take(ranking, axis=1))
            self._has_hard_rows_first = True

    def _children(self, node: _CoverNode, queries_left: int) -> Iterator[_CoverNode]:
        """One of any two live rows must go: a child for each query that does it, without the earlier ones."""
        if queries_left == 0:
            return
        removes = self._removes
        live = node.live
        gains = {query: gain for query in node.allowed if (gain := (removes[query] & live).bit_count())}
        ranked = sorted(gains, key=gains.__getitem__, reverse=True)
        pair = first_two_rows(live)
        to_remove = live.bit_count() - 1
        for query in [query for query in ranked if removes[query] & pair]:
            ranked.remove(query)
            most_removed = gains[query] + sum(gains[other] for other in ranked[: queries_left - 1])
            # The gains only fall from here on, so no later child can remove enough either.
            if most_removed < to_remove:
                return
            yield _CoverNode(live & ~removes[query], ranked.copy(), [*node.chosen, query])

    def _ask_cpsat(self, size: int, budget: Budget, workers: int) -> None:
        from ortools.sat.python import cp_model

        from hdsolve.lp.cpsat import solve_model

        model = cp_model.CpModel()
        asked = [model.new_bool_var("") for _ in self._removes]
        spared: list[Any] = []
        for differs in self._differs.T:
            if budget.spent():
                return
            spared.append(model.new_bool_var(""))
            model.add_bool_or([spared[-1], *(asked[query] for query in np.flatnonzero(differs))])
        model.add_at_most_one(spared)
        objective = model.new_int_var(size, len(self.best), "")
        model.add(sum(asked) <= objective)
        model.minimize(objective)

        status, solver = solve_model(model, budget, workers)
        if status == cp_model.UNKNOWN:
            return
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            raise RuntimeError(f"CP-SAT calls a covering model {solver.status_name(status)}")
        found = [query for query, variable in enumerate(asked) if solver.value(variable)]
        if not self.specifies(found):
            raise RuntimeError("CP-SAT returned queries that do not specify the responses")
        self.best = found
        lower = min(math.ceil(solver.best_objective_bound - _BOUND_TOLERANCE), len(found))
        # The objective starts at `size`, so only a bound above that says anything.
        if lower > size:
            self.lower = lower
            self.certified = False
