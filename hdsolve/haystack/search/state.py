"""The arrays that the search's kernels work on.

A node asks: is there a set S, and a k in [a, b], with |S| > U·k, such that every query has a block that leaves at
most k rows of S outside? A move narrows the question. Rows that the path treats alike form a class, and the classes
are the columns of the node's LP. Arrays with a leading level axis hold one node for each level of the path.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED

# Moves are (kind, first, second).
START = 0
ASSUME = 1  # This query's block leaves at most k rows outside.
UPTO = 2  # k is at most this.
ABOVE = 3
WITH = 4  # This row is in S.
WITHOUT = 5
CASES = 6  # Every block of this query is refuted, and so is the node.

# The first classes: rows forced out, rows forced in, and the column for k − a.
OUT, IN, GROWTH, FIRST_CLASS = 0, 1, 2, 3

# Columns of `Nodes.sizes`.
CONSTRAINTS, CLASSES, LOW, HIGH, INSIDE = range(5)

_LEVELS = 40
_INVERSE_CELLS = 2**23
_TEXT_BYTES = 2**20


class Layout(NamedTuple):
    """A problem as the search reads it.

    `guide` is (rows, queries) bytes that are equal where two rows share a block, and seldom elsewhere.
    """

    codes: Array
    responses: Array
    start: Array
    low: Array
    high: Array
    guide: Array
    shuffled: Array  # The rows in an order that favours none.
    members: Array  # A row of each block, once there is symmetry.
    overlapping: bool


class Target(NamedTuple):
    """The bound to prove, U = p/q, on HD or, if `fractional`, on HD*."""

    p: int
    q: int
    fractional: bool


class Nodes(NamedTuple):
    sizes: Array
    classes: Array  # Each row's class.
    width: Array  # Each column's upper bound: a class's number of free rows.
    forced: Array  # The rows forced in that each constraint removes.
    queries: Array  # Each constraint's query. Like `matrix`, it is shared along the path.
    matrix: Array  # (constraint, class): 1 if it removes the class.
    order: Array  # The rows, sorted by their code at the query that the node branches on.
    ends: Array  # Where each code ends in `order`.
    kept: Array  # The rows that the newest constraint keeps.
    tally: Array
    heir: Array  # The class that each class's kept rows move to.


class Simplex(NamedTuple):
    inverse: Array
    determinant: Array
    basis: Array  # A class, or −1 − i for the slack of constraint i.
    price: Array  # A class's reduced cost, negated.
    side: Array  # +1 at 0, −1 at its width, 0 in the basis.
    duals: Array
    rest: Array  # The right-hand side less the columns at their width.
    values: Array  # Of the basis.
    pivot_row: Array
    pivot_column: Array
    candidates: Array
    ratios: Array
    reach: Array  # The dual step at which each column would enter.
    work: Array


class Multipliers(NamedTuple):
    """The duals as whole numbers. `totals` holds the scale M and Σλ."""

    values: Array
    totals: Array
    load: Array  # ℓ of each class.
    gain: Array


class Choice(NamedTuple):
    share: Array  # The LP's s_f for a row of each class.
    weight: Array
    grade: Array
    buckets: Array
    heavy: Array  # Rows by falling weight.
    heavy_weight: Array
    support: Array
    support_share: Array
    company: Array
    collisions: Array
    shortlist: Array
    mass: Array


class Stack(NamedTuple):
    path: Array  # The move that made each level.
    pending: Array  # (level, kind, first, second), the next on top.
    loads: Array
    text: Array
    counters: Array


# Entries of `Stack.counters`.
PENDING, WRITTEN, WORK, NODES, FOUND, BRANCHES, SPLITS = range(7)


class Workspace(NamedTuple):
    nodes: Nodes
    simplex: Simplex
    multipliers: Multipliers
    choice: Choice
    stack: Stack


def lay_out(problem: Problem) -> Layout:
    n = problem.rows
    guide = problem.by_row.astype(np.uint8)
    np.copyto(guide, (255 - np.arange(n) % 64).astype(np.uint8)[:, None], where=problem.by_row == FINISHED)
    stride = next(step for step in range(int(n * 0.618) + 1, 2 * n + 2) if math.gcd(step, n) == 1)
    shuffled = (np.arange(n) * stride % n).astype(np.int32)
    members = np.empty(0, np.int32)
    return Layout(
        problem.codes,
        problem.responses,
        *problem.blocks,
        guide,
        shuffled,
        members,
        (not problem.rules.disjoint_blocks),
    )


def make_workspace(layout: Layout, path_length: int, proving: bool) -> Workspace:
    """Room to search some levels below a path of this length."""
    m, n = layout.codes.shape
    levels = max(2, min(_LEVELS, _INVERSE_CELLS // (path_length + _LEVELS) ** 2))
    d, c, codes = path_length + levels + 1, n + FIRST_CLASS, int(layout.responses.max()) + 2

    def whole(*shape: int) -> Array:
        return np.empty(shape, np.int32)

    def wide(*shape: int) -> Array:
        return np.empty(shape, np.int64)

    def real(*shape: int) -> Array:
        return np.empty(shape)

    return Workspace(
        Nodes(
            *(wide(levels, 5), whole(levels, n), whole(levels, c), wide(levels, d), wide(d)),
            *(
                np.empty((d, c), np.int8),
                whole(levels, n),
                whole(levels, codes),
                whole(n),
                whole(c),
                whole(c),
            ),
        ),
        Simplex(
            *(real(levels, d, d), real(levels), wide(levels, d), real(levels, c), real(levels, c)),
            *(real(levels, d), real(d), real(d), real(c), real(d), wide(c + d), real(c + d)),
            real(c),
            np.zeros(1, np.int64),
        ),
        Multipliers(wide(d), wide(2), wide(c), wide(c)),
        Choice(
            *(real(c), real(c), whole(c), whole(66), whole(n), real(n), whole(n), real(n)),
            *(
                np.empty(m, np.uint8),
                np.empty(m, np.uint16),
                wide(m + 1),
                np.zeros(codes),
            ),
        ),
        Stack(
            *(wide(levels, 3), wide(levels * (codes + 2), 4), real(codes)),
            np.empty(_TEXT_BYTES + 2048 * (d + codes) if proving else 0, np.uint8),
            np.zeros(7, np.int64),
        ),
    )
