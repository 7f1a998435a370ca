"""Lowering a tree's average cost without raising its worst case, where nodes have budgets.

From the root down, each node gets the query with the most information for its cost, among those whose blocks the
search can fit in what is left of the worst case. An old subtree comes back if the new one turns out no cheaper.
This is a heuristic, and floats guide it.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.runtime.driver import Steps
from hdsolve.trees.costs import cost_of
from hdsolve.trees.depth.bounds import DepthRoot
from hdsolve.trees.depth.engine import DepthEngine, DepthJob
from hdsolve.trees.greedy.growing import OpenSet, open_blocks, root_set
from hdsolve.trees.greedy.survey import Surveyor
from hdsolve.trees.task import Task

# How many queries a node may try, and what part of all the work one block may take.
_TRIES = 6
_BLOCK_PARTS = 64
# What a step in Python counts as.
_STEP_WORK = 5000


class _Replaced(NamedTuple):
    """A subtree whose replacement is still being polished."""

    open_set: OpenSet
    subtree: list[int]
    cost: float
    start: int  # Where the replacement starts in the polished plan.
    sets_left: int  # How many sets are open once the replacement is whole.


class BudgetPolisher:
    """`engine` takes depths up to `deepest`. It must not try the cores of similar sets, as its jobs have no paths."""

    def __init__(
        self, task: Task, root: DepthRoot, engine: DepthEngine, *, deepest: int, worst_case: int, work: int
    ) -> None:
        self._task = task
        self._problem = task.problem
        self._root = root
        self._engine = engine
        self._deepest = deepest
        self._worst_case = worst_case
        self._work_left = work
        self._block_work = work // _BLOCK_PARTS
        self._surveyor = Surveyor(task.problem)

    def polish(self, plan: Array) -> Steps[Array]:
        """A plan whose average is no larger, within the worst case and the task's cap."""
        problem = self._problem
        polished: list[int] = []
        # Both lists are stacks. The queries of the last open set's subtree end `pending`.
        pending: list[int] = plan[::-1].tolist()
        open_sets = [root_set(problem, self._task.weights)]
        replaced: list[_Replaced] = []
        while replaced or (pending and self._work_left > 0):
            yield
            open_set = open_sets.pop()
            if self._work_left > 0 and (polished or self._task.first is None):
                subtree = yield from self._better_subtree(open_set, pending[-1])
                if subtree:
                    old, cost = self._take_subtree(open_set, pending)
                    replaced.append(_Replaced(open_set, old, cost, len(polished), len(open_sets)))
                    pending += reversed(subtree)
            polished.append(pending.pop())
            open_sets += reversed(open_blocks(problem, polished[-1], open_set))
            while replaced and replaced[-1].sets_left == len(open_sets):
                self._restore_if_cheaper(replaced.pop(), polished)
        polished += reversed(pending)
        if len(polished) > max(len(plan), MAX_PLAN_QUERIES):
            return plan
        plans = (plan, np.array(polished, np.int32))
        return min(plans, key=lambda each: cost_of(self._task, "average", each))

    def _better_subtree(self, open_set: OpenSet, current: int) -> Steps[list[int]]:
        """One that fits, and starts with a query that ranks above the current one. It is empty if none is found."""
        for query in self._ranked_queries(open_set)[:_TRIES]:
            if query == current:
                break
            subtree = yield from self._subtree(open_set, query)
            if subtree:
                return subtree
        return []

    def _ranked_queries(self, open_set: OpenSet) -> list[int]:
        problem = self._problem
        self._work_left -= _STEP_WORK + len(open_set.rows) * problem.queries
        if len(open_set.rows) == 1 and problem.rules.has_guesses:
            return []
        queries = np.arange(problem.queries)
        if problem.rules.has_guesses:
            queries = np.append(queries, problem.queries + open_set.rows[open_set.weights.argmax()])
        surveys = self._surveyor.survey(open_set, queries, "entropy")
        costs = problem.costs[queries]
        order = np.lexsort((costs, -surveys["finished"], -surveys["gain"] / costs))
        ranked: list[int] = queries[order[surveys["must_remove"][order] > 0]].tolist()
        return ranked

    def _subtree(self, open_set: OpenSet, query: int) -> Steps[list[int]]:
        """One that starts with this query and fits, or an empty list."""
        problem = self._problem
        cap = self._task.max_depth
        last_guesses = int(problem.rules.has_guesses)
        spent = open_set.spent + int(problem.costs[query])
        budget = self._worst_case - spent - last_guesses * int(problem.costs[-1])
        depth = self._deepest
        if cap is not None and self._root.cap is not None:
            depth = cap - open_set.depth - 1 - last_guesses
        if budget < 0 or depth < 0:
            return []
        subtree = [query]
        for block in open_blocks(problem, query, open_set):
            # In the root's order, a set has the spelling that the cache knows.
            rows = self._root.in_order(block.rows)
            plan = yield from self._fit(DepthJob(rows=rows, depth=depth, budget=budget))
            if plan is None:
                return []
            subtree += plan.tolist()
        return subtree

    def _fit(self, job: DepthJob) -> Steps[Array | None]:
        engine = self._engine
        work_before = engine.work
        engine.start(job)
        while not (is_decided := engine.advance()) and engine.work - work_before < self._block_work:
            yield
        self._work_left -= _STEP_WORK + engine.work - work_before
        return engine.result().plan if is_decided else None

    def _restore_if_cheaper(self, old: _Replaced, polished: list[int]) -> None:
        _, cost = self._take_subtree(old.open_set, polished[old.start :][::-1])
        if old.cost <= cost:
            polished[old.start :] = old.subtree

    def _take_subtree(self, open_set: OpenSet, pending: list[int]) -> tuple[list[int], float]:
        """Pop the subtree of a set off a stack of queries, and estimate its mean cost."""
        problem = self._problem
        subtree = []
        cost = 0.0
        waiting = [(open_set.rows, (open_set.weights / (open_set.weights.sum() or 1)).astype(np.float64))]
        while waiting:
            rows, chances = waiting.pop()
            if problem.is_done(rows):
                continue
            query = pending.pop()
            subtree.append(query)
            cost += chances.sum() * problem.costs[query]
            shares = chances / problem.cell_sizes(query, rows)
            waiting += [
                (block, shares[rows.searchsorted(block)]) for block in reversed(problem.split(query, rows))
            ]
        self._work_left -= _STEP_WORK * len(subtree)
        return subtree, cost
