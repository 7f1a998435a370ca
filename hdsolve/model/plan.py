"""A strategy in its barest form, which solvers return and certificates carry.

A plan lists queries in preorder. Start with all rows. A set of rows that is not done takes the next query of the
plan, and its non-empty blocks follow in the order of their codes. A row with an uncertain cell is in several
blocks. Asking such a query again would bring the same answer, so no plan does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.model.replay import replay


class Strategy(NamedTuple):
    """A plan and its worst case. `greedy` is false if time ran out and any useful query had to do."""

    plan: Array
    depth: int
    worst_cost: int  # In `Problem.cost_unit`.
    greedy: bool


class Visit(NamedTuple):
    """One query of a plan: the rows that reach it, and how many queries they have answered before."""

    query: int
    rows: Array
    depth: int


def walk(problem: Problem, plan: Array) -> Iterator[Visit]:
    """The visits of a plan, in its order. `replay` is far faster where the sets themselves are not needed."""
    queries = iter(plan.tolist())
    waiting = [(np.arange(problem.rows), 0)]
    while waiting:
        rows, depth = waiting.pop()
        if problem.is_done(rows):
            continue
        query = next(queries, None)
        if query is None:
            raise ValueError("the plan ends too soon")
        yield Visit(query, rows, depth)
        waiting += [(block, depth + 1) for block in reversed(problem.split(query, rows))]


def checked_plan(problem: Problem, queries: Sequence[int]) -> Array:
    """A plan from a file. Kernels check no index, so it is checked before any search sees it."""
    plan = np.array(queries, np.int32)
    if plan.ndim != 1 or (plan < 0).any() or (plan >= problem.queries_and_guesses).any():
        raise ValueError("the plan asks a query that there is not")
    if problem.rules.disjoint_blocks:
        replay(problem, plan)
    elif sum(1 for _ in walk(problem, plan)) < len(plan):
        raise ValueError("the plan is too long")
    return plan
