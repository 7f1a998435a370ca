"""The teaching dimension (Goldman and Kearns) and the extended one (Hegedűs).

They are the size of a smallest specifying set for the hardest row, or the hardest vector of responses.
The queries on a path of any tree that identifies the rows specify the responses along it. So greedy's tree
gives the first upper bounds, and only the rows that lie deeper in it than the lower bound need a look.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.specifying import CoverSearch
from hdsolve.dimensions.parameters import DimensionStatistics
from hdsolve.dimensions.state import DimensionState
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Steps

_FREE = -1


@dataclass(frozen=True, kw_only=True)
class TeachingSearch:
    """Both searches on a (queries, rows) table. `turn` gives the budget of the turn that is under way."""

    columns: Array
    branch_work: int
    workers: int
    turn: Callable[[], Budget]
    statistics: DimensionStatistics

    def teaching_dimension(self, state: DimensionState, depths: Array) -> Steps[None]:
        """Close `state` on the teaching dimension. `depths[f]` queries are known to teach row f."""
        for column in self.columns:
            # In games, every row has an entry that is its alone.
            is_unique = np.bincount(column)[column] == 1
            depths[is_unique & (depths > 1)] = 1
            yield
        order = list(range(len(self.columns)))
        for row in np.argsort(-depths, kind="stable").tolist():
            state.upper = max(state.lower, min(state.upper, int(depths[row])))
            if state.is_closed:
                return
            yield
            yield from self._specify(state, self.columns[:, row], order)
        state.upper = state.lower

    def extended_teaching_dimension(self, state: DimensionState) -> Steps[None]:
        """Close `state` on XTD, for a 0/1 table. This way of branching is ours.

        A node fixes some responses. It completes them as an adversary would, and finds a specifying set for
        that vector within the lower bound. The set serves every vector that agrees on it, so each child
        differs on it.
        """
        columns = self.columns
        waiting = [np.full(len(columns), _FREE, np.int8)]
        while waiting and not state.is_closed:
            yield
            fixed = waiting.pop()
            known = np.flatnonzero(fixed != _FREE)
            free = np.flatnonzero(fixed == _FREE)
            is_live = (columns[known] == fixed[known, None]).all(axis=0)
            # After the fixed queries, one more is enough for each live row but the last.
            if len(known) + max(0, int(is_live.sum()) - 1) <= state.lower:
                continue
            responses = _majority(columns[:, is_live] if is_live.any() else columns)
            responses[known] = fixed[known]
            specifying = yield from self._specify(state, responses, [*known.tolist(), *free.tolist()])
            for query in specifying:
                if fixed[query] == _FREE:
                    child = fixed.copy()
                    child[query] = 1 - responses[query]
                    waiting.append(child)
                    # The later children agree on this query, so no vector is in two of them.
                    fixed[query] = responses[query]
        state.upper = state.lower

    def _specify(self, state: DimensionState, responses: Array, order: list[int]) -> Steps[list[int]]:
        """A specifying set of at most `state.lower` queries, after raising that bound if there is none."""
        self.statistics.covers += 1
        cover = CoverSearch(self.columns, responses, order, self.branch_work)
        yield from cover.find_greedily()
        while len(cover.best) > state.lower:
            yield from cover.try_size(state.lower, self.turn(), self.workers)
            lower = min(cover.lower, state.upper)
            if lower > state.lower:
                state.lower = lower
                state.certified = cover.certified
                state.responses = responses
            if state.responses is responses:
                state.queries = sorted(cover.best)
            yield
        return cover.best


def _majority(columns: Array) -> Array:
    """For each query, the response that keeps the most rows."""
    majority: Array = 2 * np.count_nonzero(columns, axis=1) > columns.shape[1]
    return majority.astype(np.uint8)
