"""The whole tree of a greedy rule."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.trees.greedy.choosing import GainChooser
from hdsolve.trees.greedy.function import FunctionChooser
from hdsolve.trees.greedy.growing import (
    SLICE_CELLS,
    OpenSet,
    TreeTooLargeError,
    open_blocks,
    require_plan_size,
    root_set,
)
from hdsolve.trees.greedy.largest import grow_by_largest, query_by_largest
from hdsolve.trees.greedy.rules import GREEDY_RULES, RuleChoice, require_rule
from hdsolve.trees.task import Task

# A step in Python takes about as long as a kernel takes for so many cells.
_CELLS_A_STEP = 100_000
# As a start for a search, a tree is given up once it is this many times as large as that of `largest`.
_MOST_GROWTH = 10


def greedy_strategy(
    problem: Problem,
    budget: Budget | None = None,
    first: int | None = None,
    *,
    rule: RuleChoice = "largest",
    weights: Sequence[int] | None = None,
) -> Strategy:
    """A rule's plan, which starts with the query `first` if one is given. Answers must be exact.

    `weights` is the prior, which `largest` ignores. A table that takes one slice of work gets the real strategy
    of a built-in rule even when the time is up.
    """
    require_rule(rule)
    budget = budget or Budget()
    root = root_set(problem, weights)
    if rule == "largest":
        hurry = problem.codes.size > SLICE_CELLS and budget.spent()
        strategy = grow_by_largest(problem, [root], budget, first, hurry)
    elif isinstance(rule, str):
        strategy = _grow_by_steps(problem, root, GainChooser(problem, rule, budget), budget, first)
    else:
        strategy = _grow_by_steps(problem, root, FunctionChooser(problem, rule), budget, first, free_cells=0)
    require_plan_size(problem, len(strategy.plan))
    return strategy


def greedy_query(problem: Problem, open_set: OpenSet, rule: RuleChoice) -> int | None:
    """A rule's choice among the queries and guesses outside `asked`. None if none is sure to remove a row."""
    sure = query_by_largest(problem, open_set)
    if sure is None or rule == "largest":
        return sure
    if isinstance(rule, str):
        return GainChooser(problem, rule, Budget())(open_set)
    return FunctionChooser(problem, rule)(open_set)


def greedy_plans(task: Task, budget: Budget | None = None) -> list[Array]:
    """The different plans of the built-in rules, as far as time allows. They may be deeper than the task's cap.

    The first is that of `largest`, unless its tree is past the limit.
    """
    problem = task.problem
    budget = budget or Budget()
    try:
        plans = [greedy_strategy(problem, budget, task.first).plan]
    except TreeTooLargeError:
        return [greedy_strategy(problem, budget, task.first, rule="entropy", weights=task.weights).plan]
    root = root_set(problem, task.weights)
    most_queries = _MOST_GROWTH * max(len(plans[0]), problem.rows)
    # The rules that tend to do best come first.
    for rule in reversed(GREEDY_RULES[1:]):
        if budget.spent():
            break
        with suppress(TreeTooLargeError):
            chooser = GainChooser(problem, rule, budget)
            plan = _grow_by_steps(problem, root, chooser, budget, task.first, most_queries=most_queries).plan
            require_plan_size(problem, len(plan))
            if not any(np.array_equal(plan, other) for other in plans):
                plans.append(plan)
    return plans


def _grow_by_steps(
    problem: Problem,
    root: OpenSet,
    choose: Callable[[OpenSet], int | None],
    budget: Budget,
    first: int | None,
    *,
    free_cells: int = SLICE_CELLS,
    most_queries: float = math.inf,
) -> Strategy:
    """Ask `choose` about one set at a time. If time runs out, as its None says too, hurry through the rest."""
    plan: list[int] = []
    depth = 0
    worst_cost = 0
    stack = [] if problem.is_done(root.rows) else [root]
    while stack:
        top = stack[-1]
        free_cells -= len(top.rows) * problem.queries + _CELLS_A_STEP
        query = None if plan else first
        if query is None and (free_cells >= 0 or not budget.spent()):
            query = choose(top)
        if query is None:
            rest = grow_by_largest(problem, stack, budget, None, hurry=True)
            return Strategy(
                plan=np.concatenate((np.array(plan, np.int32), rest.plan)),
                depth=max(depth, rest.depth),
                worst_cost=max(worst_cost, rest.worst_cost),
                greedy=False,
            )
        plan.append(query)
        require_plan_size(problem, len(plan))
        if len(plan) > most_queries:
            raise TreeTooLargeError(f"the greedy tree has more than {most_queries:,} queries")
        depth = max(depth, top.depth + 1)
        worst_cost = max(worst_cost, top.spent + int(problem.costs[query]))
        stack[-1:] = reversed(open_blocks(problem, query, top))
    return Strategy(plan=np.array(plan, np.int32), depth=depth, worst_cost=worst_cost, greedy=True)
