"""The teaching dimension (Goldman and Kearns) and the extended one (Hegedűs).

They are the size of a smallest specifying set for the hardest row, or the hardest vector of responses.
The queries on a path of any tree that identifies the rows specify the responses along it. So greedy's tree
gives the first upper bounds, and only the rows that lie deeper in it than the lower bound need a look.
"""

from itertools import chain

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.demands import Removing, Specifying
from hdsolve.covering.parameters import CoverParameters
from hdsolve.covering.solver import CoverSolver
from hdsolve.dimensions.greedy import greedy_specifying_set
from hdsolve.dimensions.parameters import DimensionStatistics
from hdsolve.dimensions.state import DimensionState
from hdsolve.model.coding import transposed
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import Proof, encode_step
from hdsolve.runtime.spool import Spool
from hdsolve.trees.greedy import greedy_strategy

_FREE = -1
# Most of these problems are tiny, and greedy has had several tries at them.
_COVER_PARAMETERS = CoverParameters(first_local_work=0, uncut_work=30_000_000)


class TeachingSearch:
    """Both searches, and their claims. `codes` are the table's own, or its bits. `budget` is for greedy's tree.

    Attributes:
        columns: the codes, as (queries, rows).
        teaching, extended: what is proved of each dimension. The second needs bits.
    """

    def __init__(
        self, table: Table, codes: Array, budget: Budget, statistics: DimensionStatistics, is_proving: bool
    ) -> None:
        self.columns = transposed(codes)
        self._by_row = np.array(codes, order="C")
        self._statistics = statistics
        self._is_proving = is_proving
        self._plan, self._depths = _first_tree(table, budget)
        self.teaching = DimensionState(upper=int(self._depths.max()))
        self.extended = DimensionState(upper=self.teaching.upper)
        # The sets that beat the rows' paths, and the upper bound that they give.
        self._teaching_sets: dict[int, list[int]] = {}
        self._taught_within = self.teaching.upper
        self._cases = Spool()

    def teaching_dimension(self) -> Steps[None]:
        state = self.teaching
        sizes = self._depths.copy()
        for query, column in enumerate(self.columns):
            # In games, every row has an entry that is its alone.
            rows = np.flatnonzero((np.bincount(column)[column] == 1) & (sizes > 1))
            sizes[rows] = 1
            self._teaching_sets |= {row: [query] for row in rows.tolist()}
            yield
        order = np.arange(len(self.columns))
        for row in np.argsort(-sizes, kind="stable").tolist():
            self._lower_taught_within(int(sizes[row]))
            if state.is_closed:
                return
            yield
            queries = yield from self._specify(state, self._by_row[row], order)
            if queries is None:
                return
            self._teaching_sets[row] = queries
        self._lower_taught_within(0)

    def _lower_taught_within(self, size: int) -> None:
        """Each row that has had its turn has a set within the lower bound, and each other one within `size`."""
        self._taught_within = max(self.teaching.lower, size)
        self.teaching.upper = min(self.teaching.upper, self._taught_within)

    def extended_teaching_dimension(self) -> Steps[None]:
        """This way of branching is ours.

        A case fixes some responses. It completes them as an adversary would, and finds a specifying set for
        that vector within the lower bound. The set serves every vector that agrees on it, so each child
        differs on it.
        """
        state = self.extended
        columns = self.columns
        has_two_responses = np.count_nonzero(columns, axis=1) > 0
        waiting = [np.full(len(columns), _FREE, np.int8)]
        while waiting and not state.is_closed:
            yield
            fixed = waiting.pop()
            known = np.flatnonzero(fixed != _FREE)
            free = np.flatnonzero(fixed == _FREE)
            is_live = (columns[known] == fixed[known, None]).all(axis=0)
            # After the fixed queries, one more is enough for each live row but the last.
            if len(known) + max(0, int(is_live.sum()) - 1) <= state.lower:
                self._write_case("few")
                continue
            responses = _majority(columns[:, is_live] if is_live.any() else columns)
            responses[known] = fixed[known]
            queries = yield from self._specify(state, responses, np.concatenate((known, free)))
            if queries is None:
                return
            # A query with one response removes no row, and has no other response to branch on.
            queries = [query for query in queries if has_two_responses[query]]
            self._write_case("specify", queries, responses[queries])
            for query in queries:
                if fixed[query] == _FREE:
                    child = fixed.copy()
                    child[query] = 1 - responses[query]
                    waiting.append(child)
                    # The later children agree on this query, so no vector is in two of them.
                    fixed[query] = responses[query]
        state.upper = state.lower

    def _write_case(self, name: str, *arguments: object) -> None:
        if self._is_proving:
            self._cases.add(encode_step(name, *arguments))

    def _specify(self, state: DimensionState, responses: Array, order: Array) -> Steps[list[int] | None]:
        """A specifying set of at most `state.lower` queries, after raising that bound if there is none.

        It is None if the covering solver runs out of memory.
        """
        self._statistics.covers += 1
        queries = greedy_specifying_set(self._by_row, responses, order, state.lower)
        if len(queries) <= state.lower:
            return list(queries.tolist())
        self._statistics.searched_covers += 1
        removes = self._by_row != responses
        costs = np.ones(len(order), np.int64)
        cover = CoverSolver(
            Specifying(removes, np.arange(len(removes)), costs),
            _COVER_PARAMETERS,
            is_proving=self._is_proving,
        )
        cover.offer(queries)
        if len(queries) > state.lower + 1 and np.all(removes.any(axis=1)):
            # One more query would remove the last row too. That problem has far stronger bounds, as no row may stay.
            whole = CoverSolver(Removing(removes, costs), _COVER_PARAMETERS, is_proving=self._is_proving)
            yield from whole.find_first_cover()
            for _ in chain(whole.search(enough=state.lower + 1), [None]):
                cover.offer(whole.best)
                _take_bound(state, whole, responses, cover.best, removes_all=True)
                yield
        for _ in chain(cover.search(enough=state.lower), [None]):
            _take_bound(state, cover, responses, cover.best, removes_all=False)
            yield
        return cover.best.tolist() if cover.upper <= state.lower else None

    def write_claim(self, proof: Proof, goal: str, is_extended: bool) -> None:
        state = self.extended if is_extended else self.teaching
        fields = {"goal": goal, "extended": is_extended, "lower": str(state.lower), "upper": str(state.upper)}
        with proof.claim("teaching", fields):
            if state.evidence is not None:
                if is_extended:
                    proof.step("absent" if state.removes_all else "responses", state.responses)
                else:
                    proof.step("row", (self._by_row == state.responses).all(axis=1).argmax())
                proof.write_all(state.evidence.pieces())
            if state.upper >= (self._depths.max() if is_extended else self._taught_within):
                self._write_paths(proof, state.upper)
            else:
                # What serves every vector serves every row too.
                proof.step("cases")
                proof.write_all(self._cases.pieces())

    def _write_paths(self, proof: Proof, upper: int) -> None:
        deep_rows = np.flatnonzero(self._depths > upper).tolist()
        proof.step("paths", self._plan, len(deep_rows))
        for row in deep_rows:
            proof.step("teach", row, self._teaching_sets[row])


def _take_bound(
    state: DimensionState, cover: CoverSolver, responses: Array, queries: Array, *, removes_all: bool
) -> None:
    lower = cover.lower - 1 if removes_all else cover.lower
    if lower > state.lower:
        state.lower = lower
        state.evidence = cover.evidence
        state.removes_all = removes_all
        state.responses = responses
    if state.responses is responses:
        state.queries = queries.tolist()


def _first_tree(table: Table, budget: Budget) -> tuple[Array | None, Array]:
    """The plan of a tree that tells all the rows apart, if there is time for one, and each row's depth."""
    rows, queries = table.shape
    if budget.spent():
        # No path of a sensible tree repeats a query, or has one that removes no row.
        return None, np.full(rows, min(rows - 1, queries))
    unlabelled = table if table.labels is None else Table._from_codes(table.codes, table.values)
    problem = Problem(unlabelled, "identify")
    plan = greedy_strategy(problem, budget).plan
    return plan, row_depths(problem, plan)


def _majority(columns: Array) -> Array:
    """For each query, the response that keeps the most rows."""
    majority: Array = 2 * np.count_nonzero(columns, axis=1) > columns.shape[1]
    return majority.astype(columns.dtype)
