"""Specifying sets: queries on which at most one row agrees with a given vector of responses.

Finding a smallest one is a covering problem. Greedy solves most, and a short branch and bound proves most
of the rest. CP-SAT takes over those that need its linear relaxation; its sets are rechecked, its
refutations are not.
"""

import math
from collections.abc import Iterator

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.anytime import Pausable, Standing, row_sets

# How many (node, query) pairs the branch and bound may visit before CP-SAT is the better tool.
BRANCH_WORK = 2_000_000


class _TooHardError(Exception):
    """The branch and bound has used up its work."""


class Cover:
    """Which rows each query removes, when a (queries, rows) table is asked and `responses` come back."""

    def __init__(self, columns: Array, responses: Array) -> None:
        self.responses = responses
        self._differs = columns != responses[:, None]
        self._removes = row_sets(self._differs)
        self._everyone = (1 << columns.shape[1]) - 1

    def specifies(self, queries: list[int]) -> bool:
        live = self._everyone
        for query in queries:
            live &= ~self._removes[query]
        return bool(live.bit_count() <= 1)

    def smallest(self, standing: Standing, order: list[int]) -> Pausable[list[int]]:
        """A specifying set of `standing.lower` queries at most, after raising that bound if there is none.

        Ties go to the queries that come first in `order`.
        """
        best = yield from self._greedy(order)
        if len(best) > standing.lower:
            self._put_hard_rows_first()
        try:
            while len(best) > standing.lower:
                size = standing.lower
                if (found := (yield from self._branch(order, size))) is None:
                    self._raise(standing, size + 1, best, certified=True)
                else:
                    best = found
        except _TooHardError:
            while len(best) > standing.lower:
                best = self._ask_cpsat(standing, best)
                yield
        if standing.responses is self.responses:
            standing.queries = sorted(best)
        return best

    def _raise(self, standing: Standing, lower: int, best: list[int], *, certified: bool) -> None:
        if lower > standing.lower:
            standing.lower, standing.certified = lower, certified
            standing.responses, standing.queries = self.responses, sorted(best)

    def _put_hard_rows_first(self) -> None:
        """The rows that few queries remove take the low bits, where the search branches first."""
        ranking = np.argsort(self._differs.sum(axis=0, dtype=np.int32), kind="stable")
        self._removes = row_sets(self._differs.take(ranking, axis=1))

    def _greedy(self, order: list[int]) -> Pausable[list[int]]:
        live, chosen = self._everyone, []
        while live.bit_count() > 1:
            yield
            gains = [(self._removes[query] & live).bit_count() for query in order]
            chosen.append(order[gains.index(max(gains))])
            live &= ~self._removes[chosen[-1]]
        return chosen

    def _branch(self, order: list[int], size: int) -> Pausable[list[int] | None]:
        """A specifying set of at most `size` queries, or None."""
        work = 0
        stack = [iter([(self._everyone, order, list[int]())])]
        while stack:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            live, allowed, chosen = node
            if live.bit_count() <= 1:
                return chosen
            work += len(allowed)
            if work > BRANCH_WORK:
                raise _TooHardError
            stack.append(self._children(live, allowed, chosen, size - len(chosen)))
            yield
        return None

    def _children(
        self, live: int, allowed: list[int], chosen: list[int], left: int
    ) -> Iterator[tuple[int, list[int], list[int]]]:
        """One of any two live rows must go: a child for each query that does it, without the earlier ones."""
        removes = self._removes
        gains = {query: gain for query in allowed if (gain := (removes[query] & live).bit_count())}
        ranked = sorted(gains, key=gains.__getitem__, reverse=True)
        others = live & (live - 1)
        pair = live ^ (others & (others - 1))
        for query in [query for query in ranked if removes[query] & pair]:
            ranked.remove(query)
            # The gains only fall from here on, so no later child can remove enough either.
            if not left or gains[query] + sum(gains[x] for x in ranked[: left - 1]) < live.bit_count() - 1:
                return
            yield live & ~removes[query], ranked.copy(), [*chosen, query]

    def _ask_cpsat(self, standing: Standing, best: list[int]) -> list[int]:
        """The best set known when CP-SAT ends, or when the turn does."""
        from ortools.sat.python import cp_model

        from hdsolve.lp.cpsat import solve_model

        model = cp_model.CpModel()
        asked = [model.new_bool_var("") for _ in self._removes]
        spared = [model.new_bool_var("") for _ in self._differs.T]
        model.add_at_most_one(spared)
        for differs, stays in zip(self._differs.T, spared, strict=True):
            if standing.budget.spent():
                return best
            model.add_bool_or([stays, *(asked[query] for query in np.flatnonzero(differs))])
        size = model.new_int_var(standing.lower, len(best), "")
        model.add(sum(asked) <= size)
        model.minimize(size)
        status, solver = solve_model(model, standing.budget, standing.workers)
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            found = [query for query, variable in enumerate(asked) if solver.value(variable)]
            if not self.specifies(found):
                raise RuntimeError("CP-SAT returned queries that do not specify the responses")
            best = found
            lower = min(math.ceil(solver.best_objective_bound - 1e-6), len(best), standing.upper)
            self._raise(standing, lower, best, certified=False)
        elif status != cp_model.UNKNOWN:
            raise RuntimeError(f"CP-SAT calls a covering model {solver.status_name(status)}")
        return best
