"""Where greedy first goes wrong: the shallowest query after which the better tree cannot be matched.

Where two trees merely differ, greedy's query may be as good as the other and its fault lie deeper. So the
blocks of greedy's query are solved on their own, and the search goes down for as long as they can still
match.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.plan import Visit, walk
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.run import Run
from hdsolve.trees.costs import cost_of, weights_of
from hdsolve.trees.named.responses import Responses
from hdsolve.trees.task import Solved, Task

Solver = Callable[[Task, Run], Solved]
Subtree = list[Visit]


@dataclass(frozen=True)
class Mistake:
    """After the queries and responses of `path`, greedy asks `greedy_query`; `better_query` does better.

    The costs count the queries from here on. `proved` is false if time ran out before the fault was pinned on
    this query rather than on a later one. A guess reads "the guess NAME".
    """

    objective: str
    path: tuple[tuple[str, str], ...]
    rows: int
    greedy_query: str
    better_query: str
    greedy_cost: Fraction
    better_cost: Fraction
    proved: bool

    def to_json(self) -> dict[str, Any]:
        costs = {"greedy_cost": str(self.greedy_cost), "better_cost": str(self.better_cost)}
        return {**vars(self), **costs, "path": [list(step) for step in self.path]}

    def __str__(self) -> str:
        steps = [f"{query} → {response}" for query, response in self.path]
        steps[3:-3] = ["…"] if len(steps) > 7 else steps[3:-3]
        place = f"after {', '.join(steps)}" if steps else "at the first query"
        costs = [f"{float(cost):.6g}" for cost in (self.greedy_cost, self.better_cost)]
        verdict = "No tree that follows greedy's query does as well" if self.proved else _UNSETTLED
        return (
            f"For the {self.objective}, greedy first goes wrong {place}, with {self.rows} rows left: "
            f"it asks {self.greedy_query} and takes {costs[0]} from there, where {self.better_query} "
            f"takes {costs[1]}. {verdict}."
        )


_UNSETTLED = "Time ran out before it was settled whether this query or a later one is at fault"


class _Fork(NamedTuple):
    """Two subtrees on the same rows, of which greedy's is the worse."""

    path: tuple[tuple[str, str], ...]
    greedy: Subtree
    better: Subtree


def first_mistake(
    task: Task, run: Run, objective: str, solver: Solver, greedy: Array, best: Array
) -> Mistake | None:
    """None if the plan `best` is no better than the plan `greedy`."""
    if cost_of(task, objective, best) >= cost_of(task, objective, greedy):
        return None
    return _Hunt(task, run, objective, solver).find(
        list(walk(task.problem, greedy)), list(walk(task.problem, best))
    )


class _Hunt:
    def __init__(self, task: Task, run: Run, objective: str, solver: Solver) -> None:
        self._task, self._objective, self._solver = task, objective, solver
        self._run = replace(run, proof=None, checkpoint=None)
        self._responses = Responses(task.problem)
        self._weights = np.array(weights_of(task), object)
        self._target = 0

    def find(self, greedy: Subtree, best: Subtree) -> Mistake | None:
        self._target = self._cost(best)
        waiting = deque([_Fork((), greedy, best)])
        while waiting:
            fork = waiting.popleft()
            deeper = self._deeper(fork)
            if isinstance(deeper, bool):
                return self._describe(fork, proved=deeper)
            waiting += deeper
        return None

    def _cost(self, tree: Subtree) -> int:
        """The depth from the root of the whole tree, or the weighted total of this part."""
        if self._objective == "depth":
            return max((visit.depth + 1 for visit in tree), default=0)
        return sum(self._weight(visit.rows) for visit in tree)

    def _weight(self, rows: Array) -> int:
        return len(rows) if self._task.weights is None else int(self._weights[rows].sum())

    def _deeper(self, fork: _Fork) -> list[_Fork] | bool:
        """The forks below, if greedy's query can still match. Otherwise, whether it provably cannot."""
        root, ours = fork.greedy[0], _children(fork.greedy)
        theirs = _children(fork.better)
        by_depth = self._objective == "depth"
        if root.query != fork.better[0].query:
            room = (
                self._target - root.depth - 1
                if by_depth
                else self._cost(fork.better) - self._weight(root.rows)
            )
            theirs, least = [], Fraction(0)
            for child in ours:
                if self._run.budget.spent():
                    return False
                lower, tree = self._solve(child, room)
                least = lower if by_depth else least + lower
                if least > room:
                    return True
                theirs.append(tree)
            costs = [self._cost(tree) for tree in theirs]
            if max(costs, default=0) > self._target if by_depth else sum(costs) > room:
                return False
        responses = [
            each.response for each in self._responses.outcomes(root.query, root.rows) if not each.done
        ]
        return [
            _Fork((*fork.path, (self._name(root.query), response)), child, other)
            for response, child, other in zip(responses, ours, theirs, strict=True)
            if self._cost(child) > (self._target if by_depth else self._cost(other))
        ]

    def _solve(self, greedy: Subtree, room: int) -> tuple[Fraction, Subtree]:
        """A lower bound on the depth or the total of a block, and the best tree found for it."""
        _, rows, depth = greedy[0]
        by_depth, weight = self._objective == "depth", self._weight(rows)
        if len(greedy) == 1 or (self._cost(greedy) <= self._target if by_depth else not weight):
            return Fraction(1 if by_depth else weight), greedy
        part = _restricted(self._task, rows, room if by_depth else None)
        solved = self._solver(part, self._run)
        lower = Fraction(room + 1) if solved.lower is None else solved.lower * (1 if by_depth else weight)
        if solved.plan is None:
            return lower, greedy
        queries = np.concatenate((np.arange(part.problem.queries), part.problem.queries + rows)).tolist()
        visits = walk(part.problem, solved.plan)
        return lower, [Visit(queries[visit.query], rows[visit.rows], depth + visit.depth) for visit in visits]

    def _name(self, query: int) -> str:
        return "the guess " * self._responses.is_guess(query) + self._responses.name(query)

    def _describe(self, fork: _Fork, proved: bool) -> Mistake:
        query, rows, depth = fork.greedy[0]
        ours, theirs = (
            Fraction(cost - depth) if self._objective == "depth" else Fraction(cost, self._weight(rows))
            for cost in (self._cost(fork.greedy), self._cost(fork.better))
        )
        names = self._name(query), self._name(fork.better[0].query)
        return Mistake(self._objective, fork.path, len(rows), *names, ours, theirs, proved)


def _children(tree: Subtree) -> list[Subtree]:
    children: list[Subtree] = []
    for visit in tree[1:]:
        if visit.depth == tree[0].depth + 1:
            children.append([])
        children[-1].append(visit)
    return children


def _restricted(task: Task, rows: Array, max_depth: int | None) -> Task:
    """The task on some of its rows."""
    whole = task.problem.table
    labels = whole.labels and [whole.labels[row] for row in rows]
    table = Table._from_codes(whole.codes[rows], whole.values, labels=labels)
    weights = (
        None if task.weights is None or max_depth is not None else tuple(task.weights[row] for row in rows)
    )
    return Task(Problem(table, task.problem.goal), weights, max_depth, memory=task.memory)
