"""What to ask once a walk has left its tree."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer
from hdsolve.trees.greedy import RuleChoice, greedy_query
from hdsolve.trees.greedy.growing import OpenSet
from hdsolve.trees.named.nodes import Nodes
from hdsolve.trees.named.result import tree_of_plan
from hdsolve.trees.named.windows import Windows
from hdsolve.trees.task import Solved, Task

# What the next query comes from. These are the values of `Walk.plan`.
OWN_TREE = "tree"
OPTIMAL_TREE = "optimal"
BEST_TREE_FOUND = "best found"
GREEDY = "greedy"


class Route(NamedTuple):
    """The tree that a walk is on, and its node there. Without a node, greedy picks each query when it is due."""

    plan: str
    nodes: Nodes = ()
    node: int | None = None


@dataclass(frozen=True, kw_only=True)
class Replanner:
    """The terms on which a walk's tree was made, as far as they are known.

    `search` is that of an optimal tree. It is repeated after a query of the user's own. After a skip it is not,
    since the searches cannot do without a query that still decides which rows differ and where their maxima are.
    """

    problem: Problem
    weights: tuple[int, ...] | None = None
    rule: RuleChoice = "largest"
    search: Callable[[Task], Solved] | None = None
    max_depth: int | None = None
    obstacle: str | None = None  # Why the walk cannot leave its tree, if it cannot.

    def route(self, live: OpenSet, answers: Sequence[GivenAnswer], has_skipped: bool) -> Route:
        """A new way on for the rows that the walk's `answers` have left."""
        if self.search is None or has_skipped or self.problem.is_done(live.rows):
            return Route(GREEDY)
        task = self._task(live, answers)
        solved = self.search(task)
        if solved.plan is None:
            return Route(GREEDY)
        plan = OPTIMAL_TREE if solved.lower == solved.upper else BEST_TREE_FOUND
        return Route(plan, tree_of_plan(task.problem, solved.plan).nodes, 0)

    def greedy_query(self, live: OpenSet) -> int | None:
        """None if every query that is sure to remove a row is in `live.asked`."""
        if self.problem.rules.exact_answers:
            return greedy_query(self.problem, live, self.rule)
        return self._windows.choose_without(live.rows, live.asked)

    @cached_property
    def _windows(self) -> Windows:
        return Windows(self.problem)

    def _task(self, live: OpenSet, answers: Sequence[GivenAnswer]) -> Task:
        problem = self.problem
        # Certain cells repeat their answers by themselves, and uncertain ones must be told to.
        given = () if problem.rules.certain_cells else (*problem.setting.given, *answers)
        rest = Problem(
            problem.whole_table,
            problem.goal,
            problem.eps,
            problem.side,
            replace(problem.setting, given=given),
            among=problem.whole_rows[live.rows],
        )
        divisor = math.gcd(*live.weights)
        weights = tuple(weight // divisor for weight in live.weights) if divisor else None
        if weights is not None and set(weights) == {1}:
            weights = None
        max_depth = None if self.max_depth is None else max(self.max_depth - live.depth, 0)
        return Task(rest, weights, max_depth)
