"""Where greedy first goes wrong: the shallowest query after which the better tree cannot be matched.

Where two trees merely differ, greedy's query may be as good as the other and its fault lie deeper. So the
blocks of greedy's query are solved on their own, and the search goes down for as long as they can still
match. The method is ours.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.model.origin import TableOrigin
from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer
from hdsolve.model.table import Table
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.result import MistakeData
from hdsolve.trees.compare.subtrees import Subtree, whole_tree
from hdsolve.trees.costs import cost_of
from hdsolve.trees.greedy.growing import OpenSet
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


def first_mistake(
    task: Task, run: Run, objective: str, rule: str, greedy: Array, best: Array
) -> MistakeData | None:
    """None if the plan `best` is no better than `greedy`, the plan of the rule with that name."""
    if cost_of(task, objective, best) >= cost_of(task, objective, greedy):
        return None
    run = replace(run, proof=None, checkpoint=None)
    search = _DepthMistakes if objective == "depth" else _AverageMistakes
    return search(task, run, rule, _Fork((), whole_tree(task, greedy), whole_tree(task, best))).find()


class _MistakeSearch(ABC):
    """A breadth-first search of the forks. Each objective says what it takes to match a tree."""

    objective: str

    def __init__(self, task: Task, run: Run, rule: str, root: _Fork) -> None:
        self._task = task
        self._run = run
        self._rule = rule
        self._root = root
        self._responses = Responses(task.problem)

    @abstractmethod
    def _cost(self, tree: Subtree) -> Fraction:
        """The objective on the tree's own rows, in units, from its root on."""

    @abstractmethod
    def _is_at_fault(self, fork: _Fork) -> bool:
        """Whether greedy's subtree costs the whole tree something."""

    @abstractmethod
    def _match(self, fork: _Fork) -> list[Subtree] | _NoMatch:
        """A tree for each block of greedy's query, such that together they match the better tree."""

    def find(self) -> MistakeData | None:
        waiting = deque([self._root])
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
        outcomes = self._responses.outcomes(query, fork.greedy.open_set.rows)
        steps = [(self._name(query), outcome.response) for outcome in outcomes if not outcome.done]
        return [
            _Fork((*fork.path, step), greedy, better)
            for step, greedy, better in zip(steps, fork.greedy.children(), matching, strict=True)
        ]

    def _solve(self, block: Subtree, max_depth: int | None = None) -> tuple[Fraction | None, Subtree]:
        """A lower bound in units for a subtree's rows, or None if no tree fits the cap, and the best tree found."""
        start = block.open_set
        part = _restricted(self._task.problem, start)
        weights = _coprime_weights(start) if self.objective == "average" else None
        task = Task(part, weights, max_depth, memory=self._task.memory)
        solved = search_for(self.objective)(task, self._run)
        lower = None if solved.lower is None else solved.lower / part.cost_unit
        return lower, block if solved.plan is None else block.replanned(part, solved.plan)

    def _query_cost(self, fork: _Fork) -> int:
        return int(self._task.problem.costs[fork.greedy.query])

    def _name(self, query: int) -> str:
        name = self._responses.name(query)
        return f"the guess {name}" if self._task.problem.is_guess(query) else name

    def _mistake(self, fork: _Fork, proved: bool) -> MistakeData:
        problem = self._task.problem
        return MistakeData(
            objective=self.objective,
            path=fork.path,
            rows=len(fork.greedy.open_set.rows),
            greedy_query=self._name(fork.greedy.query),
            better_query=self._name(fork.better.query),
            greedy_cost=self._cost(fork.greedy) * problem.cost_unit,
            better_cost=self._cost(fork.better) * problem.cost_unit,
            proved=proved,
            rule=self._rule,
            _is_priced=problem.setting.is_priced,
        )


class _DepthMistakes(_MistakeSearch):
    """A subtree matches if no path through it costs more than the best tree's worst."""

    objective = "depth"

    def _cost(self, tree: Subtree) -> Fraction:
        return Fraction(tree.worst_cost)

    def _room(self, fork: _Fork) -> int:
        return self._root.better.worst_cost - fork.greedy.open_set.spent

    def _is_at_fault(self, fork: _Fork) -> bool:
        return fork.greedy.worst_cost > self._room(fork)

    def _match(self, fork: _Fork) -> list[Subtree] | _NoMatch:
        room = self._room(fork) - self._query_cost(fork)
        if room < 1:
            # Greedy's subtree is at fault, so its query costs too much, or leaves a block and nothing to spend.
            return _NoMatch.PROVED
        # Only at equal costs is the room a number of queries, which lets the search stop early.
        max_depth = room if self._task.problem.rules.unit_cost else None
        matching = []
        for block in fork.greedy.children():
            if self._run.budget.spent():
                return _NoMatch.OUT_OF_TIME
            if block.worst_cost <= room:
                matching.append(block)
                continue
            lower, tree = self._solve(block, max_depth)
            if lower is None or lower > room:
                return _NoMatch.PROVED
            matching.append(tree)
        if any(tree.worst_cost > room for tree in matching):
            return _NoMatch.OUT_OF_TIME
        return matching


class _AverageMistakes(_MistakeSearch):
    """A subtree matches if its weighted total of costs is no larger."""

    objective = "average"

    def _cost(self, tree: Subtree) -> Fraction:
        return tree.total_cost / tree.weight

    def _is_at_fault(self, fork: _Fork) -> bool:
        return fork.greedy.total_cost > fork.better.total_cost

    def _match(self, fork: _Fork) -> list[Subtree] | _NoMatch:
        room = fork.better.total_cost - self._query_cost(fork) * fork.greedy.weight
        if room < 0:
            return _NoMatch.PROVED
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
        if sum(tree.total_cost for tree in matching) > room:
            return _NoMatch.OUT_OF_TIME
        return matching

    def _least_total(self, block: Subtree) -> tuple[Fraction, Subtree]:
        weight = block.weight
        # No tree spends less than one unit on a block that is not done.
        if weight == 0 or block.worst_cost == 1:
            return weight, block
        lower, tree = self._solve(block)
        return (lower or Fraction(1)) * weight, tree


def _restricted(problem: Problem, start: OpenSet) -> Problem:
    """The problem on the rows of a set. It has the same costs, and so the same unit."""
    whole = problem.table
    labels = None if whole.labels is None else [whole.labels[row] for row in start.rows]
    # The user has been warned about the whole table, and would not know this one's names.
    origin = TableOrigin(is_literal=True)
    table = Table._from_codes(whole.codes[start.rows], whole._cells, labels=labels, origin=origin)
    given = []
    if table._sets:
        # An uncertain cell that has answered would answer the same again. To say so, any common response serves.
        asked = {*start.asked, *(answer.query for answer in problem.setting.given)}
        for query in sorted(query for query in asked if not problem.is_guess(query)):
            cells = [set(table._responses_of(code)) for code in set(table.codes[:, query].tolist())]
            given.append(GivenAnswer(query, min(set.intersection(*cells))))
    setting = replace(problem.setting, given=tuple(given))
    return Problem(table, problem.goal, problem.eps, problem.side, setting)


def _coprime_weights(start: OpenSet) -> tuple[int, ...] | None:
    """None if they are all equal."""
    weights = start.weights.tolist()
    if len(set(weights)) == 1:
        return None
    divisor = math.gcd(*weights)
    return tuple(weight // divisor for weight in weights)
