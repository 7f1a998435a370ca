"""The subtrees of a plan, which is played once so that no subtree needs a walk of its own.

Rows and queries are those of the whole problem, and costs are in its units.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.evaluation import evaluate
from hdsolve.model.problem import Problem
from hdsolve.model.replay import replay
from hdsolve.trees.greedy.growing import OpenSet, open_blocks, root_set, shares_of
from hdsolve.trees.task import Task


class Subtree(ABC):
    """The part of a plan that starts at one of its queries."""

    @property
    @abstractmethod
    def query(self) -> int: ...

    @property
    @abstractmethod
    def open_set(self) -> OpenSet:
        """The rows that get here, and what it took."""

    @property
    @abstractmethod
    def weight(self) -> Fraction:
        """The prior's weight that gets here."""

    @property
    @abstractmethod
    def worst_cost(self) -> int:
        """The most that a path costs from here on."""

    @property
    @abstractmethod
    def total_cost(self) -> Fraction:
        """The mean cost from here on, times the weight."""

    @abstractmethod
    def children(self) -> Iterator["Subtree"]:
        """The subtrees of the blocks that are not done, in the order of their codes."""

    @abstractmethod
    def replanned(self, part: Problem, plan: Array) -> "Subtree":
        """Another subtree in this place: a plan for `part`, the problem on these rows alone."""


def whole_tree(task: Task, plan: Array) -> Subtree:
    """A plan that asks at least one query."""
    problem = task.problem
    root = root_set(problem, task.weights)
    if problem.rules.certain_cells:
        return _replayed(problem, root, problem, plan)
    return _walked(problem, root, 1, plan)


def _whole_plan(problem: Problem, rows: Array, plan: Array) -> Array:
    """A plan for the problem on some rows, with its guesses numbered as the whole problem's."""
    return np.concatenate((np.arange(problem.queries), problem.queries + rows))[plan]


@dataclass(frozen=True, kw_only=True)
class _RangeSubtree(Subtree):
    """Where cells are certain, every subtree's rows are a range of the arrays `all_…`."""

    problem: Problem
    plan: Array
    nodes: Array  # A ReplayedNode for each query of the plan.
    all_rows: Array
    all_weights: Array
    all_costs: Array  # What each row pays in all, with what was spent above the plan.
    place: int
    spent: int

    @property
    def query(self) -> int:
        return int(self.plan[self.place])

    @property
    def open_set(self) -> OpenSet:
        rows = self.all_rows[self._range]
        order = rows.argsort()
        return OpenSet(rows=rows[order], weights=self.all_weights[self._range][order], spent=self.spent)

    @property
    def weight(self) -> Fraction:
        return Fraction(self.all_weights[self._range].sum())

    @property
    def worst_cost(self) -> int:
        return int(self.all_costs[self._range].max()) - self.spent

    @property
    def total_cost(self) -> Fraction:
        costs = self.all_costs[self._range] - self.spent
        return Fraction((self.all_weights[self._range] * costs.astype(object)).sum())

    def children(self) -> Iterator[Subtree]:
        spent = self.spent + int(self.problem.costs[self.query])
        place = self.place + 1
        while place < self.nodes[self.place]["subtree_end"]:
            yield replace(self, place=place, spent=spent)
            place = int(self.nodes[place]["subtree_end"])

    def replanned(self, part: Problem, plan: Array) -> Subtree:
        return _replayed(self.problem, self.open_set, part, plan)

    @property
    def _range(self) -> slice:
        node = self.nodes[self.place]
        return slice(node["start"], node["stop"])


def _replayed(problem: Problem, start: OpenSet, part: Problem, plan: Array) -> Subtree:
    order, nodes, _ = replay(part, plan)
    return _RangeSubtree(
        problem=problem,
        plan=_whole_plan(problem, start.rows, plan),
        nodes=nodes,
        all_rows=start.rows[order],
        all_weights=start.weights[order],
        all_costs=evaluate(part, plan).worst_costs[order] + start.spent,
        place=0,
        spent=start.spent,
    )


@dataclass
class _OverlappingSubtree(Subtree):
    """Where cells are uncertain, a row is in several subtrees, and each keeps its own set."""

    problem: Problem
    start: OpenSet
    scale: int  # The weights of `start` are so many times the true ones.
    asks: int = 0
    worst: int = 0
    total: Fraction = Fraction(0)
    below: list["_OverlappingSubtree"] = field(default_factory=list)

    @property
    def query(self) -> int:
        return self.asks

    @property
    def open_set(self) -> OpenSet:
        return self.start

    @property
    def weight(self) -> Fraction:
        return Fraction(self.start.weights.sum(), self.scale)

    @property
    def worst_cost(self) -> int:
        return self.worst

    @property
    def total_cost(self) -> Fraction:
        return self.total

    def children(self) -> Iterator[Subtree]:
        return iter(self.below)

    def replanned(self, part: Problem, plan: Array) -> Subtree:
        return _walked(self.problem, self.start, self.scale, _whole_plan(self.problem, self.start.rows, plan))


def _walked(problem: Problem, start: OpenSet, scale: int, plan: Array) -> Subtree:
    waiting = [_OverlappingSubtree(problem, start, scale)]
    preorder = []
    for query in plan.tolist():
        tree = waiting.pop()
        tree.asks = query
        _, finer = shares_of(problem, query, tree.start)
        for block in open_blocks(problem, query, tree.start):
            tree.below.append(_OverlappingSubtree(problem, block, tree.scale * finer))
        waiting += reversed(tree.below)
        preorder.append(tree)
    for tree in reversed(preorder):
        cost = int(problem.costs[tree.asks])
        tree.worst = cost + max((child.worst for child in tree.below), default=0)
        tree.total = cost * tree.weight + sum(child.total for child in tree.below)
    return preorder[0]
