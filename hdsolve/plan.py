"""A strategy in its barest form, which solvers return and certificates carry.

A plan lists queries in preorder. Start with all rows. A set of rows that is not done takes the next query of the
plan, and its blocks follow in the order of their codes. A set is done when it is empty or, under `identify`,
holds one label.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hdsolve.jit import Array
from hdsolve.problem import FINISHED, Problem


class Visit(NamedTuple):
    """One query of a plan: the rows that reach it, and how many queries they have answered before."""

    query: int
    rows: Array
    depth: int


def is_done(problem: Problem, rows: Array) -> bool:
    if problem.goal != "identify":
        return not len(rows)
    return bool((problem.labels[rows] == problem.labels[rows[:1]]).all())


def split(problem: Problem, query: int, rows: Array) -> list[Array]:
    """The non-empty blocks that a query, or a guess, leaves of `rows`, in the order of their codes."""
    codes = problem.codes[query, rows] if query < problem.queries else rows != query - problem.queries
    order = np.argsort(codes, kind="stable")
    order = order[codes[order] != FINISHED]
    ranked = codes[order]
    return np.split(rows[order], np.flatnonzero(ranked[1:] != ranked[:-1]) + 1) if len(order) else []


def walk(problem: Problem, plan: Array) -> Iterator[Visit]:
    """Replay a plan on every row."""
    queries = iter(plan.tolist())
    waiting = [(np.arange(problem.rows), 0)]
    while waiting:
        rows, depth = waiting.pop()
        if not is_done(problem, rows):
            query = next(queries)
            yield Visit(query, rows, depth)
            waiting += [(block, depth + 1) for block in reversed(split(problem, query, rows))]


def row_depths(problem: Problem, plan: Array) -> Array:
    """The number of queries that a plan asks of each row."""
    depths = np.zeros(problem.rows, np.int64)
    for visit in walk(problem, plan):
        depths[visit.rows] += 1
    return depths
