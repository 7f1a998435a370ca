"""Where greedy first goes wrong: the shallowest query after which the better tree cannot be matched.

Where two trees merely differ, greedy's query may be as good as the other and its fault lie deeper. So the
blocks of greedy's query are solved on their own, and the search goes down for as long as they can still
match. The method is ours.
"""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.result import MistakeData
from hdsolve.trees.compare.subtrees import Subtree, subtree_of
from hdsolve.trees.costs import cost_of, weights_of
from hdsolve.trees.named.responses import Responses
from hdsolve.trees.solving import search_for
from hdsolve.trees.task import Task


class _Fork(NamedTuple):
    """Two subtrees on the same rows, of which greedy's is the worse. `path` has a step for each query above."""

    path: tuple[tuple[str, str], ...]
    greedy: Subtree
    better: Subtree


class _NoMatch(Enum):
    """Why no tree that starts with greedy's query was found to match the better one."""

    PROVED = auto()
    OUT_OF_TIME = auto()


def first_mistake(task: Task, run: Run, objective: str, greedy: Array, best: Array) -> MistakeData | None:
    """None if the plan `best` is no better than the plan `greedy`."""
    best_cost = cost_of(task, objective, best)
    if best_cost >= cost_of(task, objective, greedy):
        return None
    run = replace(run, proof=None, checkpoint=None)
    search = (
        _DepthMistakes(task, run, int(best_cost)) if objective == "depth" else _AverageMistakes(task, run)
    )
    all_rows = np.arange(task.problem.rows)
    root = _Fork((), subtree_of(task.problem, greedy, all_rows), subtree_of(task.problem, best, all_rows))
    return search.find(root)


class _MistakeSearch(ABC):
    """A breadth-first search of the forks. Each objective says what it takes to match a tree."""

    objective: str

    def __init__(self, task: Task, run: Run) -> None:
        self._task = task
        self._run = run
        self._responses = Responses(task.problem)

    @abstractmethod
    def _cost(self, tree: Subtree) -> Fraction:
        """The objective on the tree's own rows, counting the queries from its root on."""

    @abstractmethod
    def _is_at_fault(self, fork: _Fork) -> bool:
        """Whether greedy's subtree costs the whole tree something."""

    @abstractmethod
    def _match(self, fork: _Fork) -> list[Subtree] | _NoMatch:
        """A tree for each block of greedy's query, such that together they match the better tree."""

    def find(self, root: _Fork) -> MistakeData | None:
        waiting = deque([root])
        while waiting:
            fork = waiting.popleft()
            is_same_query = fork.greedy.query == fork.better.query
            matching = list(fork.better.children()) if is_same_query else self._match(fork)
            if isinstance(matching, _NoMatch):
                return self._mistake(fork, proved=matching is _NoMatch.PROVED)
            waiting += filter(self._is_at_fault, self._forks_below(fork, matching))
        return None

    def _forks_below(self, fork: _Fork, matching: list[Subtree]) -> list[_Fork]:
        query = fork.greedy.query
        outcomes = self._responses.outcomes(query, fork.greedy.rows)
        steps = [(self._name(query), outcome.response) for outcome in outcomes if not outcome.done]
        return [
            _Fork((*fork.path, step), greedy, better)
            for step, greedy, better in zip(steps, fork.greedy.children(), matching, strict=True)
        ]

    def _solve(self, block: Subtree, max_depth: int | None = None) -> tuple[Fraction | None, Subtree]:
        """A lower bound for the rows of a subtree, or None if no tree fits the cap, and the best tree found."""
        rows = np.sort(block.rows)
        task = _restricted(self._task, rows, max_depth)
        solved = search_for(self.objective)(task, self._run)
        if solved.plan is None:
            return solved.lower, block
        return solved.lower, subtree_of(task.problem, solved.plan, rows)

    def _name(self, query: int) -> str:
        name = self._responses.name(query)
        return f"the guess {name}" if self._task.problem.is_guess(query) else name

    def _mistake(self, fork: _Fork, proved: bool) -> MistakeData:
        return MistakeData(
            objective=self.objective,
            path=fork.path,
            rows=len(fork.greedy.rows),
            greedy_query=self._name(fork.greedy.query),
            better_query=self._name(fork.better.query),
            greedy_cost=self._cost(fork.greedy),
            better_cost=self._cost(fork.better),
            proved=proved,
        )


