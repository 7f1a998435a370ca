"""What the rules share while they grow a tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.model.errors import InputError, option
from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.model.problem import Problem
from hdsolve.model.rules import Game

# The work between two looks at the clock.
SLICE_CELLS = 20_000_000
# So few rows stay in the processor's cache from one query to the next, where whole columns would not.
FEW_ROWS = 128


class OpenSet(NamedTuple):
    """Rows, ascending, that have answered `depth` queries at a cost of `spent` units."""

    rows: Array
    weights: Array  # Python integers, in proportion to each row's prior times its chance of getting here.
    depth: int = 0
    spent: int = 0
    # Not to be asked again. A growing tree needs it only where cells are uncertain.
    asked: tuple[int, ...] = ()


class TreeTooLargeError(InputError):
    """Uncertain cells have made a tree larger than the limit."""


def require_plan_size(problem: Problem, queries: int) -> None:
    if queries > MAX_PLAN_QUERIES and not problem.rules.certain_cells:
        raise TreeTooLargeError(
            f"the greedy tree is past the limit of {MAX_PLAN_QUERIES:,} queries, since a row follows every "
            f"response of its uncertain cells; fill some in, {option('drop')} the least certain columns, "
            f"or start from some answers with {option('given')}"
        )


def shares_of(problem: Problem, query: int, open_set: OpenSet) -> tuple[Array, int]:
    """What each row brings to each of its blocks, and the scale: a row's shares sum to its weight times this."""
    if problem.rules.certain_cells:
        return open_set.weights, 1
    sizes = problem.cell_sizes(query, open_set.rows)
    scale = math.lcm(*np.unique(sizes).tolist())
    return open_set.weights * (scale // sizes.astype(object)), scale


def root_set(problem: Problem, weights: Sequence[int] | None) -> OpenSet:
    whole_weights = np.ones(problem.rows, object) if weights is None else np.array(weights, object)
    return OpenSet(rows=np.arange(problem.rows), weights=whole_weights)


def open_blocks(problem: Problem, query: int, parent: OpenSet) -> list[OpenSet]:
    """The blocks of a query that are not done, in the order of a plan."""
    shares, _ = shares_of(problem, query, parent)
    return [
        OpenSet(
            rows=block,
            weights=shares[parent.rows.searchsorted(block)],
            depth=parent.depth + 1,
            spent=parent.spent + int(problem.costs[query]),
            asked=() if problem.rules.certain_cells else (*parent.asked, query),
        )
        for block in problem.split(query, parent.rows)
        if not problem.is_done(block)
    ]


@inner_kernel
def is_certain_on(game: Game, query: int, rows: Array) -> bool:
    """Whether each of these rows has one response to a query or a guess."""
    if game.rules.certain_cells or query >= len(game.codes):
        return True
    for row in rows:
        if game.codes[query, row] > game.responses[query]:
            return False
    return True
