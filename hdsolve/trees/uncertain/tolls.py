"""What a row's own path must cost, under `identify`.

A row's *contenders* never end in its leaf, so each path of the row asks, for each of them, a query that can remove
it. That is a covering problem. A *toll* on each contender is a solution of its dual: no query can remove contenders
whose tolls add up to more than its cost. The row then pays at least the tolls of those that are still with it.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem


class Tolls(NamedTuple):
    """The tolls of row f are `amounts[starts[f] : starts[f + 1]]`, on the rows at the same places of `contenders`."""

    starts: Array
    contenders: Array
    amounts: Array

    def of_row(self, row: int) -> tuple[Array, Array]:
        places = slice(self.starts[row], self.starts[row + 1])
        return self.contenders[places], self.amounts[places]


def no_tolls(problem: Problem) -> Tolls:
    return Tolls(np.zeros(problem.rows + 1, np.int64), np.empty(0, np.int64), np.empty(0, np.int64))


def find_tolls(problem: Problem, sizes: Array, partable: Array, paying: Array) -> Tolls:
    """Tolls for the `paying` rows, on the `partable` ones. Two of those with different labels share no leaf."""
    codes = problem.codes[:, partable].astype(np.int64)
    is_certain = sizes[:, partable] == 1
    masks = _cell_masks(problem, codes, is_certain)
    labels = problem.labels[partable]
    counts = np.zeros(problem.rows + 1, np.int64)
    contenders: list[int] = []
    amounts: list[int] = []
    for place in partable.searchsorted(np.sort(paying)).tolist():
        # A query can remove a contender if the row's cell has a response that the contender's lacks.
        removes = np.where(is_certain, codes != codes[:, [place]], masks[:, [place]] & ~masks != 0)
        is_contender = labels != labels[place]
        tolls = _dual_ascent(removes[:, is_contender].T, problem.costs[: problem.queries])
        counts[partable[place] + 1] = len(tolls)
        contenders += partable[is_contender][list(tolls)].tolist()
        amounts += tolls.values()
    return Tolls(np.cumsum(counts), np.array(contenders, np.int64), np.array(amounts, np.int64))


def _cell_masks(problem: Problem, codes: Array, is_certain: Array) -> Array:
    """A bit for each response of a cell. They are exact in the columns that have an uncertain cell."""
    masks: Array = np.uint64(1) << ((codes - 1) % 64).astype(np.uint64)
    queries, places = np.nonzero(~is_certain)
    set_numbers = codes[queries, places] - problem.responses[queries] - 1
    masks[queries, places] = problem.game.set_masks[queries, set_numbers]
    return masks


def _dual_ascent(removers: Array, costs: Array) -> dict[int, int]:
    """Tolls by the contenders' places. Each turn takes the one that yields most for the queries that it uses up."""
    slack = costs.copy()
    places = np.arange(len(removers))
    tolls = {}
    while len(places):
        amounts = np.where(removers, slack, slack.max()).min(axis=1)
        best = int(np.argmax(amounts / removers.sum(axis=1)))
        tolls[int(places[best])] = int(amounts[best])
        slack[removers[best]] -= amounts[best]
        is_open = ~removers[:, slack == 0].any(axis=1)
        removers = removers[is_open]
        places = places[is_open]
    return tolls