class _DepthMistakes(_MistakeSearch):
    """A subtree matches if no row of it ends deeper than the best tree's depth."""

    objective = "depth"

    def __init__(self, task: Task, run: Run, best_depth: int) -> None:
        super().__init__(task, run)
        self._best_depth = best_depth

    def _cost(self, tree: Subtree) -> Fraction:
        return Fraction(int(tree.depths.max()))

    def _is_at_fault(self, fork: _Fork) -> bool:
        return len(fork.path) + self._cost(fork.greedy) > self._best_depth

    def _match(self, fork: _Fork) -> list[Subtree] | _NoMatch:
        room = self._best_depth - len(fork.path) - 1
        matching = []
        for block in fork.greedy.children():
            if self._run.budget.spent():
                return _NoMatch.OUT_OF_TIME
            if self._cost(block) <= room:
                matching.append(block)
                continue
            if room < 1:
                return _NoMatch.PROVED
            lower, tree = self._solve(block, max_depth=room)
            if lower is None or lower > room:
                return _NoMatch.PROVED
            matching.append(tree)
        if any(self._cost(tree) > room for tree in matching):
            return _NoMatch.OUT_OF_TIME
        return matching


class _AverageMistakes(_MistakeSearch):
    """A subtree matches if its weighted total of queries is no larger."""

    objective = "average"

    def __init__(self, task: Task, run: Run) -> None:
        super().__init__(task, run)
        # A prior's weights may be of any size.
        self._weights = np.array(weights_of(task), np.int64 if task.weights is None else object)

    def _weight(self, tree: Subtree) -> int:
        return int(self._weights[tree.rows].sum())

    def _total(self, tree: Subtree) -> int:
        return int((self._weights[tree.rows] * tree.depths).sum())

    def _cost(self, tree: Subtree) -> Fraction:
        return Fraction(self._total(tree), self._weight(tree))

    def _is_at_fault(self, fork: _Fork) -> bool:
        return self._total(fork.greedy) > self._total(fork.better)

    def _match(self, fork: _Fork) -> list[Subtree] | _NoMatch:
        room = self._total(fork.better) - self._weight(fork.better)
        least_total = Fraction(0)
        matching = []
        for block in fork.greedy.children():
            if self._run.budget.spent():
                return _NoMatch.OUT_OF_TIME
            lower, tree = self._least_total(block)
            least_total += lower
            if least_total > room:
                return _NoMatch.PROVED
            matching.append(tree)
        if sum(map(self._total, matching)) > room:
            return _NoMatch.OUT_OF_TIME
        return matching

    def _least_total(self, block: Subtree) -> tuple[Fraction, Subtree]:
        weight = self._weight(block)
        # No tree asks a block that is not done less than one query.
        if weight == 0 or block.depths.max() == 1:
            return Fraction(weight), block
        lower, tree = self._solve(block)
        return (lower or Fraction(1)) * weight, tree


def _restricted(task: Task, rows: Array, max_depth: int | None) -> Task:
    """The task on some of its rows. Only the search for the depth has a cap, and it needs no prior."""
    whole = task.problem.table
    labels = None if whole.labels is None else [whole.labels[row] for row in rows]
    table = Table._from_codes(whole.codes[rows], whole.values, labels=labels)
    weights = None
    if task.weights is not None and max_depth is None:
        weights = tuple(task.weights[row] for row in rows)
    return Task(Problem(table, task.problem.goal), weights, max_depth, memory=task.memory)
